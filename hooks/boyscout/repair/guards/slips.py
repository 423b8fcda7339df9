"""Finds the small edits that rearrange nothing, and so can only change behaviour.

Tests may take a branch and still not notice a moved boundary or a lost operand. Code that comes back with just that
difference gives it away, wherever it has moved to.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product

from boyscout.repair.guards.code import tokens_by_line
from boyscout.repair.task import Rejected
from boyscout.syntax.outline import Outline
from boyscout.values import Issue

Line = tuple[str, ...]

_LOGICAL = frozenset(("and", "or", "&&", "||"))
_CONNECTIVES = _LOGICAL | {"not", "is", "in"}
_OPERATORS = {
    "logic": _LOGICAL,
    "arithmetic": frozenset(("+", "-", "*", "/", "//", "%")),
    "assignment": frozenset(("=", "+=", "-=", "*=", "/=")),
}
_FLIPS = {frozenset(pair) for pair in ((("==",), ("!=",)), (("===",), ("!==",)), ((), ("not",)), ((), ("!",)))}
# Whether a comparison puts equal values on the side of those where the left one is greater.
_EQUAL_IS_GREATER = {">=": True, "<": True, ">": False, "<=": False}
_NUMBER = re.compile(r"\d[\w.]*")
_STRING = re.compile(r"""(?s)\w{0,2}(["'`]+)(.*)\1""")
_CASE_WORDS = frozenset(("case", "when", "except", "catch", "rescue"))
_MEMBERSHIP_WORDS = frozenset(("in", "isinstance", "includes"))
_TRUTHS = ("true", "false")
# With less around them, as in `return False`, values stand in like places by chance.
_CONTEXT = 3
_QUOTE_WIDTH = 80


def no_slips(before: Sequence[Outline], after: Sequence[Outline], items: Sequence[Issue]) -> None:
    old_lines, new_lines = _lines(before), _lines(after)
    _no_flipped_conditions(old_lines, new_lines)
    old, new = Counter(old_lines), Counter(new_lines)
    removed, added = list(old - new), list(new - old)
    _no_swaps(old, new)
    _no_moved_boundaries(removed, added)
    _no_lost_operands(removed, added, items)
    _no_lost_labels(old_lines, new_lines, added)
    old_numbers, new_numbers = _numbers(_tokens(old)), _numbers(_tokens(new))
    vanished, invented = old_numbers - new_numbers, new_numbers - old_numbers
    if vanished and invented:
        raise Rejected(f"it drops the number {min(vanished):g} and brings in {min(invented):g}; keep each as written")


def _no_flipped_conditions(old: Sequence[Line], new: Sequence[Line]) -> None:
    """A condition that is rightly turned round leads to other code than before."""
    old_pairs, new_pairs = Counter(pairwise(old)), Counter(pairwise(new))
    removed = {following: line for line, following in old_pairs - new_pairs if "if" in line or "elif" in line}
    for line, following in new_pairs - old_pairs:
        was = removed.get(following)
        if was and len(following) >= _CONTEXT and frozenset(_difference(was, line)) in _FLIPS:
            raise Rejected(f"it turns a condition round and keeps what follows it: {_quoted(was)}")


def _no_swaps(old: Counter[Line], new: Counter[Line]) -> None:
    """One operator or value gives way to another in the same place, and does not merely trade places with it."""
    old_tokens, new_tokens = _tokens(old), _tokens(new)
    lost, gained = old_tokens - new_tokens, new_tokens - old_tokens
    newcomers = {place: token for line in new - old for place, token in _places(line) if token in gained}
    for line in old - new:
        for place, token in _places(line):
            if token in lost and place in newcomers and not _is_split(token, newcomers[place], gained):
                was, now = _quoted((token,)), _quoted((newcomers[place],))
                raise Rejected(f"it turns `{was}` into `{now}`, which changes behaviour: {_quoted(line)}")


def _is_split(old: str, new: str, gained: Iterable[str]) -> bool:
    """Whether a string was only taken apart, so that some of it now comes from elsewhere."""
    if old.count("{}") != new.count("{}"):
        return True
    missing = set(re.findall(r"\w+", old)) - set(re.findall(r"\w+", new))
    elsewhere = " ".join(token for token in gained if token != new and _kind(token) == "string")
    return bool(missing) and missing.issubset(re.findall(r"\w+", elsewhere))


def _places(line: Line) -> Iterator[tuple[Line, str]]:
    """Yield each operator and value with what stands around it. The token itself is replaced by its kind."""
    for index, token in enumerate(line):
        kind = _kind(token)
        before, after = line[max(0, index - _CONTEXT) : index], line[index + 1 : index + 1 + _CONTEXT]
        if token in _LOGICAL:
            # Turning a condition round swaps these too, but changes more of the line.
            yield (*line[:index], kind, *line[index + 1 :]), token
        elif kind in _OPERATORS:
            yield (*before[-1:], kind, *after[:1]), token
        elif kind:
            yield from ((place, token) for place in ((*before, kind), (kind, *after)) if len(place) > _CONTEXT)
            if len(line) >= _CONTEXT:
                yield (*line[:index], kind, *line[index + 1 :]), token


def _no_moved_boundaries(removed: Sequence[Line], added: Sequence[Line]) -> None:
    old, new = _boundaries(removed), _boundaries(added)
    for left, right, side in old.keys() - new.keys():
        moved = (left, right, not side)
        if moved in new and moved not in old:
            raise Rejected(f"it turns `{old[left, right, side]}` into `{new[moved]}`, which moves a boundary")


def _no_lost_operands(removed: Sequence[Line], added: Sequence[Line], items: Sequence[Issue]) -> None:
    """An operand may move to another line, and the checklist may call it needless."""
    faulted = set(re.findall(r"\w+", " ".join(item.suggestion for item in items)))
    conditions = [line for line in removed if not _LOGICAL.isdisjoint(line) or _lists_alternatives(line)]
    for was, now in product(conditions, added):
        gone, come = _difference(was, now)
        separators = _LOGICAL | {",", "|"} if _lists_alternatives(was) else _LOGICAL
        if come or not gone or separators.isdisjoint((gone[0], gone[-1])):
            continue
        words = {token for token in gone if token not in _CONNECTIVES and re.search(r"\w", token)}
        has_moved = any(words.issubset(line) for line in added if line != now)
        if not has_moved and not words.issubset(faulted):
            raise Rejected(f"it drops `{_quoted(gone)}` from a condition, which changes behaviour: {_quoted(was)}")


def _lists_alternatives(line: Line) -> bool:
    """Whether the line heads a case or a handler, or tests for membership. A test may take one alternative only."""
    if not _CASE_WORDS.isdisjoint(line[:2]):
        return line[0] != "when" or "." not in line
    if "=>" in line or "->" in line:
        is_pattern = "|" in line and line[0] not in ("|", "def") and ":" not in line
        return is_pattern or _kind(line[0]) == "number"
    return "for" not in line and not _MEMBERSHIP_WORDS.isdisjoint(line)


def _no_lost_labels(old: Sequence[Line], new: Sequence[Line], added: Sequence[Line]) -> None:
    """Several lines such as `case 1:` may share a body."""
    neighbours = set(pairwise(new)) - set(pairwise(old))
    for before, line, after in zip(old, old[1:], old[2:], strict=False):
        is_lost = _is_label(line) and (before, after) in neighbours and line not in new
        has_moved = is_lost and any(line[-2] in other for other in added)
        if is_lost and not has_moved and (_is_label(before) or _is_label(after)):
            raise Rejected(f"it drops `{_quoted(line)}`, which changes behaviour")


def _is_label(line: Line) -> bool:
    return line[0] == "case" and line[-1] == ":"


def _lines(outlines: Iterable[Outline]) -> list[Line]:
    """Parentheses are left out and a condition is one line, since both come and go with the layout."""
    lines: list[Line] = []
    for outline in outlines:
        if not outline.language:
            continue
        for tokens in tokens_by_line(outline).values():
            line = tuple(_plain(token) for token in tokens if token not in ("(", ")"))
            if lines and line and not _LOGICAL.isdisjoint((lines[-1][-1], line[0])):
                lines[-1] += line
            elif line:
                lines.append(line)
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
    for kind, operators in _OPERATORS.items():
        if token in operators:
            return kind
    if _NUMBER.fullmatch(token):
        return "number"
    if token.lower() in _TRUTHS:
        return "truth"
    return "string" if token.startswith('"') else ""


def _numbers(tokens: Iterable[str]) -> set[float]:
    return {float(token) for token in tokens if re.fullmatch(r"\d+(_\d+)*(\.\d+)?", token)} - {0, 1}


def _quoted(line: Line) -> str:
    return " ".join(" ".join(line).split())[:_QUOTE_WIDTH]
