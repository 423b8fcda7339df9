"""Errors that are caught and then lost."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from boyscout.languages import SCRIPT_LANGUAGES, word_set
from boyscout.rules.effects import prints_at
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import field
from boyscout.syntax.reading import ACCESSORS, Reading
from boyscout.syntax.tokens import QUOTE

_ANY_ERROR = frozenset(
    ("Exception", "BaseException", "Throwable", "RuntimeException", "StandardError", "exception", "Error", "...")
)
_NOTHING = frozenset(("{", "}", "pass", "...", "continue", "next", "then", "Unit"))
_NO_ANSWER = _NOTHING | {"return", "None", "null", "nil", "nullptr", "NULL", "undefined", "[", "]", "0", QUOTE}
_ERROR_NAMES = ("err", "error", "e", "rc", "ret", "errno", "status", "is_err", "<")
_ON_PURPOSE = ("ignore", "expected", "unused", "_")
_LONGEST_HANDLER = 40
_FAILED = frozenset(("false", "False", "-", "1"))
_PASSES_ON = word_set("raise throw exit abort Exit exitCode exitProcess die reject")
_NO_REASON = word_set(
    """ignore ignored ignoring silently silent swallow skip suppress any all the it this that them just do does nothing
    error errors exception exceptions failure failures fail fails failed if on and we here for now continue keep going
    move bad invalid a an to is no op ok fine something went wrong later handle todo best effort"""
)


def signs(reading: Reading) -> Iterator[RuleMatch]:
    for node in reading.marks["catch"]:
        if check := _handler_check(reading, node):
            yield reading.sign(check, node)
    if "Err" in reading.vocabulary:
        yield from _silent_arms(reading)
    if "{" in reading.vocabulary:
        yield from _silent_tests(reading)
    yield from _silent_callbacks(reading)


def is_explained(reading: Reading, node: Node) -> bool:
    """A comment that only says "ignore" gives no reason."""
    line_end = reading.data.find(b"\n", node.end_byte, node.end_byte + 200)
    comments = reading.comments_between(node.start_byte, max(line_end, node.end_byte))
    words = {word.strip(".,:;!()") for comment in comments for word in reading.text(comment).lower().split()}
    return sum(map(str.isalpha, words - _NO_REASON)) > 1


def _caught(reading: Reading, node: Node, body: Node | None) -> list[str]:
    start = reading.position(node)
    return reading.tokens[start + 1 : reading.position(body)] if body else reading.tokens_of(node)[1:]


def _is_broad(reading: Reading, caught: list[str]) -> bool:
    if reading.syntax.language.name in SCRIPT_LANGUAGES:
        return True
    return not _ANY_ERROR.isdisjoint(caught) or not any(token[0].isupper() or "_" in token for token in caught)


def _handler_check(reading: Reading, node: Node) -> str:
    if node.type == "rescue_modifier":
        return "quiet-failure" if reading.tokens_of(field(node, "handler")) == ["nil"] else ""
    body = reading.syntax.body(node)
    handler, caught = reading.tokens_of(body, _LONGEST_HANDLER), _caught(reading, node, body)
    if body is None and node.type != "rescue":
        return ""
    if _only_rethrows(reading, node, handler, caught):
        return "needless-handler"
    check = _broad_check(reading, body, handler) if _is_broad(reading, caught) else _narrow_check(reading, handler)
    if not check or is_explained(reading, node):
        return ""
    return "quiet-failure" if any(token.startswith(_ON_PURPOSE) for token in caught) else check


def _only_rethrows(reading: Reading, node: Node, handler: list[str], caught: list[str]) -> bool:
    """Before another handler, such a one lets an error past it."""
    said = [token for token in handler if token not in _NOTHING and token not in caught[-1:]]
    following = node.next_named_sibling
    return said in (["raise"], ["throw"]) and reading.syntax.role(following) not in ("catch", "else", "comment")


def _broad_check(reading: Reading, body: Node | None, handler: list[str]) -> str:
    if _NOTHING.issuperset(handler):
        return "swallowed-error"
    answer = set(handler[handler.index("=") + 1 :] if "=" in handler[:3] else handler) - _NO_ANSWER
    if answer <= _FAILED:
        return "quiet-failure" if answer else "hidden-failure"
    return _printing_check(reading, body, handler)


def _printing_check(reading: Reading, body: Node | None, handler: list[str]) -> str:
    if body is None or not _PASSES_ON.isdisjoint(handler) or len(handler) == _LONGEST_HANDLER:
        return ""
    start = reading.position(body)
    if not any(prints_at(reading, start + offset) for offset in range(len(handler))):
        return ""
    answer = set(handler[handler.index("return") :]) - {"return", "}"} if "return" in handler else set()
    return "hidden-failure" if answer and answer <= _NO_ANSWER else "printed-error"


def _narrow_check(reading: Reading, handler: list[str]) -> str:
    """Asking forgiveness for one named error is an idiom, where no compiler forces a handler on the author."""
    is_idiom = reading.syntax.language.assignment_declares
    return "swallowed-error" if _NOTHING.issuperset(handler) and not is_idiom else ""


def _silent_arms(reading: Reading) -> Iterator[RuleMatch]:
    for arm in reading.marks["case"]:
        pattern, value = reading.tokens_of(field(arm, "pattern"), 3), reading.tokens_of(field(arm, "value"), 3)
        is_any_error = len(pattern) == 2 and pattern[0] == "Err" and not pattern[1][0].isupper()
        if is_any_error and {"{", "}"}.issuperset(value) and not is_explained(reading, arm):
            yield reading.sign("swallowed-error", arm)


def _silent_tests(reading: Reading) -> Iterator[RuleMatch]:
    """An error value that is tested, and then left alone."""
    for arm in (chain.arms[0] for chain in reading.chains if len(chain.arms) == 1 and not chain.otherwise):
        check = _test_check(reading.tokens_of(arm.condition), reading.tokens_of(arm.body, _LONGEST_HANDLER))
        if check and not is_explained(reading, arm.node):
            yield reading.sign(check, arm.node)


def _test_check(condition: list[str], body: list[str]) -> str:
    if body == ["{", "}"]:
        return "swallowed-error" if any(token.lower() in _ERROR_NAMES for token in condition) else ""
    # A bare `return` may hand back a named error.
    is_lost = condition == ["err", "!=", "nil"] and body != ["{", "return", "}"] and _NO_ANSWER.issuperset(body)
    return "quiet-failure" if is_lost else ""


def _silent_callbacks(reading: Reading) -> Iterator[RuleMatch]:
    for node in reading.marks["lambda"] if "catch" in reading.vocabulary else ():
        position = reading.position(node)
        is_handler = (
            position > 1 and reading.tokens[position - 1] == "catch" and reading.tokens[position - 2] in ACCESSORS
        )
        if is_handler and reading.tokens_of(field(node, "body"), 3) == ["{", "}"] and not is_explained(reading, node):
            yield reading.sign("hidden-failure", node)
