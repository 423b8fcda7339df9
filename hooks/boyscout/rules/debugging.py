"""Breakpoints, and output that only helped its author to find a bug."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at, at_token, is_test_file
from boyscout.rules.idioms import occurrences
from boyscout.rules.names import words_of
from boyscout.syntax.nodes import ancestors
from boyscout.syntax.reading import ACCESSORS, Reading
from boyscout.syntax.tokens import QUOTE

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading

_LOGGERS = word_set("log logger logging slog console tracing")
_SERIOUS_LEVELS = word_set("w warn warning e error exception critical fatal")
_SERIOUS_MACROS = word_set("warn error eprintln")
_VERBOSE_LEVELS = word_set("debug trace verbose fine")
# A file that mentions one of these is a program, whose console may be its user interface.
_OF_A_PROGRAM = word_set("main Main argv ARGV argparse click typer cobra clap commander process stdin BaseCommand")
_OUTPUT_VERBS = word_set("print show display log report dump write echo list output usage help info warn run")
_ERROR_NAMES = word_set("err error exception")
_MOST_STRAY_PRINTS = 2
_MOST_TRACES = 2
_MOST_LABELS_BY_MISTAKE = 5
_LONGEST_LABEL = 2
_LONGEST_CALLEE = 7
_CALLS_ITSELF_DEBUGGING = (
    r"f?\W{1,9}(?:(?:DEBUG|DBG)\b|[Dd]ebug[:\]]|(?i:(?:(?:got|reached|in|made it) )?here\W*\d?\W*$))"
)
_TRACES_A_CALL = r"(?i)f?\W*(?:(?:entering|exiting|leaving|inside|in) {0}\b|{0}(?:\(\))? called(?: with\b|\W*$))"
_MAY_TRACE_A_CALL = r"(?i)f?\W*(?:(?:entering|exiting|leaving|inside|in) |.{0,90} called)"
_DUMPS_A_VARIABLE = r"\{[\w.]+=\}"
_DUMPING_FORMAT = r"%[+#]v|\{\w*:#?\?\}|^f?\W(?:>>>|!!!|\?\?\?)"
_PLACEHOLDER = r"\$?\{[^}]*\}|%\S+|\\n|^f(?=\W)"


def is_logging(code: Reading, position: int) -> bool:
    """Tell whether the statement that starts at a token logs or prints."""
    callee = [position]
    while len(callee) < _LONGEST_CALLEE and _is_followed_by_member(code, callee[-1]):
        callee.append(callee[-1] + 2)
    words = {word for index in callee for word in words_of(code.tokens[index])[-1:]}
    is_setting = words_of(code.tokens[callee[-1]])[:1] == ["set"]
    is_macro = code.tokens[position + 1 : position + 2] == ["!"] and code.tokens[position] in _SERIOUS_MACROS
    return (not _LOGGERS.isdisjoint(words) and not is_setting) or is_macro or prints_at(code, callee[-1])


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
        # A macro only prints, and the runner shows a test's output only if it fails.
        is_captured = code.tokens[position + 1 : position + 2] == ["!"] and "test" in code.vocabulary
        if _is_statement(code, position) and not is_captured:
            yield at_token(code, position)
    dumps = [at(code, call) for call in _stray_prints(code, file) if _is_for_the_author(code, call)]
    output = [] if _writes_to_a_debugging_log(code, file) else code.once(_debug_output)
    yield from dict.fromkeys([*output, *dumps, *_traces(code)])


def _writes_to_a_debugging_log(code: Reading, file: FileReading) -> bool:
    return bool(code.once(_debug_output)) and file.once(_keeps_a_debugging_log)


def _keeps_a_debugging_log(file: FileReading) -> bool:
    """A program that writes such lines throughout has chosen them as the form of its output."""
    if file.once(is_test_file) or not file.once(_is_a_program):
        return False
    return sum(len(code.once(_debug_output)) for code in file.readings) > _MOST_LABELS_BY_MISTAKE


def _is_statement(code: Reading, position: int) -> bool:
    """A bare word stops the program only where it stands alone. Elsewhere it is the name of something."""
    following = code.tokens[position + 1 : position + 2]
    if code.tokens[position] == "." or position in code.called or following in (["."], ["!"]):
        return True
    row = code.row_of(position)
    opens = code.rows[row] == position or code.tokens[position - 1] == "{"
    return opens and (code.end_of_row(row) == position + 1 or following == ["}"])


def _debug_output(code: Reading) -> list[Match]:
    """Find output that is plainly for debugging, and that neither a log level nor a switch turns off."""
    name, found = code.span.name.rpartition(".")[2], []
    for message in code.marks["string"]:
        if _is_for_debugging(code.text(message), name) and (position := code.position(message)):
            start = code.rows[code.row_of(position - 1)]
            is_report = not _SERIOUS_LEVELS.isdisjoint(code.tokens[start:position]) and not _is_labelled(code, message)
            # A logger's message may name its values in this way on purpose.
            is_logged_value = (
                "=}" in code.text(message) and not _is_labelled(code, message) and not prints_at(code, start)
            )
            if (
                not is_report
                and not is_logged_value
                and is_logging(code, start)
                and not _can_be_turned_off(code, start)
            ):
                found.append(at_token(code, start))
    return found


def _traces(code: Reading) -> list[Match]:
    """At a verbose level one such message is a diagnostic. A row of them traced the search for a bug."""
    if "debug" not in code.vocabulary and "Debug" not in code.vocabulary:
        return []
    name, found = code.span.name.rpartition(".")[2], []
    for call in code.marks["arguments"]:
        start = code.position(call) - 1
        if code.tokens[start].lower() != "debug" or not is_logging(code, code.rows[code.row_of(start)]):
            continue
        if (_has_text(code, call) and _is_dump(code, call)) or _is_for_debugging(code.text(call)[1:-1], name):
            found.append(at(code, call))
    return found[:1] if len(found) > _MOST_TRACES else []


def _stray_prints(code: Reading, file: FileReading) -> list[Node]:
    """Find the prints of code whose console nobody watches: a view, a route, or a file that is not a program."""
    prints = code.once(_prints)
    if not prints or file.once(_message_count) > _MOST_STRAY_PRINTS:
        return []
    if code.span.function and _is_served(code):
        return prints
    is_for_output = not _OUTPUT_VERBS.isdisjoint(words_of(code.span.name))
    if is_for_output or file.once(_is_a_program) or not (code.span.function or file.once(_exports)):
        return []
    return [call for call in prints if not _can_be_turned_off(code, code.position(call) - 1)]


def _is_for_the_author(code: Reading, call: Node) -> bool:
    # What is printed under a condition, or in a handler, may be a report of something unusual.
    around = {code.syntax.role(outer) for outer in ancestors(call) if outer != code.span.function}
    if not around.isdisjoint(("if", "catch", "switch")) or not _ERROR_NAMES.isdisjoint(code.tokens_of(call)):
        return False
    if _is_served(code) and "lambda" not in around:
        return any(code.syntax.role(part) != "string" for part in code.syntax.parts(call)) or _is_dump(code, call)
    # A function that has no result may be there to print. On a console, a variable's name for a label gives it away.
    is_labelled = code.language.printers == {"console.log"} and _has_text(code, call)
    return (is_labelled or "return" in code.vocabulary) and _is_dump(code, call)


def _has_text(code: Reading, call: Node) -> bool:
    """A bare variable may hold a finished message."""
    return any(token.startswith(QUOTE) for token in code.tokens_of(call))


def _is_dump(code: Reading, call: Node) -> bool:
    """Tell whether a call shows a variable as it is, alone or with little more than its own name for a label."""
    parts = code.syntax.parts(call)
    strings = [code.text(node) for node in code.marks["string"] if call.start_byte <= node.start_byte < call.end_byte]
    if not strings:
        return bool(parts) and all(code.syntax.role(part) == "name" for part in parts)
    if re.search(_DUMPING_FORMAT, strings[0]):
        return True
    label = re.findall(r"\w+", re.sub(_PLACEHOLDER, "", strings[0]))
    shown = {*code.tokens_of(call), *re.findall(r"\w+", " ".join(re.findall(_PLACEHOLDER, strings[0])))}
    return 0 < len(label) <= _LONGEST_LABEL and label[-1] in shown


def _other_prints(code: Reading, file: FileReading) -> list[Match]:
    """Those in a handler are `printed-error`s."""
    found = []
    for call in _stray_prints(code, file):
        if not _is_for_the_author(code, call) and "catch" not in map(code.syntax.role, ancestors(call)):
            found.append(at(code, call))
    if _writes_to_a_debugging_log(code, file):
        found += code.once(_debug_output)
    return found


def _is_a_program(file: FileReading) -> bool:
    if file.data.startswith(b"#!") or b"__main__" in file.data or file.once(is_test_file):
        return True
    return any(not _OF_A_PROGRAM.isdisjoint(code.vocabulary) for code in file.readings)


def _exports(file: FileReading) -> bool:
    return any(code.tokens[:1] == ["export"] for code in file.readings)


def _is_served(code: Reading) -> bool:
    return bool(code.marks.get("markup")) or _is_a_route(code)


def _is_a_route(code: Reading) -> bool:
    """A decorator or a call that is given a path hands the function to a web framework."""
    return any(token.startswith(QUOTE + "/") and index - 1 in code.called for index, token in enumerate(code.heading))


def _prints(code: Reading) -> list[Node]:
    names = {printer.rpartition(".")[2] for printer in code.language.printers} - {"input"}
    if names.isdisjoint(code.vocabulary):
        return []
    calls = [call for call in code.marks["arguments"] if code.tokens[code.position(call) - 1] in names]
    return [call for call in calls if prints_at(code, code.position(call) - 1)]


def _message_count(file: FileReading) -> int:
    """A file that prints many messages uses the console for its log."""
    return sum(not _is_dump(code, call) for code in file.readings for call in code.once(_prints))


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
        debugging, dumps a variable or traces a call, and neither a log level nor a switch turns it off. A program
        that writes such lines throughout gets only a nit.""",
    example=Example(
        "def total(order):\n    breakpoint()\n    return order.sum()\n", "def total(order):\n    return order.sum()\n"
    ),
    find=_debug_leftover,
    in_tests=True,
    changes_behaviour=True,
)

STRAY_PRINT = Rule(
    id="stray-print",
    criterion="idiom",
    title="A print stands in for a logger",
    problem="{subject} prints to the console.",
    fix="Remove the print, or use the project's logger.",
    why="Its callers can neither turn the message off nor send it elsewhere.",
    example=Example(
        'def ship(order):\n    print("On its way")\n    order.send()\n', "def ship(order):\n    order.send()\n"
    ),
    find=_other_prints,
    needs="arguments",
    weight=0,
    changes_behaviour=True,
    haste=2,
)
