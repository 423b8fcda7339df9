"""Runs the loop under the guards and the tests of a refactoring, which must leave behaviour as it is."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

from boyscout.repair import guards, refactorers
from boyscout.repair.loop import Loop, Outcome
from boyscout.repair.proof import Prover
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.formatter import formatted
from boyscout.repair.sandbox.scratch import Scratch, Snapshot, scratch_copy
from boyscout.repair.task import Draft, Evaluation, Files, Proposal, Task
from boyscout.repair.testmap import TestMap
from boyscout.session import RunContext
from boyscout.values import Issue

_SHARE_FOR_THE_FORMATTER = 1 / 6

Review = Callable[[Task, Files], Evaluation]
"""Says how far the files that were proposed for a task have come."""


def refactor(context: RunContext, snapshot: Snapshot, start: Evaluation, review: Review, rounds: int) -> Outcome:
    with ExitStack() as stack:
        refactorer = refactorers.choose(context, snapshot, stack)
        if not refactorer.can_help(start.task):
            return Outcome(start, ended="no built-in rewrite fits, and no model or `refactor_command` is set")
        goal = Refactoring(context, snapshot, review, stack)
        outcome = Loop(context, goal, refactorer, start).run(rounds)
    return outcome._replace(unreviewed=goal.unreviewed)


class Refactoring:
    _first: Task
    _scratch: Scratch

    def __init__(self, context: RunContext, snapshot: Snapshot, review: Review, stack: ExitStack) -> None:
        self._context, self._snapshot, self._review, self._stack = context, snapshot, review, stack
        self._prover: Prover | None = None
        self._items: list[Issue] = []
        self.unreviewed: Draft | None = None

    def prepare(self, task: Task) -> None:
        context = self._context
        self._first = task
        self._scratch = self._stack.enter_context(scratch_copy(self._snapshot, context.budget))
        paths = [excerpt.path for excerpt in task.view]
        suite = suites.find(context.repo, self._scratch.root, paths, context.settings.test_command)
        if suite is None:
            return
        folder = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="boyscout-"))
        tests = TestMap(context, self._scratch, suite, task, Path(folder))
        writer = None
        if context.model:
            # This brings in pydantic, which a repair without a model does not need.
            from boyscout.repair.characterise import TestWriter

            writer = TestWriter(context.model, context, self._scratch, tests)
        # The built-in rewrites keep the meaning of a condition by construction.
        is_built_in = not (context.model or context.settings.refactor_command)
        self._prover = Prover(context, tests, writer, trusts_conditions=is_built_in)
        self._prover.start(task)

    def evaluate(self, task: Task, proposal: Proposal) -> Evaluation:
        self._items += task.items
        guards.in_scope(proposal.files, self._first, self._scratch)
        files = formatted(self._scratch, proposal.files, self._context.budget.remaining() * _SHARE_FOR_THE_FORMATTER)
        revision = guards.read(files, self._scratch, self._context.records.cache)
        guards.nothing_muted(revision)
        guards.only_refactors(revision, self._first, self._scratch, self._items)
        guards.findings_untouched(revision, (*task.findings, *proposal.findings))
        wait_for_review = self._start_review(task, files)
        self.unreviewed = draft = self._prove(files, revision)
        evaluation = wait_for_review()
        self.unreviewed = None
        return evaluation._replace(draft=draft)

    def _start_review(self, task: Task, files: Files) -> Callable[[], Evaluation]:
        """A model reviews while the tests run. The process does not wait for a review that they make needless."""
        if not self._context.model:
            return lambda: self._review(task, files)
        future: Future[Evaluation] = Future()

        def review() -> None:
            try:
                future.set_result(self._review(task, files))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=review, daemon=True).start()
        return future.result

    def _prove(self, files: Files, revision: guards.Revision) -> Draft:
        rubrics = self._context.gate.rubrics
        code = [outline for outline in revision.after if rubrics.for_path(outline.path).subject != "prose"]
        if self._prover is None:
            return Draft(files, "no tests were found: set `test_command`" if code else "")
        draft = self._prover.prove(files, revision)
        if unreadable := [outline.path for outline in code if not outline.language]:
            return draft._replace(unproved=f"no probe can be planted in the language of {unreadable[0]}")
        return draft
