"""Decisions that are packed too tightly, spelt out at length, or lead nowhere."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Limits, Match, Rule, at
from boyscout.rules.complexity import LOGICAL, clause_count, logical_operations
from boyscout.syntax.nodes import ancestors, first_row, last_row, operator
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


_EQUALITY = word_set("== === equals Equals")
_SHORTEST_LADDER = 4
_LARGEST_ANSWER = 10
_LONGEST_FILTER = 4


def _complex_condition(code: Reading, file: FileReading) -> Iterator[Match]:
    operations = logical_operations(code)
    if len(operations) < 2:
        return
    starts = [node.start_byte for node in operations]
    for chain in code.chains:
        for _, condition, _ in chain.arms:
            inside = operations[bisect_left(starts, condition.start_byte) : bisect_left(starts, condition.end_byte)]
            if len(set(map(operator, inside))) > 1:
                yield at(code, condition, size=len(inside))


def _nested_ternary(code: Reading, file: FileReading) -> Iterator[Match]:
    """A chain that only goes on in the last branch reads as a table, until it is long."""
    ternaries, syntax = code.marks["ternary"], code.syntax
    weights: dict[int, int] = {}
    for node in reversed(ternaries):
        parts = [syntax.bare(part) for part in syntax.parts(node)]
        inner = [weights.pop(part.id) + (part != parts[-1]) for part in parts if part.id in weights]
        weights[node.id] = 1 + sum(inner)
    for node in ternaries:
        if weights.get(node.id, 0) > 1 and not _chooses_a_view(code, node):
            yield at(code, node, size=weights[node.id])


def _chooses_a_view(code: Reading, node: Node) -> bool:
    """Markup has no `if`, so a chain is the usual way to choose one of several views."""
    roles = [code.syntax.role(code.syntax.bare(part)) for part in code.syntax.parts(node)]
    return "markup" in roles and "ternary" not in roles[:-1]


def _packed_comprehension(code: Reading, file: FileReading) -> list[Match]:
    return [at(code, node, size=size) for node, size in code.once(_branch_counts) if not _only_filters(code, node)]


def _long_filter(code: Reading, file: FileReading) -> Iterator[Match]:
    for node, size in code.once(_branch_counts):
        if size > _LONGEST_FILTER and _only_filters(code, node):
            yield at(code, node, size=size)


def _only_filters(code: Reading, comprehension: Node) -> bool:
    """One loop with tests reads from top to bottom. A second loop, or a choice of values, has to be taken apart."""
    value, *clauses = code.syntax.parts(comprehension)
    loops = [clause for clause in clauses if code.tokens_of(clause, 1) != ["if"]]
    return len(loops) == 1 and "for" not in code.tokens_of(value) and "else" not in code.tokens_of(comprehension)


def _branch_counts(code: Reading) -> list[tuple[Node, int]]:
    """Count the loops and conditions in each outermost comprehension that has more than two."""
    branches = [(node, clause_count(code, node)) for node in code.marks["comprehension"]]
    branches += [(node, 1) for node in (*code.marks["ternary"], *_compound_tests(code)) if not _is_in_a_row(code, node)]
    branches.sort(key=lambda pair: pair[0].start_byte)
    starts = [node.start_byte for node, _ in branches]
    counts, done = [], 0
    for node in code.marks["comprehension"]:
        if node.start_byte >= done:
            done = node.end_byte
            inside = branches[bisect_left(starts, node.start_byte) : bisect_left(starts, done)]
            if (size := sum(count for _, count in inside)) > 2:
                counts.append((node, size))
    return counts


def _compound_tests(code: Reading) -> list[Node]:
    """Each counts once, however many operators it has."""
    return [node for node in logical_operations(code) if operator(_beyond_parentheses(node)) not in LOGICAL]


def _beyond_parentheses(node: Node) -> Node:
    return next((outer for outer in ancestors(node) if outer.type != "parenthesized_expression"), node)


def _is_in_a_row(code: Reading, node: Node) -> bool:
    """A record or a call that is laid out one field a line keeps the choices of its fields apart."""
    for outer in takewhile(lambda each: code.syntax.role(each) not in ("comprehension", "block"), ancestors(node)):
        if code.syntax.role(outer) in ("collection", "arguments") and first_row(outer) < last_row(outer):
            return True
    return False


def _if_ladder(code: Reading, file: FileReading) -> Iterator[Match]:
    for arms, _ in code.chains:
        if len(arms) < _SHORTEST_LADDER:
            continue
        subjects = {_compared(code.tokens_of(arm.condition)) for arm in arms}
        if len(subjects) == 1 and () not in subjects and all(_is_plain_answer(code, arm.body) for arm in arms):
            yield at(code, arms[0].node, size=len(arms))


def _compared(condition: list[str]) -> tuple[str, ...]:
    """What a condition tests for equality, if that is all that it does."""
    end = next((index for index, token in enumerate(condition) if token in _EQUALITY), 0)
    return tuple(condition[:end]) if LOGICAL.isdisjoint(condition) else ()


def _is_plain_answer(code: Reading, body: Node | None) -> bool:
    statements = code.syntax.statements(body)
    if len(statements) != 1 or statements[0].descendant_count > _LARGEST_ANSWER:
        return False
    return "(" not in code.text(statements[0])


def _empty_branch(code: Reading, file: FileReading) -> Iterator[Match]:
    """An empty branch in the middle of a chain keeps its case from those below."""
    for arms, otherwise in code.chains:
        for body in dict.fromkeys([arms[0].body if len(arms) == 1 else None, otherwise or arms[-1].body]):
            if body and _is_empty(code, body) and not code.comments_between(arms[0].node.start_byte, body.end_byte):
                yield at(code, body)


def _is_empty(code: Reading, body: Node) -> bool:
    return set(code.tokens_of(body, 5)) <= {"else", ":", "{", "}", "pass"}


COMPLEX_CONDITION = Rule(
    id="complex-condition",
    criterion="readability",
    title='A long condition mixes "and" with "or"',
    problem="A condition in {subject} mixes {size} logical operators; {limit}.",
    fix="Give each part of it a name, as a variable or a small predicate.",
    why="A reader has to work out what each group of tests stands for, and a slip in the grouping is hard to see.",
    example=Example(
        "def edit(user, page):\n    if user.admin and user.active or page.owner == user and not page.locked"
        " or page.open and user.known:\n        page.edit()\n",
        "def edit(user, page):\n    if is_staff(user) or owns(user, page) or is_guest(user, page):\n"
        "        page.edit()\n",
    ),
    find=_complex_condition,
    needs="if",
    limits=Limits("operators", 4, major=12, step=2, growth=2),
    weight=0,
    haste=1,
)

NESTED_TERNARY = Rule(
    id="nested-ternary",
    criterion="readability",
    title="Conditional expressions nest",
    problem="{subject} packs several conditional expressions into one.",
    fix="Use if statements with early returns, or a look-up table.",
    why="The branching is all still there, without the layout that would show which answer goes with which test.",
    example=Example(
        "const fee = (order) => (order.express ? (order.heavy ? 9 : 6) : order.heavy ? 5 : 3);\n",
        "function fee(order) {\n  if (!order.express) return order.heavy ? 5 : 3;\n  return order.heavy ? 9 : 6;\n}\n",
        "js",
    ),
    find=_nested_ternary,
    needs="ternary",
    limits=Limits("ternaries", 2, step=2, growth=1),
    style=True,
)

PACKED_COMPREHENSION = Rule(
    id="packed-comprehension",
    criterion="readability",
    title="A comprehension holds too much branching",
    problem="A comprehension in {subject} packs {size} loops and conditions into one expression; {limit}.",
    fix="Write it as a loop, or move its test and its value into named functions.",
    why="A comprehension is read at a glance. One that loops, filters and chooses at once has to be taken apart.",
    example=Example(
        "def due(orders):\n    return [x.net if x.exempt else x.gross for o in orders if o.open"
        " for x in o.lines if x.billed]\n",
        "def due(orders):\n    return [amount(line) for line in billed_lines(orders)]\n",
    ),
    find=_packed_comprehension,
    needs="comprehension",
    limits=Limits("comprehension_branches", 4, major=12, step=1, growth=2),
)

LONG_FILTER = Rule(
    id="long-filter",
    criterion="readability",
    title="A comprehension has a long filter",
    problem="A comprehension in {subject} filters with {size} loops and conditions.",
    fix="Move the test into a named function.",
    why="A name says which items are wanted more quickly than the tests do.",
    example=Example(
        "def due(orders):\n    return [o for o in orders if o.open and any(x.billed for x in o.lines if x.sent)]\n",
        "def due(orders):\n    return [order for order in orders if is_due(order)]\n",
    ),
    find=_long_filter,
    needs="comprehension",
    weight=0,
)

IF_LADDER = Rule(
    id="if-ladder",
    criterion="simplicity",
    title="A chain of `if`s does the work of a table",
    problem="{subject} maps one value to another through {size} branches of an `if`.",
    fix="Use a look-up table, or the language's switch or match.",
    why="A table shows the pairs at a glance, and a new pair is one more row.",
    example=Example(
        "def symbol(code):\n    if code == EUR:\n        return EURO\n    elif code == GBP:\n        return POUND\n"
        "    elif code == JPY:\n        return YEN\n    elif code == INR:\n        return RUPEE\n",
        "SYMBOLS = {EUR: EURO, GBP: POUND, JPY: YEN, INR: RUPEE}\n",
    ),
    find=_if_ladder,
    needs="if",
    weight=0,
    haste=1,
)

EMPTY_BRANCH = Rule(
    id="empty-branch",
    criterion="simplicity",
    title="A branch does nothing",
    problem="A branch in {subject} does nothing.",
    fix="Remove the branch, inverting the condition if need be.",
    why="A reader cannot tell whether it is empty on purpose or unfinished.",
    example=Example(
        "def ship(order):\n    if order.held:\n        pass\n    else:\n        order.send()\n",
        "def ship(order):\n    if not order.held:\n        order.send()\n",
    ),
    find=_empty_branch,
    needs="if",
    weight=0,
    haste=2,
    is_linted=True,
)
