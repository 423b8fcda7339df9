"""Finds logic that stands in two places, whatever its variables are called."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from boyscout.judges.builtin.flaws import Site
from boyscout.judges.builtin.rules import COPY
from boyscout.scope.facts import LITERAL, VARIABLE, Sign
from boyscout.values import Place

GRAM = 9
_STRIDE = 3
_RIVALS = 8
_RESUMED = 4
"""How many tokens must agree after one that differs, for a run to go on."""
_LEAST_RUN = 12
_LONGEST_RUN = 2000
_CHANGE_COSTS = {VARIABLE: 2, LITERAL: 2}
_OTHER_CHANGE_COST = 5


class Copy(NamedTuple):
    sign: Sign
    original: Place


class _Text(NamedTuple):
    site: Site
    words: str
    shape: str


class _Run(NamedTuple):
    start: int
    length: int
    other: _Text
    other_start: int


class Index:
    """The code seen so far. Each unit is compared with what came before it, so that a pair is reported once."""

    def __init__(self, known: Iterable[Site] = ()) -> None:
        self._places: defaultdict[str, list[tuple[_Text, int]]] = defaultdict(list)
        for site in known:
            self._add(site)

    def _add(self, site: Site) -> _Text:
        facts = site.facts
        text, shape = _Text(site, facts.words, facts.shape), facts.shape
        for start in range(0, len(shape) - GRAM + 1, _STRIDE):
            places = self._places[shape[start : start + GRAM]]
            if len(places) < _RIVALS:
                places.append((text, start))
        return text

    def take(self, site: Site) -> Copy | None:
        """Add a unit, and return the most that it shares with any one other, or with itself."""
        by_partner: defaultdict[Site, list[tuple[int, _Run]]] = defaultdict(list)
        for size, run in self._runs(self._add(site)):
            by_partner[run.other.site].append((size, run))
        if not by_partner:
            return None
        runs = max(by_partner.values(), key=lambda runs: sum(size for size, _ in runs))
        return _copy(site, max(runs, key=lambda each: each[0])[1], sum(size for size, _ in runs))

    def _runs(self, text: _Text) -> Iterator[tuple[int, _Run]]:
        shape, places = text.shape, self._places
        covered = tried = 0
        for start in range(len(shape) - GRAM + 1):
            rivals = places.get(shape[start : start + GRAM]) if start >= tried else None
            earlier = [(other, at) for other, at in rivals if other is not text or at + GRAM <= start] if rivals else ()
            if not earlier:
                continue
            runs = [_grown(text, _Run(start, GRAM, other, at), covered) for other, at in earlier]
            size, run = max(((_size(text, run), run) for run in runs), key=lambda each: each[0])
            if size >= _LEAST_RUN:
                covered = tried = run.start + run.length
                yield size, run
            else:
                tried = run.start + run.length - GRAM


def _agreement(one: str, other: str) -> int:
    """How far two strings agree, passing over single characters that differ."""
    for index, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            resumed = one[index + 1 : index + 1 + _RESUMED]
            if len(resumed) < _RESUMED or not other.startswith(resumed, index + 1):
                return index
    return min(len(one), len(other))


def _grown(text: _Text, run: _Run, floor: int) -> _Run:
    start, at, theirs = run.start, run.other_start, run.other.shape
    room = min(start - at if run.other is text else _LONGEST_RUN, _LONGEST_RUN)
    ahead = _agreement(text.shape[start : start + room], theirs[at : at + room])
    room = min(room - ahead, start - floor, at)
    behind = _agreement(text.shape[start - room : start][::-1], theirs[at - room : at][::-1])
    return _Run(start - behind, behind + ahead, run.other, at - behind)


def _size(text: _Text, run: _Run) -> int:
    """The tokens that say something new within the run, less a cost for each way in which the two sides differ."""
    end = run.start + run.length
    shape, mine = text.shape[run.start : end], text.words[run.start : end]
    theirs = run.other.words[run.other_start : run.other_start + run.length]
    variety = len({shape[start : start + 4] for start in range(len(shape))})
    if mine == theirs:
        return variety
    pairs = set(zip(shape, mine, theirs, strict=True))
    renamed = [(one, other) for kind, one, other in pairs if kind == VARIABLE]
    clashes = len(renamed) - min(len(dict(renamed)), len({other for _, other in renamed}))
    changes = (
        _CHANGE_COSTS.get(kind, _OTHER_CHANGE_COST) for kind, one, other in pairs if one != other and kind != VARIABLE
    )
    return variety - sum(changes) - clashes * _CHANGE_COSTS[VARIABLE]


def _lines(site: Site, start: int, length: int) -> tuple[int, int]:
    rows = site.facts.rows
    return bisect_right(rows, start) - 1, bisect_right(rows, start + length - 1) - 1


def _copy(site: Site, run: _Run, size: int) -> Copy:
    other = run.other.site
    first, last = (other.unit.start + line for line in _lines(other, run.other_start, run.length))
    original = Place(other.outline.path, first, last)
    where = "earlier in itself" if other == site else f"`{other.unit.name}`"
    return Copy(Sign(COPY, *_lines(site, run.start, run.length), f"{where} ({original.path}:{first})", size), original)
