"""Finds the small edits that rearrange nothing, and so can only change behaviour.

Tests may take a branch and still not notice a moved boundary or a lost operand. A line that comes back with just that
difference gives it away, wherever the line has moved to.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

from boyscout.repair.guards.code import tokens_by_line
from boyscout.repair.task import Rejected
from boyscout.syntax.outline import Outline
from boyscout.values import Issue

Line = tuple[str, ...]

_LOGICAL = frozenset(("and", "or", "&&", "||"))
_CONNECTIVES = _LOGICAL | {"not", "is", "in"}
_NEVER_SWAPPED = (
    _LOGICAL,
    frozenset(("+", "-", "*", "/", "//", "%")),
    frozenset(("=", "+=", "-=", "*=", "/=")),
)
# Whether a comparison puts equal values on the side of those where the left one is greater.
_EQUAL_IS_GREATER = {">=": True, "<": True, ">": False, "<=": False}
_NUMBER = re.compile(r"\d[\w.]*")
_STRING = re.compile(r"""(?s)\w{0,2}(["'`]+)(.*)\1""")
_TRUTHS = ("true", "false")
# Shorter lines, such as `return False`, are alike by chance.
_LEAST_TOKENS = 5
_QUOTED_TOKENS = 12


def no_slips(before: Sequence[Outline], after: Sequence[Outline], items: Sequence[Issue]) -> None:
    patch = _Patch(before, after, items)
    for was, now in product(patch.removed, patch.added):
        gone, come = _difference(was, now)
        if len(gone) == len(come) == 1 and patch.is_swap(gone[0], come[0], was):
            raise Rejected(f"it turns `{gone[0]}` into `{come[0]}`, which changes behaviour: {_quoted(was)}")
        if gone and not come and not _LOGICAL.isdisjoint((gone[0], gone[-1])) and patch.is_lost(gone, now):
            raise Rejected(f"it drops `{_quoted(gone)}` from a condition, which changes behaviour: {_quoted(was)}")
    old, new = _boundaries(patch.removed), _boundaries(patch.added)
    for left, right, side in old.keys() - new.keys():
        if (other := new.get((left, right, not side))) and (left, right, not side) not in old:
            raise Rejected(f"it turns `{old[left, right, side]}` into `{other}`, which moves a boundary")
    vanished = _numbers(patch.old_tokens) - _numbers(patch.new_tokens)
    invented = _numbers(patch.new_tokens) - _numbers(patch.old_tokens)
    if vanished and invented:
        raise Rejected(f"it drops the number {min(vanished):g} and brings in {min(invented):g}; keep values as written")


class _Patch:
    def __init__(self, before: Sequence[Outline], after: Sequence[Outline], items: Sequence[Issue]) -> None:
        old, new = _lines(before), _lines(after)
        self.removed, self.added = list(old - new), list(new - old)
        self.old_tokens, self.new_tokens = _tokens(old), _tokens(new)
        self._faulted = set(re.findall(r"\w+", " ".join(item.suggestion for item in items)))

    def is_swap(self, old: str, new: str, line: Line) -> bool:
        """Whether one operator or value gave way to another, and did not merely trade places with it."""
        if self.new_tokens[old] >= self.old_tokens[old] or self.new_tokens[new] <= self.old_tokens[new]:
            return False
        if any(old in group and new in group for group in _NEVER_SWAPPED):
            return True
        is_telling = len(line) >= _LEAST_TOKENS or (len(line) > 1 and new not in self.old_tokens)
        return is_telling and bool(_kind(old)) and _kind(old) == _kind(new)

    def is_lost(self, operand: Line, remainder: Line) -> bool:
        """An operand may move to another line, and the checklist may call it needless."""
        words = {token for token in operand if token not in _CONNECTIVES and re.search(r"\w", token)}
        has_moved = any(words.issubset(line) for line in self.added if line != remainder)
        return not has_moved and not words.issubset(self._faulted)


def _lines(outlines: Iterable[Outline]) -> Counter[Line]:
    lines: Counter[Line] = Counter()
    for outline in outlines:
        if outline.language:
            lines.update(tuple(map(_plain, tokens)) for tokens in tokens_by_line(outline).values())
    return lines


def _plain(token: str) -> str:
    """A string stays the same in other quotes, at another indent, and with other names between its braces."""
    string = _STRING.fullmatch(token)
    if not string:
        return token
    content = re.sub(r"\{[^{}]*\}", "{}", string[2]).replace("\\'", "'").replace('\\"', '"')
    return '"' + re.sub(r"\n\s*", "\n", content) + '"'


def _tokens(lines: Counter[Line]) -> Counter[str]:
    return Counter(token for line in lines.elements() for token in line)


def _difference(old: Line, new: Line) -> tuple[Line, Line]:
    """Return what is left of two lines without the start and the end that they share."""
    start = _shared_length(old, new)
    end = _shared_length(old[start:][::-1], new[start:][::-1])
    return old[start : len(old) - end], new[start : len(new) - end]


def _shared_length(old: Line, new: Line) -> int:
    length = 0
    while length < min(len(old), len(new)) and old[length] == new[length]:
        length += 1
    return length


def _boundaries(lines: Iterable[Line]) -> dict[tuple[str, str, bool], str]:
    """Return each comparison under a key that stays the same when the condition is turned round."""
    found = {}
    for line in lines:
        for left, operator, right in zip(line, line[1:], line[2:], strict=False):
            if operator in _EQUAL_IS_GREATER:
                found[left, right, _EQUAL_IS_GREATER[operator]] = f"{left} {operator} {right}"
    return found


def _kind(token: str) -> str:
    if _NUMBER.fullmatch(token):
        return "number"
    if token.lower() in _TRUTHS:
        return "truth"
    return "string" if token.startswith('"') else ""


def _numbers(tokens: Iterable[str]) -> set[float]:
    return {float(token) for token in tokens if re.fullmatch(r"\d+(_\d+)*(\.\d+)?", token)} - {0, 1}


def _quoted(line: Line) -> str:
    return " ".join(line[:_QUOTED_TOKENS])
