"""Has the model refactor, by exact replacements."""

from __future__ import annotations

import re
from collections.abc import Iterable

from boyscout.judges.model import ModelJudge, replies
from boyscout.judges.model.replies import Bug, Reply
from boyscout.judges.model.views import View
from boyscout.llm import prompts
from boyscout.llm.requests import Message, Request
from boyscout.repair.lines import carry_over
from boyscout.repair.task import Proposal, Rejected, Task
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.secrets import masked_text
from boyscout.templating import render
from boyscout.values import Source

_EXPECTED_TOKENS = 3000


class Replacement(Reply):
    path: str
    old: str
    new: str


class Refactoring(Reply):
    edits: list[Replacement]
    bugs: list[Bug]


class ModelRefactorer:
    def __init__(self, judge: ModelJudge) -> None:
        self._judge = judge
        self._last: tuple[tuple[Message, ...], Refactoring] | None = None

    def can_help(self, task: Task) -> bool:
        return True

    def propose(self, task: Task) -> Proposal:
        # A climb follows a fresh judgment each round; only an undone attempt is worth remembering there.
        if self._last and (task.goal != "climb" or task.rejection):
            messages = follow_up(*self._last, "refactor.again", task=task)
        else:
            view = widened(task.view, self._judge.request_size)
            messages = prompts.opening("refactor", task=task, view=view, briefing=self._judge.briefing)
        reply = self._judge.model.ask(Request(messages, Refactoring, _EXPECTED_TOKENS))
        self._last = messages, reply
        return Proposal({**task.files, **_applied(task, reply.edits)}, replies.findings(task.view, reply.bugs))


def follow_up(messages: tuple[Message, ...], reply: Reply, template: str, /, **values: object) -> tuple[Message, ...]:
    return (
        *messages,
        {"role": "assistant", "content": reply.model_dump_json()},
        {"role": "user", "content": render(f"prompts/{template}.md", **values)},
    )


def widened(view: View, limit: int) -> View:
    """Whole files while they fit; of larger ones, the imports as well."""
    result = []
    for excerpt in view:
        outline = excerpt.outline
        fits = len(outline.source.text) <= limit
        limit -= len(outline.source.text) if fits else 0
        result.append(
            Excerpt.of(outline, (u for u in outline.units if fits or u.kind == "import" or u in excerpt.units))
        )
    return tuple(result)


def is_plain_path(path: str) -> bool:
    """Whether a path that a model made up stays inside the tree, on any system, and out of hidden folders."""
    return all(re.fullmatch(r"[\w@+\[(][^\\:\x00-\x1f]*", part) for part in path.split("/"))


def _applied(task: Task, edits: Iterable[Replacement]) -> dict[str, bytes]:
    sources = {excerpt.path: excerpt.outline.source for excerpt in task.view}
    texts: dict[str, str] = {}
    for edit in edits:
        if edit.path not in sources and not is_plain_path(edit.path):
            raise Rejected(f"{edit.path} is not a path inside the repository")
        source = sources.setdefault(edit.path, Source(edit.path, b""))
        text = texts[edit.path] if edit.path in texts else masked_text(source)
        if edit.old and text.count(edit.old) != 1:
            first = edit.old.strip().partition("\n")[0]
            raise Rejected(f"an `old` text stands {text.count(edit.old)} times in {edit.path}, not once: {first}")
        texts[edit.path] = text.replace(edit.old, edit.new) if edit.old else edit.new
    files = {path: carry_over(sources[path], masked_text(sources[path]), text) for path, text in texts.items()}
    return {path: data for path, data in files.items() if data != sources[path].data}
