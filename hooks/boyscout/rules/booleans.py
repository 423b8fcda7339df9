"""True and false, where a condition or a name would say more. Linters own these, so they are nits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.rules.base import Example, Match, Rule, at
from boyscout.syntax.nodes import Arm
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


_PAIRS = ({"true", "false"}, {"True", "False"})
_LITERALS = frozenset().union(*_PAIRS)


def _has_both(code: Reading) -> bool:
    return len(code.vocabulary & _LITERALS) > 1


def _answer(code: Reading, body: Node | None) -> str:
    statements = code.syntax.statements(body)
    tokens = code.tokens_of(statements[0], 3) if len(statements) == 1 else []
    return " ".join(token for token in tokens if token != "return")


def _chooses(code: Reading, arms: list[Arm], otherwise: Node | None) -> bool:
    if len(arms) > 1 or "let" in code.tokens_of(arms[0].node, 2):
        return False
    return {_answer(code, arms[0].body), _answer(code, otherwise)} in _PAIRS


def _boolean_return(code: Reading, file: FileReading) -> Iterator[Match]:
    if not _has_both(code):
        return
    for arms, otherwise in code.chains:
        if _chooses(code, arms, otherwise) or _assigns_either(code, arms, otherwise):
            yield at(code, arms[0].node)


def _assigns_either(code: Reading, arms: list[Arm], otherwise: Node | None) -> bool:
    statements = [*code.syntax.statements(arms[0].body), *code.syntax.statements(otherwise)]
    if len(arms) > 1 or not otherwise or len(statements) != 2:
        return False
    first, second = map(code.tokens_of, statements)
    return first[-2:-1] == ["="] and first[:-1] == second[:-1] and {first[-1], second[-1]} in _PAIRS


def _boolean_detour(code: Reading, file: FileReading) -> Iterator[Match]:
    if not _has_both(code):
        return
    for arms, otherwise in code.chains:
        node = arms[0].node
        # The last of a row of guards reads best in the form of the others.
        is_alone = not otherwise and code.syntax.role(node.prev_named_sibling) not in ("if", "comment")
        if is_alone and _chooses(code, arms, node.next_named_sibling):
            yield at(code, node)
    for node in code.marks["ternary"]:
        answers = {_answer(code, part) for part in code.syntax.parts(node)}
        if any(pair <= answers for pair in _PAIRS):
            yield at(code, node)


def _boolean_arguments(code: Reading, file: FileReading) -> Iterator[Match]:
    if _LITERALS.isdisjoint(code.vocabulary):
        return
    for node in code.marks["arguments"]:
        if node.named_child_count > 2 and _LITERALS.issuperset(map(code.text, node.named_children[-2:])):
            yield at(code, node)


_DIRECT = "def is_empty(order):\n    return order.count == 0\n"

BOOLEAN_RETURN = Rule(
    id="boolean-return",
    criterion="simplicity",
    title="An `if` and `else` only answer true or false",
    problem="{subject} branches only to answer true or false.",
    fix="Use the condition itself.",
    why="The condition already is the answer.",
    example=Example(
        "def is_empty(order):\n    if order.count == 0:\n        return True\n    else:\n        return False\n",
        _DIRECT,
    ),
    find=_boolean_return,
    needs="if",
    weight=0,
    haste=2,
    is_linted=True,
)

BOOLEAN_DETOUR = Rule(
    id="boolean-detour",
    criterion="simplicity",
    title="A test only chooses between true and false",
    problem="{subject} tests a condition only to choose between true and false.",
    fix="Use the condition itself.",
    why="The condition already is the value.",
    example=Example("def is_empty(order):\n    return True if order.count == 0 else False\n", _DIRECT),
    find=_boolean_detour,
    needs="function",
    weight=0,
    haste=2,
    is_linted=True,
)

BOOLEAN_ARGUMENTS = Rule(
    id="boolean-arguments",
    criterion="readability",
    title="A call ends in a row of bare true and false",
    problem="{subject} steers a call with a row of bare true and false.",
    fix="Name the arguments, or give each behaviour its own function.",
    why="Nobody can tell what such a call does without opening the function.",
    example=Example("ship(order, True, False)\n", "ship(order, express=True, insured=False)\n"),
    find=_boolean_arguments,
    needs="arguments",
    weight=0,
    haste=2,
)
