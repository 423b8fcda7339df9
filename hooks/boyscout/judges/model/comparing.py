"""Has the model compare two unlabelled versions of some code, in both orders."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent import futures
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.judges.model import ModelJudge, replies, views
from boyscout.judges.model.views import View
from boyscout.llm import prompts
from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure, Request
from boyscout.values import Issue, Place

# Shorter runs are repeated, so that a rewritten function is not cut to shreds at each line that survived.
_SHORTEST_SHARED_RUN = 5
_EXPECTED_TOKENS = 200


class BothOrders(ABC):
    """One question, asked with the earlier version first and then last. Nothing is sent before `start`."""

    def __init__(self, judge: ModelJudge) -> None:
        self._judge = judge
        self.requests: list[Request[replies.Preference]] = []
        self.calls: list[futures.Future[replies.Preference]] = []

    def start(self) -> None:
        self.calls = [self._judge.model.submit(request) for request in self.requests]

    def prefers_earlier(self) -> bool:
        """Whether both orders do. Returns at the first answer that does not, even if the other one failed."""
        waiting = dict(zip(self.calls, "AB", strict=True))
        failure = None
        while waiting:
            done, _ = futures.wait(waiting, self._judge.budget.remaining(), futures.FIRST_COMPLETED)
            if not done:
                raise self._judge.budget.overdue()
            for call in done:
                earlier = waiting.pop(call)
                try:
                    if self._judge.model.result(call).better != earlier:
                        return False
                except (ModelFailure, Exhausted) as error:
                    failure = error
        if failure:
            raise failure
        return True

    def objections(self) -> list[Issue]:
        """What makes the later version worse. Only a judge that saw both can tell that from what was there."""
        for call in self.calls:
            answer = self._judge.model.result(call)
            remarks = answer.issues if isinstance(answer, replies.Comparison) else []
            if issues := [issue for issue in self._issues(remarks) if issue.severity != "nit"]:
                return [replace(issue, new=True) for issue in issues]
        return []

    @abstractmethod
    def _issues(self, remarks: Sequence[replies.Remark]) -> list[Issue]:
        """Finds the places in the later version that the remarks are about."""


class Comparing(BothOrders):
    """The two requests about some edits."""

    def __init__(
        self, judge: ModelJudge, scope: Scope, edits: Sequence[Edit], helpers: Sequence[Place] = (), brief: bool = False
    ) -> None:
        """A brief comparison names the better version, and lists no issues."""
        super().__init__(judge)
        self._helpers = tuple(helpers)
        touched = views.sides(edits)
        self.touched = touched.after
        before, after = views.with_surroundings(touched, edits)
        rubric = judge.rubrics.for_path(touched.after[0].path)
        reply = replies.Preference if brief else replies.comparison(tuple(rubric.criteria))
        values = {"rubric": rubric, "briefing": judge.briefing, "helpers": judge.excerpts(scope, helpers, after)}
        for a, b in ((before, after), (after, before)):
            messages = prompts.opening("compare", files=_listing(a, b), brief=brief, **values)
            self.requests.append(Request(messages, reply, _EXPECTED_TOKENS))

    def _issues(self, remarks: Sequence[replies.Remark]) -> list[Issue]:
        issues = []
        for issue in replies.issues(self.touched, remarks):
            issues.append(replace(issue, related=self._helpers if issue.criterion == "duplication" else ()))
        return issues


class _Segment(NamedTuple):
    """A stretch of a file in each version. It is shown once where the two are equal."""

    a: str
    b: str


class _File(NamedTuple):
    path: str
    segments: list[_Segment]
    rest: str


def _listing(a: View, b: View) -> list[_File]:
    first, second = ({excerpt.path: excerpt for excerpt in view} for view in (a, b))
    files = []
    for path in sorted(first.keys() | second.keys()):
        one, other = first.get(path), second.get(path)
        segments = _segments(one.code if one else "", other.code if other else "")
        outlines = sorted(excerpt.rest.split("\n") for excerpt in (one, other) if excerpt)
        shared = [entry for entry in outlines[0] if entry in outlines[-1]]
        files.append(_File(path, segments, "\n".join(shared)))
    return files


def _segments(a: str, b: str) -> list[_Segment]:
    # The matcher treats its two texts differently, so it gets them in an order that tells nothing.
    if a > b:
        return [_Segment(second, first) for first, second in _segments(b, a)]
    first, second = a.split("\n"), b.split("\n")
    segments = []
    next_first = next_second = 0
    for in_first, in_second, length in SequenceMatcher(None, first, second).get_matching_blocks():
        if 0 < length < _SHORTEST_SHARED_RUN:
            continue
        shared = "\n".join(first[in_first : in_first + length])
        segments.append(_Segment("\n".join(first[next_first:in_first]), "\n".join(second[next_second:in_second])))
        segments.append(_Segment(shared, shared))
        next_first, next_second = in_first + length, in_second + length
    return [segment for segment in segments if segment.a.strip() or segment.b.strip()]
