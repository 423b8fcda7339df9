"""Finds out which tests take which branches of the untouched code, trying the likeliest tests first."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PurePosixPath

from boyscout.config import COMMAND_SECONDS
from boyscout.llm.progress import progress
from boyscout.repair import probes
from boyscout.repair.coverage import Branch, Version
from boyscout.repair.guards.code import code_of
from boyscout.repair.probes import Probe
from boyscout.repair.sandbox.reporting import Selection, TestResult, from_root, is_command, name_of_test, short_name
from boyscout.repair.sandbox.scratch import Scratch
from boyscout.repair.sandbox.suites import Report, Suite
from boyscout.repair.task import Files, Rejected, Stopped, Task
from boyscout.repair.text_edits import carry_over
from boyscout.session import RunContext
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.loading import outline_all
from boyscout.syntax.outline import Outline, Unit
from boyscout.syntax.secrets import masked_output, masked_quote
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Source, digest

# A repair needs several runs, so one may take this share of the time left.
_SHARE_OF_A_RUN = 1 / 4
_SHARE_FOR_LIKELY_TESTS = 1 / 10
_MOST_SECONDS_FOR_LIKELY_TESTS = 20
# How many files to try at first, and later. A runner that reports only at its end loses a run that is cut off.
_FILES_IF_STREAMING = (8, 40)
_FILES_OTHERWISE = (2, 5)
_TESTS_REMEMBERED = 50
_NAMES_SEARCHED = 12
_CAUSE_WIDTH = 200

Hits = dict[str, set[Branch]]
"""The branches that each test took. `path::` stands for the loading of a file, and "" for a test that is unknown."""


class TestMap:
    def __init__(self, context: RunContext, scratch: Scratch, suite: Suite, task: Task, folder: Path) -> None:
        """`folder` is an empty one, for probes to write to."""
        self._cache, self._budget = context.records.cache, context.budget
        self._scratch, self._task, self._folder = scratch, task, folder
        self.suite = suite
        self.versions = {each.path: Version(each.outline, probes.find(each.outline)) for each in _code(task.view)}
        self.planted = [probe for each in _code(task.view) for probe in _watched(each, self.versions[each.path])]
        self.results: dict[str, TestResult] = {}
        self.taken: Hits = {}
        """The branches of each test that passed."""
        self._files = suite.test_files(sorted(filter(has_test_path, scratch.paths)))
        self._batches = _FILES_IF_STREAMING if suite.picks_tests else _FILES_OTHERWISE
        self.longest_run = 0.0
        self._searched: set[str] = set()

    @property
    def seconds_for_likely_tests(self) -> float:
        return min(self._budget.remaining() * _SHARE_FOR_LIKELY_TESTS, _MOST_SECONDS_FOR_LIKELY_TESTS)

    @property
    def left_out(self) -> list[str]:
        return [test for test, result in self.results.items() if result.passed is False]

    def new_failures(self, report: Report) -> list[TestResult]:
        known = set(self.left_out)
        return [failure for failure in report.failures if failure.test not in known]

    def untaken(self, branches: Iterable[Branch]) -> list[Branch]:
        taken = set().union(*self.taken.values())
        return [branch for branch in branches if branch not in taken]

    def function_of(self, probe: Probe) -> tuple[str, str]:
        """Return the path and the name of the unit that holds a probe. A patch's own probes get no name."""
        version = self.versions.get(probe.source.path)
        is_known = version and version.outline.source == probe.source
        return probe.source.path, version.outline.name_at(probe.line) if version and is_known else ""

    def start(self) -> None:
        """Run the tests that are likeliest to reach the code. Raises Stopped if they cannot vouch for it."""
        allowed = self._budget.remaining() * _SHARE_OF_A_RUN
        key = digest("suite seconds", self.suite.text)
        if (self._cache.get(key) or 0) >= allowed:
            raise _too_slow(allowed)
        first = [*self._task.touched_tests, *self._remembered()]
        likely = self._likely_files()
        self._files = list(dict.fromkeys([*likely, *self._by_nearness(self._files)]))
        # A source file may hold doctests.
        files = list(dict.fromkeys([*self.files_of(first), *likely[: self._batches[0]], *self.versions]))
        if self.suite.picks_tests:
            first += self._tests_that_name_the_code(files)
        report = self._search(Selection(files, first, seconds=self.seconds_for_likely_tests), allowed)
        if not any(self.taken.values()):
            self.search_further(self.seconds_for_likely_tests)
        lacks_a_build = not any(self.taken.values()) and any(command.may_build for command in self.suite.commands)
        if lacks_a_build or (not self.results and report.finished.code is not None):
            # The runner alone will not do, or the project's tests are not where we looked.
            self.results, self.taken = {}, {}
            self.suite = self.suite.as_a_whole()
            report = self._search(Selection(()), allowed)
        if any(is_command(test) and result.passed is None for test, result in report.results.items()):
            # The margin must outlast the next run's jitter.
            self._cache.put(key, 2 * allowed)
            raise _too_slow(allowed)
        if not self.taken:
            raise _red(self.results[self.left_out[0]]) if self.left_out else _too_slow(allowed)

    def search_further(self, seconds: float) -> None:
        """Try more of the project's tests, for about so long."""
        files = [path for path in self._files if path not in self._searched]
        if not files:
            return
        done = [test for test, result in self.results.items() if result.passed is not None]
        interrupted = [test for test, result in self.results.items() if result.passed is None]
        selection = Selection(files[: self._batches[1]], done=done, interrupted=interrupted, with_commands=False)
        self._search(selection, seconds)

    def _likely_files(self) -> list[str]:
        """Return the test files that are named after the code, and then those that mention it."""
        votes: Counter[str] = Counter()
        for name in self._names()[:_NAMES_SEARCHED]:
            found = [path for path in self._scratch.mentioning(name) if path in self._files]
            # A name that many files mention says little about any of them.
            votes.update(dict.fromkeys(found, len(self._files) // max(1, len(found))))
        namesakes = [path for path in self._files if any(_is_named_after(path, source) for source in self.versions)]
        return list(dict.fromkeys([*self._by_nearness(namesakes), *(path for path, _ in votes.most_common())]))

    def _tests_that_name_the_code(self, files: Sequence[str]) -> list[str]:
        names = {unit.short_name for excerpt in self._task.view for unit in excerpt.units if unit.kind == "function"}
        sources = [Source(path, self._scratch.original(path) or b"") for path in files if has_test_path(path)]
        found = []
        for outline in outline_all(sources, self._cache).values():
            if isinstance(outline, Outline):
                units = [unit for unit in outline.units if names & set(re.findall(r"\w+", outline.text_of(unit)))]
                found += [name_of_test(outline.path, unit.name) for unit in units]
        return found

    def files_of(self, tests: Iterable[str], added: Iterable[str] = ()) -> list[str]:
        files = []
        for place in dict.fromkeys(test.partition("::")[0] for test in tests):
            known = [*self._files, *self.versions, *added]
            files += [path for path in known if place in (path, str(PurePosixPath(path).parent))]
        return list(dict.fromkeys(files))

    def run(self, files: Files, selection: Selection, seconds: float = COMMAND_SECONDS) -> Report:
        self._scratch.show(files)
        with progress("running the tests"):
            report = self.suite.report(self._scratch.root, selection, min(seconds, self._budget.remaining()))
        self._budget.check_deadline()
        return self._masked(report, selection) if report.failures else report

    def _masked(self, report: Report, selection: Selection) -> Report:
        """A failure may print a secret that stands in the code or in its test."""
        tests = [Source(path, self._scratch.original(path) or b"") for path in selection.files]
        sources = [*tests, *(version.outline.source for version in self.versions.values())]
        failures = {each.test: each._replace(cause=masked_output(each.cause, sources)) for each in report.failures}
        finished = report.finished._replace(output=masked_quote(report.finished.output, sources))
        return Report({**report.results, **failures}, finished)

    def run_probed(
        self, files: Files, planted: Sequence[Probe], selection: Selection, seconds: float = COMMAND_SECONDS
    ) -> tuple[Report, Hits]:
        report = self.run({**files, **self._with_probes(planted)}, selection, seconds)
        hits: Hits = defaultdict(set)
        for mark in self._folder.iterdir():
            tests = mark.read_text(encoding="utf-8", errors="replace").split("\n")[:-1] if mark.is_file() else []
            if found := re.fullmatch(r"(\d+)(true|false)", mark.name):
                probe = planted[int(found[1])]
                for test in tests or [""]:
                    hits[from_root(test, self._scratch.root)].update((Branch(probe), Branch(probe, found[2] == "true")))
            (mark.unlink if mark.is_file() else mark.rmdir)()
        return report, hits

    def record(self, report: Report, hits: Hits) -> None:
        self.results.update(report.results)
        self.longest_run = max(self.longest_run, report.finished.seconds)
        for test, result in report.results.items():
            if result.passed:
                loading = hits.get(test.partition("::")[0] + "::", set())
                self.taken[test] = hits.get(test, set()) | loading | hits.get("", set())

    def confirm(self, files: Files, selection: Selection) -> None:
        """Forget the tests that do not pass when they are chosen, such as one that needs another to run first."""
        report = self.run(files, selection)
        self.results.update({failure.test: failure for failure in report.failures})
        for test in selection.first:
            if test not in report.results or not report.results[test].passed:
                self.taken.pop(test, None)

    def _search(self, selection: Selection, seconds: float) -> Report:
        report, hits = self.run_probed({}, self.planted, selection, seconds)
        if report.finished.code is not None and all(result.passed is not None for result in report.results.values()):
            self._searched.update(selection.files)
        suspects = self._reaching(report.failures, hits)
        if suspects:
            # The probes may be what they object to, as a linter would.
            again = self.run({}, self._only(suspects), seconds)
            if failures := [failure for failure in again.failures if failure.test in suspects]:
                raise _red(failures[0])
            report = report._replace(results={**report.results, **again.results})
        self.record(report, hits)
        self._remember()
        return report

    def _reaching(self, failures: Sequence[TestResult], hits: Hits) -> list[str]:
        """Return the failed tests that ran the code. A command that runs as a whole is taken to."""
        tests = [failure.test for failure in failures]
        reaching = [test for test in tests if test in hits or is_command(test)]
        unknown = [test for test in tests if test not in reaching]
        if unknown and "" in hits and not self.suite.picks_tests:
            reaching += self._first_to_reach(unknown)
        return reaching

    def _first_to_reach(self, tests: Sequence[str]) -> list[str]:
        """Where probes cannot tell which test is running, the tests are run apart from the others, by halves."""
        if "" not in self.run_probed({}, self.planted, self._only(tests))[1]:
            return []
        if len(tests) == 1:
            return list(tests)
        half = len(tests) // 2
        return self._first_to_reach(tests[:half]) or self._first_to_reach(tests[half:])

    def _only(self, tests: Sequence[str]) -> Selection:
        # A file that fails to load has no tests to pick.
        return Selection(self.files_of(tests), tests, only_first=not any(test.endswith("::") for test in tests))

    def _with_probes(self, planted: Sequence[Probe]) -> dict[str, bytes]:
        by_source = defaultdict(list)
        for number, probe in enumerate(planted):
            by_source[probe.source].append((number, probe))
        files = {}
        for source, numbered in by_source.items():
            try:
                files[source.path] = carry_over(source, source.text, probes.plant(source, numbered, self._folder))
            except Rejected:
                # Its branches then count as not taken.
                files[source.path] = source.data
        return files

    def _names(self) -> list[str]:
        """The functions on the checklist, then the others in scope, their classes, and their files."""
        functions = [unit.name for excerpt in self._task.view for unit in excerpt.units if unit.kind == "function"]
        parts = [part for name in (*(item.unit for item in self._task.items), *functions) for part in name.split(".")]
        names = [*map(_module_name, self.versions), *parts]
        return [name for name in dict.fromkeys(names) if name.isidentifier() and not name.startswith("__")]

    def _by_nearness(self, paths: Iterable[str]) -> list[str]:
        folders = {part for path in self.versions for part in PurePosixPath(path).parent.parts}
        return sorted(paths, key=lambda path: -len(folders.intersection(PurePosixPath(path).parts)))

    def _remembered(self) -> list[str]:
        keys = {self._key(probe) for probe in self.planted}
        return [test for key in sorted(keys) for test in self._cache.get(key) or ()]

    def _remember(self) -> None:
        keys = {probe: self._key(probe) for probe in self.planted}
        by_function = defaultdict(list)
        for test in sorted(self.taken, key=lambda test: -len(self.taken[test])):
            for key in {keys[branch.probe] for branch in self.taken[test]}:
                by_function[key].append(test)
        for key, tests in by_function.items():
            self._cache.put(key, tests[:_TESTS_REMEMBERED])

    def _key(self, probe: Probe) -> str:
        return digest("tests that reach", *self.function_of(probe))


def _code(view: Iterable[Excerpt]) -> list[Excerpt]:
    return [excerpt for excerpt in view if excerpt.outline.language]


def _watched(excerpt: Excerpt, version: Version) -> list[Probe]:
    """Return the probes of the code in scope, and of the functions that use its constants."""
    units: Collection[Unit] = {*excerpt.units, *_users(excerpt.outline, excerpt.shown)}
    if all(unit.kind != "function" for unit in units):
        # Any function can show that the tests load the file.
        units = excerpt.outline.units
    return [probe for probe in version.probes if probe.template and excerpt.outline.unit_at(probe.line) in units]


def _users(outline: Outline, units: Collection[Unit]) -> list[Unit]:
    codes = code_of(outline)
    constants = {name for code in codes if code.unit in units and code.unit.kind == "block" for name in code.defines}
    return [code.unit for code in codes if not constants.isdisjoint(code.names)]


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem in ("__init__", "index", "mod") else file.stem.strip("_")


def _is_named_after(test: str, source: str) -> bool:
    file, name = PurePosixPath(test), _module_name(source)
    is_beside = file.parent == PurePosixPath(source).parent and file.stem.startswith(
        (PurePosixPath(source).stem, "tests")
    )
    return is_beside or re.search(rf"(^|[._-]){re.escape(name)}[._-]", file.name) is not None


def described(failure: TestResult) -> str:
    """Return one line that names a failed test and quotes the cause."""
    cause = " ".join(failure.cause.split())[:_CAUSE_WIDTH]
    return f"{short_name(failure.test)} says: {cause}" if cause else short_name(failure.test)


def _red(failure: TestResult) -> Stopped:
    return Stopped(f"the tests fail before any refactoring: {described(failure)}")


def _too_slow(seconds: float) -> Stopped:
    return Stopped(f"the tests take over {seconds:.0f} s, too long to prove a refactor within the deadline")
