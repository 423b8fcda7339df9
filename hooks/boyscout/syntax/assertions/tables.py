"""Finds the expected values that stand apart from their assertions, as the rows of parametrised tests do."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from boyscout.syntax.assertions.normalizer import Normalizer
from boyscout.syntax.nodes import Syntax, descendants, field, text

_COLLECTION = re.compile(
    r"list|tuple|set|dictionary|array|object|hash|literal_value|initializer_(list|expression)|array_initializer"
    r"|(array|tuple|struct|array_creation|collection)_expression|element_value_array_initializer"
)
_ROW_WRAPPERS = ("literal_element", "keyed_element", "pair", "array_element_initializer", "composite_literal")
_TAKES_A_TABLE = re.compile(r"(?:[\w.]*\.)?(?:parametrize|each|expand|fixture|ValueSource|CsvSource)\b")
_IS_A_ROW = re.compile(r"(?:pytest\.param|Arguments\.of|arguments|row|InlineData|TestCase|DataRow|case|test_case)\(")
_EXPECTED = re.compile(r"(?i)expect|^want|golden")
_CASES = re.compile(r"(?i)(cases|tests|table|examples|params|values|inputs)$")


def expected_values(root: Node, normalizer: Normalizer) -> Iterator[Node]:
    syntax = normalizer.syntax
    for node in descendants(root):
        if _COLLECTION.fullmatch(node.type) and (_is_table(node, syntax) or _feeds_a_test(node)):
            yield from syntax.parts(node)
        elif _is_a_row(node):
            yield node
    yield from _named(normalizer)


def _named(normalizer: Normalizer) -> Iterator[Node]:
    bound = ((name, value) for name, places in normalizer.bindings.items() for _, value in places if value)
    for name, value in bound:
        if _COLLECTION.fullmatch(value.type) and _CASES.search(name):
            yield from normalizer.syntax.parts(value)
        elif _EXPECTED.search(name):
            yield value


def _is_a_row(node: Node) -> bool:
    if node.type == "template_string":
        return bool(_TAKES_A_TABLE.match(text(node.parent)))
    return node.type in ("call", "method_invocation", "attribute") and bool(_IS_A_ROW.match(text(node)))


def _is_table(node: Node, syntax: Syntax) -> bool:
    rows = syntax.parts(node)
    is_record = node.type in ("object", "struct_expression")
    return bool(rows) and not is_record and all(_COLLECTION.fullmatch(_content(row).type) for row in rows)


def _content(row: Node) -> Node:
    while row.type in _ROW_WRAPPERS:
        row = row.named_children[-1]
    return row


def _feeds_a_test(collection: Node) -> bool:
    holder = collection.parent
    if holder and holder.type in ("keyword_argument", "element_value_pair"):
        holder = holder.parent
    call = holder.parent if holder and "argument" in holder.type else None
    return bool(call and _TAKES_A_TABLE.match(text(field(call, "function", "name"))))
