"""An `if` that lies deeper than it need."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at
from boyscout.syntax.nodes import (
    Arm,
    Chain,
    field,
)
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


_BINDERS = word_set("let := = ;")
_LONGEST_JOINED_CONDITION = 20
_LONGEST_ASIDE = 4
_NESTS = ("if", "unless", "for", "while", "try", "switch")
_STATEMENT_IFS = word_set("if_statement if_expression if unless")


def exits(code: Reading, statement: Node) -> bool:
    if code.syntax.role(statement) == "if" or statement.type.endswith("_modifier"):
        return False
    return not code.language.exits.isdisjoint(code.tokens_of(statement, 1))


def _only_if(code: Reading, body: Node | None) -> Chain | None:
    statements = code.syntax.statements(body)
    if len(statements) != 1 or statements[0].type not in _STATEMENT_IFS:
        return None
    chain = code.syntax.chain(statements[0])
    return chain if chain.arms else None


def _is_simple(chain: Chain) -> bool:
    return len(chain.arms) == 1 and chain.otherwise is None


def _is_fixed_in_place(code: Reading, arm: Arm) -> bool:
    """Whether the condition declares a name for its branches, or is decided by a compiler or a type checker."""
    if field(arm.node, "initializer") or arm.condition.type in ("condition_clause", "declaration"):
        return True
    heading = code.tokens[code.position(arm.node) : code.end_position(arm.condition)]
    return "let" in heading or not code.language.static_tests.isdisjoint(heading)


def _is_value(code: Reading, node: Node) -> bool:
    return code.tokens[code.position(node) - 1] in ("=", "return", "=>", "->")


class _Fork(NamedTuple):
    """An `if` statement with one `else`, which could change places or go."""

    node: Node
    otherwise: Node
    taken: list[Node]
    rest: list[Node]


def _forks(code: Reading) -> list[_Fork]:
    forks = []
    for (first, *others), otherwise in code.chains:
        if otherwise and not others and not _is_fixed_in_place(code, first) and not _is_value(code, first.node):
            taken, rest = code.syntax.statements(first.body), code.syntax.statements(otherwise)
            if taken and rest:
                forks.append(_Fork(first.node, otherwise, taken, rest))
    return forks


def _only_leaves(code: Reading, statements: list[Node]) -> bool:
    return len(statements) == 1 and exits(code, statements[0])


def _needs_its_scope(code: Reading, fork: _Fork) -> bool:
    """Without the `else`, a name that it declares would live longer, or meet another of the same spelling."""
    if not code.language.has_block_scope:
        return False
    inside = range(code.position(fork.otherwise), code.end_position(fork.otherwise))
    declared = frozenset(name for name, node in code.bindings if code.position(node) in inside)
    if not declared and not any(each.type.endswith("declaration") for each in fork.rest):
        return False
    statement = fork.node.parent if fork.node.parent and fork.node.parent.type == "expression_statement" else fork.node
    if statement.next_named_sibling:
        return True
    return any(position < code.position(fork.node) for position in code.positions(declared))


def _nested_condition(code: Reading, file: FileReading) -> Iterator[Match]:
    for chain in code.chains if len(code.chains) > 1 else ():
        inner = _only_if(code, chain.arms[0].body) if _is_simple(chain) else None
        if inner and _is_simple(inner) and _can_be_joined(code, chain.arms[0], inner.arms[0]):
            yield at(code, chain.arms[0].node)


def _can_be_joined(code: Reading, outer: Arm, inner: Arm) -> bool:
    if code.comments_between(outer.node.start_byte, inner.node.start_byte):
        return False
    if _is_fixed_in_place(code, outer) or _is_fixed_in_place(code, inner):
        return False
    joined = code.tokens_of(outer.condition) + code.tokens_of(inner.condition)
    return len(joined) <= _LONGEST_JOINED_CONDITION and _BINDERS.isdisjoint(joined)


def _needless_else(code: Reading, file: FileReading) -> Iterator[Match]:
    for fork in code.once(_forks):
        if exits(code, fork.taken[-1]) and not _only_leaves(code, fork.rest) and not _needs_its_scope(code, fork):
            yield at(code, fork.otherwise)


def _even_else(code: Reading, file: FileReading) -> Iterator[Match]:
    for fork in code.once(_forks):
        if exits(code, fork.taken[-1]) and _only_leaves(code, fork.rest):
            yield at(code, fork.otherwise)


def _late_guard(code: Reading, file: FileReading) -> Iterator[Match]:
    for fork in code.once(_forks):
        is_work = len(fork.taken) > _LONGEST_ASIDE or any(each.type.startswith(_NESTS) for each in fork.taken)
        if is_work and _only_leaves(code, fork.rest):
            yield at(code, fork.node)


def _lonely_if(code: Reading, file: FileReading) -> Iterator[Match]:
    for arms, otherwise in code.chains:
        inner = _only_if(code, otherwise) if otherwise else None
        if not otherwise or not inner or _is_fixed_in_place(code, arms[-1]) or field(inner.arms[0].node, "initializer"):
            continue
        node = inner.arms[0].node
        # An if and an else that each hold one if are a two-by-two table.
        if not code.comments_between(otherwise.start_byte, node.start_byte) and not _only_if(code, arms[-1].body):
            yield at(code, node)


NESTED_CONDITION = Rule(
    id="nested-condition",
    criterion="simplicity",
    title="An `if` holds only another `if`",
    problem="An `if` in {subject} holds nothing but another `if`.",
    fix="Join the two conditions with a logical and.",
    why="The second level suggests that something happens between the two tests, and nothing does.",
    example=Example(
        "def ship(order):\n    if order.paid:\n        if order.packed:\n            order.send()\n",
        "def ship(order):\n    if order.paid and order.packed:\n        order.send()\n",
    ),
    find=_nested_condition,
    needs="if",
    style=True,
)

NEEDLESS_ELSE = Rule(
    id="needless-else",
    criterion="simplicity",
    title="Work sits in an `else` after a branch that leaves",
    problem="An `else` in {subject} follows a branch that always leaves.",
    fix="Drop the `else` and move its body out one level.",
    why="Once the special case has left, the main path reads best unindented.",
    example=Example(
        "def ship(order):\n    if not order.paid:\n        return\n    else:\n        order.send()\n",
        "def ship(order):\n    if not order.paid:\n        return\n    order.send()\n",
    ),
    find=_needless_else,
    needs="if",
    style=True,
)

EVEN_ELSE = Rule(
    id="even-else",
    criterion="simplicity",
    title="Both branches of an `if` leave",
    problem="An `else` in {subject} follows a branch that always leaves.",
    fix="Drop the `else` and move its statement out one level.",
    why="The `else` adds nothing, though some like the symmetry of two short branches.",
    example=Example(
        "def fee(order):\n    if order.express:\n        return FAST\n    else:\n        return SLOW\n",
        "def fee(order):\n    if order.express:\n        return FAST\n    return SLOW\n",
    ),
    find=_even_else,
    needs="if",
    weight=0,
)

LATE_GUARD = Rule(
    id="late-guard",
    criterion="readability",
    title="The special case comes last",
    problem="The real work of {subject} is nested under an `if` whose `else` only leaves.",
    fix="Invert the condition and leave first, as a guard clause.",
    why="The reader carries the condition through all of the work before learning what happens when it fails.",
    example=Example(
        "def pack(order):\n    if order.paid:\n        for line in order.lines:\n            pick(line)\n"
        "    else:\n        raise Unpaid(order)\n",
        "def pack(order):\n    if not order.paid:\n        raise Unpaid(order)\n"
        "    for line in order.lines:\n        pick(line)\n",
    ),
    find=_late_guard,
    needs="if",
    weight=0.5,
)

LONELY_IF = Rule(
    id="lonely-if",
    criterion="simplicity",
    title="An `else` holds only an `if`",
    problem="An `else` in {subject} holds nothing but an `if`.",
    fix="Make it an else-if of the chain above.",
    why="The cases are alternatives to one another, and a chain shows that where nesting hides it.",
    example=Example(
        "def ship(order):\n    if order.express:\n        fly(order)\n    else:\n        if order.heavy:\n"
        "            drive(order)\n",
        "def ship(order):\n    if order.express:\n        fly(order)\n    elif order.heavy:\n        drive(order)\n",
    ),
    find=_lonely_if,
    needs="if",
    style=True,
)
