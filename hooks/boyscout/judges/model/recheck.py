"""Has the model tick a frozen checklist."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from boyscout.changes.load import ChangeSet
from boyscout.changes.scope import build_scope
from boyscout.judges.model import ModelJudge, replies, views
from boyscout.judges.model.comparing import BothOrders, Comparing
from boyscout.llm import prompts
from boyscout.llm.client import Model
from boyscout.syntax.excerpts import view_of
from boyscout.values import Change, Issue


def recheck(
    judge: ModelJudge, changes: ChangeSet, checklist: Sequence[Issue], earlier: ChangeSet | None
) -> list[Issue]:
    """The items that are not mended. None is, if both orders of a comparison prefer the code without the repair."""
    scope = build_scope(changes, judge.cache)
    repair = build_scope(_difference(earlier, changes), judge.cache) if earlier else scope
    comparisons = []
    if earlier:
        for edits in views.comparisons(repair, judge.rubrics, judge.request_size):
            comparisons.append(Comparing(judge, repair, edits, brief=True))
            comparisons[-1].start()
    # The items' own functions are shown even where the repair left them alone.
    listed = {(item.path, item.unit) for item in checklist}
    units = views.units_of(views.sides(repair.judged).after)
    for outline, unit in views.units_of(views.sides(scope.judged).after):
        if (outline.path, unit.name) in listed:
            units.append((outline, unit))
    still_open = unticked(judge.model, "recheck", checklist, view=view_of(units)) if units else []
    return still_open or undone_if_worse(checklist, comparisons, "code")


def undone_if_worse(items: Sequence[Issue], comparisons: Sequence[BothOrders], subject: str) -> list[Issue]:
    """Every item is open again if both orders of a comparison prefer the version without the repair."""
    if not any(comparing.prefers_earlier() for comparing in comparisons):
        return []
    remedy = f"A blind comparison prefers the {subject} as it was before the repair. Find a plainer remedy."
    return [replace(item, suggestion=f"{item.suggestion} {remedy}") for item in items]


def _difference(earlier: ChangeSet, later: ChangeSet) -> ChangeSet:
    """The change from one attempt at a commit to the next."""
    before = {change.path: change.before for change in later.changes}
    before.update({change.path: change.after for change in earlier.changes})
    changes = [Change(before[change.path], change.after) for change in later.changes]
    changed = tuple(change for change in changes if change.before != change.after)
    return ChangeSet(changed, frozenset(change.path for change in changed), later.base)


def unticked(model: Model, template: str, items: Sequence[Issue], /, **values: object) -> list[Issue]:
    if not items:
        return []
    return open_items(items, model.ask(prompts.request(template, replies.ticks(len(items)), items=items, **values)))


def open_items(items: Sequence[Issue], reply: BaseModel) -> list[Issue]:
    """The items that a reply has not ticked, each with the model's instruction as its remedy."""
    left = []
    for item, (_, tick) in zip(items, reply, strict=True):
        if not tick.done:
            left.append(replace(item, suggestion=tick.instruction or item.suggestion))
    return left
