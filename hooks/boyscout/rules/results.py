"""Errors that come back as values, and are thrown away or forced."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from boyscout.rules.errors import is_explained
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import field
from boyscout.syntax.reading import Reading

# The calls of Go's standard library whose last result is surely an error.
_FALLIBLE = ("Unmarshal", "Marshal", "Atoi", "Parse", "ReadFile", "ReadAll", "WriteFile", "Open", "Create", "Query")
# When these fail there is seldom anything left to do, or anyone left to tell.
_LAST_WORDS = ("close", "remove", "write", "fprint", "print", "send", "try_send", "shutdown", "kill", "wait", "join")
# The last result of these only says whether, or how much, was found.
_LOOK_UPS = ("get", "cut", "load", "lookup", "decoderune", "split", "peek", "fprint", "write")
_MUST_BE_CHECKED = frozenset(("Unmarshal", "WriteFile", "MkdirAll"))
_FORCES = frozenset(("unwrap", "!!"))
_MOST_FORCED = 2


def signs(reading: Reading) -> Iterator[RuleMatch]:
    if reading.syntax.language.name in ("go", "rust", "kotlin"):
        yield from _thrown_away(reading)
        yield from _unchecked(reading)
        if len(forced := reading.positions(_FORCES)) > _MOST_FORCED:
            yield reading.sign_at("forced-values", forced[0], size=len(forced))


def _unchecked(reading: Reading) -> Iterator[RuleMatch]:
    for block in () if _MUST_BE_CHECKED.isdisjoint(reading.vocabulary) else reading.marks["block"]:
        calls = (each for each in block.named_children if each.type == "expression_statement")
        for call in calls:
            if _MUST_BE_CHECKED.intersection(reading.tokens_of(call, 3)) and not is_explained(reading, call):
                yield reading.sign("discarded-error", call)


def _thrown_away(reading: Reading) -> Iterator[RuleMatch]:
    if reading.vocabulary.isdisjoint(("_", "ok")):
        return
    for node in (*reading.marks["declare"], *reading.marks["assign"]):
        if (check := _blank_check(reading, node)) and not is_explained(reading, node):
            yield reading.sign(check, node)
    for position in reading.positions(frozenset(["ok"])):
        if _is_dropped(reading, position):
            yield reading.sign_at("discarded-error", position)


def _blank_check(reading: Reading, node: Node) -> str:
    """By custom a Go function's last result is its error."""
    value = field(node, "right", "value")
    targets = reading.tokens_of(field(node, "left", "pattern"))
    if value is None or targets[-1:] != ["_"] or (len(targets) > 1 and node.type == "let_declaration"):
        return ""
    call = value.named_children[0] if value.type == "expression_list" else value
    if call.type != "call_expression":
        return "swallowed-error" if reading.tokens_of(value, 2) == ["err"] else ""
    callee = reading.tokens_of(field(call, "function"))[-1]
    if callee.startswith(_FALLIBLE):
        return "swallowed-error"
    return "" if callee.lower().startswith(_LAST_WORDS if len(targets) == 1 else _LOOK_UPS) else "discarded-error"


def _is_dropped(reading: Reading, position: int) -> bool:
    """Whether a statement does nothing with a Rust result but turn it into an option."""
    start = reading.starts[position]
    line = reading.data[max(0, start - 200) : start].rpartition(b"\n")[2].strip()
    return (
        reading.data.startswith(b"ok();", start) and line.endswith(b").") and not re.search(rb"[=!]|^\.|^return", line)
    )
