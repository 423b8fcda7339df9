"""Proves a refactor by tests: green before, green after, and failing when a refactored function is broken."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePosixPath

from boyscout.config import COMMAND_SECONDS
from boyscout.llm.progress import progress
from boyscout.repair import faults
from boyscout.repair.guards import Revision, impact
from boyscout.repair.lines import carry_over
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.processes import Finished
from boyscout.repair.sandbox.scratch import Scratch
from boyscout.repair.sandbox.suites import Suite
from boyscout.repair.task import Files, Rejected, Stopped
from boyscout.session import RunContext
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.outline import Origin, Outline
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Unjudgeable, digest

_RUNS_NEEDED = 4
_SLOWDOWN = 5
_GRACE_SECONDS = 10
_PROBES = 3


class Prover:
    def __init__(self, context: RunContext, scratch: Scratch, suite: Suite) -> None:
        self._cache = context.records.cache
        self._budget = context.budget
        self._scratch = scratch
        self.suite = suite
        self._limit = float(COMMAND_SECONDS)
        self._reached: set[Origin] = set()
        self._is_narrowed = False

    def start(self, scope: Sequence[Excerpt]) -> None:
        """See the tests pass on the untouched code; if they are slow, only those that are near it."""
        allowed = self._budget.remaining() / _RUNS_NEEDED
        baseline = self._baseline() or self._narrow(scope)
        if not baseline:
            raise Stopped(f"the tests take over {allowed:.0f} s, too long to prove a refactor within the deadline")
        if baseline.code:
            raise Stopped(f"the tests fail before any refactoring: {self.suite.text} says: {suites.gist(baseline)}")
        self._limit = _SLOWDOWN * baseline.seconds + _GRACE_SECONDS

    def _narrow(self, scope: Sequence[Excerpt]) -> Finished | None:
        whole, self._is_narrowed = self.suite, True
        namesakes = self._tests_named_after(scope)
        for tests in (sorted({*namesakes, *self._tests_mentioning(scope)}), namesakes):
            self.suite = whole.narrowed(tests) or whole
            if self.suite != whole and (baseline := self._baseline()):
                return baseline
        return None

    def _baseline(self) -> Finished | None:
        allowed = self._budget.remaining() / _RUNS_NEEDED
        key = digest("suite seconds", self.suite.text)
        if (self._cache.get(key) or 0) >= allowed:
            return None
        self._limit = allowed
        finished = self._run({})
        # A suite that was cut off takes longer than that, by a margin that must outlast the next run's jitter.
        self._cache.put(key, finished.seconds * (2 if finished.code is None else 1))
        return None if finished.code is None else finished

    def _tests_named_after(self, scope: Sequence[Excerpt]) -> list[str]:
        stems = {PurePosixPath(excerpt.path).stem.strip("_") for excerpt in scope}
        tests = sorted(filter(has_test_path, self._scratch.paths))
        return [path for path in tests if any(stem in PurePosixPath(path).name for stem in stems)]

    def _tests_mentioning(self, scope: Sequence[Excerpt]) -> list[str]:
        names = {unit.short_name for excerpt in scope for unit in excerpt.units if unit.kind == "function"}
        found = (path for name in names if not name.startswith("__") for path in self._scratch.mentioning(name))
        return list(filter(has_test_path, found))

    def require_green(self, files: Files) -> None:
        finished = self._run(files)
        if finished.code is None:
            raise Rejected("the tests hang after it")
        if finished.code:
            raise Rejected(f"the tests fail after it: {suites.gist(finished)}\n{suites.ending(finished)}")

    def unreached(self, revision: Revision, tests: Files) -> list[Origin]:
        """The functions that the revision affects and that no test runs."""
        after = {outline.path: outline for outline in revision.after}
        return [each for before in revision.before for each in self._unreached_in(before, after[before.path], tests)]

    def _unreached_in(self, before: Outline, after: Outline, tests: Files) -> list[Origin]:
        if not before.language or not impact.changes_code(before, after):
            return []
        if affected := [Origin(before, unit) for unit in impact.affected(before, after)]:
            return [function for function in affected if not self.reaches(function, tests)]
        # A file that changed only outside its functions must at least be used.
        functions = [Origin(before, unit) for unit in before.units if unit.kind == "function"]
        if any(self.reaches(function, tests) for function in functions[:_PROBES]):
            return []
        return functions[:1] or [Origin(before, unit) for unit in before.units[:1]]

    def reaches(self, function: Origin, tests: Files) -> bool:
        if function not in self._reached and self._fails_when_broken(function, tests):
            self._reached.add(function)
        return function in self._reached

    def _fails_when_broken(self, function: Origin, tests: Files) -> bool:
        source = function.outline.source

        def run_with_fault(armed: bool) -> Finished:
            planted = carry_over(source, source.text, faults.plant(source, [function.unit], armed))
            return self._run({**tests, source.path: planted})

        try:
            broken = run_with_fault(armed=True)
            # Without the marker, a linter or compiler may be what objects; it would object to a dud as well.
            return bool(broken.code) and (faults.MARKER in broken.output or run_with_fault(armed=False).code == 0)
        except (Unjudgeable, Rejected):
            return False

    def _run(self, files: Files) -> Finished:
        added = sorted(path for path in files.keys() - self._scratch.paths if has_test_path(path))
        suite = (self.suite.narrowed(added) if self._is_narrowed and added else None) or self.suite
        self._scratch.show(files)
        with progress("running the tests"):
            finished = suite.run(self._scratch.root, min(self._limit, self._budget.remaining()))
        self._budget.check_deadline()
        return finished
