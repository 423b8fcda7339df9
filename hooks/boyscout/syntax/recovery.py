"""Confines a syntax error to its declaration, where the parser's own recovery would swallow the rest of the file.

Declarations are told by their indentation, and each is parsed on its own to see whether it is the broken one.
"""

from __future__ import annotations

import re
from collections.abc import Callable

_HOLDS_MEMBERS = rb"[\w\s]*\b(?:class|object|interface|impl|struct|trait|namespace|module)\b"
_CONTINUES = rb"\s*(?:[{})\]]|(?:end|else|elif|except|finally)\b)"
_DEEPEST = 3


def without_broken_declarations(data: bytes, parses: Callable[[bytes], bool]) -> bytes:
    """Return the text with spaces in place of each declaration that does not parse."""
    lines = data.split(b"\n")
    for row in _broken_rows(lines, range(len(lines)), parses, _DEEPEST):
        lines[row] = b" " * len(lines[row])
    return b"\n".join(lines)


def _broken_rows(lines: list[bytes], rows: range, parses: Callable[[bytes], bool], depth: int) -> list[int]:
    broken: list[int] = []
    for block in _blocks(lines, rows):
        if parses(b"\n".join(lines[block.start : block.stop])):
            continue
        if depth and re.match(_HOLDS_MEMBERS, lines[block.start]):
            broken += _broken_members(lines, block, parses, depth - 1)
        else:
            broken += block
    return broken


def _broken_members(lines: list[bytes], block: range, parses: Callable[[bytes], bool], depth: int) -> list[int]:
    margin = _indentation(lines[block.start])
    inner = [row for row in block if lines[row].strip() and _indentation(lines[row]) > margin]
    if not inner:
        return list(block)
    heading, ending = lines[block.start : inner[0]], lines[inner[-1] + 1 : block.stop]

    def parses_as_member(member: bytes) -> bool:
        return parses(b"\n".join([*heading, member, *ending]))

    members = range(inner[0], inner[-1] + 1)
    broken = _broken_rows(lines, members, parses_as_member, depth)
    return broken if len(broken) < len(members) else list(block)


def _blocks(lines: list[bytes], rows: range) -> list[range]:
    """Split rows at each line that is indented as the first, and neither goes on from nor is decorated by the last."""
    written = [row for row in rows if lines[row].strip()]
    starts: list[int] = []
    is_decorated = False
    for row in written:
        if _indentation(lines[row]) <= _indentation(lines[written[0]]) and not re.match(_CONTINUES, lines[row]):
            if not is_decorated:
                starts.append(row)
            is_decorated = lines[row].lstrip().startswith((b"@", b"#["))
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], rows.stop], strict=False)]


def _indentation(line: bytes) -> int:
    return len(line) - len(line.lstrip())
