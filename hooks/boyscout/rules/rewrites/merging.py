"""Joins an `if` with the `if` that is all it holds."""

from __future__ import annotations

import re

from tree_sitter import Node

from boyscout.rules.rewrites.parsed_file import ParsedFile
from boyscout.syntax.nodes import field, first_row, last_row, text
from boyscout.syntax.splices import Splice

_WIDTH = 100
_LOOSE_OPERATORS = ("||", "or", "??")
# Whatever is not known to bind more tightly than "and" gets parentheses.
_TIGHT = re.compile(
    r"identifier|true|false|this|self|attribute|subscript|call|await|(method|macro)_invocation|(field|array)_access"
    r"|(not|comparison|boolean|binary|unary)_operator"
    r"|(parenthesized|binary|unary|call|member|selector|field|index|subscript|instanceof|await|try|non_null)_expression"
)


def merge(page: ParsedFile, outer: Node) -> Splice | None:
    inner = page.only_if(field(outer, "consequence"))
    if inner is None or not page.statement_of(outer) or len(page.comments(outer)) != len(page.comments(inner)):
        return None
    first, second = _plain_condition(outer), _plain_condition(inner)
    moved = page.moved_out(inner, inner, page.indent(outer))
    if not first or not second or moved is None or page.comments(second):
        return None
    joined = (" and " if page.is_python else " && ").join(_operand(page, each) for each in (first, second))
    head = page.between(outer.start_byte, first.start_byte)
    head += joined if page.tested(first) == first else f"({joined})"
    opening = page.between(inner.start_byte, second.start_byte)
    if opening.strip() != "if" or len(page.lead(outer) + head) > max(_WIDTH, *map(len, page.data.split(b"\n"))):
        return None
    merged = head + moved.removeprefix(opening + text(second))
    return Splice(outer.start_byte, page.end(outer), merged) if _ends_safely(page, outer, merged) else None


def _plain_condition(node: Node) -> Node | None:
    """The condition of an `if` that has no `else` and declares nothing, if it fits on the line of the `if`."""
    condition = field(node, "condition")
    if condition is None or field(node, "alternative", "initializer") or condition.type.startswith("let_"):
        return None
    return condition if first_row(node) == last_row(condition) else None


def _operand(page: ParsedFile, condition: Node) -> str:
    node = page.tested(condition)
    is_tight = _TIGHT.fullmatch(node.type) and text(field(node, "operator")) not in _LOOSE_OPERATORS
    return text(node) if is_tight else f"({text(node)})"


def _ends_safely(page: ParsedFile, outer: Node, merged: str) -> bool:
    """Without the outer brace, a statement that has no semicolon could run on into the next."""
    return page.is_python or merged.endswith(("}", ";")) or not text(outer).endswith("}")
