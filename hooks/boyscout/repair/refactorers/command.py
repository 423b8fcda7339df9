"""Runs `refactor_command` in a scratch copy of its own, so that nothing it leaves behind takes part in the proof."""

from __future__ import annotations

import re
import uuid
from contextlib import ExitStack
from functools import cached_property

from boyscout.git import GitError
from boyscout.redact import mask
from boyscout.repair.sandbox import environments, processes, suites
from boyscout.repair.sandbox.scratch import Scratch, Snapshot, scratch_copy
from boyscout.repair.task import Proposal, Rejected, Stopped, Task
from boyscout.repair.text_edits import carry_over, is_utf8
from boyscout.session import RunContext
from boyscout.templating import render
from boyscout.values import Finding, Source

_BUG_LINE = re.compile(r"(?m)^\W*BUG (.+?):(\d+): (.+)$")


class CommandRefactorer:
    def __init__(self, line: str, context: RunContext, snapshot: Snapshot, stack: ExitStack) -> None:
        self._line = line
        self._budget = context.budget
        self._snapshot = snapshot
        self._stack = stack
        self._session = str(uuid.uuid4())

    @cached_property
    def _copy(self) -> Scratch:
        return self._stack.enter_context(scratch_copy(self._snapshot, self._budget, dependencies_only=True))

    def can_help(self, task: Task) -> bool:
        return True

    def begin(self, task: Task) -> None:
        """A command may be slow and costly, so it starts only once the tests are known to pass."""

    def propose(self, task: Task) -> Proposal:
        self._copy.show(task.files)
        rounds = {"BOYSCOUT_ROUND": str(task.number), "BOYSCOUT_SESSION": self._session}
        repo, paths = self._snapshot.repo, [excerpt.path for excerpt in task.view]
        env = environments.in_copy({**environments.of_project(repo, paths), **rounds}, repo, self._copy.root, paths)
        checklist = mask(render("prompts/command.md", task=task))
        finished = processes.run(self._line, self._copy.root, env, self._budget.remaining(), checklist)
        if finished.code is None:
            raise self._budget.overdue()
        try:
            changes = self._copy.changes()
        except GitError as error:
            raise Stopped(f"`refactor_command` broke its scratch repository: {error}") from error
        # Fixers such as ruff exit with 1 when they mended only some things, so only an idle failure is one.
        if finished.code and changes == task.files:
            raise Stopped(f"`refactor_command` failed with exit code {finished.code}: {suites.gist(finished)}")
        files = {path: self._as_saved(path, data) for path, data in changes.items()}
        changed = {path: data for path, data in files.items() if data != self._copy.original(path)}
        return Proposal(changed, _findings(task, finished.output))

    def _as_saved(self, path: str, data: bytes) -> bytes:
        if (held := self._copy.original(path)) is None:
            return data
        original, edited = Source(path, held), Source(path, data)
        if is_utf8(held) != is_utf8(data) and not data.isascii():
            raise Rejected(f"it changes the encoding of {path}")
        return carry_over(original, original.text, edited.text)


def _findings(task: Task, output: str) -> tuple[Finding, ...]:
    outlines = {excerpt.path: excerpt.outline for excerpt in task.view}
    reported = ((outlines.get(path), int(line), problem) for path, line, problem in _BUG_LINE.findall(output))
    return tuple(o.finding(line, problem) for o, line, problem in reported if o and 0 < line <= len(o.source.lines))
