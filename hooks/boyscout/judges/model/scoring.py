"""Has the model review one version of some code, knowing nothing of any other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import asdict, replace
from typing import Any

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.judges.base import Review
from boyscout.judges.model import ModelJudge, replies, views
from boyscout.judges.model.views import View
from boyscout.llm import prompts
from boyscout.llm.progress import progress
from boyscout.llm.requests import Request
from boyscout.rubric import Rubric
from boyscout.syntax.excerpts import packed, view_of
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Finding, Issue, Judgment, Place, digest, squeeze

# A reply grows with the code that it reviews, and the parts are answered side by side.
_CHARACTERS_IN_A_PART = 8000
_EXPECTED_TOKENS = 400


class Scoring:
    """The requests for one version. Nothing is sent before `start`."""

    def __init__(self, judge: ModelJudge, parts: Sequence[View], helpers: Sequence[Sequence[tuple[str, str]]] = ()):
        self._judge = judge
        self._parts = parts
        self.calls: list[Future[replies.Assessment]] = []
        self.requests = [self._request(part, helpers[number] if helpers else ()) for number, part in enumerate(parts)]

    def start(self) -> None:
        self.calls = [self._judge.model.submit(request) for request in self.requests]

    def judgment(self, paths: Collection[str] | None = None) -> Judgment:
        """Waits for the replies about these files, or about all."""
        issues: list[Issue] = []
        findings: list[Finding] = []
        for part, call in zip(self._parts, self.calls, strict=True):
            if paths is None or any(excerpt.path in paths for excerpt in part):
                reply = self._judge.model.result(call)
                issues += replies.issues(part, reply.issues)
                findings += replies.findings(part, reply.bugs)
        return Judgment(tuple(issues), tuple(findings))

    def _request(self, part: View, helpers: Sequence[tuple[str, str]]) -> Request[replies.Assessment]:
        rubric = self._judge.rubrics.for_path(part[0].path)
        messages = prompts.opening("assess", rubric=rubric, briefing=self._judge.briefing, view=part, helpers=helpers)
        return Request(messages, replies.assessment(tuple(rubric.criteria)), _EXPECTED_TOKENS)


class ScoringByFunction(Scoring):
    """Remembers what was said of each function, so that one commit's later version is the next one's earlier."""

    def __init__(self, judge: ModelJudge, scope: Scope, view: View, helpers: Mapping[str, Sequence[Place]]) -> None:
        self._judge = judge
        self._prompts: dict[Rubric, str] = {}
        self._remembered = Judgment()
        self._fresh: list[tuple[Outline, Unit]] = []
        for outline, unit in views.units_of(view):
            if (stored := judge.cache.get(self._key(outline, unit))) is None:
                self._fresh.append((outline, unit))
            else:
                self._remembered = _joined(self._remembered, _recalled(outline, unit, stored))
        parts = in_parts(judge, self._fresh, min(judge.request_size, _CHARACTERS_IN_A_PART))
        super().__init__(judge, parts, [judge.excerpts(scope, views.places_for(part, helpers), part) for part in parts])

    def judgment(self, paths: Collection[str] | None = None) -> Judgment:
        judgment = super().judgment(paths)
        if paths is None:
            self._remember(judgment)
        return _joined(self._remembered, judgment)

    def _remember(self, judgment: Judgment) -> None:
        issues, findings = _by_path(judgment.issues), _by_path(judgment.findings)
        for outline, unit in self._fresh:
            own_issues = [issue for issue in issues[outline.path] if unit.start <= issue.line <= unit.end]
            own_findings = [finding for finding in findings[outline.path] if unit.start <= finding.line <= unit.end]
            # Whether a function repeats another can change while the function does not.
            if all(issue.criterion != "duplication" for issue in own_issues):
                stored = {
                    "issues": [asdict(replace(issue, line=issue.line - unit.start)) for issue in own_issues],
                    "findings": [(finding.line - unit.start, finding.problem) for finding in own_findings],
                }
                self._judge.cache.put(self._key(outline, unit), stored)

    def _key(self, outline: Outline, unit: Unit) -> str:
        judge = self._judge
        rubric = judge.rubrics.for_path(outline.path)
        if rubric not in self._prompts:
            empty = prompts.opening("assess", rubric=rubric, briefing=judge.briefing, view=(), helpers=())
            self._prompts[rubric] = repr((judge.model.name, judge.model.location, judge.model.reasoning_effort, empty))
        return digest("scored", self._prompts[rubric], outline.path, unit.name, outline.text_of(unit))


def _recalled(outline: Outline, unit: Unit, stored: dict[str, Any]) -> Judgment:
    issues = [Issue.from_json({**issue, "line": unit.start + issue["line"]}) for issue in stored["issues"]]
    findings = [outline.finding(unit.start + offset, problem) for offset, problem in stored["findings"]]
    return Judgment(tuple(issues), tuple(findings))


def _joined(first: Judgment, second: Judgment) -> Judgment:
    return Judgment(first.issues + second.issues, first.findings + second.findings)


def _by_path(items: Sequence[Any]) -> defaultdict[str, list[Any]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[item.path].append(item)
    return grouped


def in_parts(judge: ModelJudge, units: Sequence[tuple[Outline, Unit]], size: int) -> list[View]:
    """Whole functions under one rubric, about `size` characters at a time. Only one too large to send is cut."""
    by_rubric = defaultdict(list)
    for outline, unit in units:
        by_rubric[judge.rubrics.for_path(outline.path)].append(((outline, unit), len(outline.text_of(unit))))
    parts = []
    for sized in by_rubric.values():
        for group in packed(sized, size):
            parts += views.split(view_of(group), judge.request_size)
    return parts


def assess(judge: ModelJudge, view: View) -> Judgment:
    """Review some code as a whole, so that what one function repeats of another shows."""
    scoring = Scoring(judge, in_parts(judge, views.units_of(view), judge.request_size))
    scoring.start()
    with progress("judging"):
        return scoring.judgment()


def of_both_sides(judge: ModelJudge, scope: Scope, helpers: Mapping[str, Sequence[Place]]) -> tuple[Scoring, Scoring]:
    """The scoring of the earlier version, and that of the later."""
    if not scope.whole:
        before, after = views.sides(scope.judged)
        return ScoringByFunction(judge, scope, before, {}), ScoringByFunction(judge, scope, after, helpers)
    # A request for each file keeps its cached reply valid whatever happens to the others.
    earlier, later = [], []
    for edit in scope.judged:
        before, after = views.sides([edit], whole=True)
        earlier += views.split(before, judge.request_size)
        later += views.split(after, judge.request_size)
    return Scoring(judge, earlier), Scoring(judge, later)


def reviews(edits: Sequence[Edit], whole: bool, before: Judgment, after: Judgment) -> list[Review]:
    """Each edit's share of the two judgments."""
    old_issues, issues, findings = _by_path(before.issues), _by_path(after.issues), _by_path(after.findings)
    found = []
    for edit in edits:
        earlier = []
        for excerpt in views.sides([edit], whole).before:
            names = {unit.name for unit in excerpt.units}
            earlier += [issue for issue in old_issues[excerpt.path] if issue.unit in names]
        marked = tuple(replace(issue, new=_is_new(edit, issue)) for issue in issues[edit.path])
        old = Judgment(tuple(dict.fromkeys(earlier))) if edit.before or edit.origins else None
        found.append(Review(edit, old, Judgment(marked, tuple(findings[edit.path]))))
    return found


def _is_new(edit: Edit, issue: Issue) -> bool:
    unit = edit.after.unit_at(issue.line) if edit.after else None
    if not unit or not edit.after or unit not in edit.touched:
        return False
    if not (origin := edit.origins.get(unit)):
        return True
    earlier = set(map(squeeze, origin.outline.text_of(origin.unit).split("\n")))
    quoted = edit.after.source.excerpt(issue.line, issue.line + issue.quote.strip().count("\n"))
    return not earlier.issuperset(map(squeeze, quoted.split("\n")))
