"""One walk over a unit, which gathers all that its digests and checks need."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from itertools import compress, count
from typing import TypeVar, cast

from tree_sitter import Node

from boyscout.syntax.nodes import Chain, Syntax, descendants, field, first_row, last_row, name_of, operator
from boyscout.syntax.outline import Unit
from boyscout.syntax.tokens import QUOTE, spelt, walk
from boyscout.syntax.units import Span
from boyscout.values import digest

ACCESSORS = frozenset((".", "->", "::", "?.", "&.", "?->"))
# Formatters add and remove these. What they mean is kept by the extent of blocks, arguments and operations.
_LAYOUT = frozenset(("(", ")", ",", ";", "", "\n", "\\\n"))
_PLAIN_ASSIGNMENTS = ("assignment", "assignment_expression")
_COMMENT_MARKS = str.maketrans("", "", "#/*\"' \t\n\r\f")

Derived = TypeVar("Derived")


def _statements_of(function: Node | None, body: Node) -> list[Node]:
    """Return the body, and any lines that an error cut off from it. An error in a signature hides no logic."""
    parts = function.children if function and function.has_error else []
    return [body, *(part for part in parts if part.is_error and first_row(part) < last_row(part))]


class Reading:
    """A unit's tokens, which leave out comments and layout. A string's token is QUOTE and then its content."""

    def __init__(self, span: Span, syntax: Syntax, data: bytes) -> None:
        self.span, self.syntax, self.data, self.language = span, syntax, data, syntax.language
        self._derived: dict[object, object] = {}
        leaves, self.marks = walk(span.nodes, syntax, data)
        docstrings = self._docstrings() if syntax.language.has_docstrings else []
        self.comments = sorted(self.marks["comment"] + docstrings, key=lambda node: node.start_byte)
        starts, words = spelt(leaves, self.marks, self.comments, data)
        kept = [word not in _LAYOUT for word in words]
        self.tokens = list(compress(words, kept))
        self.starts = list(compress(starts, kept))
        self.called = {position for position, word in enumerate(compress(words[1:], kept)) if word == "("}
        """The positions of the tokens that an opening parenthesis follows."""
        self.vocabulary = frozenset(self.tokens)
        body = syntax.body(span.function) if span.function else None
        self.body_start = self.position(body) if body else 0
        self.sound = not any(node.has_error for node in (_statements_of(span.function, body) if body else span.nodes))
        if not self.sound and span.kind == "import":
            # A grammar may only miss the line break after an import that has trailing spaces.
            self.sound = not any(inner.is_error for node in span.nodes for inner in descendants(node))

    def _docstrings(self) -> list[Node]:
        first, last = self.span.nodes[0].start_byte, self.span.nodes[-1].end_byte
        if self.data.find(b'"""', first, last) < 0 and self.data.find(b"'''", first, last) < 0:
            return []
        parents = ((node, node.parent) for node in self.marks["string"] if self._opens_line(node))
        return [node for node, parent in parents if parent and parent.type == "expression_statement"]

    def _opens_line(self, node: Node) -> bool:
        start = node.start_byte
        return self.data[start - 1 : start] in b" \t\n" and b'"""' in self.data[start : start + 4].replace(b"'", b'"')

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode()

    def position(self, node: Node) -> int:
        return bisect_left(self.starts, node.start_byte)

    def tokens_of(self, node: Node | None, limit: int = 400) -> list[str]:
        """The limit keeps the work on deeply nested nodes from growing with the square of their size."""
        if node is None:
            return []
        start = self.position(node)
        return self.tokens[start : min(start + limit, bisect_left(self.starts, node.end_byte))]

    def positions(self, wanted: frozenset[str]) -> list[int]:
        if wanted.isdisjoint(self.vocabulary):
            return []
        return list(compress(count(), map(wanted.__contains__, self.tokens)))

    def comments_between(self, start: int, end: int) -> list[Node]:
        first, last = (bisect_left(self.comments, offset, key=lambda node: node.start_byte) for offset in (start, end))
        return self.comments[first:last]

    def is_same(self, one: Node, other: Node) -> bool:
        size = one.descendant_count
        return size == other.descendant_count and self.tokens_of(one, size) == self.tokens_of(other, size)

    def once(self, derive: Callable[[Reading], Derived]) -> Derived:
        """Work something out from this unit the first time, and remember it for the other checks that ask."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return cast("Derived", self._derived[derive])

    def end_position(self, node: Node) -> int:
        """The position after a node's last token."""
        return bisect_left(self.starts, node.end_byte)

    @property
    def heading(self) -> list[str]:
        """The tokens before the body, with any decorators."""
        return self.tokens[: self.body_start]

    def row_of(self, position: int) -> int:
        return bisect_left(self.rows, position + 1) - 1

    def end_of_row(self, row: int) -> int:
        """The position after a line's last token."""
        return self.rows[row + 1] if row + 1 < len(self.rows) else len(self.tokens)

    @cached_property
    def rows(self) -> list[int]:
        """For each line, how many tokens stand before it."""
        rows, offset = [0], self.span.nodes[0].start_byte
        for _ in range(self.span.end - self.span.start):
            offset = self.data.index(b"\n", offset) + 1
            rows.append(bisect_left(self.starts, offset))
        return rows

    @cached_property
    def names(self) -> set[str]:
        data = self.data
        distinct = {data[node.start_byte : node.end_byte] for node in self.marks["name"]}
        return set(map(bytes.decode, distinct))

    @cached_property
    def strings(self) -> str:
        return " ".join(token for token in self.vocabulary if token[0] == QUOTE)

    @cached_property
    def bindings(self) -> list[tuple[str, Node]]:
        """Each variable that the unit declares or, where that is the same thing, assigns."""
        found = [(name, node) for node in self.marks["declare"] for name in self._declared(node)]
        if self.syntax.language.assignment_declares:
            targets = ((node.child(0), node) for node in self.marks["assign"] if node.type in _PLAIN_ASSIGNMENTS)
            found += [(self.text(left), node) for left, node in targets if left and self.syntax.role(left) == "name"]
        return found

    def _declared(self, node: Node) -> list[str]:
        if node.type == "property_declaration":
            return [self.text(part.children[0]) for part in node.children if part.type == "variable_declaration"]
        target = field(node, "pattern", "left")
        return self.tokens_of(target) if target else [name_of(node)]

    @cached_property
    def chains(self) -> list[Chain]:
        chains, continued = [], set()
        for node in self.marks["if"]:
            if node.id not in continued and (chain := self.syntax.chain(node)).arms:
                chains.append(chain)
                continued.update([arm.node.id for arm in chain.arms])
        return chains

    @cached_property
    def digests(self) -> tuple[str, str]:
        """With and without the comments."""
        if not self.sound:
            # The tree of such code may lack some of its tokens.
            whole = digest(b"".join(self.data[self.span.nodes[0].start_byte : self.span.nodes[-1].end_byte].split()))
            return whole, whole
        starts, marks, operations = self.starts, self.marks, self.marks["binary"]
        if "|" in self.vocabulary:
            # Python's grammar reads a union of types as an operation only inside parentheses.
            operations = [node for node in operations if operator(node) != "|"]
        ends = [bisect_left(starts, node.end_byte) for node in (*marks["block"], *marks["arguments"], *operations)]
        ends += [bisect_left(starts, node.start_byte) for node in operations]
        code = digest("\0".join(self.tokens), repr(ends))
        remarks = "".join(map(self.text, self.comments)).translate(_COMMENT_MARKS)
        return (digest(code, remarks) if remarks else code), code

    def unit(self, span: Span) -> Unit:
        """The unit for this code where it stands in `span`, which may be in another version of the file."""
        return Unit(span.name, span.kind, span.start + 1, span.end + 1, *self.digests)
