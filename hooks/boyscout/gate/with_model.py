"""Puts a change before the model. Everything is asked at once, and the first answer that rules a drop out decides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from concurrent import futures
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.gate import allow_comments
from boyscout.gate.retries import Retries
from boyscout.judges.base import Review
from boyscout.judges.builtin.library import Library
from boyscout.judges.model import ModelJudge, scoring, views
from boyscout.judges.model.comparing import Comparing
from boyscout.judges.model.helpers import find_helpers
from boyscout.llm.progress import progress
from boyscout.llm.requests import Request
from boyscout.values import Issue, Judgment

if TYPE_CHECKING:
    from boyscout.gate import Gate

_DENSE_MINORS = 5
_LINES_PER_MINOR = 15


class Round:
    """A drop needs both orders of a comparison against the change, and a suspect from either judge."""

    def __init__(self, gate: Gate, judge: ModelJudge, scope: Scope, suspects: list[Issue], memory: Retries) -> None:
        self._gate, self._judge, self._scope, self._memory = gate, judge, scope, memory
        self._edits = {edit.path: edit for edit in scope.judged}
        self._suspects = [*suspects, *memory.doubts]
        helpers = defaultdict(list, find_helpers(Library(gate.records.repo, gate.cache), scope))
        for suspect in suspects:
            helpers[suspect.path] += suspect.related
        self._comparisons = []
        for edits in views.comparisons(scope, judge.rubrics, judge.request_size):
            if memory.needs_judging(edits):
                places = [place for edit in edits for place in helpers[edit.path]]
                self._comparisons.append(Comparing(judge, scope, edits, places))
        self._before, self._after = scoring.of_both_sides(judge, scope, helpers)

    @property
    def _askers(self) -> list[Comparing | scoring.Scoring]:
        """In the order in which a budget that is too small for all should be spent."""
        return [*self._comparisons, self._after, self._before]

    @property
    def requests(self) -> list[Request[Any]]:
        return [request for asker in self._askers for request in asker.requests]

    @property
    def _calls(self) -> list[futures.Future[Any]]:
        return [call for asker in self._askers for call in asker.calls]

    def checklist(self) -> list[Issue]:
        """Sends every request, and waits only for those that the verdict hangs on."""
        for asker in self._askers:
            asker.start()
        if self._scope.whole:
            # A floor is held against the scores, so a request for them that failed must raise now.
            self.wait()
            for call in (*self._before.calls, *self._after.calls):
                self._judge.model.result(call)
        confirmed = []
        with progress("judging"):
            for comparing in self._comparisons:
                if comparing.prefers_earlier():
                    confirmed += self._items(comparing)
        checklist = self._memory.conclude(list(dict.fromkeys(confirmed)))
        return [item for item in checklist if allow_comments.not_allowed([item], self._edits[item.path].after)]

    def is_done(self) -> bool:
        return all(call.done() for call in self._calls)

    def wait(self) -> None:
        """Until every reply is in the cache, or the deadline has passed."""
        self._judge.model.wait(self._calls, "scoring")

    def reviews(self) -> list[Review]:
        return self._reviews(self._scope.judged, self._before.judgment(), self._after.judgment())

    def _reviews(self, edits: Sequence[Edit], before: Judgment, after: Judgment) -> list[Review]:
        return allow_comments.applied(scoring.reviews(edits, self._scope.whole, before, after))

    def _items(self, comparing: Comparing) -> list[Issue]:
        shown = {(outline.path, unit.name) for outline, unit in views.units_of(comparing.touched)}
        objections = comparing.objections()
        paths = {issue.path for issue in objections} or {path for path, _ in shown}
        paths &= self._edits.keys()
        suspects = [suspect for suspect in self._suspects if suspect.path in paths]
        if not objections or paths - {suspect.path for suspect in suspects}:
            suspects += self._suspects_by_model(paths)
        if objections:
            suspected = {suspect.path for suspect in suspects}
            return self._gate.blocking_issues(issue for issue in objections if issue.path in suspected)
        # The comparison quoted nothing that can be found, so the suspects have to say what is wrong.
        suspects = [suspect for suspect in suspects if (suspect.path, suspect.unit) in shown]
        return [suspect for suspect in suspects if suspect.new] or [replace(each, new=True) for each in suspects]

    def _suspects_by_model(self, paths: set[str]) -> list[Issue]:
        edits = [self._edits[path] for path in sorted(paths)]
        suspects = []
        for edit, before, after in self._reviews(edits, Judgment(), self._after.judgment(paths)):
            issues = self._gate.blocking_issues(issue for issue in after.issues if _is_in_touched_code(edit, issue))
            if before is not None or _is_poor(edit, issues):
                suspects += issues
        return suspects


def _is_in_touched_code(edit: Edit, issue: Issue) -> bool:
    """Anywhere in a touched function will do, since the cause of an issue may be on another line than it quotes."""
    if issue.new or not edit.after:
        return issue.new
    unit = edit.after.unit_at(issue.line)
    return unit is not None and unit in edit.touched and (unit.kind != "import" or not edit.after.language)


def _is_poor(new_file: Edit, issues: Sequence[Issue]) -> bool:
    """A reviewer finds something in almost any whole file, so a new one takes more than that to be suspect."""
    severities = [issue.severity for issue in issues]
    lines = sum(unit.end - unit.start + 1 for unit in new_file.touched)
    return "major" in severities or severities.count("minor") >= max(_DENSE_MINORS, lines / _LINES_PER_MINOR)
