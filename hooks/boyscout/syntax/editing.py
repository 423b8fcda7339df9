"""A file as the built-in rewrites see it.

Grammars misread some valid code without reporting an error, so nothing here trusts the precedence in a tree. Whether
an expression needs parentheses is decided from its tokens alone.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from boyscout.syntax.nodes import ROUTINES, descendants, field, first_row, last_row, text
from boyscout.syntax.parse import parsed, syntax_errors
from boyscout.syntax.splices import Splice, lead, spliced
from boyscout.values import Source, Unjudgeable

# These match the skeleton of an expression.
_PLAIN = r"(?:w|\(\))(?: \?? ?\. w| \(\))*"
_NEGATED = rf"(?:!|not) {_PLAIN}"
_CONJUNCTION = rf"(?:{_PLAIN}|{_NEGATED})(?: (?:&&|and) (?:{_PLAIN}|{_NEGATED}))*"
_RUNS_ON = tuple("([`+-/*<")


class Editor:
    def __init__(self, source: Source, earlier: Source | None = None) -> None:
        self.earlier = earlier
        """The version of the file that git holds."""
        tree, self.syntax = parsed(source)
        self.source, self.data, self.root = source, source.text.encode(), tree.root_node
        self.conditions = self.syntax.language.conditions

    def after(self, splice: Splice) -> Editor | None:
        """Return the file with an edit made, or None if the edit brings a syntax error."""
        try:
            edited = Editor(Source(self.source.path, spliced(self.data, [splice])), self.earlier)
        except Unjudgeable:
            return None
        return edited if syntax_errors(edited.source) <= syntax_errors(self.source) else None

    def ifs(self, rows: range) -> Iterator[Node]:
        """Yield the `if` statements that reach into these rows and may be rewritten, outermost first."""
        waiting = [self.root] if b"\r" not in self.data and self.conditions.conjunction else []
        while waiting:
            node = waiting.pop()
            role = self.syntax.role(node)
            if node.has_error and (node.is_error or role in ROUTINES or role == "if"):
                continue
            if role == "if" and self._statement_of(node) and not any(map(self.conditions.binds, descendants(node))):
                yield node
            waiting += reversed(_children_in(node, rows))

    def function_rows(self, row: int) -> range:
        """Return the rows of the outermost function at a row, or else just that row."""
        rows = range(row, row + 1)
        waiting = [self.root]
        while waiting:
            node = waiting.pop()
            if self.syntax.role(node) in ROUTINES:
                return range(first_row(node), last_row(node) + 1)
            waiting += _children_in(node, rows)
        return rows

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode()

    def lead(self, node: Node) -> str:
        return lead(self.data, node)

    def indent(self, node: Node) -> str:
        """Return the indentation of the line on which a node starts."""
        before = self.lead(node)
        return before[: len(before) - len(before.lstrip(" \t"))]

    def end(self, node: Node) -> int:
        """Some nodes take in the line break that ends them."""
        return node.start_byte + len(self.data[node.start_byte : node.end_byte].rstrip())

    def stands_alone(self, node: Node) -> bool:
        """Tell whether nothing shares a node's first and last line with it."""
        after = self.data[self.end(node) :].partition(b"\n")[0]
        return not self.lead(node).strip(" \t") and not after.strip()

    def contents(self, branch: Node | None) -> list[Node]:
        """Return the statements and comments of a branch. A block inside its block stays whole, since it is a scope."""
        if branch is None:
            return []
        if branch.type == "else_clause":
            return [part for child in branch.named_children for part in self.contents(child)]
        if self.syntax.role(branch) != "block":
            return [branch]
        parts = []
        for child in branch.named_children:
            parts += child.named_children if child.type == "statement_list" else [child]
        return parts

    def statements(self, branch: Node | None) -> list[Node]:
        return [node for node in self.contents(branch) if not self.is_comment(node)]

    def is_comment(self, node: Node) -> bool:
        return self.syntax.role(node) == "comment"

    def comments(self, node: Node) -> list[Node]:
        return [inner for inner in descendants(node) if self.is_comment(inner)]

    def only_if(self, branch: Node | None) -> Node | None:
        """Return the `if` that is all a branch holds."""
        statements = self.statements(branch)
        if len(statements) != 1:
            return None
        inner = self.syntax.bare(statements[0])
        return inner if self.syntax.role(inner) == "if" and text(inner) == text(statements[0]) else None

    def _statement_of(self, node: Node) -> Node | None:
        """Return the statement that an `if` is, if it stands among others and is neither a value nor a bare branch."""
        statement = node.parent if node.parent and node.parent.type == "expression_statement" else node
        holder, previous = statement.parent, statement.prev_named_sibling
        while previous and self.is_comment(previous):
            previous = previous.prev_named_sibling
        is_listed = holder == self.root or self.syntax.role(holder) in ("block", "case")
        return statement if is_listed and self.syntax.role(previous) != "annotation" else None

    def may_hoist_else(self, node: Node) -> bool:
        """Tell whether the statements of an `else` mean the same one level out."""
        otherwise = field(node, "alternative")
        body = self.statements(otherwise)
        if not otherwise or not body or self._is_else_if(otherwise) or not self.stands_alone(node):
            return False
        if not self.syntax.language.has_block_scope:
            return True
        if field(node, "initializer") or any(each.type not in self.conditions.movable for each in body):
            return False
        following = [each for each in self.syntax.parts(node.parent or node) if each.start_byte >= node.end_byte]
        neighbours = [(field(node, "consequence"), body[0]), *((body[-1], each) for each in following[:1])]
        return all(_stay_apart(one, other) for one, other in neighbours)

    def _is_else_if(self, otherwise: Node) -> bool:
        inner = self.syntax.parts(otherwise)[-1] if otherwise.type == "else_clause" else otherwise
        return self.syntax.role(inner) in ("if", "elif")

    def moved_out(self, first: Node, last: Node, indent: str) -> str | None:
        """Return the text from one node to another with a new indentation, or None if a string would change."""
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

    def both(self, first: Node, second: Node) -> str:
        """Return the condition that holds when two conditions do."""
        operands = []
        for test in (self._tested(first), self._tested(second)):
            is_plain = re.fullmatch(_CONJUNCTION, _skeleton(self._outer_tokens(test)))
            operands.append(text(test) if is_plain else f"({text(test)})")
        return self._as_condition(self.conditions.conjunction.join(operands))

    def opposite(self, condition: Node) -> str:
        return self._as_condition(self._negation(self._tested(condition)))

    def _negation(self, test: Node) -> str:
        tokens = self._outer_tokens(test)
        skeleton = _skeleton(tokens)
        if re.fullmatch(_NEGATED, skeleton):
            return self.between(tokens[0].end_byte, test.end_byte).strip()
        if re.fullmatch(_PLAIN, skeleton):
            return self.conditions.negation + text(test)
        for pair in self.conditions.opposites:
            for old, new in (pair, pair[::-1]):
                if re.fullmatch(f"{_PLAIN} {old} {_PLAIN}", skeleton):
                    words = [token for token in tokens if not token.is_named and token.type in old.split()]
                    before = self.between(test.start_byte, words[0].start_byte)
                    return before + new + self.between(words[-1].end_byte, test.end_byte)
        return f"{self.conditions.negation}({text(test)})"

    def _tested(self, condition: Node) -> Node:
        return self.syntax.parts(condition)[0] if self.conditions.needs_parentheses else condition

    def _as_condition(self, test: str) -> str:
        return f"({test})" if self.conditions.needs_parentheses else test

    def _outer_tokens(self, expression: Node) -> list[Node]:
        """Return the tokens that stand outside all brackets. A pair of brackets is represented by the closing one."""
        tokens, depth, waiting = [], 0, [expression]
        while waiting:
            node = waiting.pop()
            if node.child_count and self.syntax.role(node) != "string":
                waiting += reversed(node.children)
                continue
            depth += (node.type in ("(", "[")) - (node.type in (")", "]"))
            if not depth:
                tokens.append(node)
        return tokens


def _children_in(node: Node, rows: range) -> list[Node]:
    return [child for child in node.children if first_row(child) < rows.stop and last_row(child) >= rows.start]


def _skeleton(tokens: list[Node]) -> str:
    """Spell each name or literal as `w`, each pair of brackets as `()`, and every other token as itself."""
    words = []
    for token in tokens:
        if token.type in (")", "]"):
            words.append("()")
        else:
            words.append("w" if token.is_named and re.match(r"""[\w$"']""", text(token)) else text(token))
    return " ".join(words)


def _stay_apart(one: Node | None, following: Node) -> bool:
    """JavaScript reads on across a line break wherever it can."""
    is_closed = text(one).endswith(";") or (one is not None and one.type.endswith("block"))
    return is_closed or not text(following).startswith(_RUNS_ON)
