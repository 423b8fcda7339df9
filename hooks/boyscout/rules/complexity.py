"""Functions that are too involved, too deep or too long."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from boyscout.languages import word_set
from boyscout.rules.base import Example, Limits, Match, Rule, Site, at, is_test_file
from boyscout.rules.branches import flatten
from boyscout.rules.extraction import Candidate, advice
from boyscout.syntax.nodes import ROUTINES, field, last_row, name_of, operator, text
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


LOGICAL = word_set("&& || and or")
_CALLBACK_PLACES = word_set("arguments argument_list argument value_argument call annotated_lambda")
_STRUCTURES = ("loop", "switch", "catch", "ternary", "comprehension", "markup", "block", "case", *ROUTINES)
_LONGEST_NAME = 80
_MOST_STATEMENTS_MOVED = 25
_LONGEST_CASE_IN_A_TABLE = 3


class _Routine:
    """A function, or one defined inside it. A callback counts towards the function that passes it."""

    def __init__(self, node: Node, name: str) -> None:
        self.node, self.name = node, name
        self.decisions = 0
        # Each of these holds nodes, with what each adds to the measure.
        self.complexity: list[tuple[Node, int]] = []
        self.statements: list[tuple[Node, int]] = []
        self.depths: list[tuple[Node, int]] = []


class _Level(NamedTuple):
    end: int
    routine: _Routine
    nesting: int = 0
    """As cognitive complexity counts it, with callbacks and conditional expressions."""
    depth: int = 0
    in_markup: bool = False


class _Meter:
    """Cognitive complexity, after G. Ann Campbell, with the depth and the length of each routine."""

    def __init__(self, code: Reading) -> None:
        self.code, self.syntax = code, code.syntax
        span = code.span
        self.routines = [_Routine(span.function or span.nodes[-1], "")]
        self.chains = {chain.arms[0].node.id: chain for chain in code.chains}
        self.continued: set[int] = set()
        levels = [_Level(span.nodes[-1].end_byte + 1, self.routines[0])]
        for node, role in self._structures():
            while node.start_byte >= levels[-1].end:
                levels.pop()
            if inner := self._count(node, role, levels[-1]):
                levels.append(inner)

    def _structures(self) -> list[tuple[Node, str]]:
        marks = self.code.marks
        found = [(node, role) for role in _STRUCTURES for node in marks.get(role, ())]
        found += [(chain.arms[0].node, "if") for chain in self.chains.values()]
        found += [(node, "binary") for node in logical_operations(self.code)]
        return sorted(found, key=lambda item: (item[0].start_byte, -item[0].descendant_count))

    def _count(self, node: Node, role: str, level: _Level) -> _Level | None:
        """Add a node to its routine's measures, and return the level of what is inside it if that differs."""
        if role in ROUTINES:
            return self._enter(node, role, level)
        if role == "markup":
            return level._replace(end=node.end_byte, in_markup=True)
        if role in ("block", "case"):
            level.routine.statements.append((node, self._statement_count(node, role)))
        elif role == "binary":
            self._count_operator(node, level)
        else:
            return self._branch(node, role, level)
        return None

    def _statement_count(self, node: Node, role: str) -> int:
        count = sum(self.syntax.role(part) not in ("block", "case", "comment") for part in node.named_children)
        if role == "case":
            return max(0, count - _LONGEST_CASE_IN_A_TABLE)
        first = node.named_child(0) if count and self.code.comments else None
        has_docstring = first is not None and not self.code.tokens_of(first, 1) and not first.is_extra
        return count - has_docstring

    def _count_operator(self, node: Node, level: _Level) -> None:
        """A run of the same operator counts once. In markup, an operator only shows or hides a part."""
        if node.id not in self.continued and not level.in_markup:
            level.routine.complexity.append((node, 1))
        operands = [self.syntax.bare(part) for part in self.syntax.parts(node)]
        self.continued.update(part.id for part in operands if operator(part) == operator(node))

    def _branch(self, node: Node, role: str, level: _Level) -> _Level:
        routine, chain = level.routine, self.chains.get(node.id)
        if role == "comprehension":
            # It reads as one step, so it costs its clauses and nothing for where it stands.
            routine.complexity.append((node, clause_count(self.code, node) - 1))
            return level._replace(end=node.end_byte, nesting=level.nesting + 1)
        arms = len(chain.arms) if chain else 1
        routine.complexity.append((node, level.nesting + arms + bool(chain and chain.otherwise)))
        routine.decisions += arms
        depth = level.depth
        if role not in ("ternary", "switch") and not node.type.endswith("_modifier"):
            depth += 1
            routine.depths.append((node, depth))
        return _Level(node.end_byte, routine, level.nesting + 1, depth, level.in_markup)

    def _enter(self, node: Node, role: str, level: _Level) -> _Level | None:
        if node == self.routines[0].node:
            return None
        if role == "lambda" and self._is_callback(node, level):
            if self.code.tokens[self.code.position(node) - 1] in self.code.language.iterators:
                return self._branch(node, "loop", level)
            # Callbacks and conditions that hold one another in turn make a pyramid.
            is_step = level.depth > 0 and self.code.language.callbacks_nest
            return _Level(node.end_byte, level.routine, level.nesting + 1, level.depth + is_step)
        self.routines.append(_Routine(node, self._name_of(node)[:_LONGEST_NAME]))
        return _Level(node.end_byte, self.routines[-1])

    def _is_callback(self, node: Node, level: _Level) -> bool:
        """One that is handed to a plain function at the top of a body, as to a hook, is a function of its own."""
        if not node.parent or node.parent.type not in _CALLBACK_PLACES or not self.code.span.function:
            return False
        if level.nesting or not self.code.language.callbacks_nest:
            return True
        return self.syntax.role(node.parent.prev_named_sibling) != "name"

    def _name_of(self, node: Node) -> str:
        parent = node.parent or node
        if parent.type in _CALLBACK_PLACES and self.syntax.role(parent.prev_named_sibling) == "name":
            return f"the callback of `{text(parent.prev_named_sibling)}`"
        name = name_of(node) or name_of(parent) or text(field(parent, "left", "key", "pattern"))
        return name or "the inner function"


def logical_operations(code: Reading) -> list[Node]:
    if LOGICAL.isdisjoint(code.vocabulary):
        return []
    return [node for node in code.marks["binary"] if operator(node) in LOGICAL]


def clause_count(code: Reading, comprehension: Node) -> int:
    """Every part of a comprehension but its value is a `for` or an `if`."""
    return len(code.syntax.parts(comprehension)) - 1


def _routines(code: Reading) -> list[_Routine]:
    has_code = code.span.function or code.marks.get("block") or code.marks.get("lambda")
    return _Meter(code).routines if has_code else []


def _total(points: list[tuple[Node, int]]) -> int:
    return sum([count for _, count in points])


def _complexity(code: Reading, file: FileReading) -> Iterator[Match]:
    for routine in code.once(_routines):
        if size := _total(routine.complexity):
            yield at(code, routine.node, routine.name, size)._replace(decisions=routine.decisions)


def _length(code: Reading, file: FileReading) -> Iterator[Match]:
    for routine in code.once(_routines):
        if (size := _total(routine.statements)) > 1:
            yield at(code, routine.node, routine.name, size)


def _nesting(code: Reading, file: FileReading) -> Iterator[Match]:
    for routine in code.once(_routines):
        if len(routine.depths) > 1:
            node, depth = max(routine.depths, key=lambda pair: pair[1])
            # In a test the outermost level is usually the loop over its cases.
            if depth > 2 and file.once(is_test_file):
                depth -= 1
            yield at(code, node, routine.name, depth)._replace(decisions=routine.decisions)


def _routine_of(site: Site, match: Match) -> tuple[Reading, _Routine]:
    code = site.file.reading.units[site.unit]
    row = code.span.start + match.line
    namesakes = [routine for routine in code.once(_routines) if routine.name == match.detail]
    return code, next((each for each in namesakes if last_row(each.node) >= row), namesakes[-1])


def _advise_on_complexity(site: Site, match: Match, passing: int) -> str:
    code, routine = _routine_of(site, match)
    return advice(site, code, routine.node, _candidates(code, routine, routine.complexity), match.size - passing)


def _advise_on_length(site: Site, match: Match, passing: int) -> str:
    code, routine = _routine_of(site, match)
    statements = [(part, 1) for block, count in routine.statements if count for part in code.syntax.parts(block)]
    # The call that takes their place is a statement too.
    needed = match.size - passing + 1
    return advice(site, code, routine.node, _candidates(code, routine, statements), needed)


def _advise_on_nesting(site: Site, match: Match, passing: int) -> str:
    code, routine = _routine_of(site, match)
    too_deep = [(node, 1) for node, depth in routine.depths if depth > passing]
    # Moved out, a statement loses the levels around it, so it must lie deep enough. The last level alone is too little.
    deep_enough = [node.start_byte for node, depth in routine.depths if match.size - passing < depth < match.size]
    candidates = [each for each in _candidates(code, routine, too_deep) if each.first.start_byte in deep_enough]
    return advice(site, code, routine.node, candidates, len(too_deep))


def _candidates(code: Reading, routine: _Routine, weights: list[tuple[Node, int]]) -> list[Candidate]:
    """Each short run of neighbouring statements, with how much of a measure it holds."""
    points = sorted((node.start_byte, count) for node, count in weights)
    offsets, sums = [offset for offset, _ in points], [0, *accumulate(count for _, count in points)]
    rows = [code.syntax.parts(block) for block, _ in routine.statements if code.syntax.role(block) == "block"]
    # A body without braces stands in no block.
    rows += [[node] for node, _ in routine.depths if code.syntax.role(node.parent) in ("if", "loop")]
    found = []
    for statements in rows:
        for index, first in enumerate(statements):
            before = sums[bisect_left(offsets, first.start_byte)]
            for last in statements[index : index + _MOST_STATEMENTS_MOVED]:
                found.append(Candidate(first, last, sums[bisect_left(offsets, last.end_byte)] - before))
    return found


_INVOLVED = """\
def notify(orders):
    for order in orders:
        if order.paid and not order.cancelled:
            for line in order.lines:
                if line.in_stock or line.on_its_way:
                    send_dispatch_note(line)
                elif line.replacement and order.accepts_replacements:
                    offer(line.replacement)
                else:
                    refund(line, with_voucher=True if order.late else None)
"""
_IN_STEPS = """\
def notify(orders):
    for order in orders:
        if order.paid and not order.cancelled:
            for line in order.lines:
                settle(order, line)
"""

COMPLEXITY = Rule(
    id="complexity",
    criterion="readability",
    title="A function has too many decisions to follow",
    problem="{subject} has a cognitive complexity of {size}; {limit}.",
    fix="Return early from the special cases, and move each nested block into a function named for what it does.",
    why="Each condition, loop and handler is one more thing to keep in mind, and costs more the deeper it lies.",
    example=Example(_INVOLVED, _IN_STEPS),
    find=_complexity,
    rewrite=flatten,
    advise=_advise_on_complexity,
    limits=Limits("complexity", 15, nit=7, major=35, step=4, growth=5),
    bulk=True,
    haste=1,
)

DEEP_NESTING = Rule(
    id="deep-nesting",
    criterion="readability",
    title="Conditions and loops nest too deep",
    problem="{subject} nests conditions and loops {size} deep; {limit}.",
    fix="Turn the outer conditions into guard clauses, or move the inner loop into its own function.",
    why="To know when the innermost line runs, a reader must hold every condition around it in mind.",
    example=Example(_INVOLVED, _IN_STEPS),
    find=_nesting,
    rewrite=flatten,
    advise=_advise_on_nesting,
    limits=Limits("nesting", 3, major=5, step=1, growth=1),
    in_tests=True,
)

LONG_FUNCTION = Rule(
    id="long-function",
    criterion="modularity",
    title="A function has too many statements",
    problem="{subject} has {size} statements; {limit}.",
    fix="Split it into its steps, each a function with a name.",
    why="A function that does many things in a row has no name for any of them, and none can be tested alone.",
    example=Example(
        "def publish(site):\n    pages = find_pages(site)\n    ...  # and so on, for more than 40 statements\n",
        "def publish(site):\n    pages = render(site)\n    upload(pages)\n    announce(site)\n",
        is_abridged=True,
    ),
    find=_length,
    advise=_advise_on_length,
    limits=Limits("statements", 40, nit=20, major=100, step=12, growth=10),
    bulk=True,
)
