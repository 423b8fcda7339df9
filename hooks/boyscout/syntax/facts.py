"""The code of a unit in a form that is quick to store and to compare with other code."""

from __future__ import annotations

import zlib
from typing import NamedTuple

VARIABLE = "v"
LITERAL = "l"
_FIRST_CHARACTER, _SURROGATES = 0x100, 0xD800


def letter(token: str) -> str:
    """A character for a token. Two tokens may share one, but long runs of them do not match by chance."""
    return chr(_FIRST_CHARACTER + zlib.crc32(token.encode()) % (_SURROGATES - _FIRST_CHARACTER))


def grams(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


class Facts(NamedTuple):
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
