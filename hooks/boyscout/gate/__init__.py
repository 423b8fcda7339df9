"""Decides whether a change lowered quality: skip, score, suspect, confirm."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from boyscout.changes.file_filter import FileFilter
from boyscout.changes.load import ChangeSet
from boyscout.changes.scope import Scope, build_scope
from boyscout.config import Settings, in_ci
from boyscout.gate import allow_comments
from boyscout.judges.base import Judge, Review
from boyscout.judges.builtin import CRITERIA
from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure, endpoint
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics, scores
from boyscout.values import FileScore, Issue, Judgment, Result, Skipped, Verdict, digest

if TYPE_CHECKING:
    from boyscout.gate.retries import Retries
    from boyscout.judges.model import ModelJudge


class Decision(NamedTuple):
    result: Result
    scope: Scope
    failure: str = ""
    """Why the model could not judge, where it was meant to."""


@dataclass(frozen=True)
class Gate:
    settings: Settings
    rubrics: Rubrics
    cache: Cache
    builtin: Judge
    model: ModelJudge | None = None

    def decide(self, changes: ChangeSet, attempts: Retries | None = None) -> Decision:
        found = build_scope(changes, self.cache)
        reviews = _without_allowed(self.builtin.score(found))
        failure = ""
        if self.model:
            try:
                return Decision(self._with_model(self.model, found, reviews, attempts), found)
            except (ModelFailure, Exhausted) as error:
                failure = str(error).rstrip(".")
        suspects = self.blocking_issues(issue for review in reviews for issue in review.after.issues if issue.new)
        checklist = self.builtin.confirm(found, suspects) if suspects else []
        result = replace(self, model=None)._result(found, reviews, checklist)
        return Decision(_after_failure(result, failure) if failure else result, found, failure)

    @property
    def file_filter(self) -> FileFilter:
        return FileFilter(self.settings.exclude, self.rubrics, bool(self.model))

    @property
    def judge_name(self) -> str:
        return self.model.model.name if self.model else "built-in"

    @property
    def fingerprint(self) -> str:
        """Names all that a verdict depends on, other than the code and the time allowed."""
        model = (self.model.model.name, endpoint(), self.model.briefing) if self.model else None
        return digest(repr((self.settings._replace(deadline=None), self.rubrics, model)))

    def criteria(self, path: str) -> list[str]:
        """Those that a judge in force has evidence for: a team's own criteria need a model."""
        return [name for name in self.rubrics.for_path(path).criteria if self.model or name in CRITERIA]

    def _with_model(self, model: ModelJudge, found: Scope, builtin: list[Review], attempts: Retries | None) -> Result:
        scope = found
        reviews = _merged(_without_allowed(model.score(scope)), builtin)
        outlines = {edit.path: edit.after for edit in scope.judged}

        def confirm(doubts: Sequence[Issue]) -> list[Issue]:
            return self.blocking_issues(model.confirm(scope, doubts))

        suspects = self.blocking_issues(
            issue for review in reviews for issue in review.after.issues if _is_suspect(review, issue)
        )
        confirmed = attempts.confirm(found, suspects, confirm) if attempts else confirm(suspects)
        checklist = [issue for issue in confirmed if allow_comments.not_allowed([issue], outlines[issue.path])]
        return self._result(found, [_with_checklist(review, checklist) for review in reviews], checklist)

    def blocking_issues(self, issues: Iterable[Issue]) -> list[Issue]:
        severities = ("major",) if self.settings.block_on == "major" else ("major", "minor")
        return [issue for issue in issues if issue.severity in severities]

    def _result(self, found: Scope, reviews: Sequence[Review], checklist: list[Issue]) -> Result:
        scope = found
        files = [self._file_score(review) for review in reviews]
        under_floor, floor_notices = self._under_floor(scope, files, reviews)
        blocking = tuple(sorted({*checklist, *under_floor}, key=lambda issue: (issue.path, issue.line, issue.problem)))
        reviewed = {review.edit.path for review in reviews}
        unread = (
            Skipped(e.path, "only a model can judge it", named=True) for e in scope.judged if e.path not in reviewed
        )
        added = allow_comments.added(scope)
        lost = [f"{path} could be judged before this change, and cannot be after it." for path in found.lost if in_ci()]
        verdict: Verdict = "drop" if blocking or floor_notices else "pass"
        return Result(
            verdict="unjudged" if lost else verdict,
            judge=self.judge_name,
            files=tuple(files),
            whole=scope.whole,
            issues=tuple(issue for review in reviews for issue in review.after.issues),
            checklist=blocking,
            skipped=(*found.skipped, *unread),
            findings=tuple({f.id: f for review in reviews for f in review.after.findings}.values()),
            allowances=tuple(added),
            notices=(*lost, *floor_notices, *allow_comments.mistakes(added, self.rubrics)),
            sources={r.edit.path: r.edit.after.source for r in reviews if r.edit.after and any(r.after)},
        )

    def _file_score(self, review: Review) -> FileScore:
        criteria = self.criteria(review.edit.path)
        before = None if review.before is None else scores(review.before.issues, criteria)
        return FileScore(review.edit.path, before, scores(review.after.issues, criteria))

    def _under_floor(
        self, scope: Scope, files: Sequence[FileScore], reviews: Sequence[Review]
    ) -> tuple[list[Issue], list[str]]:
        floor = self.settings.floor
        if not floor or not scope.whole:
            return [], []
        low = {(file.path, name) for file in files for name, score in file.after.items() if score < floor}
        issues = [issue for review in reviews for issue in review.after.issues if (issue.path, issue.criterion) in low]
        count = len({path for path, _ in low})
        return issues, [f"{count} of {len(files)} files score under the floor of {floor}."] if low else []


def _is_suspect(review: Review, issue: Issue) -> bool:
    """A model's issue anywhere in a touched function or section is one, since its cause may be on another line."""
    edit = review.edit
    unit = edit.after.unit_at(issue.line) if edit.after else None
    if issue.new or issue.check or not edit.after or not unit:
        return issue.new
    return unit in edit.touched and (unit.kind != "import" or not edit.after.language)


def _without_allowed(reviews: Iterable[Review]) -> list[Review]:
    return [
        Review(
            edit,
            None if before is None else before._replace(issues=allow_comments.not_allowed(before.issues, edit.before)),
            after._replace(issues=allow_comments.not_allowed(after.issues, edit.after)),
        )
        for edit, before, after in reviews
    ]


def _merged(by_model: Sequence[Review], builtin: Sequence[Review]) -> list[Review]:
    others = {review.edit: review for review in builtin}
    merged = []
    for edit, before, after in by_model:
        _, more_before, more_after = others.get(edit, (edit, None, None))
        merged.append(Review(edit, None if before is None else both(before, more_before), both(after, more_after)))
    return merged


def both(first: Judgment, second: Judgment | None) -> Judgment:
    """Two judges' opinions as one. Where both fault one function for one criterion, it counts once."""
    if second is None:
        return first
    by_topic = defaultdict(list)
    for issue in first.issues:
        by_topic[issue.path, issue.unit, issue.criterion].append(issue)
    extra = []
    for issue in second.issues:
        twins = [twin for twin in by_topic[issue.path, issue.unit, issue.criterion] if twin.severity != "nit"]
        extra += [issue] if not twins or (issue.new and issue.related) else []
    return Judgment((*first.issues, *extra), (*first.findings, *second.findings))


def _with_checklist(review: Review, checklist: Sequence[Issue]) -> Review:
    own = tuple(issue for issue in checklist if issue.path == review.edit.path)
    topics = {(issue.unit, issue.criterion) for issue in own}
    rest = (issue for issue in review.after.issues if (issue.unit, issue.criterion) not in topics)
    return review._replace(after=review.after._replace(issues=(*own, *rest)))


def _after_failure(result: Result, failure: str) -> Result:
    notice = f"The model could not judge: {failure}."
    if in_ci():
        return replace(result, verdict="unjudged", notices=(notice, *result.notices))
    return replace(result, notices=(f"{notice} The built-in judge decided alone.", *result.notices))
