"""Whether the statements of an `else` mean the same one level out."""

from __future__ import annotations

import re

from tree_sitter import Node

from boyscout.rules.rewrites.parsed_file import ParsedFile
from boyscout.syntax.nodes import ROUTINES, ancestors, descendants, field, text

_VARIABLES = re.compile(r"(lexical|variable|local_variable|short_var|var|const|let)_declaration")
_OTHER_DECLARATIONS = re.compile(r".*_(declaration|item|definition)|labeled_statement")
_RUNS_ON = tuple("([`+-/*<")
_PLAIN_VALUE = re.compile(r"(?:(?:Ok|Some|Err)\()?(?:\w+|\(\))\)?")
_PLAIN_MACRO = re.compile(
    r"(e?print(ln)?|write(ln)?|(debug_)?assert\w*|panic|unreachable|trace|debug|info|warn|error)!"
)


def may_hoist(page: ParsedFile, node: Node, statement: Node) -> bool:
    otherwise = field(node, "alternative")
    if otherwise is None or otherwise.type == "elif_clause" or _is_else_if(page, otherwise):
        return False
    if page.is_python:
        return True
    condition, body = field(node, "condition"), page.statements(otherwise)
    if condition is None or field(node, "initializer") or _binds(condition):
        return False
    following = [each for each in page.syntax.parts(statement.parent or statement) if each.start_byte >= node.end_byte]
    following = [each for each in following if each.type != "empty_statement"]
    if page.language == "rust":
        keeps_order = _keeps_drop_order(page, body, is_last=not following and statement.end_byte == node.end_byte)
    else:
        keeps_order = _stay_apart(field(node, "consequence"), body[0]) and all(
            _stay_apart(body[-1], each) for each in following[:1]
        )
    return keeps_order and _names_stay_private(page, otherwise, statement)


def _is_else_if(page: ParsedFile, otherwise: Node) -> bool:
    inner = page.syntax.parts(otherwise)[-1] if otherwise.type == "else_clause" else otherwise
    return page.syntax.role(inner) == "if"


def _binds(condition: Node) -> bool:
    """Java's pattern variables outlive an `if` that has no `else`, and Rust's `if let` holds temporaries."""
    return any(
        node.type == "let_condition" or (node.type == "instanceof_expression" and field(node, "name", "pattern"))
        for node in descendants(condition)
    )


def _stay_apart(one: Node | None, following: Node) -> bool:
    """JavaScript reads on across a line break wherever it can."""
    is_closed = text(one).endswith(";") or (one is not None and one.type.endswith("block"))
    return is_closed or not text(following).startswith(_RUNS_ON)


def _keeps_drop_order(page: ParsedFile, body: list[Node], is_last: bool) -> bool:
    """Rust drops variables at the end of their block, and the temporaries of a tail expression later still."""
    last = page.syntax.bare(body[-1])
    is_tail = not text(body[-1]).endswith(";")
    is_block = last.type in ("for_expression", "while_expression", "if_expression") and " let " not in text(last)
    if is_tail and not is_block and not (is_last and _PLAIN_VALUE.fullmatch(text(last))):
        return False
    macros = (inner for inner in map(page.syntax.bare, body) if inner.type == "macro_invocation")
    if not all(_PLAIN_MACRO.match(text(macro).rpartition("log::")[2]) for macro in macros):
        return False
    return is_last or not any(each.type == "let_declaration" for each in body)


def _names_stay_private(page: ParsedFile, otherwise: Node, statement: Node) -> bool:
    """A name that the block declares must not be known anywhere else in the function, where it would then reach."""
    declarations = [each for each in page.statements(otherwise) if _OTHER_DECLARATIONS.fullmatch(each.type)]
    if not declarations:
        return True
    function = next((each for each in ancestors(statement) if page.syntax.role(each) in ROUTINES), None)
    if function is None or not all(_VARIABLES.fullmatch(each.type) for each in declarations):
        return False
    outside = page.between(function.start_byte, otherwise.start_byte) + " "
    outside += page.between(otherwise.end_byte, function.end_byte)
    declared = {word for each in declarations for word in _declared(page, each)}
    return {"goto", "eval", *declared}.isdisjoint(re.findall(r"\w+", outside))


def _declared(page: ParsedFile, declaration: Node) -> set[str]:
    binders = (node for node in descendants(declaration) if page.syntax.role(node) == "declare" or "_spec" in node.type)
    targets = (
        text(target)
        for binder in binders
        for name in ("name", "left", "pattern")
        for target in binder.children_by_field_name(name)
    )
    return {word for target in targets for word in re.findall(r"\w+", target)} - {"_", "mut"}
