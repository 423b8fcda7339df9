"""Spells code so that layout, the names of variables and the naming of a constant make no difference."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from boyscout.syntax.nodes import ROUTINES, Syntax, ancestors, descendants, field, text
from boyscout.syntax.reading import ACCESSORS

_CLOSERS = (")", "]", "}")
_PATTERN = re.compile(r"pattern|expression_list|left_assignment_list|(pointer|array|reference)_declarator")
_BINDERS = ("range_clause", "for_in_clause", "named_expression", "const_spec", "const_item", "preproc_def")
_BINDING_ROLES = ("assign", "declare", "loop")
_ALWAYS_BINDING = re.compile(r"parameter|as_pattern_target|^variable_declaration$")
_OPERATIONS = re.compile(r"binary|unary|operator|call|member|attribute|selector|field|subscript|index|cast|access")


class Normalizer:
    def __init__(self, root: Node, syntax: Syntax) -> None:
        self.syntax = syntax
        self.bindings: defaultdict[str, list[tuple[Node | None, Node | None]]] = defaultdict(list)
        """For each variable, the function and the value of each place that binds it."""
        for name in (node for node in descendants(root) if syntax.role(node) == "name"):
            if binder := self._binder(name):
                self.bindings[text(name)].append((self._function_of(name), self._value_in(binder)))

    def spell(self, *nodes: Node) -> str:
        leaves = [leaf for node in nodes for leaf in self._leaves(node)]
        words = ["", *(self._word(leaf) for leaf in leaves), ""]
        numbers: dict[str, int] = {}
        spelt = []
        for leaf, previous, word, following in zip(leaves, words, words[1:], words[2:], strict=False):
            is_label = following in ("=", ":") and previous in ("(", ",", "{")
            if word in self.bindings and previous not in ACCESSORS and not is_label:
                spelt.append(self._constant(leaf) or f"<{numbers.setdefault(word, len(numbers))}>")
            elif word != ";" and not (word == "," and following in _CLOSERS):
                spelt.append(word)
        return " ".join(spelt)

    def _word(self, leaf: Node) -> str:
        word = text(leaf).strip()
        return re.sub(r"\\?['\"]", '"', word) if self.syntax.role(leaf) == "string" else word

    def _leaves(self, top: Node) -> Iterator[Node]:
        waiting = [top]
        while waiting:
            node = waiting.pop()
            role = self.syntax.role(node)
            if node.child_count and role not in ("string", "name", "comment"):
                waiting += reversed(self.syntax.parts(node) if _only_wraps(node) else node.children)
            elif role != "comment" and text(node).strip("\\ \n"):
                yield node

    def _binder(self, name: Node) -> Node | None:
        target = name
        for parent in ancestors(name):
            if _ALWAYS_BINDING.search(parent.type):
                return None if target in (field(parent, "value"), field(parent, "type")) else parent
            if not _PATTERN.search(parent.type):
                binds = self.syntax.role(parent) in _BINDING_ROLES or parent.type in _BINDERS
                return parent if binds and target == field(parent, "left", "name", "pattern", "declarator") else None
            target = parent
        return None

    def _value_in(self, binder: Node) -> Node | None:
        if binder.type == "variable_declaration" and binder.parent:
            binder = binder.parent
        return binder.children[-1 - (binder.children[-1].type == ";")] if _assigns(binder) else None

    def _function_of(self, node: Node) -> Node | None:
        return next((each for each in ancestors(node) if self.syntax.role(each) in ROUTINES), None)

    def _constant(self, name: Node) -> str:
        """The spelling of the literal that a name stands for, if it is bound to one, and only once."""
        for scope in (*ancestors(name), None):
            if values := [value for function, value in self.bindings[text(name)] if function == scope]:
                is_fixed = len(values) == 1 and values[0] and self._is_literal(self._leaves(values[0]))
                return self.spell(values[0]) if is_fixed and values[0] else ""
        return ""

    def _is_literal(self, leaves: Iterable[Node]) -> bool:
        named = [leaf for leaf in leaves if leaf.is_named]
        return bool(named) and not any(
            self.syntax.role(leaf) == "name" or text(leaf) in self.bindings for leaf in named
        )


def _assigns(binder: Node) -> bool:
    return "parameter" not in binder.type and any(child.type in ("=", ":=") for child in binder.children)


def _only_wraps(node: Node) -> bool:
    """Whether it is parentheses that a formatter may add or remove."""
    return node.type == "parenthesized_expression" and not (node.parent and _OPERATIONS.search(node.parent.type))
