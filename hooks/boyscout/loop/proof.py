"""Proves a refactor by tests: green before, green after, and failing when a refactored function is broken."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePosixPath

from boyscout.config import COMMAND_SECONDS
from boyscout.llm.progress import progress
from boyscout.loop import faults, suites
from boyscout.loop.guards import Revision
from boyscout.loop.lines import carry_over
from boyscout.loop.processes import Finished
from boyscout.loop.scratch import Scratch
from boyscout.loop.suites import Suite
from boyscout.loop.values import Files, Rejected, Stopped, Workshop
from boyscout.scope.excerpts import Excerpt
from boyscout.scope.languages import is_test
from boyscout.scope.values import Origin
from boyscout.values import Unjudgeable, digest

_RUNS_NEEDED = 4
_SLOWDOWN = 5
_GRACE_SECONDS = 10
_PROBES = 3


class Prover:
    def __init__(self, workshop: Workshop, scratch: Scratch, suite: Suite) -> None:
        self._cache = workshop.records.cache
        self._budget = workshop.budget
        self._scratch = scratch
        self.suite = suite
        self._limit = float(COMMAND_SECONDS)
        self._reached: set[Origin] = set()
        self._is_narrowed = False

    def start(self, scope: Sequence[Excerpt]) -> None:
        """See the tests pass on the untouched code; if they are slow, only those that are near it."""
        allowed = self._budget.remaining() / _RUNS_NEEDED
        baseline = self._baseline(allowed)
        if not baseline and (narrowed := self.suite.narrowed(self._tests_near(scope))):
            self.suite, self._is_narrowed = narrowed, True
            baseline = self._baseline(self._budget.remaining() / _RUNS_NEEDED)
        if not baseline:
            raise Stopped(f"the tests take over {allowed:.0f} s, too long to prove a refactor within the deadline")
        if baseline.code:
            last_line = suites.ending(baseline).rpartition("\n")[2]
            raise Stopped(f"the tests fail before any refactoring: {self.suite.text} ends with: {last_line}")
        self._limit = _SLOWDOWN * baseline.seconds + _GRACE_SECONDS

    def _baseline(self, allowed: float) -> Finished | None:
        key = digest("suite seconds", self.suite.text)
        if (self._cache.get(key) or 0) >= allowed:
            return None
        self._limit = allowed
        finished = self._run({})
        # A suite that was cut off takes longer than that, by a margin that must outlast the next run's jitter.
        self._cache.put(key, finished.seconds * (2 if finished.code is None else 1))
        return None if finished.code is None else finished

    def _tests_near(self, scope: Sequence[Excerpt]) -> list[str]:
        names = {unit.name.rpartition(".")[2] for excerpt in scope for unit in excerpt.units if unit.kind == "function"}
        stems = {PurePosixPath(excerpt.path).stem.strip("_") for excerpt in scope}
        near = {path for name in names if not name.startswith("__") for path in self._scratch.mentioning(name)}
        near |= {path for path in self._scratch.paths if any(stem in PurePosixPath(path).stem for stem in stems)}
        return sorted(path for path in near if is_test(path) and "test" in PurePosixPath(path).stem.split("_"))

    def require_green(self, files: Files) -> None:
        finished = self._run(files)
        if finished.code is None:
            raise Rejected("the tests hang after it")
        if finished.code:
            raise Rejected(f"the tests fail after it\n{suites.ending(finished)}")

    def unreached(self, revision: Revision, tests: Files) -> list[Origin]:
        """The changed functions that no test runs. A file changed only outside its functions must at least be used."""
        kept = {unit.code_digest for outline in revision.after for unit in outline.units}
        missed = []
        for outline in revision.before:
            changed = [Origin(outline, unit) for unit in outline.units if unit.code_digest not in kept]
            functions = [Origin(outline, unit) for unit in outline.units if unit.kind == "function"]
            if not outline.language or set(changed) & set(functions):
                missed += [one for one in changed if one.unit.kind == "function" and not self.reaches(one, tests)]
            elif changed and not any(self.reaches(function, tests) for function in functions[:_PROBES]):
                missed += functions[:1] or changed[:1]
        return missed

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
        added = sorted(path for path in files.keys() - self._scratch.paths if is_test(path))
        suite = (self.suite.narrowed(added) if self._is_narrowed and added else None) or self.suite
        self._scratch.show(files)
        with progress("running the tests"):
            finished = suite.run(self._scratch.root, min(self._limit, self._budget.remaining()))
        self._budget.check_deadline()
        return finished
