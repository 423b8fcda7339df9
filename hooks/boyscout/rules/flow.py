"""The size and the control flow of functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from boyscout.languages import SCRIPT_LANGUAGES
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import ROUTINES, field, name_of, operator, parameter_list, text
from boyscout.syntax.reading import Reading

LOGICAL = frozenset(("&&", "||", "and", "or"))
EQUALITY = frozenset(("==", "===", "equals", "Equals"))
_CALLBACK_PLACES = ("arguments", "argument_list", "argument", "value_argument", "call", "annotated_lambda")
_ITERATORS = ("each", "forEach", "for_each", "times", "upto", "loop", "repeat")
_RECEIVERS = frozenset(("self", "cls", "this", "void"))
_NOT_PARAMETERS = ("self_parameter", "positional_separator", "keyword_separator", "block_parameter")
_CONSTRUCTORS = ("__init__", "__construct", "constructor", "initialize", "new")
_OVERRIDES = frozenset(("override", "Override", "overload"))
_STRUCTURES = ("loop", "switch", "catch", "ternary", *ROUTINES)


@dataclass(slots=True)
class _Routine:
    """A function, or one defined inside it. A callback counts towards the function that passes it."""

    node: Node
    name: str
    complexity: int = 0
    decisions: int = 0
    statements: int = 0
    depth: int = 0
    deepest: Node | None = None


class _Level(NamedTuple):
    end: int
    routine: _Routine
    nesting: int
    """As cognitive complexity counts it, with callbacks and conditional expressions."""
    depth: int


def signs(reading: Reading) -> Iterator[RuleMatch]:
    for routine in _Meter(reading).routines:
        measures = {
            "complexity": routine.complexity,
            "decisions": routine.decisions,
            "long-function": routine.statements,
        }
        yield from (reading.sign(check, routine.node, routine.name, size) for check, size in measures.items() if size)
        if routine.deepest and routine.depth > 1:
            yield reading.sign("deep-nesting", routine.deepest, routine.name, routine.depth)
        if (count := parameter_count(reading, routine.node)) > 1:
            is_constructor = "constructor" in routine.node.type or name_of(routine.node) in _CONSTRUCTORS
            yield reading.sign(
                "long-constructor" if is_constructor else "long-parameters", routine.node, routine.name, count
            )


class _Meter:
    """Cognitive complexity, after G. Ann Campbell, with the depth and the length of each routine."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.syntax = reading, reading.syntax
        span = reading.span
        self.routines = [_Routine(span.function or span.nodes[-1], "")]
        self.chains = {chain.arms[0].node.id: chain for chain in reading.chains}
        self.continued: set[int] = set()
        levels = [_Level(span.nodes[-1].end_byte + 1, self.routines[0], 0, 0)]
        for node, role in self._structures():
            while node.start_byte >= levels[-1].end:
                levels.pop()
            if inner := self._count(node, role, levels[-1]):
                levels.append(inner)

    def _structures(self) -> list[tuple[Node, str]]:
        marks = self.reading.marks
        found = [(node, role) for role in (*_STRUCTURES, "block", "case") for node in marks[role]]
        found += [(chain.arms[0].node, "if") for chain in self.chains.values()]
        if not LOGICAL.isdisjoint(self.reading.vocabulary):
            found += [(node, "binary") for node in marks["binary"] if operator(node) in LOGICAL]
        return sorted(found, key=lambda item: (item[0].start_byte, -item[0].descendant_count))

    def _count(self, node: Node, role: str, level: _Level) -> _Level | None:
        """Add a node to its routine's measures, and return the level of what is inside it if that differs."""
        if role in ROUTINES:
            return self._enter(node, role, level)
        if role in ("block", "case"):
            level.routine.statements += self._statement_count(node, role)
        elif role == "binary":
            self._count_operator(node, level.routine)
        else:
            return self._branch(node, role, level)
        return None

    def _statement_count(self, node: Node, role: str) -> int:
        count = sum(self.syntax.role(part) not in ("block", "case") for part in self.syntax.parts(node))
        if role == "case":
            # Its label is no statement, and a table of one-line cases is data.
            return max(0, count - 3)
        first = node.named_child(0) if count and self.reading.comments else None
        return count - (first is not None and not self.reading.tokens_of(first, 1) and not first.is_extra)

    def _count_operator(self, node: Node, routine: _Routine) -> None:
        """A run of the same operator counts once."""
        if node.id not in self.continued:
            routine.complexity += 1
        operands = [self.syntax.bare(part) for part in self.syntax.parts(node)]
        self.continued.update(part.id for part in operands if operator(part) == operator(node))

    def _branch(self, node: Node, role: str, level: _Level) -> _Level:
        routine, chain = level.routine, self.chains.get(node.id)
        arms = len(chain.arms) if chain else 1
        routine.complexity += level.nesting + arms + bool(chain and chain.otherwise)
        routine.decisions += arms
        depth = level.depth + (role != "ternary" and not node.type.endswith("_modifier"))
        if depth > routine.depth:
            routine.depth, routine.deepest = depth, node
        return _Level(node.end_byte, routine, level.nesting + 1, depth)

    def _enter(self, node: Node, role: str, level: _Level) -> _Level | None:
        if node == self.routines[0].node:
            return None
        parent = node.parent
        if role == "lambda" and parent and parent.type in _CALLBACK_PLACES and self.reading.span.function:
            if self._is_iteration(node):
                return self._branch(node, "loop", level)
            # Callbacks and conditions that hold one another in turn make a pyramid.
            is_step = level.depth > 0 and self.syntax.language.name in SCRIPT_LANGUAGES
            return _Level(node.end_byte, level.routine, level.nesting + 1, level.depth + is_step)
        name = name_of(node) or (name_of(parent) or text(field(parent, "left", "key", "pattern")) if parent else "")
        self.routines.append(_Routine(node, name[:80] or "the inner function"))
        return _Level(node.end_byte, self.routines[-1], 0, 0)

    def _is_iteration(self, callback: Node) -> bool:
        position = self.reading.position(callback)
        return position > 0 and self.reading.tokens[position - 1].startswith(_ITERATORS)


def parameter_count(reading: Reading, function: Node) -> int:
    """Options that can only be passed by name do not count, nor does a list that another declaration dictates."""
    listed = parameter_list(function) if reading.syntax.role(function) in ROUTINES else None
    if listed is None or not _OVERRIDES.isdisjoint(reading.tokens[: reading.position(listed)][-50:]):
        return 0
    count, by_keyword = 0, False
    for parameter in reading.syntax.parts(listed):
        is_option = (by_keyword or parameter.type == "keyword_parameter") and field(parameter, "value")
        by_keyword = by_keyword or reading.tokens_of(parameter, 1) == ["*"]
        if not is_option and _is_parameter(reading, parameter, listed):
            count += max(1, len(parameter.children_by_field_name("name")))
    return count


def _is_parameter(reading: Reading, node: Node, listed: Node) -> bool:
    if listed.type == "function_value_parameters":
        # Kotlin's grammar puts default values and modifiers beside the parameters.
        return node.type == "parameter"
    return node.type not in _NOT_PARAMETERS and reading.text(node) not in _RECEIVERS


def large_classes(readings: Sequence[Reading]) -> Iterator[tuple[int, RuleMatch]]:
    headings: dict[str, int] = {}
    sizes: dict[str, int] = {}
    for index, reading in enumerate(readings):
        owner = reading.span.owner
        if reading.span.kind == "class":
            headings.setdefault(owner, index)
        elif reading.span.function and reading.chains:
            sizes[owner] = sizes.get(owner, 0) + 1
    yield from (
        (index, RuleMatch("large-class", 0, 0, size=sizes[name])) for name, index in headings.items() if name in sizes
    )
