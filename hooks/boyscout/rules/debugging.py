"""Breakpoints, and output that only helped its author to find a bug."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at, at_token
from boyscout.rules.idioms import occurrences
from boyscout.rules.names import words_of
from boyscout.syntax.nodes import ancestors
from boyscout.syntax.reading import ACCESSORS, Reading
from boyscout.syntax.tokens import QUOTE

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading

_LOGGERS = word_set("log logger logging slog console tracing")
_SERIOUS_LEVELS = word_set("warn warning error exception critical fatal")
_VERBOSE_LEVELS = word_set("debug trace verbose fine")
_MOST_STRAY_PRINTS = 2
_LONGEST_CALLEE = 7
_CALLS_ITSELF_DEBUGGING = (
    r"f?\W{1,9}(?:(?:DEBUG|DBG)\b|[Dd]ebug[:\]]|(?i:(?:(?:got|reached|in|made it) )?here\W*\d?\W*$))"
)
_TRACES_A_CALL = r"(?i)f?\W*(?:(?:entering|exiting|leaving|inside|in) {0}\b|{0}(?:\(\))? called(?: with\b|\W*$))"
_MAY_TRACE_A_CALL = r"(?i)f?\W*(?:(?:entering|exiting|leaving|inside|in) |.{0,90} called)"
_DUMPS_A_VARIABLE = r"\{[\w.]+=\}"


def is_logging(code: Reading, position: int) -> bool:
    """Tell whether the statement that starts at a token logs or prints."""
    callee = [position]
    while len(callee) < _LONGEST_CALLEE and _is_followed_by_member(code, callee[-1]):
        callee.append(callee[-1] + 2)
    words = {word for index in callee for word in words_of(code.tokens[index])[-1:]}
    is_setting = words_of(code.tokens[callee[-1]])[:1] == ["set"]
    return (not _LOGGERS.isdisjoint(words) and not is_setting) or prints_at(code, callee[-1])


def prints_at(code: Reading, position: int) -> bool:
    tokens, name = code.tokens, code.tokens[position]
    if position > 1 and tokens[position - 1] in ACCESSORS and tokens[position - 2] != "std":
        return not code.language.printers.isdisjoint((f"{tokens[position - 2]}.{name}", f".{name}"))
    is_macro = tokens[position + 1 : position + 2] == ["!"]
    return (f"{name}!" if is_macro else name) in code.language.printers


def _is_followed_by_member(code: Reading, position: int) -> bool:
    return position + 2 < len(code.tokens) and code.tokens[position + 1] in ACCESSORS


def _debug_leftover(code: Reading, file: FileReading) -> Iterator[Match]:
    for position in occurrences(code, code.language.phrases.debugging):
        if _is_statement(code, position):
            yield at_token(code, position)
    yield from dict.fromkeys([*_debug_output(code), *_stray_prints(code, file)])


def _is_statement(code: Reading, position: int) -> bool:
    """A bare word stops the program only where it stands alone. Elsewhere it is the name of something."""
    following = code.tokens[position + 1 : position + 2]
    if code.tokens[position] == "." or position in code.called or following in (["."], ["!"]):
        return True
    row = code.row_of(position)
    opens = code.rows[row] == position or code.tokens[position - 1] == "{"
    return opens and (code.end_of_row(row) == position + 1 or following == ["}"])


def _debug_output(code: Reading) -> Iterator[Match]:
    """Find output that is plainly for debugging, and that neither a log level nor a switch turns off."""
    name = code.span.name.rpartition(".")[2]
    for message in code.marks["string"]:
        if _is_for_debugging(code.text(message), name) and (position := code.position(message)):
            start = code.rows[code.row_of(position - 1)]
            is_report = not _SERIOUS_LEVELS.isdisjoint(code.tokens[start:position]) and not _is_labelled(code, message)
            if not is_report and is_logging(code, start) and not _can_be_turned_off(code, start):
                yield at_token(code, start)


def _stray_prints(code: Reading, file: FileReading) -> Iterator[Match]:
    """Nobody watches the console of a view or a route, so a value that is printed there was for its author."""
    if not code.span.function or not (code.marks.get("markup") or _is_a_route(code)):
        return
    for call in _prints(code):
        shows_a_value = any(code.syntax.role(part) != "string" for part in code.syntax.parts(call))
        # What is printed under a condition, or in a handler or a callback, may be a report of something unusual.
        around = [code.syntax.role(outer) for outer in ancestors(call) if outer != code.span.function]
        is_unconditional = {"if", "catch", "lambda", "switch"}.isdisjoint(around)
        if shows_a_value and is_unconditional and file.once(_print_count) <= _MOST_STRAY_PRINTS:
            yield at(code, call)


def _is_a_route(code: Reading) -> bool:
    """A decorator or a call that is given a path hands the function to a web framework."""
    return any(token.startswith(QUOTE + "/") and index - 1 in code.called for index, token in enumerate(code.heading))


def _prints(code: Reading) -> list[Node]:
    return [call for call in code.marks["arguments"] if prints_at(code, code.position(call) - 1)]


def _print_count(file: FileReading) -> int:
    return sum(len(_prints(code)) for code in file.readings)


def _is_labelled(code: Reading, message: Node) -> bool:
    return re.match(_CALLS_ITSELF_DEBUGGING, code.text(message)) is not None


def _is_for_debugging(literal: str, function: str) -> bool:
    if re.match(_CALLS_ITSELF_DEBUGGING, literal) or ("=}" in literal and re.search(_DUMPS_A_VARIABLE, literal)):
        return True
    # Most strings that name their function are not worth compiling a pattern for.
    may_trace = function in literal and re.match(_MAY_TRACE_A_CALL, literal)
    return bool(may_trace and re.match(_TRACES_A_CALL.format(re.escape(function)), literal))


def _can_be_turned_off(code: Reading, start: int) -> bool:
    """Look for a verbose log level in the call, and for a debugging switch in the function's name or conditions."""
    names = [code.span.name, *code.tokens[start : start + _LONGEST_CALLEE]]
    for chain in code.chains:
        # A switch may be a key, as in `env["DEBUG"]`.
        names += [token.lstrip(QUOTE) for arm in chain.arms for token in code.tokens_of(arm.condition)]
    return any(not name.startswith(QUOTE) and not _VERBOSE_LEVELS.isdisjoint(words_of(name)) for name in names)


DEBUG_LEFTOVER = Rule(
    id="debug-leftover",
    criterion="idiom",
    title="A debugging aid is left in",
    problem="A debugging aid is left in {subject}.",
    fix="Remove it.",
    why="""It stops the program, or clutters its output, for everyone who runs it. A message counts if it calls itself
        debugging, dumps a variable or traces a call, and neither a log level nor a switch turns it off.""",
    example=Example(
        "def total(order):\n    breakpoint()\n    return order.sum()\n", "def total(order):\n    return order.sum()\n"
    ),
    find=_debug_leftover,
    in_tests=True,
    changes_behaviour=True,
)
