"""The goal of `improve`: 9 or more in every criterion."""

from __future__ import annotations

from collections.abc import Sequence

from boyscout.repair.loop import Outcome
from boyscout.repair.refactoring import refactor
from boyscout.repair.sandbox.scratch import Snapshot
from boyscout.repair.task import Draft, Evaluation, Files, Task
from boyscout.rubric import TARGET_SCORE, lowest, scores
from boyscout.session import RunContext
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.loading import outline_all
from boyscout.syntax.outline import Outline
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Finding, Issue, Source, squeeze

_WEIGHTS = {"major": 4, "minor": 1, "nit": 0}


def rank(worst: int, issues: Sequence[Issue]) -> tuple[int, int]:
    return worst, -sum(_WEIGHTS[issue.severity] for issue in issues)


class Improve:
    def __init__(self, context: RunContext, view: Sequence[Excerpt]) -> None:
        self._context = context
        self._view = {excerpt.path: excerpt for excerpt in view}
        self._base = context.repo.commit("HEAD") or context.repo.empty_tree()
        self.judged = {excerpt.path: excerpt.outline.source.data for excerpt in view}
        self.findings: dict[str, Finding] = {}
        self.start = self._judge({}, tuple(view))

    def run(self, rounds: int) -> Outcome:
        if self.start.done or self.start.stuck:
            return Outcome(self.start, ended=self.start.stuck)
        snapshot = Snapshot(self._context.repo, self.judged, with_working_files=True)
        return refactor(self._context, snapshot, self.start, self._review, rounds)

    def _review(self, task: Task, files: Files) -> Evaluation:
        sources = [Source(path, data) for path, data in files.items() if path in self._view or not has_test_path(path)]
        view = dict(self._view)
        for outline in outline_all(sources, self._context.records.cache).values():
            if isinstance(outline, Outline):
                view[outline.path] = self._in_scope(outline)
        return self._judge(files, tuple(view.values()))

    def _in_scope(self, outline: Outline) -> Excerpt:
        """All of a refactored file is in scope but the units that were not at first."""
        first = self._view.get(outline.path)
        if first is None:
            return Excerpt(outline, outline.units)
        outside = {unit.digest for unit in first.outline.units if unit not in first.units}
        return Excerpt.of(outline, [unit for unit in outline.units if unit.digest not in outside])

    def _judge(self, files: Files, view: tuple[Excerpt, ...]) -> Evaluation:
        gate = self._context.gate
        issues, findings = gate.score(view, self._base)
        self.findings.update({finding.id: finding for finding in findings})
        by_file = {}
        for excerpt in view:
            own = [issue for issue in issues if issue.path == excerpt.path]
            by_file[excerpt.path] = scores(own, gate.criteria(excerpt.path))
        by_criterion = lowest(by_file.values())
        worst = min(by_criterion.values(), default=TARGET_SCORE)
        counted = [issue for issue in issues if issue.severity != "nit"]
        counted.sort(key=lambda issue: (by_criterion[issue.criterion], issue.severity))
        items = tuple(issue for issue in counted if not issue.changes_behaviour and not self._is_about_a_bug(issue))
        return Evaluation(
            Draft(files),
            Task("improve", items, view, files, tuple(self.findings.values()), may_add_files=True),
            rank=rank(worst, issues),
            summary=f"lowest score {worst}",
            done=worst >= TARGET_SCORE,
            scores=by_file,
            stuck=self._obstacle(counted[0]) if counted and not items else "",
            for_the_author=tuple(issue for issue in counted if issue.changes_behaviour),
        )

    def _obstacle(self, issue: Issue) -> str:
        cause = "a suspected bug" if self._is_about_a_bug(issue) else "an issue that needs a change of behaviour"
        return f"{cause} keeps the score down, at {issue.path}:{issue.line}"

    def _is_about_a_bug(self, issue: Issue) -> bool:
        """Whether mending it would mean changing the very line that a finding quotes."""
        quote = squeeze(issue.quote)
        quoted = [squeeze(finding.quote) for finding in tuple(self.findings.values()) if finding.path == issue.path]
        return bool(quote) and any(quote in line for line in quoted)
