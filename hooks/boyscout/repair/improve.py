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


class Improve:
    def __init__(self, context: RunContext, view: Sequence[Excerpt], rounds: int) -> None:
        self.rounds = rounds
        self._context = context
        self._view = tuple(view)
        repo = context.records.repo
        self._base = repo.commit("HEAD") or repo.empty_tree()
        self.findings: dict[str, Finding] = {}
        self.start = self._judge(Draft({}), self._view)

    def run(self) -> Outcome:
        if self.start.done or self.start.stuck:
            return Outcome(self.start, ended=self.start.stuck)
        judged = {excerpt.path: excerpt.outline.source.data for excerpt in self._view}
        snapshot = Snapshot(self._context.records.repo, judged, with_working_files=True)
        return refactor(self._context, snapshot, self.start, self.review, self.rounds)

    def review(self, task: Task, files: Files) -> Evaluation:
        draft = Draft(files)
        first = {excerpt.path: excerpt for excerpt in self._view}
        sources = [Source(path, data) for path, data in draft.files.items() if path in first or not has_test_path(path)]
        view = dict(first)
        for outline in outline_all(sources, self._context.records.cache).values():
            if isinstance(outline, Outline):
                known = first.get(outline.path)
                outside = {unit.digest for unit in known.outline.units if unit not in known.units} if known else set()
                view[outline.path] = Excerpt.of(outline, (unit for unit in outline.units if unit.digest not in outside))
        return self._judge(draft, tuple(view.values()))

    def _judge(self, draft: Draft, view: tuple[Excerpt, ...]) -> Evaluation:
        issues, findings = self._context.gate.score(view, self._base)
        self.findings.update({finding.id: finding for finding in findings})
        criteria = self._context.gate.criteria
        by_file = {e.path: scores((i for i in issues if i.path == e.path), criteria(e.path)) for e in view}
        least = lowest(by_file.values())
        grave = sorted((i for i in issues if i.severity != "nit"), key=lambda i: (least[i.criterion], i.severity))
        items = tuple(issue for issue in grave if not self._is_about_a_bug(issue))
        stuck = (
            f"a suspected bug keeps the score down, at {grave[0].path}:{grave[0].line}" if grave and not items else ""
        )
        worst = min(least.values(), default=TARGET_SCORE)
        return Evaluation(
            draft,
            Task("climb", items, view, draft.files, tuple(self.findings.values()), may_add_files=True),
            rank=(worst, -sum(_WEIGHTS[issue.severity] for issue in issues)),
            summary=f"lowest score {worst}",
            done=worst >= TARGET_SCORE,
            scores=by_file,
            stuck=stuck,
        )

    def _is_about_a_bug(self, issue: Issue) -> bool:
        """Whether mending it would mean changing the very line that a finding quotes."""
        quote = squeeze(issue.quote)
        return any(f.path == issue.path and quote and quote in squeeze(f.quote) for f in self.findings.values())
