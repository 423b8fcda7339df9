"""Finds logic that stands in two places, whatever its variables are called."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import dirname
from typing import NamedTuple

from boyscout.judges.builtin.flaws import Site
from boyscout.judges.builtin.rules import COPY
from boyscout.scope.facts import LITERAL, VARIABLE, Sign, letter
from boyscout.values import Place

GRAM = 9
_STRIDE = 3
_RIVALS = 8
_RESUMED = 4
"""How many tokens must agree after one that differs, for a run to go on."""
_FRAME = "".join(map(letter, ("{", "}", "return", "end")))
"""The tokens of a body that pasting it leaves behind."""
_BRACES = dict.fromkeys(ord(letter(token)) for token in ("{", "}", "end", ":"))
"""What marks out blocks, which would make the same logic weigh more in one language than in another."""
_LEAST_RUN = 11
_LONGEST_RUN = 2000
_CHANGE_COSTS = {VARIABLE: 2, LITERAL: 2}
_OTHER_CHANGE_COST = 5


class Copy(NamedTuple):
    sign: Sign
    original: Place
    is_whole: bool
    """Whether it is all of a function, with other variables and literals at most."""
    is_exact: bool
    """Whether its literals are the same too, so that a call could stand in its place."""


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
        text = self._add(site)
        for size, run in self._runs(text):
            by_partner[run.other.site].append((size, run))
        shared = [runs for partner, runs in by_partner.items() if not _are_variants(site, partner)]
        if not shared:
            return None
        runs = max(shared, key=lambda runs: sum(size for size, _ in runs))
        return _copy(text, max(runs, key=lambda each: each[0])[1], sum(size for size, _ in runs))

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


def _are_variants(one: Site, other: Site) -> bool:
    """Whether they are one function, written for two platforms: no build could hold both."""
    if one.unit.name != other.unit.name or one.outline is other.outline:
        return False
    if one.outline.language == "go":
        return dirname(one.outline.path) == dirname(other.outline.path)
    words = one.text.split()
    return "static" not in words if one.outline.language == "c" else "actual" in words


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
    code = shape.translate(_BRACES)
    variety = len({code[start : start + 4] for start in range(len(code))})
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


def _is_whole(text: _Text, run: _Run) -> bool:
    site, other = text.site, run.other
    if other.site.short_name == site.short_name or {site.unit.kind, other.site.unit.kind} != {"function"}:
        return False
    here, there = slice(run.start, run.start + run.length), slice(run.other_start, run.other_start + run.length)
    if (other.words[: there.start] + other.words[there.stop :]).strip(_FRAME):
        return False
    return text.shape[here] == other.shape[there]


def _is_exact(text: _Text, run: _Run) -> bool:
    here = slice(run.start, run.start + run.length)
    pairs = zip(text.shape[here], text.words[here], run.other.words[run.other_start :], strict=False)
    return all(mine == theirs or kind == VARIABLE for kind, mine, theirs in pairs)


def _copy(text: _Text, run: _Run, size: int) -> Copy:
    site, other = text.site, run.other.site
    first, last = (other.unit.start + line for line in _lines(other, run.other_start, run.length))
    original = Place(other.outline.path, first, last)
    where = "earlier in itself" if other == site else f"`{other.unit.name}`"
    sign = Sign(COPY, *_lines(site, run.start, run.length), f"{where} ({original.path}:{first})", size)
    return Copy(sign, original, _is_whole(text, run), _is_exact(text, run))
