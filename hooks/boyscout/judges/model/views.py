"""Chooses what each request shows. One rule serves both sides, so that nothing in a request tells which it is."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.rubric import Rubrics
from boyscout.syntax.excerpts import Excerpt, packed, view_of
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Place

View = tuple[Excerpt, ...]
_CONTEXT_LINES = 60
_CONTEXT_SIZE = 4000
_CHARACTERS_IN_A_COMPARISON = 12_000


class Pair(NamedTuple):
    before: View
    after: View


def units_of(view: View) -> list[tuple[Outline, Unit]]:
    return [(excerpt.outline, unit) for excerpt in view for unit in excerpt.units]


def size(view: View) -> int:
    return sum(excerpt.size for excerpt in view)


def sides(edits: Sequence[Edit], whole: bool = False) -> Pair:
    before: list[tuple[Outline, Unit]] = []
    after: list[tuple[Outline, Unit]] = []
    for edit in edits:
        if edit.before:
            before += [(edit.before, unit) for unit in (edit.before.units if whole else edit.gone)]
        if edit.after:
            after += [(edit.after, unit) for unit in (edit.after.units if whole else edit.touched)]
        before += edit.origins.values()
    return Pair(view_of(before), view_of(after))


def places_for(view: View, places: Mapping[str, Sequence[Place]]) -> list[Place]:
    return [place for excerpt in view for place in places.get(excerpt.path, ())]


def split(view: View, limit: int) -> list[View]:
    if size(view) <= limit:
        return [view] if view else []
    return [(part,) for excerpt in view for part in excerpt.split(limit)]


def comparisons(scope: Scope, rubrics: Rubrics, request_size: int) -> list[list[Edit]]:
    """The edits that each comparison shows. Small ones share a request, which spares the instructions for each."""
    by_rubric = defaultdict(list)
    for group in _linked(scope):
        touched = sides(group)
        pieces = [group] if max(map(size, touched)) <= 2 * request_size else _in_pieces(group, request_size // 2)
        for piece in pieces:
            by_rubric[rubrics.for_path(touched.after[0].path)].append((piece, max(map(size, sides(piece)))))
    found = []
    for sized in by_rubric.values():
        for pieces in packed(sized, min(request_size, _CHARACTERS_IN_A_COMPARISON)):
            found.append([edit for piece in pieces for edit in piece])
    return found


def _linked(scope: Scope) -> list[list[Edit]]:
    """The judged edits, each together with those that it gave code to or took code from."""
    giver_of = {edit.before: edit for edit in scope.edits}
    group_of = {edit: [edit] for edit in scope.edits}
    for edit in scope.edits:
        for origin in edit.origins.values():
            own, other = group_of[edit], group_of[giver_of[origin.outline]]
            if own is not other:
                own += other
                group_of.update(dict.fromkeys(other, own))
    groups = {id(group_of[edit]): group_of[edit] for edit in scope.judged if edit.touched}
    return list(groups.values())


def _in_pieces(edits: Sequence[Edit], limit: int) -> list[list[Edit]]:
    """Edits too large for one request, as smaller ones of a few functions each."""
    pieces = []
    for edit in edits:
        if not edit.after:
            continue
        for units in packed(((unit, len(edit.after.text_of(unit))) for unit in edit.touched), limit):
            origins = {unit: edit.origins[unit] for unit in units if unit in edit.origins}
            pieces.append([Edit(edit.before, edit.after, tuple(units), (), origins)])
    return pieces


def with_surroundings(pair: Pair, edits: Sequence[Edit]) -> Pair:
    """Add, to both sides alike, unchanged units that only one side uses or that stand beside the shown ones."""
    before = _by_digest(edit.before for edit in edits)
    after = _by_digest(edit.after for edit in edits)
    shared = before.keys() & after.keys()
    one_sided = _words(pair.before) ^ _words(pair.after)
    wanted = [key for key in sorted(shared) if after[key][1].short_name in one_sided]
    if not pair.before or not pair.after:
        wanted += sorted(shared & (_beside(pair.before) | _beside(pair.after)))
    earlier, later = units_of(pair.before), units_of(pair.after)
    room = _CONTEXT_SIZE
    for key in dict.fromkeys(wanted):
        outline, unit = after[key]
        if unit.end - unit.start < _CONTEXT_LINES and len(outline.text_of(unit)) <= room:
            earlier.append(before[key])
            later.append(after[key])
            room -= len(outline.text_of(unit))
    return Pair(view_of(earlier), view_of(later))


def _by_digest(outlines: Iterable[Outline | None]) -> dict[str, tuple[Outline, Unit]]:
    return {unit.digest: (outline, unit) for outline in outlines if outline for unit in outline.units}


def _words(view: View) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(excerpt.code for excerpt in view)))


def _beside(view: View) -> set[str]:
    digests = set()
    for excerpt in view:
        for above, below in pairwise(excerpt.outline.units):
            if above in excerpt.shown or below in excerpt.shown:
                digests |= {above.digest, below.digest}
    return digests
