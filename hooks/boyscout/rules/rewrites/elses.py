"""Takes a level of nesting out of an `else`."""

from __future__ import annotations

from tree_sitter import Node

from boyscout.rules.rewrites.hoisting import may_hoist
from boyscout.rules.rewrites.parsed_file import ParsedFile
from boyscout.syntax.nodes import field, first_row
from boyscout.syntax.splices import Splice


def drop_else(page: ParsedFile, node: Node) -> Splice | None:
    """The statements of an `else` follow an `if` whose branch always leaves."""
    statement, keyword, otherwise = page.statement_of(node), else_of(node), field(node, "alternative")
    taken = page.statements(field(node, "consequence"))
    if not (statement and keyword and otherwise and taken and page.stands_alone(statement)):
        return None
    leaves = page.syntax.role(page.syntax.bare(taken[-1])) == "jump"
    if not leaves or not page.statements(otherwise) or not may_hoist(page, node, statement):
        return None
    contents, indent = page.contents(otherwise), page.indent(node)
    moved = page.moved_out(contents[0], contents[-1], indent)
    # A comment beside the `else` speaks of it, and one between the keyword and its block would be lost.
    if moved is None or any(_is_stranded(comment, keyword, contents[0]) for comment in _comments_in_else(page, node)):
        return None
    return Splice(len(page.data[: keyword.start_byte].rstrip()), page.end(node), f"\n{indent}{moved}")


def join_else(page: ParsedFile, node: Node) -> Splice | None:
    """An `else` that holds only an `if` becomes an else-if."""
    keyword = else_of(node)
    inner = page.only_if(node.children_by_field_name("alternative")[-1]) if keyword else None
    if not keyword or not inner or not page.statement_of(inner) or not page.statement_of(node):
        return None
    moved = page.moved_out(inner, inner, page.indent(keyword))
    if moved is None or _comments_in_else(page, node) != page.comments(inner) or not _keeps_its_end(page, inner, moved):
        return None
    return Splice(keyword.start_byte, page.end(node), ("el" if page.is_python else "else ") + moved)


def else_of(node: Node) -> Node | None:
    return next((child for child in node.children if child.type in ("else", "else_clause")), None)


def _comments_in_else(page: ParsedFile, node: Node) -> list[Node]:
    keyword = else_of(node) or node
    return [each for each in page.comments(node) if each.start_byte > keyword.start_byte]


def _is_stranded(comment: Node, keyword: Node, first: Node) -> bool:
    return first_row(comment) == first_row(keyword) or comment.start_byte < first.start_byte


def _keeps_its_end(page: ParsedFile, inner: Node, moved: str) -> bool:
    """In Rust a semicolon discards a value, and the block around `if let` decides when its temporaries are dropped."""
    if page.language == "rust":
        statement = page.statement_of(inner) or inner
        return statement.end_byte == inner.end_byte and "if let " not in moved
    return page.is_python or moved.endswith(("}", ";"))
