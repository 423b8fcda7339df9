"""Matches the units of a change across all of its files."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from boyscout.syntax.outline import Origin, Outline, Unit, grams

_LEAST_LIKENESS = 0.5
_LEAST_LIKENESS_OF_NAMESAKES = 0.25
# A word that many units share says little about any, and following it would make the search quadratic.
_COMMON = 24
_RIVALS = 5
_RUN = 4
_SHORTEST_SHAPE = 8


@dataclass(frozen=True, eq=False)
class Edit:
    """One file's part in a change."""

    before: Outline | None
    after: Outline | None
    touched: tuple[Unit, ...] = ()
    """The units of `after` that are new or edited. One that was only moved or reformatted is neither."""
    gone: tuple[Unit, ...] = ()
    """The same rule from the other side: the units of `before` that were edited or removed."""
    origins: Mapping[Unit, Origin] = field(default_factory=dict)
    """The earlier version of each touched unit that has one, in whichever file it stood."""

    @property
    def path(self) -> str:
        return next(side.path for side in (self.after, self.before) if side)


class _Item:
    """A unit, and the number of the pair of files that it is in."""

    def __init__(self, pair: int, outline: Outline, unit: Unit) -> None:
        self.pair, self.outline, self.unit = pair, outline, unit

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.outline.text_of(self.unit)))

    @cached_property
    def pattern(self) -> frozenset[str]:
        """Runs of its code's shape, which survive the renaming of its variables."""
        shape = self.outline.facts[self.unit].shape if self.outline.facts else ""
        return frozenset(grams(shape, _RUN) if len(shape) > _SHORTEST_SHAPE else ())


Key = Callable[[_Item], Hashable]
Links = dict[_Item, _Item]
"""The earlier item of each later one."""

_UNCHANGED: tuple[Key, ...] = (
    lambda item: (item.pair, item.unit.name, item.unit.digest),
    lambda item: (item.pair, item.unit.digest),
    lambda item: item.unit.digest,
)


def match(pairs: Sequence[tuple[Outline | None, Outline | None]]) -> list[Edit]:
    old: list[_Item] = []
    new: list[_Item] = []
    for number, (before, after) in enumerate(pairs):
        if before is not after:
            old += _items(number, before)
            new += _items(number, after)
    for key in _UNCHANGED:
        old, new = _without(_equals(old, new, key), old, new)
    links = _origins(old, new)
    gone, touched = _grouped(old, lambda item: item.pair), _grouped(new, lambda item: item.pair)
    return [_edit(*pair, gone[number], touched[number], links) for number, pair in enumerate(pairs)]


def _edit(
    before: Outline | None, after: Outline | None, gone: deque[_Item], touched: deque[_Item], links: Links
) -> Edit:
    origins = {item.unit: Origin(links[item].outline, links[item].unit) for item in touched if item in links}
    return Edit(before, after, tuple(item.unit for item in touched), tuple(item.unit for item in gone), origins)


def _items(pair: int, outline: Outline | None) -> list[_Item]:
    return [_Item(pair, outline, unit) for unit in outline.units] if outline else []


def _grouped(items: list[_Item], key: Key) -> defaultdict[Hashable, deque[_Item]]:
    groups: defaultdict[Hashable, deque[_Item]] = defaultdict(deque)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _without(links: Links, old: list[_Item], new: list[_Item]) -> tuple[list[_Item], list[_Item]]:
    taken = set(links.values())
    return [item for item in old if item not in taken], [item for item in new if item not in links]


def _equals(old: list[_Item], new: list[_Item], key: Key) -> Links:
    waiting = _grouped(old, key)
    return {item: waiting[key(item)].popleft() for item in new if waiting[key(item)]}


def _only_namesakes(old: list[_Item], new: list[_Item]) -> Links:
    earlier, later = (_grouped(side, _place) for side in (old, new))
    named = ((earlier[place], items) for place, items in later.items() if items[0].unit.kind in ("function", "class"))
    return {items[0]: olds[0] for olds, items in named if len(olds) == len(items) == 1}


def _place(item: _Item) -> Hashable:
    return item.pair, item.unit.kind, item.unit.name


def _last_resort(old: list[_Item], new: list[_Item]) -> Links:
    """Overloads, and the sections of a file without a grammar, that were rewritten under the same name."""
    return _equals([item for item in old if item.unit.kind == "function" or not item.outline.facts], new, _place)


def _origins(old: list[_Item], new: list[_Item]) -> Links:
    links: Links = {}
    for stage in (_only_namesakes, _most_alike, _last_resort):
        found = stage(old, new) if old and new else {}
        links.update(found)
        old, new = _without(found, old, new)
    return links


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _likeness(earlier: _Item, later: _Item) -> float:
    """From 0 to 1, where 0 is too unlike to be the same unit."""
    is_function = later.unit.kind == "function"
    if is_function != (earlier.unit.kind == "function"):
        return 0
    likeness = max(_overlap(earlier.words, later.words), _overlap(earlier.pattern, later.pattern))
    namesakes = is_function and earlier.unit.short_name == later.unit.short_name
    return likeness if likeness >= (_LEAST_LIKENESS_OF_NAMESAKES if namesakes else _LEAST_LIKENESS) else 0


def _candidates(old: list[_Item], new: list[_Item]) -> Iterator[tuple[int, int]]:
    holders: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, item in enumerate(old):
        for clue in _clues(item):
            holders[clue].append(index)
    for index, item in enumerate(new):
        shared = Counter(each for clue in _clues(item) if len(holders[clue]) <= _COMMON for each in holders[clue])
        best = sorted(shared, key=lambda each: (-shared[each], each))[:_RIVALS]
        yield from ((each, index) for each in best)


def _clues(item: _Item) -> list[Hashable]:
    return [*item.words, *item.pattern, _place(item)]


def _most_alike(old: list[_Item], new: list[_Item]) -> Links:
    ranked = sorted(
        (-_likeness(old[earlier], new[later]), old[earlier].pair != new[later].pair, earlier, later)
        for earlier, later in _candidates(old, new)
    )
    links: Links = {}
    taken: set[int] = set()
    for likeness, _, earlier, later in ranked:
        if likeness and earlier not in taken and new[later] not in links:
            links[new[later]] = old[earlier]
            taken.add(earlier)
    return links
