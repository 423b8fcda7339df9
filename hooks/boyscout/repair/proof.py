"""Proves a patch by tests: they pass before and after it, and take every branch that it rewrites."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure
from boyscout.repair import probes
from boyscout.repair.coverage import Branch, Version, branches_of
from boyscout.repair.guards import Revision, code
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.reporting import Selection, is_command, name_of_test
from boyscout.repair.task import Draft, Files, Rejected, Task
from boyscout.repair.testmap import TestMap, described
from boyscout.session import RunContext
from boyscout.syntax.test_files import has_test_path

if TYPE_CHECKING:
    from boyscout.repair.characterise import TestWriter

_SECONDS_FOR_OTHER_TESTS = 5
_SHARE_FOR_A_LAST_SEARCH = 1 / 3
_MOST_SECONDS_FOR_A_LAST_SEARCH = 120
_SHARE_FOR_MORE_TESTS = 1 / 20
_SLOWDOWN = 5
_GRACE_SECONDS = 10
_BRANCHES_ASKED_EARLY = 12
_FAILURES_QUOTED = 3
_GAPS_NAMED = 3
_UNPARSABLE = b"} ) ] <?php ) broken on purpose (\n"


class _Patch(NamedTuple):
    files: Files
    written: Files
    """The characterisation tests that go with it."""
    edited_tests: Sequence[str]
    """The tests that it edits, which may have new names."""


class Prover:
    def __init__(self, context: RunContext, tests: TestMap, writer: TestWriter | None, trusts_conditions: bool) -> None:
        """With `trusts_conditions`, an operand only has to run, and need not go both ways."""
        self._budget = context.budget
        self._tests = tests
        self._writer = writer
        self._trusts_conditions = trusts_conditions

    @property
    def written(self) -> Files:
        """The characterisation tests that a patch has needed, as they were written for the untouched code."""
        return self._writer.files if self._writer else {}

    def start(self, task: Task) -> None:
        """Learn what the tests cover, and ask for those that the checklist is likely to need."""
        left = self._budget.remaining()
        self._tests.start()
        gaps = self._tests.untaken(self._likely_branches(task))
        if gaps and self._writer:
            self._writer.ask(gaps[:_BRANCHES_ASKED_EARLY])
        # More tests notice more, but a refactor that is ready should not wait for them.
        if left - self._budget.remaining() < self._tests.seconds_for_likely_tests:
            self._tests.search_further(min(self._tests.seconds_for_likely_tests, _SECONDS_FOR_OTHER_TESTS))

    def prove(self, files: Files, revision: Revision) -> Draft:
        """Raises Rejected if a test fails. A patch that the tests cannot vouch for comes back as unproved."""
        after = {each.path: Version(each, probes.find(each)) for each in revision.after if each.language}
        needed = self._rewritten(after, revision.interface)
        if self._writer:
            self._writer.ask(self._tests.untaken(needed))
        patch = self._with_tests(files, revision)
        tests = self._passing(patch, self._chosen(needed))
        sources = {path: data for path, data in files.items() if not has_test_path(path)}
        if sources and sources != files and not revision.interface:
            # Tests that were rearranged along with the code cannot vouch for it.
            tests = self._passing(patch._replace(files=sources, edited_tests=()), tests)
        try:
            if self._tests.untaken(needed) and self._fill_gaps(needed):
                patch = self._with_tests(files, revision)
                # A command that runs whole keeps its name when it gains tests.
                more = [test for test in self._chosen(needed) if test not in tests or is_command(test)]
                tests = list(dict.fromkeys([*tests, *self._passing(patch._replace(edited_tests=()), more)]))
            missing = self._tests.untaken(needed) or self._new_and_untaken(patch, after, tests)
            unproved = self._gaps(missing) or self._objection(after, tests)
        except (Exhausted, ModelFailure) as error:
            return Draft(files, unproved=str(error), was_cut_short=True)
        return Draft({**patch.written, **files}, unproved, tuple(tests), tuple(self._tests.left_out))

    def _likely_branches(self, task: Task) -> list[Branch]:
        """Return the branches of the functions on the checklist, nearest to an item first."""
        distances = {}
        for probe in self._tests.planted:
            outline = self._tests.versions[probe.source.path].outline
            unit = outline.unit_at(probe.line)
            own = [item.line for item in task.items if item.path == outline.path and outline.unit_at(item.line) == unit]
            if own and not probe.skippable:
                distances[probe] = min(abs(probe.line - line) for line in own)
        return [branch for probe in sorted(distances, key=distances.__getitem__) for branch in branches_of(probe)]

    def _rewritten(self, after: dict[str, Version], interface: Collection[str]) -> list[Branch]:
        """Return the branches of the untouched code that a patch rewrites, or whose names it gives a new meaning."""
        needed = []
        for path, old in self._tests.versions.items():
            new = after.get(path)
            is_edited = new is not None and code.changes_code(old.outline, new.outline)
            lines = old.lines_using(interface)
            if new and is_edited:
                lines |= old.rewritten_lines(new) | old.lines_using(code.rebound_names(old.outline, new.outline))
            branches = old.branches(lines, new)
            needed += branches or (self._any_branch(old) if is_edited else [])
        if self._trusts_conditions:
            return list(dict.fromkeys(Branch(branch.probe) for branch in needed if branch.probe.template))
        return needed

    def _any_branch(self, version: Version) -> list[Branch]:
        """A file in which no statement changed must at least be used."""
        branches = [Branch(probe) for probe in version.probes]
        untaken = set(self._tests.untaken(branches))
        return sorted(branches, key=lambda branch: branch in untaken)[:1]

    def _fill_gaps(self, needed: Sequence[Branch]) -> bool:
        """Look for tests that take the other branches. Returns whether there are any new ones."""
        missing = self._tests.untaken(needed)
        if not {branch.probe for branch in missing}.issubset(self._tests.planted):
            return False
        if self._writer:
            if self._writer.is_busy:
                self._tests.search_further(self._tests.seconds_for_likely_tests)
            self._writer.collect(needed)
        else:
            share = self._budget.remaining() * _SHARE_FOR_A_LAST_SEARCH
            self._tests.search_further(min(share, _MOST_SECONDS_FOR_A_LAST_SEARCH))
        return self._tests.untaken(needed) != missing

    def _chosen(self, needed: Sequence[Branch]) -> list[str]:
        """Return tests that take all of the branches, and as many more that reach the code as there is time for."""
        taken, results = self._tests.taken, self._tests.results
        wanted = set(needed)
        ranked = sorted(taken, key=lambda test: (-len(taken[test] & wanted), -len(taken[test]), results[test].seconds))
        chosen: list[str] = []
        seconds = self._budget.remaining() * _SHARE_FOR_MORE_TESTS
        for test in [test for test in ranked if taken[test]] or ranked:
            is_cheap = results[test].seconds < seconds or not self._tests.suite.picks_tests
            if is_cheap or not chosen or not wanted.isdisjoint(taken[test]):
                chosen.append(test)
                wanted -= taken[test]
                seconds -= results[test].seconds
        return chosen

    def _with_tests(self, files: Files, revision: Revision) -> _Patch:
        known = {(outline.path, unit.name, unit.digest) for outline in revision.before for unit in outline.units}
        edited = []
        for outline in revision.after:
            if has_test_path(outline.path):
                units = [unit for unit in outline.units if (outline.path, unit.name, unit.digest) not in known]
                edited += [name_of_test(outline.path, unit.name) for unit in units]
        return _Patch(files, self._writer.adapted(revision) if self._writer else {}, edited)

    def _passing(self, patch: _Patch, tests: Sequence[str]) -> list[str]:
        """Return those of the tests that vouch for the patch. Raises Rejected if it makes one fail."""
        selection = self._selection(patch, tests)
        seconds = _SLOWDOWN * self._tests.longest_run + _GRACE_SECONDS
        report = self._tests.run({**patch.written, **patch.files}, selection, seconds)
        if report.finished.code is None:
            raise Rejected("the tests hang after it")
        passed = {test for test, result in report.results.items() if result.passed}
        # The tests of an edited file may have new names.
        expected = {test for test in tests if test.partition("::")[0] not in patch.files}
        if not all(map(is_command, tests)) and (report.failures or not expected <= passed):
            self._tests.confirm(self.written, selection)
        if failures := self._tests.new_failures(report):
            quoted = "\n".join(map(described, failures[:_FAILURES_QUOTED]))
            output = suites.ending(report.finished) if is_command(failures[0].test) else ""
            raise Rejected(f"the tests fail after it: {quoted}\n{output}".strip())
        if not passed or not expected.intersection(self._tests.taken) <= passed:
            raise Rejected(f"the tests do not run after it: {suites.gist(report.finished)}")
        return [test for test in tests if test in self._tests.taken]

    def _selection(self, patch: _Patch, tests: Sequence[str]) -> Selection:
        named = [*tests, *patch.edited_tests]
        return Selection(self._tests.files_of(named, self.written), named, only_first=self._tests.suite.picks_tests)

    def _new_and_untaken(self, patch: _Patch, after: dict[str, Version], tests: Sequence[str]) -> list[Branch]:
        """Return the branches that a patch makes up, and that no test takes."""
        if self._trusts_conditions:
            return []
        new = [branch for path, version in after.items() for branch in version.brought(self._tests.versions.get(path))]
        planted = list(dict.fromkeys(branch.probe for branch in new if branch.probe.template))
        if not planted:
            return new
        _, hits = self._tests.run_probed({**patch.written, **patch.files}, planted, self._selection(patch, tests))
        taken = set().union(*(branches for test, branches in hits.items() if test not in self._tests.left_out))
        return [branch for branch in new if branch not in taken]

    def _gaps(self, missing: Sequence[Branch]) -> str:
        """Name the first few. A function that no test enters is one gap, however many branches it has."""
        entered = {self._tests.function_of(branch.probe) for taken in self._tests.taken.values() for branch in taken}
        gaps = {}
        for branch in missing:
            path, name = function = self._tests.function_of(branch.probe)
            is_whole = name and function not in entered
            gaps[f"no test runs {name} in {path}" if is_whole else branch.gap] = True
        more = f"; and {len(gaps) - _GAPS_NAMED} more" if len(gaps) > _GAPS_NAMED else ""
        return "; ".join(list(gaps)[:_GAPS_NAMED]) + more

    def _objection(self, after: dict[str, Version], tests: Sequence[str]) -> str:
        """Return why tests that took every branch still prove nothing, if there is a reason."""
        known = self._tests.versions
        for path in sorted(after.keys() & known.keys()):
            if code.unread_text(known[path].outline) != code.unread_text(after[path].outline):
                return f"it edits a part of {path} in which no probe can be planted"
        edited = [
            path for path in after if path in known and code.changes_code(known[path].outline, after[path].outline)
        ]
        for path in edited:
            if not (known[path].probes or has_test_path(path)):
                return f"{path} has no function that a test could run"
        commands = [test for test in tests if is_command(test)]
        if edited and commands and not self._tests.run({edited[0]: _UNPARSABLE}, Selection(())).finished.code:
            return f"{commands[0]} passes even when {edited[0]} is broken"
        return ""
