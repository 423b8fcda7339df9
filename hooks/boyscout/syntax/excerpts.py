"""What a model is shown of a file, and the way back from what it quotes to a line."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, groupby
from typing import TypeVar

from boyscout.syntax.outline import Outline, Unit
from boyscout.syntax.secrets import masked_text
from boyscout.values import Source, squeeze

_GAP = "⋮"
_OUTLINE_ENTRIES = 20
_ENTRY_WIDTH = 90
_LINES_BETWEEN_UNITS = 2
_FILES_REMEMBERED = 256


T = TypeVar("T")


def packed(sized: Iterable[tuple[T, int]], limit: int) -> list[list[T]]:
    """Things with their sizes, in their order, as groups that stay within a limit. A larger one stands alone."""
    groups: list[list[T]] = []
    room = 0
    for thing, size in sized:
        if size > room or not groups:
            groups.append([])
            room = limit
        groups[-1].append(thing)
        room -= size
    return groups


@lru_cache(_FILES_REMEMBERED)
def _masked_lines(source: Source) -> list[str]:
    return masked_text(source).split("\n")


@dataclass(frozen=True)
class Excerpt:
    """Some units of a file in full, with secrets masked, and an outline of the rest."""

    outline: Outline
    units: tuple[Unit, ...]

    @classmethod
    def of(cls, outline: Outline, units: Iterable[Unit]) -> Excerpt:
        return cls(outline, tuple(sorted(set(units), key=lambda unit: unit.start)))

    @property
    def path(self) -> str:
        return self.outline.path

    @cached_property
    def shown(self) -> frozenset[Unit]:
        return frozenset(self.units)

    @property
    def size(self) -> int:
        return sum(len(self.outline.text_of(unit)) for unit in self.units)

    @property
    def _lines(self) -> list[str]:
        return _masked_lines(self.outline.source)

    @property
    def code(self) -> str:
        shown: list[str] = []
        end = 0
        for start, stop in self._spans():
            skipped = self._lines[end : start - 1]
            shown += [_GAP] if "".join(skipped).strip() else skipped
            shown += self._lines[max(start - 1, end) : stop]
            end = max(end, stop)
        return "\n".join([*shown, *([_GAP] if "".join(self._lines[end:]).strip() else [])])

    def _spans(self) -> list[tuple[int, int]]:
        """The units, under the first line of each class that holds one."""
        holders = {unit.name[:end] for unit in self.units for end, letter in enumerate(unit.name) if letter == "."}
        owners = (unit for unit in self.outline.units if unit.kind == "class" and unit.name in holders)
        headings = ((line, line) for line in map(self.naming_line, owners))
        return sorted({*headings, *((unit.start, unit.end) for unit in self.units)})

    @property
    def rest(self) -> str:
        """One line for each of the nearest units that are not shown."""
        shown = [unit.start for unit in self.units]

        def distance(unit: Unit) -> int:
            following = bisect_right(shown, unit.start)
            return min((abs(unit.start - start) for start in shown[max(0, following - 1) : following + 1]), default=1)

        nearest = sorted(filter(distance, self.outline.units), key=distance)
        lines = sorted({self.naming_line(unit) for unit in nearest[:_OUTLINE_ENTRIES]})
        return "\n".join(entry for entry, _ in groupby(self._lines[line - 1][:_ENTRY_WIDTH] for line in lines))

    def naming_line(self, unit: Unit) -> int:
        name = unit.short_name
        code = [n for n in range(unit.start, unit.end + 1) if not self._lines[n - 1].lstrip().startswith(tuple("#/*@"))]
        return next((line for line in code if name in self._lines[line - 1]), (code or [unit.start])[0])

    @cached_property
    def _searchable(self) -> tuple[str, list[int], list[int]]:
        numbers = sorted({number for unit in self.units for number in range(unit.start, unit.end + 1)})
        squeezed = [squeeze(self._lines[number - 1]) for number in numbers]
        return "".join(squeezed), list(accumulate(map(len, squeezed))), numbers

    def locate(self, quote: str) -> int | None:
        """The line at which a quote starts, if it is in the units shown."""
        text, ends, numbers = self._searchable
        position = text.find(squeeze(quote)) if quote.strip() else -1
        return numbers[bisect_right(ends, position)] if position >= 0 else None

    def split(self, limit: int) -> list[Excerpt]:
        """Excerpts of about `limit` characters at most that together show all of this one."""
        pieces = (piece for unit in self.units for piece in self._pieces(unit, limit))
        sized = ((piece, len(self.outline.text_of(piece)) + _LINES_BETWEEN_UNITS) for piece in pieces)
        return [Excerpt(self.outline, tuple(part)) for part in packed(sized, limit)]

    def _pieces(self, unit: Unit, limit: int) -> Iterator[Unit]:
        start, size = unit.start, 0
        for number in range(unit.start, unit.end + 1):
            length = len(self.outline.source.lines[number - 1]) + 1
            if size and size + length > limit:
                yield unit._replace(start=start, end=number - 1)
                start, size = number, 0
            size += length
        yield unit._replace(start=start)


def view_of(units: Iterable[tuple[Outline, Unit]]) -> tuple[Excerpt, ...]:
    """One excerpt a file, in the order of their paths."""
    by_path: dict[str, tuple[Outline, list[Unit]]] = {}
    for outline, unit in units:
        by_path.setdefault(outline.path, (outline, []))[1].append(unit)
    return tuple(Excerpt.of(*by_path[path]) for path in sorted(by_path))
