"""True and false, where a condition or a name would say more."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import Arm, text
from boyscout.syntax.reading import Reading

_PAIRS = ({"true", "false"}, {"True", "False"})
_LITERALS = frozenset().union(*_PAIRS)


def signs(reading: Reading) -> Iterator[RuleMatch]:
    if len(reading.positions(_LITERALS)) > 1:
        yield from _detours(reading)
        yield from _flags(reading)


def _flags(reading: Reading) -> Iterator[RuleMatch]:
    for node in reading.marks["arguments"]:
        if node.named_child_count > 2 and sum(text(part) in _LITERALS for part in node.named_children[-2:]) > 1:
            yield reading.sign("boolean-arguments", node)


def _detours(reading: Reading) -> Iterator[RuleMatch]:
    for arms, otherwise in reading.chains:
        is_plain = len(arms) == 1 and "let" not in reading.tokens_of(arms[0].node, 2)
        if is_plain and (check := _branch_check(reading, arms[0], otherwise)):
            yield reading.sign(check, arms[0].node)
    for node in reading.marks["ternary"]:
        if any(pair <= {_answer(reading, part) for part in reading.syntax.parts(node)} for pair in _PAIRS):
            yield reading.sign("boolean-detour", node)


def _answer(reading: Reading, body: Node | None) -> str:
    statements = reading.syntax.statements(body)
    tokens = reading.tokens_of(statements[0], 3) if len(statements) == 1 else []
    return " ".join(token for token in tokens if token != "return")


def _branch_check(reading: Reading, arm: Arm, otherwise: Node | None) -> str:
    if {_answer(reading, arm.body), _answer(reading, otherwise or arm.node.next_named_sibling)} not in _PAIRS:
        return ""
    if otherwise:
        return "boolean-return"
    # The last of a row of guards reads best in the form of the others.
    return "" if reading.syntax.role(arm.node.prev_named_sibling) in ("if", "comment") else "boolean-detour"
