"""Swaps the branches of an `if`, so that the one which only leaves comes first."""

from __future__ import annotations

import re

from tree_sitter import Node

from boyscout.rules.rewrites.elses import else_of
from boyscout.rules.rewrites.parsed_file import ParsedFile
from boyscout.syntax.nodes import field, first_row, last_row, text
from boyscout.syntax.splices import Splice

_NEGATIONS = ("not", "!")
_ATOM = re.compile(r"identifier|attribute|subscript|call|method_invocation|(call|member|selector|field)_expression")
_OPPOSITES = {"===": "!==", "==": "!=", "is": "is not", "in": "not in"}
_OPPOSITES |= {negated: plain for plain, negated in _OPPOSITES.items()}
_OVERLOADS_EQUALITY = ("python", "rust")


def invert(page: ParsedFile, node: Node) -> Splice | None:
    condition, taken, otherwise = (field(node, name) for name in ("condition", "consequence", "alternative"))
    if not (condition and taken and otherwise) or first_row(node) != last_row(condition) or page.comments(condition):
        return None
    keyword = else_of(node)
    if keyword is None or otherwise.type == "elif_clause":
        return None
    first = page.between(condition.end_byte, keyword.start_byte)
    second = page.between(keyword.start_byte + len("else"), page.end(node))
    if not page.is_python and not (_is_a_block(first) and _is_a_block(second)):
        return None
    tested = page.tested(condition)
    opposite = _opposite(page, tested) if tested == condition else f"({_opposite(page, tested)})"
    gap = first[len(first.rstrip()) :]
    return Splice(condition.start_byte, page.end(node), f"{opposite}{second}{gap}else{first.rstrip()}")


def _is_a_block(branch: str) -> bool:
    return branch.strip().startswith("{") and branch.strip().endswith("}")


def _opposite(page: ParsedFile, test: Node) -> str:
    parts = test.children
    if len(parts) == 2 and parts[0].type in _NEGATIONS:
        return text(parts[1])
    if len(parts) == 3 and (operator := _opposite_operator(page, parts[1].type)):
        return f"{text(parts[0])} {operator} {text(parts[2])}"
    operand = text(test) if _ATOM.fullmatch(test.type) else f"({text(test)})"
    return f"not {operand}" if page.is_python else f"!{operand}"


def _opposite_operator(page: ParsedFile, operator: str) -> str | None:
    """Orderings have no opposites, because of NaN."""
    is_a_word = operator[:1].isalpha()
    is_exact = page.is_python if is_a_word else page.language not in _OVERLOADS_EQUALITY
    return _OPPOSITES.get(operator) if is_exact else None
