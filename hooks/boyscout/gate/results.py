"""Turns what the judges said into a result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.config import in_ci
from boyscout.gate import allow_comments
from boyscout.judges.base import Review
from boyscout.rubric import scores
from boyscout.values import FileScore, Issue, Judgment, Result, Skipped, Verdict

if TYPE_CHECKING:
    from boyscout.gate import Gate


def build(gate: Gate, scope: Scope, reviews: Sequence[Review], checklist: Sequence[Issue]) -> Result:
    if gate.model:
        reviews = _with_checklist(scope, reviews, checklist)
    files = [_file_score(gate, review) for review in reviews]
    issues = [issue for review in reviews for issue in review.after.issues]
    under_floor, notices = _under_floor(gate.settings.floor if scope.whole else None, files, issues)
    blocking = sorted({*checklist, *under_floor}, key=lambda issue: (issue.path, issue.line, issue.problem))
    verdict: Verdict = "drop" if blocking or notices else "pass"
    if scope.lost and in_ci():
        verdict = "unjudged"
        lost = [f"{path} could be judged before this change, and cannot be after it." for path in scope.lost]
        notices = [*lost, *notices]
    allowances = allow_comments.added(scope)
    return Result(
        verdict=verdict,
        judge=gate.judge_name,
        files=tuple(files),
        whole=scope.whole,
        issues=tuple(issues),
        checklist=tuple(blocking),
        skipped=(*scope.skipped, *_unread(scope, reviews)),
        findings=tuple({finding.id: finding for review in reviews for finding in review.after.findings}.values()),
        allowances=tuple(allowances),
        notices=(*notices, *allow_comments.mistakes(allowances, gate.rubrics)),
        sources={edit.path: edit.after.source for edit, _, after in reviews if edit.after and any(after)},
    )


def _file_score(gate: Gate, review: Review) -> FileScore:
    criteria = gate.criteria(review.edit.path)
    before = None if review.before is None else scores(review.before.issues, criteria)
    return FileScore(review.edit.path, before, scores(review.after.issues, criteria))


def _under_floor(floor: int | None, files: list[FileScore], issues: list[Issue]) -> tuple[list[Issue], list[str]]:
    low = {(file.path, name) for file in files for name, score in file.after.items() if floor and score < floor}
    if not low:
        return [], []
    notice = f"{len({path for path, _ in low})} of {len(files)} files score under the floor of {floor}."
    return [issue for issue in issues if (issue.path, issue.criterion) in low], [notice]


def _unread(scope: Scope, reviews: Sequence[Review]) -> list[Skipped]:
    reviewed = {review.edit for review in reviews}
    return [Skipped(edit.path, "only a model can judge it", True) for edit in scope.judged if edit not in reviewed]


def _with_checklist(scope: Scope, reviews: Sequence[Review], checklist: Sequence[Issue]) -> list[Review]:
    """A review of every judged file, in which an item replaces what scoring said on the same topic."""
    found = []
    for review in _one_for_each(scope.judged, reviews):
        items = [item for item in checklist if item.path == review.edit.path]
        topics = {item.topic for item in items}
        rest = [issue for issue in review.after.issues if issue.topic not in topics]
        found.append(review._replace(after=review.after._replace(issues=(*items, *rest))))
    return found


def _one_for_each(edits: Sequence[Edit], reviews: Sequence[Review]) -> list[Review]:
    """A file that the judge could not read gets an empty review."""
    by_edit = {review.edit: review for review in reviews}
    return [by_edit.get(edit, Review(edit, None, Judgment())) for edit in edits]


def merged(by_model: Sequence[Review], builtin: Sequence[Review]) -> list[Review]:
    others = _one_for_each([review.edit for review in by_model], builtin)
    found = []
    for (edit, before, after), other in zip(by_model, others, strict=True):
        if before is not None:
            before = both(before, other.before or Judgment())
        found.append(Review(edit, before, both(after, other.after)))
    return found


def both(first: Judgment, second: Judgment) -> Judgment:
    """Two judges' opinions as one. Where both fault one function for one criterion, it counts once."""
    severities = defaultdict(set)
    for issue in first.issues:
        severities[issue.topic].add(issue.severity)
    issues = list(first.issues)
    for issue in second.issues:
        if severities[issue.topic] <= {"nit"} or (issue.new and issue.related):
            issues.append(issue)
    return Judgment(tuple(issues), (*first.findings, *second.findings))


def in_common(result: Result, other: Result) -> Result:
    """The part of a result that a comparison with another parent bears out."""
    checklist = tuple(item for item in result.checklist if any(_is_same(item, twin) for twin in other.checklist))
    suspected = {finding.id for finding in other.findings}
    return replace(
        result,
        verdict="pass" if result.is_drop and not checklist else result.verdict,
        checklist=checklist,
        issues=tuple(replace(issue, new=issue in checklist) for issue in result.issues),
        findings=tuple(finding for finding in result.findings if finding.id in suspected),
    )


def _is_same(one: Issue, other: Issue) -> bool:
    if (one.path, one.line, one.check) == (other.path, other.line, other.check):
        return True
    # A model may quote another line for the same problem.
    return not one.check and not other.check and one.topic == other.topic


def after_failure(result: Result, error: Exception, outcome: str) -> Result:
    """A team's gate must not pass what the model never judged. A person's commit goes on, with the outcome named."""
    notice = f"The model could not judge: {str(error).rstrip('.')}."
    if in_ci():
        return replace(result, verdict="unjudged", notices=(notice, *result.notices))
    return replace(result, notices=(f"{notice} {outcome}", *result.notices))
