"""Chooses what each request shows. One rule serves both sides, so that nothing in a request tells which it is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.syntax.excerpts import Excerpt, packed, view_of
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Issue

View = tuple[Excerpt, ...]
_CONTEXT_LINES = 60
_CONTEXT_SIZE = 6000
_SHARE_OF_A_REQUEST = 4


class Pair(NamedTuple):
    before: View
    after: View


def units_of(view: View) -> list[tuple[Outline, Unit]]:
    return [(excerpt.outline, unit) for excerpt in view for unit in excerpt.units]


def size(view: View) -> int:
    return sum(excerpt.size for excerpt in view)


def sides(edits: Sequence[Edit], whole: bool = False) -> Pair:
    before = [(e.before, unit) for e in edits if e.before for unit in (e.before.units if whole else e.gone)]
    after = [(e.after, unit) for e in edits if e.after for unit in (e.after.units if whole else e.touched)]
    return Pair(view_of([*before, *(origin for edit in edits for origin in edit.origins.values())]), view_of(after))


def split(view: View, limit: int) -> list[View]:
    if size(view) <= limit:
        return [view] if view else []
    return [(part,) for excerpt in view for part in excerpt.split(limit)]


def batches(edits: Iterable[Edit], limit: int) -> list[list[Edit]]:
    """Small files share a request, which spares the instructions and a rationale for each."""
    return packed(((edit, max(map(size, sides([edit])))) for edit in edits), limit)


def linked(scope: Scope, edit: Edit) -> list[Edit]:
    """An edit, with those that it gave code to or took code from."""

    def takes_from(taker: Edit, giver: Edit) -> bool:
        return any(origin.outline is giver.before for origin in taker.origins.values())

    return [other for other in scope.edits if other is edit or takes_from(edit, other) or takes_from(other, edit)]


def comparisons(edits: Sequence[Edit], suspects: Sequence[Issue], limit: int) -> list[Pair]:
    """The two versions with their surroundings: whole if they fit, or else a few suspect functions at a time."""
    whole = sides(edits)
    if max(map(size, whole)) <= limit:
        return [_with_surroundings(whole, edits)]
    parts = (part for edit in edits for part in _suspected(edit, suspects, limit // _SHARE_OF_A_REQUEST))
    return [_with_surroundings(sides([part]), [part]) for part in parts]


def _suspected(edit: Edit, suspects: Sequence[Issue], limit: int) -> list[Edit]:
    """The edit's suspect functions, as smaller edits."""
    if not edit.after:
        return []
    doubted = {edit.after.unit_at(suspect.line) for suspect in suspects if suspect.path == edit.path}
    groups = packed(((unit, len(edit.after.text_of(unit))) for unit in edit.touched if unit in doubted), limit)
    origins = [{unit: edit.origins[unit] for unit in group if unit in edit.origins} for group in groups]
    return [Edit(edit.before, edit.after, tuple(group), (), own) for group, own in zip(groups, origins, strict=True)]


def _with_surroundings(pair: Pair, edits: Sequence[Edit]) -> Pair:
    """Add, to both sides alike, unchanged units that only one side uses or that stand beside the shown ones."""
    outlines = [[edit.before for edit in edits if edit.before], [edit.after for edit in edits if edit.after]]
    before, after = ({unit.digest: (o, unit) for o in side for unit in o.units} for side in outlines)
    old_words, new_words = (set(re.findall(r"\w+", "\n".join(excerpt.code for excerpt in view))) for view in pair)
    one_sided = old_words ^ new_words
    shared = sorted(before.keys() & after.keys())
    used = [key for key in shared if after[key][1].short_name in one_sided]
    beside = sorted(_beside(pair.before) | _beside(pair.after)) if not all(pair) else []
    chosen, room = [], _CONTEXT_SIZE
    for key in dict.fromkeys([*used, *(key for key in beside if key in before and key in after)]):
        outline, unit = after[key]
        if unit.end - unit.start < _CONTEXT_LINES and len(outline.text_of(unit)) <= room:
            chosen.append(key)
            room -= len(outline.text_of(unit))
    return Pair(
        view_of([*units_of(pair.before), *(before[key] for key in chosen)]),
        view_of([*units_of(pair.after), *(after[key] for key in chosen)]),
    )


def _beside(view: View) -> set[str]:
    return {
        unit.digest
        for excerpt in view
        for neighbours in pairwise(excerpt.outline.units)
        if not excerpt.shown.isdisjoint(neighbours)
        for unit in neighbours
    }
