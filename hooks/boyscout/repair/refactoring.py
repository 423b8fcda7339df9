"""Runs the loop under the guards of a refactoring, which must leave behaviour as it is."""

from __future__ import annotations

from contextlib import ExitStack

from boyscout.repair import guards, refactorers
from boyscout.repair.loop import Goal, Guard, Loop, Outcome
from boyscout.repair.proof import Prover
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.scratch import Scratch, Snapshot, scratch_copy
from boyscout.repair.task import Draft, Evaluation, Files, Proposal, Refactorer, Task
from boyscout.session import RunContext
from boyscout.syntax.outline import Origin
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Issue


def refactor(context: RunContext, snapshot: Snapshot, goal: Goal, start: Evaluation) -> Outcome:
    with ExitStack() as stack:
        refactorer = refactorers.choose(context, snapshot, stack)
        if not refactorer.can_help(start.task):
            return Outcome(start, ended="no built-in rewrite fits, and no model or `refactor_command` is set")

        def prepare() -> tuple[Refactorer, Guard]:
            scratch = stack.enter_context(scratch_copy(snapshot, context.budget))
            return refactorer, _Guard(context, scratch, start.task)

        return Loop(context, goal, start).run(prepare)


class _Guard:
    def __init__(self, context: RunContext, scratch: Scratch, first: Task) -> None:
        self._context = context
        self._scratch = scratch
        self._first = first
        self._items: list[Issue] = []
        self._tests: Files = {}
        paths = [excerpt.path for excerpt in first.view]
        suite = suites.find(context.records.repo, scratch.root, paths, context.gate.settings.test_command)
        self._prover = Prover(context, scratch, suite) if suite else None
        if self._prover:
            self._prover.start(first.view)

    def __call__(self, task: Task, proposal: Proposal) -> Draft:
        self._items += task.items
        files = {path: data for path, data in proposal.files.items() if self._tests.get(path) != data}
        guards.in_scope(files, self._first.view, self._scratch, may_add=task.goal == "climb")
        revision = guards.read(files, self._scratch, self._context.records.cache)
        guards.nothing_muted(revision)
        guards.only_refactors(revision, self._first, self._scratch, self._items)
        guards.findings_untouched(revision, (*task.findings, *proposal.findings))
        unproved = self._prove(self._prover, files, revision) if self._prover else self._without_tests(files)
        return Draft({**self._tests, **files}, unproved)

    def _prove(self, prover: Prover, files: Files, revision: guards.Revision) -> str:
        prover.require_green({**self._tests, **files})
        sources = {path: data for path, data in files.items() if not has_test_path(path)}
        if sources and sources != files:
            # Tests that were rearranged along with the code cannot vouch for it.
            prover.require_green({**self._tests, **sources})
        if unreadable := [each.path for each in revision.before if not each.language and not self._is_prose(each.path)]:
            return f"no fault can be planted in the language of {unreadable[0]}"
        missed = prover.unreached(revision, self._tests)
        if missed and (written := self._characterised(prover, missed)):
            self._tests, missed = {**self._tests, **written}, []
            prover.require_green({**self._tests, **files})
        return f"no test runs {', '.join(function.unit.name for function in missed)}" if missed else ""

    def _characterised(self, prover: Prover, missed: list[Origin]) -> Files:
        # This brings in pydantic, which most repairs without a model do not need.
        from boyscout.repair.characterise import characterise

        return characterise(self._context, prover, self._scratch, missed)

    def _without_tests(self, files: Files) -> str:
        return "" if all(map(self._is_prose, files)) else "no tests were found: set `test_command`"

    def _is_prose(self, path: str) -> bool:
        return self._context.gate.rubrics.for_path(path).subject == "prose"
