"""Has the model score, compare and re-check screenshots. It sees no code, and is never told which version is newer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from boyscout.judges.model import replies
from boyscout.llm import prompts
from boyscout.llm.client import Model
from boyscout.llm.requests import ModelFailure, Request, T
from boyscout.rubric import Rubric
from boyscout.values import Issue, Screenshot

_IN_A_REQUEST = 4
_EXPECTED_TOKENS = 300
# Some servers drop the pictures of a request, and let the model answer without them.
_NO_IMAGES = "NO IMAGES"


def groups(screenshots: Sequence[Screenshot]) -> list[Sequence[Screenshot]]:
    """A model overlooks small faults among many pictures, so it gets a few at a time."""
    return [screenshots[start : start + _IN_A_REQUEST] for start in range(0, len(screenshots), _IN_A_REQUEST)]


def _request(template: str, reply: type[T], shown: Sequence[Screenshot], /, **values: object) -> Request[T]:
    images = tuple(screenshot.png for screenshot in shown)
    return Request(prompts.opening(template, **values), reply, _EXPECTED_TOKENS, images)


def _issues(remarks: Iterable[replies.Remark], shown: Sequence[Screenshot]) -> list[Issue]:
    """These have no place in the code yet, and their quotes are words of the page."""
    names = [screenshot.name for screenshot in shown]
    issues = []
    for remark in remarks:
        name = remark.file if remark.file in names else names[0]
        fields = {**remark.model_dump(exclude={"file"}), "problem": f"In {name}: {remark.problem}"}
        issues.append(Issue("", 1, screenshot=name, **fields))
    return issues


class Scoring:
    """The request for one version of some pages."""

    def __init__(self, model: Model, rubric: Rubric, shown: Sequence[Screenshot]) -> None:
        self._model, self._shown = model, shown
        reply = replies.assessment(tuple(rubric.criteria))
        self.requests = [_request("assess_page", reply, shown, rubric=rubric, screenshots=shown, no_images=_NO_IMAGES)]

    def issues(self) -> list[Issue]:
        reply = self._model.ask(self.requests[0])
        if any(_NO_IMAGES in bug.problem for bug in reply.bugs):
            raise ModelFailure(f"{self._model.name} got none of the images that were sent: name a model that can see")
        return _issues(reply.issues, self._shown)


class Comparing:
    """The two requests about the pages that both versions have. A brief comparison lists no issues."""

    def __init__(
        self, model: Model, rubric: Rubric, before: Sequence[Screenshot], after: Sequence[Screenshot], brief: bool
    ) -> None:
        self._model, self._after = model, after
        reply = replies.Preference if brief else replies.comparison(tuple(rubric.criteria))
        self.requests = [
            _request("compare_page", reply, [*a, *b], rubric=rubric, a=a, b=b, brief=brief)
            for a, b in ((before, after), (after, before))
        ]

    def prefers_earlier(self) -> bool:
        return [self._model.ask(request).better for request in self.requests] == ["A", "B"]

    def objections(self) -> list[Issue]:
        for request in self.requests:
            answer = self._model.ask(request)
            remarks = answer.issues if isinstance(answer, replies.Comparison) else []
            if issues := [issue for issue in _issues(remarks, self._after) if issue.severity != "nit"]:
                return issues
        return []


class Ticking:
    """The request that asks whether some pages still have the problems on a checklist."""

    def __init__(self, model: Model, items: Sequence[Issue], shown: Sequence[Screenshot]) -> None:
        self._model, self._items = model, items
        self.requests = [_request("recheck_page", replies.ticks(len(items)), shown, items=items, screenshots=shown)]

    def still_open(self) -> list[Issue]:
        left = []
        for item, (_, tick) in zip(self._items, self._model.ask(self.requests[0]), strict=True):
            if not tick.done:
                left.append(replace(item, suggestion=tick.instruction or item.suggestion))
        return left


def requests_of(askers: Iterable[Scoring | Comparing | Ticking]) -> list[Request[Any]]:
    return [request for asker in askers for request in asker.requests]
