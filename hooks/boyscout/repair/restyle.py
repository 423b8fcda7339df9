"""The loop's goals for a page: undo a drop in how it looks, or climb to 9. Only its styles may change."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from boyscout.changes.load import ChangeSet
from boyscout.gate import pages
from boyscout.llm.budget import Exhausted
from boyscout.llm.progress import progress
from boyscout.llm.requests import ModelFailure
from boyscout.repair import guards, refactorers
from boyscout.repair.delivery import short_diff
from boyscout.repair.guards.page import only_restyles, same_pages
from boyscout.repair.improve import rank
from boyscout.repair.loop import Loop, Outcome
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.formatter import formatted
from boyscout.repair.sandbox.scratch import Scratch, Snapshot, scratch_copy
from boyscout.repair.task import Draft, Evaluation, Files, Proposal, Rejected, Stopped, Task
from boyscout.rubric import TARGET_SCORE, scores
from boyscout.session import RunContext
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.plain import plain_outline
from boyscout.values import BoyscoutError, Finding, Issue, RenderFailure, Screenshot, Source

_SHARE_FOR_THE_FORMATTER = 1 / 6
_SHARE_FOR_THE_TESTS = 1 / 3
_SCREENSHOTS_SHOWN = 6


def _excerpt(source: Source, committed: Source | None, limit: int) -> Excerpt:
    """All of a file, or of a long one only the parts that differ from its committed version."""
    outline = plain_outline(source)
    if not committed or len(source.text) <= limit:
        return Excerpt(outline, outline.units)
    known = {unit.digest for unit in plain_outline(committed).units}
    return Excerpt.of(outline, [unit for unit in outline.units if unit.digest not in known])


class _Page(NamedTuple):
    """The files that may be restyled."""

    context: RunContext
    sources: Sequence[Source]
    committed: Mapping[str, Source]
    """Their versions before the author's change."""

    def task(self, goal: str, items: Sequence[Issue], files: Files, screenshots: Sequence[Screenshot]) -> Task:
        view = []
        for source in self.sources:
            current = Source(source.path, files.get(source.path, source.data))
            view.append(_excerpt(current, self.committed.get(source.path), self.context.settings.request_size))
        faulted = {item.screenshot for item in items}
        shown = sorted(screenshots, key=lambda screenshot: screenshot.name not in faulted)[:_SCREENSHOTS_SHOWN]
        return Task(goal, tuple(items), tuple(view), files, screenshots=tuple(shown))

    def run(self, snapshot: Snapshot, start: Evaluation, review: Callable[[Files], Evaluation], rounds: int) -> Outcome:
        with ExitStack() as stack:
            refactorer = refactorers.choose(self.context, snapshot, stack)
            goal = _Restyling(self, review, lambda: stack.enter_context(scratch_copy(snapshot, self.context.budget)))
            return Loop(self.context, goal, refactorer, start).run(rounds)


def restore_page(context: RunContext, changes: ChangeSet, items: Sequence[Issue], start: Draft, rounds: int) -> Outcome:
    """`start` is what the repair of the change's code has made, if anything."""
    _, renderer = pages.required_tools(context.gate)
    sources = [change.after for change in changes.pages if change.after]
    committed = {change.path: change.before for change in changes.pages if change.before}
    page = _Page(context, sources, committed)
    judged = {source.path: source.data for source in sources}
    diff = "the change, as a diff", short_diff({path: source.data for path, source in committed.items()}, judged)

    def evaluation(files: Files, left: Sequence[Issue], screenshots: Sequence[Screenshot]) -> Evaluation:
        task = page.task("restore_page", left, files, screenshots)._replace(context=(diff,))
        mended = len(items) - len(left)
        summary = f"{mended} of {len(items)} items about the page mended"
        return Evaluation(start._replace(files=files), task, (not left, mended), summary, done=not left)

    def review(files: Files) -> Evaluation:
        left = pages.recheck(context.gate, changes, items, files)
        return evaluation(files, left, renderer(None, files))

    first = evaluation(start.files, items, renderer(None, {}))
    if not sources:
        return Outcome(first, ended="the change only deletes files, so there is none to restyle")
    return page.run(Snapshot(context.repo, judged), first, review, rounds)


class ImprovePage:
    """As `Improve`, for the pages that some styles, templates or components make."""

    def __init__(self, context: RunContext, view: Sequence[Excerpt]) -> None:
        self._context = context
        _, self._renderer = pages.required_tools(context.gate)
        self._page = _Page(context, [excerpt.outline.source for excerpt in view], {})
        self.judged = {source.path: source.data for source in self._page.sources}
        self.findings: dict[str, Finding] = {}
        try:
            self.start = self._review({})
        except (RenderFailure, ModelFailure, Exhausted) as error:
            raise BoyscoutError(f"the page could not be judged: {error}") from error

    def run(self, rounds: int) -> Outcome:
        if self.start.done:
            return Outcome(self.start)
        snapshot = Snapshot(self._context.repo, self.judged, with_working_files=True)
        return self._page.run(snapshot, self.start, self._review, rounds)

    def _review(self, files: Files) -> Evaluation:
        gate, screenshots = self._context.gate, self._renderer(None, files)
        issues = pages.score(gate, self._page.sources, screenshots)
        scored = scores(issues, pages.rubric_of(gate, self.judged).criteria)
        worst = min(scored.values())
        items = sorted((issue for issue in issues if issue.severity != "nit"), key=lambda item: scored[item.criterion])
        return Evaluation(
            Draft(files),
            self._page.task("improve_page", items, files, screenshots),
            rank(worst, issues),
            f"lowest score {worst}",
            done=worst >= TARGET_SCORE,
            scores=dict.fromkeys(self.judged, scored),
        )


class _Restyling:
    """Holds a proposal to the guards, the tests and the render, and then has it reviewed."""

    _first: Task
    _scratch: Scratch

    def __init__(self, page: _Page, review: Callable[[Files], Evaluation], copy: Callable[[], Scratch]) -> None:
        self._context, self._committed, self._review, self._copy = page.context, page.committed, review, copy
        self._suite: suites.Suite | None = None
        self._unproved = ""

    def prepare(self, task: Task) -> None:
        self._first, self._scratch = task, self._copy()
        self._suite = self._find_suite([excerpt.path for excerpt in task.view])
        if failure := self._test(task.files):
            raise Stopped(f"the tests fail before any repair: {failure}")

    def evaluate(self, task: Task, proposal: Proposal) -> Evaluation:
        earlier = self._first.files
        edited = {path: data for path, data in proposal.files.items() if earlier.get(path) != data}
        guards.in_scope(edited, self._first, self._scratch)
        only_restyles(edited, self._first, self._committed)
        seconds = self._context.budget.remaining() * _SHARE_FOR_THE_FORMATTER
        files = {**earlier, **formatted(self._scratch, edited, seconds)}
        _, renderer = pages.required_tools(self._context.gate)
        try:
            same_pages(renderer(None, {}), renderer(None, files))
        except RenderFailure as error:
            raise Rejected(f"after it, {error}") from error
        if failure := self._test(files):
            raise Rejected(f"the tests fail after it: {failure}")
        evaluation = self._review(files)
        draft = evaluation.draft._replace(is_restyled=True, unproved=evaluation.draft.unproved or self._unproved)
        if self._suite:
            draft = draft._replace(tests=tuple(dict.fromkeys((*draft.tests, self._suite.text))))
        return evaluation._replace(draft=draft._replace(was_cut_short=bool(self._unproved)))

    def _find_suite(self, paths: list[str]) -> suites.Suite | None:
        """A style sheet or template names no language, so the project is looked for as if code stood beside it."""
        samples = [f"{path}{suffix}" for path in paths for suffix in ("", ".js", ".py", ".go", ".rs", ".java")]
        return suites.find(self._context.repo, self._scratch.root, samples, self._context.settings.test_command)

    def _test(self, files: Files) -> str:
        """Return why the tests fail with these files. If they are too slow to tell, the repair is only offered."""
        if not self._suite:
            return ""
        self._scratch.show(files)
        with progress("running the tests"):
            finished = self._suite.run(self._scratch.root, self._context.budget.remaining() * _SHARE_FOR_THE_TESTS)
        if finished.code is None:
            self._unproved = f"{self._suite.text} takes over {finished.seconds:.0f} s, too long for the deadline"
            self._suite = None
            return ""
        return f"{self._suite.text} says: {suites.gist(finished)}" if finished.code else ""
