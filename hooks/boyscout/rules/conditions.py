"""Conditions that are longer or deeper than they need be."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from boyscout.rules.flow import EQUALITY, LOGICAL
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import Arm, Chain, field
from boyscout.syntax.reading import Reading

# A condition that binds a name cannot always be joined to another.
_BINDERS = frozenset(("let", ":=", "=", "constexpr"))
_LONGEST_JOINED_CONDITION = 20
_LONGEST_ASIDE = 4
_SHORTEST_LADDER = 4
_LARGEST_ANSWER = 10
_NESTS = ("if", "unless", "for", "while", "try", "switch")
_STATEMENT_IFS = ("if_statement", "if_expression", "if", "unless")


def signs(reading: Reading) -> Iterator[RuleMatch]:
    for chain in reading.chains:
        is_forked = chain.otherwise or len(chain.arms) > 1
        checks = (_late_guard, _needless_else, _lonely_if, _ladder) if is_forked else (_nested,)
        yield from filter(None, (check(reading, chain) for check in (*checks, _empty_branch)))
        yield from filter(None, (_complex_condition(reading, arm) for arm in chain.arms))
    yield from _nested_ternaries(reading)


def exits(reading: Reading, statement: Node) -> bool:
    if reading.syntax.role(statement) == "if":
        return False
    exits = reading.syntax.language.exits
    return not exits.isdisjoint(reading.tokens_of(statement, 1)) and not statement.type.endswith("_modifier")


def _only_if(reading: Reading, body: Node | None) -> Chain | None:
    statements = reading.syntax.statements(body)
    if len(statements) != 1 or statements[0].type not in _STATEMENT_IFS or field(statements[0], "initializer"):
        return None
    chain = reading.syntax.chain(statements[0])
    return chain if chain.arms else None


def _has_comment(reading: Reading, start: int, end: int) -> bool:
    return bool(reading.comments_between(start, end))


def _is_simple(chain: Chain) -> bool:
    return len(chain.arms) == 1 and chain.otherwise is None


def _nested(reading: Reading, chain: Chain) -> RuleMatch | None:
    outer = chain.arms[0]
    inner = _only_if(reading, outer.body) if _is_simple(chain) and not field(outer.node, "initializer") else None
    if (
        inner is None
        or not _is_simple(inner)
        or _has_comment(reading, outer.node.start_byte, inner.arms[0].node.start_byte)
    ):
        return None
    joined = reading.tokens_of(outer.condition) + reading.tokens_of(inner.arms[0].condition)
    if len(joined) > _LONGEST_JOINED_CONDITION or not _BINDERS.isdisjoint(joined):
        return None
    return reading.sign("nested-condition", outer.node)


def _needless_else(reading: Reading, chain: Chain) -> RuleMatch | None:
    first = chain.arms[0]
    if chain.otherwise is None or len(chain.arms) > 1 or field(first.node, "initializer"):
        return None
    taken, rest = reading.syntax.statements(first.body), reading.syntax.statements(chain.otherwise)
    if not taken or not rest or not exits(reading, taken[-1]) or _is_value(reading, first.node):
        return None
    # Two short branches that both leave are a matter of taste; a guard that pushes the real work right is not.
    is_even = len(rest) == 1 and exits(reading, rest[0])
    return reading.sign("even-else" if is_even else "needless-else", chain.otherwise)


def _late_guard(reading: Reading, chain: Chain) -> RuleMatch | None:
    first, rest = chain.arms[0], reading.syntax.statements(chain.otherwise)
    if len(chain.arms) > 1 or len(rest) != 1 or not exits(reading, rest[0]) or _is_value(reading, first.node):
        return None
    taken = reading.syntax.statements(first.body)
    is_work = len(taken) > _LONGEST_ASIDE or any(each.type.startswith(_NESTS) for each in taken)
    return reading.sign("late-guard", first.node) if is_work and not field(first.node, "initializer") else None


def _ladder(reading: Reading, chain: Chain) -> RuleMatch | None:
    if len(chain.arms) < _SHORTEST_LADDER:
        return None
    subjects = {_compared(reading.tokens_of(arm.condition)) for arm in chain.arms}
    if len(subjects) > 1 or () in subjects or not all(_is_plain_answer(reading, arm.body) for arm in chain.arms):
        return None
    return reading.sign("if-ladder", chain.arms[0].node, size=len(chain.arms))


def _compared(condition: list[str]) -> tuple[str, ...]:
    """What a condition tests for equality, if that is all that it does."""
    at = next((index for index, token in enumerate(condition) if token in EQUALITY), 0)
    return tuple(condition[:at]) if LOGICAL.isdisjoint(condition) else ()


def _is_plain_answer(reading: Reading, body: Node | None) -> bool:
    statements = reading.syntax.statements(body)
    if len(statements) != 1 or statements[0].descendant_count > _LARGEST_ANSWER:
        return False
    return "(" not in reading.text(statements[0])


def _is_value(reading: Reading, node: Node) -> bool:
    before = reading.tokens[reading.position(node) - 1]
    return before in ("=", "return", "=>", "->") or "let" in reading.tokens_of(node, 2)


def _lonely_if(reading: Reading, chain: Chain) -> RuleMatch | None:
    inner = _only_if(reading, chain.otherwise)
    if inner is None or chain.otherwise is None:
        return None
    node = inner.arms[0].node
    if _has_comment(reading, chain.otherwise.start_byte, node.start_byte):
        return None
    # An if and an else that each hold one if are a two-by-two table.
    return None if _only_if(reading, chain.arms[-1].body) else reading.sign("lonely-if", node)


def _empty_branch(reading: Reading, chain: Chain) -> RuleMatch | None:
    last = chain.otherwise if chain.otherwise else chain.arms[-1].body
    first = chain.arms[0].body if len(chain.arms) == 1 else None
    for body in filter(None, (first, last)):
        is_empty = all(reading.tokens_of(each, 2) == ["pass"] for each in reading.syntax.statements(body))
        if is_empty and not _has_comment(reading, chain.arms[0].node.start_byte, body.end_byte):
            return reading.sign("empty-branch", body)
    return None


def _complex_condition(reading: Reading, arm: Arm) -> RuleMatch | None:
    operators = [token for token in reading.tokens_of(arm.condition) if token in LOGICAL]
    return reading.sign("complex-condition", arm.condition, size=len(operators)) if len(set(operators)) > 1 else None


def _nested_ternaries(reading: Reading) -> Iterator[RuleMatch]:
    """A chain that only goes on in the last branch reads as a table, until it is long."""
    ternaries, syntax = reading.marks["ternary"], reading.syntax
    weights: dict[int, int] = {}
    for node in reversed(ternaries):
        parts = [syntax.bare(part) for part in syntax.parts(node)]
        inner = [weights.pop(part.id) + (part != parts[-1]) for part in parts if part.id in weights]
        weights[node.id] = 1 + sum(inner)
    for node in ternaries:
        if weights.get(node.id, 0) > 1:
            yield reading.sign("nested-ternary", node, size=weights[node.id])
