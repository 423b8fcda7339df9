"""Errors that are caught and then lost."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from boyscout.scope.facts import Sign
from boyscout.scope.reading import ACCESSORS, QUOTE, Reading
from boyscout.scope.syntax import field

_ANY_ERROR = frozenset(
    ("Exception", "BaseException", "Throwable", "RuntimeException", "StandardError", "exception", "Error", "...")
)
_NOTHING = frozenset(("{", "}", "pass", "...", "continue", "next", "then", "Unit"))
_NO_ANSWER = _NOTHING | {"return", "None", "null", "nil", "nullptr", "NULL", "undefined", "[", "]", "0", QUOTE}
_ERROR_NAMES = ("err", "error", "e", "rc", "ret", "errno", "status")
_ON_PURPOSE = ("ignore", "expected", "unused", "_")
_LONGEST_HANDLER = 8


def signs(reading: Reading) -> Iterator[Sign]:
    for node in reading.marks["catch"]:
        if check := _handler_check(reading, node):
            yield reading.sign(check, node)
    if "Err" in reading.vocabulary:
        yield from _silent_arms(reading)
    yield from _silent_tests(reading)
    yield from _silent_callbacks(reading)
    if reading.syntax.language.name == "go":
        yield from _discarded(reading)


def _is_explained(reading: Reading, node: Node) -> bool:
    """A comment that only says "ignore" gives no reason."""
    line_end = reading.data.find(b"\n", node.end_byte, node.end_byte + 200)
    comments = reading.comments_between(node.start_byte, max(line_end, node.end_byte))
    return any(sum(word.isalpha() for word in reading.text(comment).split()) > 2 for comment in comments)


def _caught(reading: Reading, node: Node, body: Node | None) -> list[str]:
    start = reading.position(node)
    return reading.tokens[start + 1 : reading.position(body)] if body else reading.tokens_of(node)[1:]


def _is_broad(reading: Reading, caught: list[str]) -> bool:
    if reading.syntax.language.name in ("javascript", "typescript", "tsx"):
        return True
    return not _ANY_ERROR.isdisjoint(caught) or not any(token[0].isupper() or "_" in token for token in caught)


def _handler_check(reading: Reading, node: Node) -> str:
    if node.type == "rescue_modifier":
        return "quiet-failure" if reading.tokens_of(field(node, "handler")) == ["nil"] else ""
    body = reading.syntax.body(node)
    handler, caught = reading.tokens_of(body, _LONGEST_HANDLER), _caught(reading, node, body)
    if not _NO_ANSWER.issuperset(handler) or _is_explained(reading, node):
        return ""
    if any(token.startswith(_ON_PURPOSE) for token in caught):
        return "quiet-failure"
    is_empty = _NOTHING.issuperset(handler)
    if _is_broad(reading, caught):
        return "swallowed-error" if is_empty else "hidden-failure"
    # Asking forgiveness for one named error is an idiom, where no compiler forces a handler on the author.
    return "swallowed-error" if is_empty and not reading.syntax.language.assignment_declares else ""


def _silent_arms(reading: Reading) -> Iterator[Sign]:
    for arm in reading.marks["case"]:
        pattern, value = reading.tokens_of(field(arm, "pattern"), 3), reading.tokens_of(field(arm, "value"), 3)
        is_any_error = len(pattern) == 2 and pattern[0] == "Err" and not pattern[1][0].isupper()
        if is_any_error and {"{", "}"}.issuperset(value) and not _is_explained(reading, arm):
            yield reading.sign("swallowed-error", arm)


def _silent_tests(reading: Reading) -> Iterator[Sign]:
    """An error value that is tested, and then left alone."""
    for arm in (chain.arms[0] for chain in reading.chains if len(chain.arms) == 1 and not chain.otherwise):
        if reading.tokens_of(arm.body, 3) != ["{", "}"] or _is_explained(reading, arm.node):
            continue
        condition = reading.tokens_of(arm.condition)
        if any(token.lower() in _ERROR_NAMES or token in ("is_err", "<") for token in condition):
            yield reading.sign("swallowed-error", arm.node)


def _silent_callbacks(reading: Reading) -> Iterator[Sign]:
    for node in reading.marks["lambda"] if "catch" in reading.vocabulary else ():
        position = reading.position(node)
        is_handler = (
            position > 1 and reading.tokens[position - 1] == "catch" and reading.tokens[position - 2] in ACCESSORS
        )
        if is_handler and reading.tokens_of(field(node, "body"), 3) == ["{", "}"] and not _is_explained(reading, node):
            yield reading.sign("hidden-failure", node)


def _discarded(reading: Reading) -> Iterator[Sign]:
    """By custom a Go function's last result is its error."""
    for node in (*reading.marks["declare"], *reading.marks["assign"]) if "_" in reading.vocabulary else ():
        targets, value = reading.tokens_of(field(node, "left")), field(node, "right")
        is_call = value is not None and [part.type for part in value.named_children] == ["call_expression"]
        if len(targets) > 1 and targets[-1] == "_" and is_call and not _is_explained(reading, node):
            yield reading.sign("discarded-error", node)
        elif targets == ["_"] and reading.tokens_of(value, 2) == ["err"]:
            yield reading.sign("swallowed-error", node)
