"""The words of a piece of code, spelt so that no formatter changes them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from tree_sitter import Node

from boyscout.syntax.nodes import Syntax, first_row
from boyscout.values import Unjudgeable, digest

MAX_DEPTH = 1000
QUOTE = '"'
_ATOMS = frozenset(("string", "comment", "name", "table"))
_FREE_TEXT = ("jsx_text", "preproc_arg")
_LEAST_TABLE = 50
_LONGEST_PREFIX = 2
_STRING = rb"""("[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*')"""
_PLAIN_DATA = b"0123456789abcdefABCDEFx.-:[]{}()"
_SPACING = b" \t\n,"

Marks = defaultdict[str, list[Node]]


def walk(nodes: Sequence[Node], syntax: Syntax, data: bytes = b"") -> tuple[list[Node], Marks]:
    """The leaves in order, and the nodes that play each role. A string, a comment or a name is one leaf.

    Given the file's text, so is a long table of plain values.
    """
    leaves: list[Node] = []
    marks: Marks = defaultdict(list)
    for node in nodes:
        _descend(node, syntax.roles, leaves, marks, data)
    return leaves, marks


def _descend(top: Node, roles: dict[int, str], leaves: list[Node], marks: Marks, data: bytes) -> None:
    cursor = top.walk()
    down, right, up, role_of = cursor.goto_first_child, cursor.goto_next_sibling, cursor.goto_parent, roles.get
    depth = 0
    while (node := cursor.node) and depth <= MAX_DEPTH:
        if role := role_of(node.kind_id):
            role = _table_role(node, data) if role == "collection" else role
            marks[role].append(node)
        if role not in _ATOMS and down():
            depth += 1
            continue
        leaves.append(node)
        while not right():
            if not up():
                return
            depth -= 1
    raise Unjudgeable(f"nests more than {MAX_DEPTH:,} levels deep (line {first_row(node or top) + 1})")


def _table_role(node: Node, data: bytes) -> str:
    """A long collection of nothing but numbers and strings has no logic to look for."""
    if node.named_child_count < _LEAST_TABLE or not data:
        return "collection"
    code = re.sub(_STRING, b"", data[node.start_byte : node.end_byte])
    return "collection" if code.translate(None, _PLAIN_DATA + _SPACING) else "table"


def spelt(leaves: list[Node], marks: Marks, comments: list[Node], data: bytes) -> tuple[list[int], list[str]]:
    """Where each leaf starts, and its word. A comment's word is empty."""
    starts = [leaf.start_byte for leaf in leaves]
    words = [data[start : leaf.end_byte].decode() for start, leaf in zip(starts, leaves, strict=True)]
    for node in marks["string"]:
        index = bisect_left(starts, node.start_byte)
        words[index] = _plain_markup(words[index]) if node.type in _FREE_TEXT else _plain_string(words[index])
    for node in marks["table"]:
        words[bisect_left(starts, node.start_byte)] = _plain_table(data[node.start_byte : node.end_byte])
    for node in (*comments, *filter(None, map(_leading_bar, marks["union"]))):
        words[bisect_left(starts, node.start_byte)] = ""
    return starts, words


def _plain_string(literal: str) -> str:
    """A string as it reads, whichever quotes it has and however it is indented."""
    quote = "'" if literal.endswith("'") else QUOTE
    prefix, opened, content = literal.partition(quote * 3 if literal.endswith(quote * 3) else quote)
    if opened and 0 < len(prefix) <= _LONGEST_PREFIX:
        prefix = prefix.lower().replace("u", "").replace("fr", "rf")
    content = prefix + content.removesuffix(opened).replace('\\"', '"').replace("\\'", "'")
    return QUOTE + (" ".join(content.split()) if "\n" in content else content)


def _plain_markup(text: str) -> str:
    return QUOTE + " ".join(text.split()) if text.strip() else ""


def _plain_table(table: bytes) -> str:
    parts = re.split(_STRING, table)
    values = b"\0".join(string[1:-1] for string in parts[1::2]).replace(b'\\"', b'"').replace(b"\\'", b"'")
    around = b"\0".join(parts[::2]).lower().translate(None, b" \t\n")
    return "[" + digest(values, re.sub(rb",(?=[\]})])", b"", around))


def _leading_bar(union: Node) -> Node | None:
    """Formatters put one before a union type that takes several lines."""
    first = union.child(0)
    return first if first and first.type == "|" else None
