"""The goal of `improve`: 9 or more in every criterion."""

from __future__ import annotations

from collections.abc import Sequence

from boyscout.gate import both
from boyscout.loop.refactoring import refactor
from boyscout.loop.rounds import Outcome
from boyscout.loop.scratch import Snapshot
from boyscout.loop.values import Draft, Standing, Task, Workshop
from boyscout.rubric import TARGET_SCORE, lowest, scores
from boyscout.scope.allowances import not_allowed
from boyscout.scope.excerpts import Excerpt
from boyscout.scope.languages import is_test
from boyscout.scope.survey import outline_all
from boyscout.scope.values import Edit, Outline, Scope
from boyscout.values import Finding, Issue, Judgment, Source, squeeze

_WEIGHTS = {"major": 4, "minor": 1, "nit": 0}


class Climb:
    def __init__(self, workshop: Workshop, view: Sequence[Excerpt], rounds: int) -> None:
        self.rounds = rounds
        self._workshop = workshop
        self._view = tuple(view)
        repo = workshop.records.repo
        self._base = repo.commit("HEAD") or repo.empty_tree()
        self.findings: dict[str, Finding] = {}
        self.start = self._judge(Draft({}), self._view)

    def run(self) -> Outcome:
        if self.start.done or self.start.stuck:
            return Outcome(self.start, ended=self.start.stuck)
        judged = {excerpt.path: excerpt.outline.source.data for excerpt in self._view}
        snapshot = Snapshot(self._workshop.records.repo, judged, with_working_files=True)
        return refactor(self._workshop, snapshot, self, self.start)

    def review(self, draft: Draft, previous: Standing) -> Standing:
        first = {excerpt.path: excerpt for excerpt in self._view}
        sources = [Source(path, data) for path, data in draft.files.items() if path in first or not is_test(path)]
        view = dict(first)
        for outline in outline_all(sources, self._workshop.records.cache).values():
            if isinstance(outline, Outline):
                known = first.get(outline.path)
                outside = {unit.digest for unit in known.outline.units if unit not in known.units} if known else set()
                view[outline.path] = Excerpt.of(outline, (unit for unit in outline.units if unit.digest not in outside))
        return self._judge(draft, tuple(view.values()))

    def _judge(self, draft: Draft, view: tuple[Excerpt, ...]) -> Standing:
        issues, findings = self._judgment(view)
        self.findings.update({finding.id: finding for finding in findings})
        criteria = self._workshop.gate.criteria
        by_file = {e.path: scores((i for i in issues if i.path == e.path), criteria(e.path)) for e in view}
        least = lowest(by_file.values())
        grave = sorted((i for i in issues if i.severity != "nit"), key=lambda i: (least[i.criterion], i.severity))
        items = tuple(issue for issue in grave if not self._is_about_a_bug(issue))
        stuck = (
            f"a suspected bug keeps the score down, at {grave[0].path}:{grave[0].line}" if grave and not items else ""
        )
        worst = min(least.values(), default=TARGET_SCORE)
        return Standing(
            draft,
            Task("climb", items, view, draft.files, tuple(self.findings.values())),
            rank=(worst, -sum(_WEIGHTS[issue.severity] for issue in issues)),
            summary=f"lowest score {worst}",
            done=worst >= TARGET_SCORE,
            scores=by_file,
            stuck=stuck,
        )

    def _judgment(self, view: tuple[Excerpt, ...]) -> Judgment:
        gate = self._workshop.gate
        edits = tuple(Edit(excerpt.outline, excerpt.outline) for excerpt in view)
        opinions = [review.after for review in gate.builtin.score(Scope(edits, edits, self._base, whole=True))]
        lines = {(e.path, line) for e in view for unit in e.units for line in range(unit.start, unit.end + 1)}
        judgment = Judgment(
            tuple(issue for opinion in opinions for issue in opinion.issues if (issue.path, issue.line) in lines),
            tuple(found for opinion in opinions for found in opinion.findings if (found.path, found.line) in lines),
        )
        if gate.model:
            judgment = both(gate.model.assess_together(view), judgment)
        issues = judgment.issues
        for excerpt in view:
            issues = not_allowed(issues, excerpt.outline)
        return judgment._replace(issues=issues)

    def _is_about_a_bug(self, issue: Issue) -> bool:
        """Whether mending it would mean changing the very line that a finding quotes."""
        quote = squeeze(issue.quote)
        return any(f.path == issue.path and quote and quote in squeeze(f.quote) for f in self.findings.values())
