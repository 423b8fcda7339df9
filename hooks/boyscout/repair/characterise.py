"""Has the model write tests for the branches that no test takes, from the untouched code alone."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import PurePosixPath

from boyscout.judges.model.replies import Reply
from boyscout.llm import prompts
from boyscout.llm.client import Model
from boyscout.llm.progress import progress
from boyscout.redact import MASK
from boyscout.repair import guards
from boyscout.repair.coverage import Branch
from boyscout.repair.refactorers.model import Replacement, applied, is_plain_path, widened
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.reporting import Selection, TestResult
from boyscout.repair.sandbox.scratch import Scratch
from boyscout.repair.task import Files, Rejected
from boyscout.repair.testmap import TestMap, described
from boyscout.session import RunContext
from boyscout.syntax.assertions import assertions, mutings
from boyscout.syntax.excerpts import Excerpt, view_of
from boyscout.syntax.loading import outline_all
from boyscout.syntax.outline import Outline, Unit
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Source

_MOST_REQUESTS = 3
_SECONDS_FOR_A_REQUEST = 20
_SAMPLE_TESTS = 2
_SAMPLE_SIZE = 6000


class NewTests(Reply):
    path: str
    content: str


class Adaptation(Reply):
    edits: list[Replacement]


class TestWriter:
    def __init__(self, model: Model, context: RunContext, scratch: Scratch, tests: TestMap) -> None:
        self._model, self._context, self._scratch, self._tests = model, context, scratch, tests
        self._waiting: dict[Future[NewTests], set[Branch]] = {}
        self._requests = 0
        self.files: dict[str, bytes] = {}

    @property
    def is_busy(self) -> bool:
        return not all(future.done() for future in self._waiting)

    def ask(self, branches: Sequence[Branch], problem: str = "") -> None:
        """Ask for tests of those branches that no request is under way for, and return at once."""
        asked = set().union(*self._waiting.values())
        planted = set(self._tests.planted)
        wanted = [branch for branch in branches if branch not in asked and branch.probe in planted]
        if not wanted or self._requests == _MOST_REQUESTS:
            return
        self._requests += 1
        request = prompts.request(
            "characterise",
            NewTests,
            branches=[branch.gap for branch in sorted(wanted, key=lambda branch: branch.probe.line)],
            view=widened(self._code_of(wanted), self._context.settings.request_size),
            command=self._tests.suite.text,
            sample=self._sample(wanted[0]),
            problem=problem,
        )
        self._waiting[self._model.submit(request)] = set(wanted)

    def collect(self, needed: Sequence[Branch]) -> None:
        """Wait for the tests that these branches need, and ask once more if there is time."""
        may_ask_again = True
        while missing := self._tests.untaken(needed):
            useful = [future for future, asked in self._waiting.items() if not asked.isdisjoint(missing)]
            if not useful:
                return
            del self._waiting[useful[0]]
            with progress("writing tests for the branches that none takes"):
                reply = self._model.result(useful[0])
            try:
                self._adopt(self._checked(reply), missing)
                problem = "An earlier file of tests missed these branches."
            except Rejected as rejection:
                problem = f"An earlier file of tests was refused: {rejection}"
            if may_ask_again and not useful[1:] and self._context.budget.remaining() > _SECONDS_FOR_A_REQUEST:
                may_ask_again = False
                self.ask(self._tests.untaken(needed), problem)

    def adapted(self, revision: guards.Revision) -> Files:
        """Return the tests with their calls fitted to a patch that changed names or parameters."""
        names = revision.interface
        sources = [Source(path, data) for path, data in self.files.items()]
        stale = [source for source in sources if not names.isdisjoint(re.findall(r"\w+", source.text))]
        tests = tuple(filter(None, map(self._outline, stale)))
        if not tests:
            return self.files
        view = [Excerpt(outline, outline.units) for outline in tests]
        before, after = _changed(revision.before, revision.after), _changed(revision.after, revision.before)
        reply = self._model.ask(prompts.request("adapt", Adaptation, before=before, after=after, tests=view))
        edited = applied(tuple(view), reply.edits)
        files = {outline.path: edited.get(outline.path, outline.source.data) for outline in tests}
        fitted = guards.read(files, self._scratch, self._context.records.cache).after
        guards.nothing_muted(guards.Revision((*revision.before, *tests), (*revision.after, *fitted)))
        return {**self.files, **files}

    def _adopt(self, source: Source, missing: Sequence[Branch], may_prune: bool = True) -> None:
        """Keep the file if it passes on the untouched code, and takes a branch that is needed."""
        files = {**self.files, source.path: source.data}
        report, hits = self._tests.run_probed(files, self._tests.planted, Selection([source.path]))
        failures = self._tests.new_failures(report)
        if failures and may_prune:
            self._adopt(self._without(source, failures), missing, may_prune=False)
        elif failures or not report.results:
            raise Rejected(described(failures[0]) if failures else suites.gist(report.finished))
        elif any(not branches.isdisjoint(missing) for branches in hits.values()):
            self.files = files
            self._tests.record(report, hits)

    def _without(self, source: Source, failures: Sequence[TestResult]) -> Source:
        """A test that expects a wrong value is dropped, which is quicker than asking again."""
        outline = self._outline(source)
        lines: set[int] = set()
        for failure in failures:
            units = [unit for unit in outline.units if _is_test_named(unit, failure.test)] if outline else []
            if not units:
                raise Rejected(described(failure))
            lines.update(range(units[0].start, units[0].end + 1))
        kept = "\n".join(line for number, line in enumerate(source.lines, 1) if number not in lines)
        pruned = Source(source.path, re.sub(r"\n{4,}", "\n\n\n", kept).rstrip().encode() + b"\n")
        if not assertions(pruned):
            raise Rejected(described(failures[0]))
        return pruned

    def _checked(self, reply: NewTests) -> Source:
        path = reply.path
        if not is_plain_path(path) or not has_test_path(path) or guards.is_setting(path):
            raise Rejected(f"{path} is not the name of a test file")
        source = Source(self._unused(path), reply.content.encode("utf-8", "replace"))
        guards.read({source.path: source.data}, self._scratch, self._context.records.cache)
        if not assertions(source) or mutings(source) or MASK in source.text:
            raise Rejected("the tests must assert something, skip nothing, mute no checker and hold no masked value")
        return source

    def _unused(self, path: str) -> str:
        """Two requests that are under way together may choose one name."""
        if path in self._scratch.paths or (self._context.repo.root / path).exists():
            raise Rejected(f"{path} exists; choose a new name")
        if path not in self.files:
            return path
        return re.sub(r"((?:[._](?:test|spec))?\.\w+)$", rf"_{len(self.files) + 1}\1", path, count=1)

    def _code_of(self, branches: Sequence[Branch]) -> tuple[Excerpt, ...]:
        """The functions that hold the branches, and those in their files that call them."""
        units = []
        for branch in branches:
            outline = self._tests.versions[branch.probe.source.path].outline
            if unit := outline.unit_at(branch.probe.line):
                callers = [other for other in outline.units if f"{unit.short_name}(" in outline.text_of(other)]
                units += [(outline, each) for each in (unit, *callers[: _SAMPLE_TESTS + 1])]
        return view_of(units)

    def _sample(self, branch: Branch) -> tuple[Excerpt, ...]:
        """Return the tests that come closest to a branch, with the set-up of their file."""
        taken, path = self._tests.taken, branch.probe.source.path
        closest = sorted(taken, key=lambda test: (_distance(taken[test], branch), test))
        suffix = PurePosixPath(path).suffix
        others = [other for other in sorted(self._scratch.paths) if other.endswith(suffix) and has_test_path(other)]
        files = [*self._tests.files_of(closest[:1]), *difflib.get_close_matches(path, others, 3, 0)]
        for file in files:
            may_send = self._context.gate.file_filter.may_send(file) and not guards.is_setting(file)
            data = self._scratch.original(file) if may_send else None
            if data and (outline := self._outline(Source(file, data))):
                return (_closest_tests(outline, closest),)
        return ()

    def _outline(self, source: Source) -> Outline | None:
        outline = outline_all([source], self._context.records.cache)[source]
        return outline if isinstance(outline, Outline) else None


def _changed(side: Sequence[Outline], other: Sequence[Outline]) -> tuple[Excerpt, ...]:
    kept = {unit.digest for outline in other for unit in outline.units}
    return view_of((outline, unit) for outline in side for unit in outline.units if unit.digest not in kept)


def _distance(taken: set[Branch], wanted: Branch) -> float:
    lines = [branch.probe.line for branch in taken if branch.probe.source == wanted.probe.source]
    return min((abs(line - wanted.probe.line) for line in lines), default=float("inf"))


def _closest_tests(outline: Outline, closest: Sequence[str]) -> Excerpt:
    named = [unit for test in closest[:_SAMPLE_TESTS] for unit in outline.units if _is_test_named(unit, test)]
    used = set(re.findall(r"\w+", "".join(map(outline.text_of, named))))
    set_up = [unit for unit in outline.units if unit.kind == "import" or unit.short_name in used]
    units, room = [], _SAMPLE_SIZE
    for unit in (*named, *set_up, *outline.units):
        room -= len(outline.text_of(unit))
        if room < 0 and unit not in named:
            break
        units.append(unit)
    return Excerpt.of(outline, units)


def _is_test_named(unit: Unit, test: str) -> bool:
    """A test is a function of its own, or a call that is given its title."""
    name = test.partition("::")[2]
    titled = re.search(r"\b(?:it|test)\((.+)\)$", unit.name)
    if titled:
        return name.endswith(titled[1])
    return unit.kind == "function" and unit.name == name.partition("[")[0].replace("::", ".")
