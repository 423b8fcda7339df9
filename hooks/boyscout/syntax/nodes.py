"""One view of the syntax trees of every grammar."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Language as Grammar
from tree_sitter import Node

from boyscout.languages import Language

_PARENTHESES = ("parenthesized_expression", "parenthesized_statements", "condition_clause")
_PARAMETER_LISTS = ("function_value_parameters", "lambda_parameters")
ROUTINES = ("function", "lambda")


class Arm(NamedTuple):
    node: Node
    condition: Node
    body: Node | None


class Chain(NamedTuple):
    """An `if` with all of its `else if` arms, however the grammar nests them."""

    arms: list[Arm]
    otherwise: Node | None


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def is_only_mention(name: str, data: bytes) -> bool:
    """Searches a file's text, since a name may be used in a string, a comment or the body of a C macro."""
    word = name.encode()
    return data.find(word, data.find(word) + 1) < 0


def field(node: Node, *names: str) -> Node | None:
    for name in names:
        if child := node.child_by_field_name(name):
            return child
    return None


def operator(node: Node) -> str:
    found = field(node, "operator", "operators")
    return found.type if found else ""


def first_row(node: Node) -> int:
    return node.start_point[0]


def last_row(node: Node) -> int:
    """Some grammars count the line break after a comment or a directive as part of it."""
    row, column = node.end_point
    return row if column else max(row - 1, first_row(node))


def declarators(node: Node) -> Iterator[Node]:
    """C wraps a name in one declarator for each pointer, array and parameter list."""
    inner = field(node, "declarator")
    while inner:
        yield inner
        unlabelled = inner.named_children[-1] if inner.type == "reference_declarator" else None
        inner = field(inner, "declarator") or unlabelled


def name_of(node: Node) -> str:
    inner = list(declarators(node))
    return text(inner[-1] if inner else field(node, "name"))


def parameter_list(function: Node) -> Node | None:
    for holder in (function, *declarators(function)):
        if found := field(holder, "parameters"):
            return found
    return next((child for child in function.named_children if child.type in _PARAMETER_LISTS), None)


class Syntax:
    def __init__(self, language: Language, grammar: Grammar) -> None:
        self.language = language
        by_kind = {kind: role for role, kinds in language.roles.items() for kind in kinds.split()}
        named = (kind for kind in range(grammar.node_kind_count) if grammar.node_kind_is_named(kind))
        self.roles = {kind: by_kind.get(grammar.node_kind_for_id(kind) or "", "") for kind in named}

    def role(self, node: Node | None) -> str:
        return self.roles.get(node.kind_id, "") if node else ""

    def parts(self, node: Node) -> list[Node]:
        return [child for child in node.named_children if self.roles.get(child.kind_id) != "comment"]

    def bare(self, node: Node) -> Node:
        """An expression without the parentheses or the statement around it."""
        while node.type in _PARENTHESES or node.type == "expression_statement":
            inner = self.parts(node)
            if len(inner) != 1:
                break
            node = inner[0]
        return node

    def statements(self, body: Node | None) -> list[Node]:
        found = [body] if body else []
        while len(found) == 1 and self.role(found[0]) in ("block", "else"):
            found = self.parts(found[0])
        return [self.bare(statement) for statement in found]

    def body(self, node: Node) -> Node | None:
        return field(node, "body") or next(
            (child for child in node.named_children if self.role(child) in ("block", "body")), None
        )

    def chain(self, node: Node) -> Chain:
        arms: list[Arm] = []
        waiting = [node]
        while waiting:
            link = self._continuation(waiting.pop())
            condition = field(link, "condition")
            if self.role(link) not in ("if", "elif") or condition is None:
                return Chain(arms, link)
            body, alternatives = self._branches(link, condition)
            arms.append(Arm(link, self.bare(condition), body))
            waiting.extend(reversed(alternatives))
        return Chain(arms, None)

    def _continuation(self, link: Node) -> Node:
        inner = self.parts(link) if link.type == "else_clause" else []
        return inner[0] if len(inner) == 1 and self.role(inner[0]) == "if" else link

    def _branches(self, link: Node, condition: Node) -> tuple[Node | None, list[Node]]:
        body, alternatives = field(link, "consequence", "body"), link.children_by_field_name("alternative")
        if body or alternatives:
            return body, alternatives
        # Kotlin's grammar does not label the branches.
        rest = [part for part in self.parts(link) if part.start_byte >= condition.end_byte]
        return (rest[0] if rest else None), rest[1:]


def ancestors(node: Node) -> Iterator[Node]:
    """From the parent outwards."""
    while parent := node.parent:
        yield parent
        node = parent


def descendants(top: Node) -> Iterator[Node]:
    """The node and all that is in it, in the order of the text."""
    waiting = [top]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.children)
