"""A file as the rewrites see it."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from boyscout.syntax.nodes import Syntax, descendants, first_row, last_row
from boyscout.syntax.splices import lead

_BARE_CONDITIONS = ("python", "go", "rust")
_CASES = ("switch_case", "switch_default", "switch_block_statement_group")


class ParsedFile(NamedTuple):
    path: str
    data: bytes
    root: Node
    syntax: Syntax

    @property
    def language(self) -> str:
        return self.syntax.language.name

    @property
    def is_python(self) -> bool:
        return self.language == "python"

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode()

    def lead(self, node: Node) -> str:
        return lead(self.data, node)

    def indent(self, node: Node) -> str:
        """Of the line on which a node starts."""
        before = self.lead(node)
        return before[: len(before) - len(before.lstrip(" \t"))]

    def stands_alone(self, node: Node) -> bool:
        """Whether nothing shares a node's first and last line with it."""
        after = self.data[self.end(node) :].partition(b"\n")[0]
        return not self.lead(node).strip(" \t") and not after.strip()

    def end(self, node: Node) -> int:
        """Some nodes take in the line break that ends them."""
        return node.start_byte + len(self.data[node.start_byte : node.end_byte].rstrip())

    def contents(self, branch: Node | None) -> list[Node]:
        """The statements and comments of a branch. A block inside its block stays whole, since it is a scope."""
        if branch is None:
            return []
        if branch.type == "else_clause":
            return [part for child in branch.named_children for part in self.contents(child)]
        if self.syntax.role(branch) != "block":
            return [branch]
        lists = (child.named_children if child.type == "statement_list" else [child] for child in branch.named_children)
        return [part for parts in lists for part in parts]

    def statements(self, branch: Node | None) -> list[Node]:
        return [node for node in self.contents(branch) if not self.is_comment(node)]

    def statement_of(self, node: Node) -> Node | None:
        """The statement that an `if` is, if it stands among others and is neither a value nor a bare branch."""
        statement = node.parent if node.parent and node.parent.type == "expression_statement" else node
        holder, previous = statement.parent, statement.prev_named_sibling
        while previous and self.is_comment(previous):
            previous = previous.prev_named_sibling
        is_listed = holder and (self.syntax.role(holder) == "block" or holder == self.root or holder.type in _CASES)
        return statement if is_listed and not (previous and previous.type == "attribute_item") else None

    def tested(self, condition: Node) -> Node:
        """A condition without the parentheses that the language demands."""
        return condition if self.language in _BARE_CONDITIONS else self.syntax.parts(condition)[0]

    def only_if(self, branch: Node | None) -> Node | None:
        statements = self.statements(branch)
        inner = self.syntax.bare(statements[0]) if len(statements) == 1 else None
        return inner if self.syntax.role(inner) == "if" else None

    def is_comment(self, node: Node) -> bool:
        return self.syntax.role(node) == "comment"

    def comments(self, node: Node) -> list[Node]:
        return [inner for inner in descendants(node) if self.is_comment(inner)]

    def moved_out(self, first: Node, last: Node, indent: str) -> str | None:
        """The text from one node to another, with `indent` for that of the first. None if a string would change."""
        start, end, old = first.start_byte, self.end(last), self.indent(first)
        head, *rest = self.between(start, end).split("\n")
        if not rest:
            return head
        if old != self.lead(first) or any(line.strip() and not line.startswith(old) for line in rest):
            return None
        if self._has_long_string(start, end):
            return None
        return "\n".join([head, *(indent + line.removeprefix(old) if line.strip() else "" for line in rest)])

    def _has_long_string(self, start: int, end: int) -> bool:
        around = self.root.descendant_for_byte_range(start, end) or self.root
        inside = (node for node in descendants(around) if start <= node.start_byte < end)
        return any(self.syntax.role(node) == "string" and first_row(node) != last_row(node) for node in inside)
