"""Finds logic that stands in two places, whatever its variables are called."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from posixpath import dirname
from typing import NamedTuple

from boyscout.judges.builtin.flaws import Site
from boyscout.judges.builtin.runs import GRAM, Run, Text, grown, is_call, variety
from boyscout.rules.table import COPY
from boyscout.syntax.facts import RuleMatch, grams
from boyscout.values import Place

_STRIDE = 3
_RIVALS = 8
_LEAST_PIECE = 9
_LEAST_RUN = 13
_LONGEST_GAP = 4
_MOST_OF_IT = 0.7


class Copy(NamedTuple):
    sign: RuleMatch
    original: Place
    is_whole: bool
    """Whether it has most of what another function does, or one passage of its own three times."""
    is_call: bool
    """Whether it is all of that function with only its variables renamed, so that a call could stand in its place."""


class Index:
    """The code seen so far. Each unit is compared with what came before it, so that a pair is reported once."""

    def __init__(self, known: Iterable[Site] = ()) -> None:
        self._places: defaultdict[str, list[tuple[Text, int]]] = defaultdict(list)
        for site in known:
            self._add(_text(site))

    def _add(self, text: Text) -> None:
        shape = text.shape
        for start in range(0, len(shape) - GRAM + 1, _STRIDE):
            places = self._places[shape[start : start + GRAM]]
            if len(places) < _RIVALS:
                places.append((text, start))

    def take(self, site: Site) -> Copy | None:
        """Add a unit, and return the most that it shares with any one other, or with itself."""
        text = _text(site)
        starts = self._familiar(grams(text.shape, GRAM))
        self._add(text)
        by_partner: defaultdict[Site, list[Run]] = defaultdict(list)
        for run in self._runs(text, starts):
            by_partner[run.other.site].append(run)
        telling = ((partner, _telling(runs)) for partner, runs in by_partner.items())
        shared = [runs for partner, runs in telling if runs and not _are_variants(site, partner)]
        return _copy(text, max(shared, key=_total)) if shared else None

    def _familiar(self, pieces: list[str]) -> list[int]:
        """Where a text has a piece that was seen before, elsewhere or in itself."""
        firsts = dict(zip(reversed(pieces), range(len(pieces) - 1, -1, -1), strict=True))
        if len(firsts) == len(pieces) and self._places.keys().isdisjoint(firsts):
            return []
        return [start for start, piece in enumerate(pieces) if piece in self._places or firsts[piece] < start]

    def _runs(self, text: Text, starts: list[int]) -> Iterator[Run]:
        covered = tried = 0
        for start in starts:
            run = self._longest(text, start, covered) if start >= tried else None
            if run and run.size >= _LEAST_PIECE:
                covered = tried = run.start + run.length
                yield run
            elif run:
                tried = run.start + run.length - GRAM

    def _longest(self, text: Text, start: int, floor: int) -> Run | None:
        rivals = self._places.get(text.shape[start : start + GRAM], ())
        runs = [grown(text, start, other, at, floor) for other, at in rivals if other is not text or at + GRAM <= start]
        return max(runs, key=lambda run: run.size, default=None)


def _text(site: Site) -> Text:
    facts = site.facts
    return Text(site, facts.words, facts.shape)


def _telling(runs: list[Run]) -> list[Run]:
    """A short run is a common turn of phrase, unless only a small edit parts it from the next."""
    joined = {run.start for pair in pairwise(runs) if _adjoin(*pair) for run in pair}
    return [run for run in runs if run.size >= _LEAST_RUN or run.start in joined]


def _adjoin(first: Run, second: Run) -> bool:
    distances = (second.start - first.start, second.other_start - first.other_start)
    return all(0 <= distance - first.length <= _LONGEST_GAP for distance in distances)


def _total(runs: list[Run]) -> int:
    return sum(run.size for run in runs)


def _are_variants(one: Site, other: Site) -> bool:
    """Whether they are one function, written for two platforms: no build could hold both."""
    if one.unit.name != other.unit.name or one.outline is other.outline:
        return False
    if one.outline.language == "go":
        return dirname(one.outline.path) == dirname(other.outline.path)
    words = one.text.split()
    return "static" not in words if one.outline.language == "c" else "actual" in words


def _lines(site: Site, start: int, length: int) -> tuple[int, int]:
    rows = site.facts.rows
    return bisect_right(rows, start) - 1, bisect_right(rows, start + length - 1) - 1


def _copy(text: Text, runs: list[Run]) -> Copy:
    run, size = max(runs, key=lambda run: run.size), _total(runs)
    site, other = text.site, run.other.site
    first, last = (other.unit.start + line for line in _lines(other, run.other_start, run.length))
    original = Place(other.outline.path, first, last)
    where = "earlier in itself" if other == site else f"`{other.unit.name}`"
    sign = RuleMatch(COPY, *_lines(site, run.start, run.length), f"{where} ({original.path}:{first})", size)
    # Overloads, and methods that implement the same interface, are alike for a reason.
    is_callable = other.short_name != site.short_name and site.unit.kind == other.unit.kind == "function"
    is_whole = is_callable and size >= _MOST_OF_IT * variety(run.other.shape)
    is_thrice = other == site and sum(_has_same_original(run, each) for each in runs) > 1
    return Copy(sign, original, is_whole or is_thrice, is_callable and is_call(text, run))


def _has_same_original(one: Run, other: Run) -> bool:
    return other.size >= _LEAST_RUN and abs(one.other_start - other.other_start) <= _LONGEST_GAP
