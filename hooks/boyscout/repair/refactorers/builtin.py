"""Applies the built-in rewrites."""

from __future__ import annotations

from boyscout.repair.task import Proposal, Task
from boyscout.repair.text_edits import carry_over
from boyscout.rules.rewrites import rewrite
from boyscout.values import Source, squeeze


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
    text = rewrite(source, items)
    lines = set(map(squeeze, text.split("\n")))
    spared = {each.unit for each in task.findings if each.path == source.path and squeeze(each.quote) not in lines}
    return rewrite(source, [item for item in items if item.unit not in spared]) if spared else text
