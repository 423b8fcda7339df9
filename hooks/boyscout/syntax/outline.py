"""A file, seen as its functions and the blocks between them."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from boyscout.syntax.secrets import without_secrets
from boyscout.syntax.test_files import is_test
from boyscout.values import Finding, Source

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading

Kind = Literal["function", "class", "import", "block", "markup"]
VARIABLE = "v"
LITERAL = "l"
_FIRST_CHARACTER, _SURROGATES = 0x100, 0xD800
_TOKENS_REMEMBERED = 1 << 15


@lru_cache(_TOKENS_REMEMBERED)
def letter(token: str) -> str:
    """A character for a token. Two tokens may share one, but long runs of them do not match by chance."""
    return chr(_FIRST_CHARACTER + zlib.crc32(token.encode()) % (_SURROGATES - _FIRST_CHARACTER))


def grams(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


class Facts(NamedTuple):
    """The code of a unit, in a form that is quick to store and to compare with other code."""

    words: str
    """One character a token, so that runs of code compare as strings. Empty for data and declarations."""
    shape: str
    """The same, with VARIABLE for every variable and LITERAL for every literal."""
    rows: list[int]
    """For each line, how many of the words stand before it."""
    statements: list[int]
    """Where in the words each statement starts."""
    size: int
    """The number of tokens."""
    sound: bool
    """Whether the grammar understood it. If not, no check runs on it."""
    test: bool
    """Whether it is marked as a test, in whatever file."""


class Unit(NamedTuple):
    """An outermost function or method, or a block of the code between them. A file's units never overlap."""

    name: str
    """Qualified, as in `Client.send`. Overloads and blocks may share a name."""
    kind: Kind
    """A "class" is the heading of a class or the like; its members are units of their own."""
    start: int
    """The first line, counting its decorators and the comment above it."""
    end: int
    digest: str
    """Of its code and comments, however they are formatted and wherever they stand."""
    code_digest: str
    """The same, without comments and docstrings."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass(frozen=True, eq=False)
class Outline:
    """One version of a file, and its units in order."""

    source: Source
    units: tuple[Unit, ...]
    language: str | None = None
    """None where there is no grammar, so that only a model can judge it."""
    facts: Mapping[Unit, Facts] = field(default_factory=dict, repr=False)
    key: str = ""
    """Changes whenever the text, or the way in which it is read, does."""
    reading: FileReading | None = field(default=None, repr=False)
    """Its syntax, if that was read in this process and is small enough to keep."""

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def is_test(self) -> bool:
        return is_test(self.source)

    def unread(self, units: Iterable[Unit]) -> list[Unit]:
        """Return those of the units that the grammar could not read."""
        return [unit for unit in units if self.language and unit.kind != "markup" and not self.facts[unit].sound]

    def unit_at(self, line: int) -> Unit | None:
        unit = self.unit_from(line)
        return unit if unit and unit.start <= line else None

    def unit_from(self, line: int) -> Unit | None:
        """The unit at a line, or else the next one below it."""
        index = bisect_left(self.units, line, key=lambda unit: unit.end)
        return self.units[index] if index < len(self.units) else None

    def name_at(self, line: int) -> str:
        unit = self.unit_at(line)
        return unit.name if unit else ""

    def finding(self, line: int, problem: str) -> Finding:
        quote = self.source.lines[line - 1].strip()
        problem, masked_quote = without_secrets(problem, self.source), without_secrets(quote, self.source)
        return Finding(self.path, line, problem, quote, self.name_at(line), masked_quote)

    def text_of(self, unit: Unit) -> str:
        return self.source.excerpt(unit.start, unit.end)


class Origin(NamedTuple):
    outline: Outline
    unit: Unit
