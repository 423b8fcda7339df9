"""Chooses the lines to move out of a function, and works out what a function of them would take and return."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from boyscout.languages import word_set
from boyscout.rules.base import Site
from boyscout.syntax.nodes import ROUTINES, ancestors, field, first_row, last_row, operator, parameter_list
from boyscout.syntax.reading import ACCESSORS, Reading

if TYPE_CHECKING:
    from tree_sitter import Node


_SHORTEST = 2
_WORTH_A_NAME = 6
_LEAST_SHARE = 1 / 3
_MOST_OF_A_FUNCTION = 0.8
_MOST_TRIED = 40
_MOST_NAMED = 6
_MOST_RETURNED = 3
_BEFORE_THE_ITEMS = word_set("in of : := =")


class Candidate(NamedTuple):
    """Neighbouring statements, from the first to the last."""

    first: Node
    last: Node
    relief: int
    """How much of the measure would leave with them."""

    @property
    def lines(self) -> int:
        return last_row(self.last) - first_row(self.first) + 1

    @property
    def offsets(self) -> range:
        return range(self.first.start_byte, self.last.end_byte)

    def holds(self, node: Node) -> bool:
        return node.start_byte in self.offsets


def advice(site: Site, code: Reading, function: Node, candidates: list[Candidate], needed: int) -> str:
    """Name the fewest lines that give the relief needed, or failing that the most relief. Empty if none can move."""
    longest = _MOST_OF_A_FUNCTION * (last_row(function) - first_row(function) + 1)
    fitting = [
        each for each in candidates if each.relief >= needed * _LEAST_SHARE and _SHORTEST <= each.lines <= longest
    ]
    fitting.sort(key=lambda each: (-min(each.relief, needed), each.lines < _WORTH_A_NAME, each.lines))
    plain = _first_that_fits(site, code, _movable(code, fitting, ("raise", "throw")), needed, [])
    # Lines that return early can move too, if the caller passes their answer on.
    returning = _movable(code, fitting, ("raise", "throw", "return"))
    return plain or _first_that_fits(site, code, returning, needed, ["their early result, if they have one"])


def _first_that_fits(site: Site, code: Reading, candidates: Iterator[Candidate], needed: int, more: list[str]) -> str:
    variables = code.once(_Variables)
    for candidate in islice(candidates, _MOST_TRIED):
        takes, returns = variables.taken_by(candidate), variables.given_by(candidate)
        if len(takes) <= _MOST_NAMED and len(returns) <= _MOST_RETURNED:
            start = site.unit.start + first_row(candidate.first) - code.span.start
            opening = "Move" if candidate.relief >= needed else "To begin with, move"
            lines = f"lines {start}-{start + candidate.lines - 1}"
            results = listed(returns, more)
            return f"{opening} {lines} into a function that takes {listed(takes)} and returns {results}."
    return ""


def listed(names: Sequence[str], more: Sequence[str] = ()) -> str:
    quoted = [*(f"`{name}`" for name in names), *more]
    if len(quoted) > 1:
        return f"{', '.join(quoted[:-1])} and {quoted[-1]}"
    return quoted[0] if quoted else "nothing"


def _movable(code: Reading, candidates: list[Candidate], free: tuple[str, ...]) -> Iterator[Candidate]:
    """A jump cannot be parted from what it leaves, unless it starts with one of the free words."""
    jumps = []
    for jump in code.marks["jump"]:
        word = "".join(code.tokens_of(jump, 1))
        if word not in free:
            targets = ROUTINES if word == "return" else ("loop", *ROUTINES)
            jumps.append((jump, next((node for node in ancestors(jump) if code.syntax.role(node) in targets), jump)))
    yields = [code.starts[position] for position in code.positions(word_set("yield"))]
    for candidate in candidates:
        if any(offset in candidate.offsets for offset in yields):
            continue
        if all(candidate.holds(target) for jump, target in jumps if candidate.holds(jump)):
            yield candidate


class _Variables:
    """Where each local variable of a function is set, and where it is read."""

    def __init__(self, code: Reading) -> None:
        self._code = code
        self._writes: defaultdict[str, list[int]] = defaultdict(list)
        self._reads: defaultdict[str, list[int]] = defaultdict(list)
        targets, updated = _targets(code)
        for node in code.marks["name"]:
            name, position = code.text(node), code.position(node)
            if code.tokens[position - 1] in ACCESSORS or name in code.language.receivers or _is_label(node):
                continue
            is_target = position in targets or code.tokens[position - 1] == "as"
            if is_target:
                self._writes[name].append(node.start_byte)
            if not is_target or position in updated:
                self._reads[name].append(node.start_byte)

    def taken_by(self, moved: Candidate) -> list[str]:
        return [name for name in self._writes if self._is_taken(name, moved.offsets)]

    def given_by(self, moved: Candidate) -> list[str]:
        return [name for name in self._writes if self._is_given(name, moved.offsets)]

    def _is_taken(self, name: str, moved: range) -> bool:
        """Whether it is set before the lines, and the lines read it before they set it."""
        first_read = next((offset for offset in self._reads[name] if offset in moved), None)
        if first_read is None or self._writes[name][0] >= moved.start:
            return False
        return not self._is_set_between(name, moved.start, first_read)

    def _is_given(self, name: str, moved: range) -> bool:
        """Whether the lines set it, and it is read afterwards before it is set again."""
        later = [offset for offset in self._reads[name] if offset >= moved.stop]
        is_set = any(offset in moved for offset in self._writes[name])
        return is_set and bool(later) and not self._is_set_between(name, moved.stop, later[0])

    def _is_set_between(self, name: str, start: int, read: int) -> bool:
        """A value on the line of a read is worked out before it is assigned."""
        line_start = self._code.data.rfind(b"\n", 0, read)
        return any(start <= offset < line_start for offset in self._writes[name])


def _is_label(name: Node) -> bool:
    """Whether it names an argument at a call, and no variable."""
    parent = name.parent
    return parent is not None and parent.type == "keyword_argument" and parent.start_byte == name.start_byte


def _targets(code: Reading) -> tuple[set[int], set[int]]:
    """The positions of the names that are given a value, and of those among them that keep part of their old one."""
    functions = [node for role in ROUTINES for node in code.marks[role]]
    holders = [*map(parameter_list, functions), *(field(node, "receiver") for node in functions)]
    holders += [field(node, "left", "pattern", "name", "declarator") for node in code.marks["declare"]]
    holders += [field(node, "parameter") for node in (*functions, *code.marks["catch"])]
    updated = set()
    for node in code.marks["assign"]:
        target = field(node, "left", "argument")
        if target and ACCESSORS.isdisjoint(tokens := code.tokens_of(target)) and "[" not in tokens[1:]:
            holders.append(target)
            if operator(node) not in ("", "="):
                updated.add(code.position(target))
    positions = {position for loop in code.marks["loop"] for position in _loop_variables(code, loop)}
    for holder in filter(None, holders):
        positions.update(_bound_in(code, holder))
    return positions, updated


def _loop_variables(code: Reading, loop: Node) -> range:
    """They stand between `for` and the word that introduces what it goes through."""
    start = code.position(loop)
    heading = code.tokens[start : code.position(code.syntax.body(loop) or loop)]
    ends = [index for index, token in enumerate(heading[:-1]) if token in _BEFORE_THE_ITEMS]
    return range(start, start + ends[0]) if ends and heading[0] != "while" else range(0)


def _bound_in(code: Reading, holder: Node) -> Iterator[int]:
    """Types and default values stand among parameters, but bind nothing."""
    waiting = [holder]
    while waiting:
        node = waiting.pop()
        if code.syntax.role(node) == "name":
            yield code.position(node)
        else:
            others = (field(node, "type"), field(node, "value"))
            waiting += [child for child in node.named_children if child not in others]
