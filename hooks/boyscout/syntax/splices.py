"""Edits to a file's text, placed by the byte offsets of its syntax tree."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def before(node: Node, text: str) -> Splice:
    return Splice(node.start_byte, node.start_byte, text)


def after(node: Node, text: str) -> Splice:
    return Splice(node.end_byte, node.end_byte, text)


def instead(node: Node, text: str) -> Splice:
    return Splice(node.start_byte, node.end_byte, text)


def spliced(data: bytes, splices: Iterable[Splice]) -> bytes:
    """Splices must not overlap. Those at one place keep their order."""
    pieces, done = [], 0
    for start, end, text in sorted(splices, key=lambda splice: splice.start):
        pieces += [data[done:start], text.encode()]
        done = end
    return b"".join([*pieces, data[done:]])


def lead(data: bytes, node: Node) -> str:
    """What stands before a node on its first line."""
    return data[data.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte].decode()
