"""Applies the built-in rewrites."""

from __future__ import annotations

from collections.abc import Iterable

from boyscout.repair.task import Proposal, Task
from boyscout.repair.text_edits import carry_over
from boyscout.rules import RULES
from boyscout.syntax.editing import Editor
from boyscout.values import Issue, Source, Unjudgeable, squeeze


class BuiltinRefactorer:
    def can_help(self, task: Task) -> bool:
        return not task.rejection and bool(_rewritten(task))

    def begin(self, task: Task) -> None:
        """The rewrites take no time."""

    def propose(self, task: Task) -> Proposal:
        edited = {source.path: carry_over(source, source.text, text) for source, text in _rewritten(task).items()}
        return Proposal({**task.files, **edited})


def _rewritten(task: Task) -> dict[Source, str]:
    sources = (excerpt.outline.source for excerpt in task.view if excerpt.outline.language)
    texts = {source: _sparing_findings(source, task) for source in sources}
    return {source: text for source, text in texts.items() if text != source.text}


def _sparing_findings(source: Source, task: Task) -> str:
    """The line of a suspected bug must stay, so a function in which it would change is left alone."""
    items = [item for item in task.items if item.path == source.path]
    earlier = task.earlier.get(source.path)
    text = rewrite(source, items, earlier)
    lines = set(map(squeeze, text.split("\n")))
    spared = {each.unit for each in task.findings if each.path == source.path and squeeze(each.quote) not in lines}
    return rewrite(source, [item for item in items if item.unit not in spared], earlier) if spared else text


def rewrite(source: Source, issues: Iterable[Issue], earlier: Source | None = None) -> str:
    """Return the text after whichever rewrites mend the issues, or help with them."""
    try:
        editor = Editor(source, earlier)
    except Unjudgeable:
        return source.text
    work = [(_rows(editor, issue), issue.check) for issue in issues if issue.check in RULES]
    # No rewrite moves a line above its own, so from the bottom up each issue's first row is still true.
    for rows, check in sorted(work, key=lambda job: -job[0].start):
        if RULES[check].is_measure:
            while flatter := _once(editor, check, editor.function_rows(rows.start)):
                editor = flatter
        else:
            editor = _once(editor, check, rows) or editor
    return editor.source.text


def _rows(editor: Editor, issue: Issue) -> range:
    if RULES[issue.check].is_measure:
        return editor.function_rows(issue.line - 1)
    return range(issue.line - 1, issue.line + issue.quote.count("\n"))


def _once(editor: Editor, check: str, rows: range) -> Editor | None:
    offer = RULES[check].rewrite
    for splice in offer(editor, rows) if offer else ():
        if splice and (edited := editor.after(splice)):
            return edited
    return None
