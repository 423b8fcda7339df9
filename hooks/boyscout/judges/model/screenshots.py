"""Has the model score, compare and re-check screenshots. It sees no code, and is never told which version is newer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from boyscout.judges.model import ModelJudge, replies
from boyscout.judges.model.comparing import BothOrders
from boyscout.judges.model.recheck import open_items, undone_if_worse
from boyscout.llm import prompts
from boyscout.llm.client import Model
from boyscout.llm.progress import progress
from boyscout.llm.requests import ModelFailure, Request, T
from boyscout.rubric import Rubric
from boyscout.values import Issue, Screenshot, ScreenshotPair

_Shown = TypeVar("_Shown", Screenshot, ScreenshotPair)
_IN_A_REQUEST = 4
_EXPECTED_TOKENS = 300
# Some servers drop the pictures of a request, and let the model answer without them.
_NO_IMAGES = "NO IMAGES"


def groups(screenshots: Sequence[_Shown]) -> list[Sequence[_Shown]]:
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
        self.request = _request("assess_page", reply, shown, rubric=rubric, screenshots=shown, no_images=_NO_IMAGES)

    def issues(self) -> list[Issue]:
        reply = self._model.ask(self.request)
        if any(_NO_IMAGES in bug.problem for bug in reply.bugs):
            raise ModelFailure(f"{self._model.name} got none of the images that were sent: name a model that can see")
        return _issues(reply.issues, self._shown)


class Comparing(BothOrders):
    """The two requests about the pages that both versions have. A brief comparison lists no issues."""

    def __init__(self, judge: ModelJudge, rubric: Rubric, pairs: Sequence[ScreenshotPair], brief: bool = False) -> None:
        super().__init__(judge)
        self.before = [pair.before for pair in pairs if pair.before]
        self.after = [pair.after for pair in pairs]
        reply = replies.Preference if brief else replies.comparison(tuple(rubric.criteria))
        for a, b in ((self.before, self.after), (self.after, self.before)):
            self.requests.append(_request("compare_page", reply, [*a, *b], rubric=rubric, a=a, b=b, brief=brief))

    def _issues(self, remarks: Sequence[replies.Remark]) -> list[Issue]:
        return _issues(remarks, self.after)


def comparisons(
    judge: ModelJudge, rubric: Rubric, pairs: Iterable[ScreenshotPair], brief: bool = False
) -> list[Comparing]:
    """A new page has no earlier version, and is left out."""
    return [Comparing(judge, rubric, group, brief) for group in groups([pair for pair in pairs if pair.before])]


def assess(model: Model, rubric: Rubric, shown: Sequence[Screenshot]) -> list[Issue]:
    scorings = [Scoring(model, rubric, group) for group in groups(shown)]
    model.ask_all([scoring.request for scoring in scorings], "scoring the screenshots")
    return [issue for scoring in scorings for issue in scoring.issues()]


def recheck(
    judge: ModelJudge,
    rubric: Rubric,
    items: Sequence[Issue],
    shown: Sequence[Screenshot],
    repair: Sequence[ScreenshotPair],
) -> list[Issue]:
    """The items that `shown` still has. `repair` holds the screenshots that the repair changed."""
    both_orders = comparisons(judge, rubric, repair, brief=True)
    if not both_orders:
        return list(items)
    for comparing in both_orders:
        comparing.start()
    asked = []
    for group in groups(shown):
        names = [screenshot.name for screenshot in group]
        if own := [item for item in items if item.screenshot in names]:
            request = _request("recheck_page", replies.ticks(len(own)), group, items=own, screenshots=group)
            asked.append((own, judge.model.submit(request)))
    with progress("checking the repair"):
        still_open = [item for own, call in asked for item in open_items(own, judge.model.result(call))]
        return still_open or undone_if_worse(items, both_orders, "page")
