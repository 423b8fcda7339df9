"""Runs of tokens that two pieces of code share, and how much each run says."""

from __future__ import annotations

from typing import NamedTuple

from boyscout.rules.base import Site
from boyscout.syntax.outline import LITERAL, VARIABLE, grams, letter

GRAM = 9
"""How many tokens must agree for a run to start."""
_RESUMED = 4
"""How many must agree after one that differs, for it to go on."""
_LONGEST_RUN = 2000
_CHANGE_COSTS = {VARIABLE: 2, LITERAL: 2}
_OTHER_CHANGE_COST = 5
_FRAME = "".join(map(letter, ("{", "}", "return", "end")))
"""The tokens of a body that pasting it leaves behind."""
_BRACES = dict.fromkeys(ord(letter(token)) for token in ("{", "}", "end", ":"))
"""What marks out blocks, which would make the same logic weigh more in one language than in another."""


class Text(NamedTuple):
    site: Site
    words: str
    shape: str


class Run(NamedTuple):
    start: int
    length: int
    other: Text
    other_start: int
    size: int
    """The tokens that say something new within it, less a cost for each way in which the two sides differ."""


def variety(shape: str) -> int:
    """A table that repeats one row a hundred times says no more than the row."""
    return len(set(grams(shape.translate(_BRACES), _RESUMED))) + _RESUMED - 1


def grown(text: Text, start: int, other: Text, at: int, floor: int) -> Run:
    """The run around two places that agree. It neither overlaps its own original nor starts before `floor`."""
    room = min(start - at if other is text else _LONGEST_RUN, _LONGEST_RUN)
    ahead = _agreement(text.shape[start : start + room], other.shape[at : at + room])
    room = min(room - ahead, start - floor, at)
    behind = _agreement(text.shape[start - room : start][::-1], other.shape[at - room : at][::-1])
    here, there = slice(start - behind, start + ahead), slice(at - behind, at + ahead)
    size = variety(text.shape[here]) - _cost(text.shape[here], text.words[here], other.words[there])
    return Run(here.start, behind + ahead, other, there.start, size)


def is_call(text: Text, run: Run) -> bool:
    here, theirs = slice(run.start, run.start + run.length), run.other.words
    if (theirs[: run.other_start] + theirs[run.other_start + run.length :]).strip(_FRAME):
        return False
    return not _cost(text.shape[here], text.words[here], theirs[run.other_start :][: run.length])


def _agreement(one: str, other: str) -> int:
    """How far two strings agree, passing over single characters that differ."""
    for index, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            resumed = one[index + 1 : index + 1 + _RESUMED]
            if len(resumed) < _RESUMED or not other.startswith(resumed, index + 1):
                return index
    return min(len(one), len(other))


def _cost(shape: str, mine: str, theirs: str) -> int:
    """Variables that were renamed consistently cost nothing."""
    if mine == theirs:
        return 0
    pairs = set(zip(shape, mine, theirs, strict=True))
    renamed = [(one, other) for kind, one, other in pairs if kind == VARIABLE]
    clashes = len(renamed) - min(len(dict(renamed)), len({other for _, other in renamed}))
    changed = (kind for kind, one, other in pairs if one != other and kind != VARIABLE)
    return sum(_CHANGE_COSTS.get(kind, _OTHER_CHANGE_COST) for kind in changed) + clashes * _CHANGE_COSTS[VARIABLE]
