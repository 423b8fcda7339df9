"""Ways through a syntax tree."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node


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
