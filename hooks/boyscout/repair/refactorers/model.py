"""Has the model refactor, by exact replacements."""

from __future__ import annotations

import re
from collections.abc import Iterable
from concurrent.futures import Future

from pydantic import Field

from boyscout.judges.model import replies
from boyscout.judges.model.replies import Bug, Reply
from boyscout.judges.model.views import View
from boyscout.llm import prompts
from boyscout.llm.client import Model
from boyscout.llm.requests import Message, Request
from boyscout.repair.task import Proposal, Rejected, Task
from boyscout.repair.text_edits import carry_over
from boyscout.session import RunContext
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.secrets import masked_text
from boyscout.templating import render
from boyscout.values import Source

_EXPECTED_TOKENS = 2000
_ELISION = re.compile(r"\n[ \t]*⋮[ \t]*\n")


class Replacement(Reply):
    path: str
    old: str
    new: str


class Refactoring(Reply):
    edits: list[Replacement]
    bugs: list[Bug]
    declined: list[int] = Field(default_factory=list)


class ModelRefactorer:
    def __init__(self, model: Model, context: RunContext) -> None:
        self._model = model
        self._context = context
        self._conversation: tuple[Message, ...] = ()
        self._images: tuple[bytes, ...] = ()
        self._begun: Future[Refactoring] | None = None

    def can_help(self, task: Task) -> bool:
        return True

    def begin(self, task: Task) -> None:
        self._begun = self._submit(task)

    def propose(self, task: Task) -> Proposal:
        asked, self._begun = self._begun or self._submit(task), None
        reply = self._model.result(asked)
        self._conversation += ({"role": "assistant", "content": reply.model_dump_json()},)
        declined = tuple(item for number, item in enumerate(task.items, 1) if number in reply.declined)
        return Proposal(
            {**task.files, **applied(task.view, reply.edits)}, replies.findings(task.view, reply.bugs), declined
        )

    def _submit(self, task: Task) -> Future[Refactoring]:
        if self._conversation and (task.follows_up or task.rejection):
            self._conversation += ({"role": "user", "content": render("prompts/refactor.again.md", task=task)},)
        else:
            self._images = tuple(screenshot.png for screenshot in task.screenshots)
            view = widened(task.view, self._context.settings.request_size)
            self._conversation = prompts.opening(
                "refactor", task=task, view=view, conventions=self._context.conventions
            )
        return self._model.submit(Request(self._conversation, Refactoring, _EXPECTED_TOKENS, self._images))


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


def applied(view: View, edits: Iterable[Replacement]) -> dict[str, bytes]:
    """Return the files that the edits change. The model saw them with their secrets masked."""
    sources = {excerpt.path: excerpt.outline.source for excerpt in view}
    texts: dict[str, str] = {}
    for edit in edits:
        if edit.path not in sources and not is_plain_path(edit.path):
            raise Rejected(f"{edit.path} is not a path inside the repository")
        source = sources.setdefault(edit.path, Source(edit.path, b""))
        text = texts[edit.path] if edit.path in texts else masked_text(source)
        start, end = _span(text, edit) if edit.old else (0, len(text))
        texts[edit.path] = text[:start] + edit.new + text[end:]
    files = {path: carry_over(sources[path], masked_text(sources[path]), text) for path, text in texts.items()}
    return {path: data for path, data in files.items() if data != sources[path].data}


def _span(text: str, edit: Replacement) -> tuple[int, int]:
    """Return where the old text stands. To keep a reply short, it may give only its first and last lines."""
    head, *tails = _ELISION.split(edit.old)
    if text.count(head) != 1:
        first = head.strip().partition("\n")[0]
        raise Rejected(f"an `old` text stands {text.count(head)} times in {edit.path}, not once: {first}")
    start = text.index(head)
    end = start + len(head)
    for tail in tails:
        # The line break keeps a short line, such as a closing brace, from matching one that is nested deeper.
        found = text.find(f"\n{tail}", end)
        if found < 0 or not tail.strip():
            raise Rejected(f"the lines after `⋮` in an `old` text do not follow in {edit.path}: {tail.strip()}")
        end = found + 1 + len(tail)
    return start, end
