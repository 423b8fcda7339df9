"""Errors that are caught, or come back as values, and are then lost."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at, at_token
from boyscout.rules.debugging import is_logging, prints_at
from boyscout.rules.names import words_of
from boyscout.syntax.nodes import Chain, ancestors, field
from boyscout.syntax.reading import Reading
from boyscout.syntax.tokens import QUOTE

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


_NOTHING = word_set("{ } pass ... continue next then Unit")
_NULLS = word_set("None null nil nullptr NULL undefined")
_MAY_BE_NULL = _NULLS | word_set("Optional Nullable ?")
_NO_ANSWER = _NOTHING | _NULLS | word_set("return [ ] 0") | {QUOTE}
_EMPTY_VALUE = _NO_ANSWER | word_set(
    """0.0 new . < > set list dict tuple Map Set List ArrayList HashMap Collections Optional of empty emptyList emptyMap
    emptySet Empty String string Vec vec ! :: Enumerable Array array Decimal"""
)
_DESCRIBES_A_FAILURE = r"(?i)\b(?:none|null|nil|undefined|empty|fails?|failure|errors?|throws?|raises?|best.effort)\b"
_LONGEST_CALLEE = 6
_FAILED = word_set("false False - 1")
_ERROR_NAMES = word_set("err error e rc ret errno status is_err <")
_ON_PURPOSE = word_set("ignore ignored expected unused _")
_PASSES_ON = word_set("raise throw exit abort Exit exitCode exitProcess die reject")
# A comment made of only these says that an error is ignored, and not why.
_NO_REASON = word_set(
    """ignore ignored ignoring silently silent swallow skip suppress any all the it this that them just do does nothing
    error errors exception exceptions failure failures fail fails failed if on and we here for now continue keep going
    move bad invalid a an to is no op ok fine something went wrong later handle todo best effort
    log print return empty list none null default value result in case of catch occurs"""
)
_RELEASES = word_set("close disconnect dispose cancel destroy kill terminate shutdown unlink")
# These say that the failure was foreseen.
_MILD_LEVELS = word_set("debug trace info information")
_WARNING_LEVELS = word_set("warn warnf warning")
_FINALLY = word_set("finally_clause finally_block ensure defer_statement")
_LONGEST_HANDLER = 40
_LONGEST_LINE = 200
_MOST_FORCED = 2


class Fate(Enum):
    """What becomes of an error."""

    SWALLOWED = auto()
    HIDDEN = auto()
    IGNORED = auto()
    PRINTED = auto()
    LOGGED = auto()
    OVERCAUGHT = auto()
    DISCARDED = auto()
    THROWN_AGAIN = auto()


def is_explained(code: Reading, node: Node) -> bool:
    """Whether a comment in a node, or at the end of its last line, gives a reason."""
    line_end = code.data.find(b"\n", node.end_byte, node.end_byte + _LONGEST_LINE)
    comments = code.comments_between(node.start_byte, max(line_end, node.end_byte))
    words = {word.strip(".,:;!()") for comment in comments for word in code.text(comment).lower().split()}
    return sum(map(str.isalpha, words - _NO_REASON)) > 0


def caught_by(code: Reading, handler: Node) -> list[str]:
    """The tokens that say what a handler catches, and what it calls it."""
    body = code.syntax.body(handler)
    return code.tokens[code.position(handler) + 1 : code.position(body)] if body else code.tokens_of(handler)[1:]


def catches_everything(code: Reading, caught: list[str]) -> bool:
    if code.language.handlers_catch_everything or not code.language.any_errors.isdisjoint(caught):
        return True
    return not any(token[0].isupper() or "_" in token for token in caught)


def fates(code: Reading) -> list[tuple[Node, Fate]]:
    """Each place in a unit where an error is lost, and how."""
    found = [(node, _in_handler(code, node)) for node in code.marks["catch"]]
    if "catch" in code.vocabulary:
        found += [(node, _in_callback(code, node)) for node in code.marks["lambda"]]
    if "{" in code.vocabulary:
        found += [(chain.arms[0].node, _in_test(code, chain)) for chain in code.chains]
    if code.language.returns_errors:
        found += _in_results(code)
    lost = [(node, fate) for node, fate in found if fate]
    return [(node, fate) for node, fate in lost if not is_explained(code, node) and not _cleans_up(code, node)]


def _cleans_up(code: Reading, node: Node) -> bool:
    """While one error is being handled, a second must not take its place."""
    return any(code.syntax.role(outer) == "catch" or outer.type in _FINALLY for outer in ancestors(node))


def _in_handler(code: Reading, node: Node) -> Fate | None:
    if node.type == "rescue_modifier":
        return Fate.IGNORED if code.tokens_of(field(node, "handler")) == ["nil"] else None
    body = code.syntax.body(node)
    if body is None and node.type != "rescue":
        return None
    handler, caught = code.tokens_of(body, _LONGEST_HANDLER), caught_by(code, node)
    if _only_throws_again(code, node, handler, caught):
        return Fate.THROWN_AGAIN
    if not catches_everything(code, caught):
        fate = _in_narrow_handler(code, handler)
    elif _logs_and_defaults(code, node, body):
        fate = Fate.OVERCAUGHT if _guards_against_bad_input(code, node, body) else Fate.LOGGED
    else:
        fate = _in_broad_handler(code, body, handler)
    return Fate.IGNORED if fate and _may_be_meant(code, node, fate) else fate


def _may_be_meant(code: Reading, handler: Node, fate: Fate) -> bool:
    if not _ON_PURPOSE.isdisjoint(caught_by(code, handler)):
        return True
    if fate is Fate.SWALLOWED:
        return _is_best_effort(code, handler) or _is_an_attempt(code, handler)
    if fate is Fate.HIDDEN:
        answer = code.tokens_of(code.syntax.body(handler), _LONGEST_HANDLER)
        return _is_documented(code, handler) or not _passes_for_an_answer(code, handler, answer)
    return False


def _is_best_effort(code: Reading, handler: Node) -> bool:
    """Tell whether one step alone is tried, which is known to fail harmlessly."""
    tried = code.syntax.statements(field(handler.parent or handler, "body"))
    if len(tried) != 1:
        return False
    step = code.tokens_of(tried[0])
    if not code.language.handlers_catch_everything:
        return step[-1] in _RELEASES and not catches_everything(code, caught_by(code, handler))
    is_quick_guess = code.syntax.role(tried[0]) == "assign" and not _guards_a_wait(code, handler)
    return step[-1] in _RELEASES or is_quick_guess or not code.language.optional_services.isdisjoint(step)


def _is_an_attempt(code: Reading, handler: Node) -> bool:
    """Code that leaves when it works, and otherwise tries something else, may fail harmlessly."""
    statement = handler.parent or handler
    if {"return", "break"}.isdisjoint(code.tokens[code.position(statement) : code.position(handler)]):
        return False
    in_loop = any(code.syntax.role(outer) == "loop" for outer in ancestors(statement))
    return in_loop or statement.next_named_sibling is not None


def _passes_for_an_answer(code: Reading, handler: Node, tokens: list[str]) -> bool:
    """Whether a handler gives what a call that worked could. A null does not, where it already stands for failure."""
    if code.language.handlers_catch_everything:
        return _guards_a_wait(code, handler) and tokens[1:4] in (["return", "[", "]"], ["return", "{", "}"])
    if _NULLS.isdisjoint(tokens):
        return tokens not in (["return"], ["{", "return", "}"])
    is_first = code.once(_first_null_returned) > code.position(handler)
    return "=" not in tokens and is_first and _MAY_BE_NULL.isdisjoint(code.heading)


def _first_null_returned(code: Reading) -> int:
    returned = (position for position in code.positions(_NULLS) if code.tokens[position - 1] == "return")
    return next(returned, len(code.tokens))


def _guards_a_wait(code: Reading, handler: Node) -> bool:
    """Where a handler cannot name an error, guarding a quick call is the usual way to say which one is expected."""
    return "await" in code.tokens[code.position(handler.parent or handler) : code.position(handler)]


def _only_throws_again(code: Reading, node: Node, handler: list[str], caught: list[str]) -> bool:
    """Before another handler, such a one lets an error past it."""
    said = [token for token in handler if token not in _NOTHING and token not in caught[-1:]]
    following = code.syntax.role(node.next_named_sibling)
    return said in (["raise"], ["throw"]) and following not in ("catch", "else", "comment")


def _in_narrow_handler(code: Reading, handler: list[str]) -> Fate | None:
    return Fate.SWALLOWED if _NOTHING.issuperset(handler) and not code.language.may_ignore_named_errors else None


def _in_broad_handler(code: Reading, body: Node | None, handler: list[str]) -> Fate | None:
    if body is None or _NOTHING.issuperset(handler):
        return Fate.SWALLOWED
    value = handler[handler.index("=") + 1 :] if "=" in handler[:3] else handler
    answer = set(value) - _NO_ANSWER
    if answer <= _FAILED:
        return Fate.IGNORED if answer else Fate.HIDDEN
    if len(handler) == _LONGEST_HANDLER or not _PASSES_ON.isdisjoint(handler):
        return None
    if any(prints_at(code, code.position(body) + offset) for offset in range(len(handler))):
        return Fate.PRINTED
    if code.language.handlers_catch_everything and not _gives_a_default(code, code.syntax.statements(body)[-1]):
        return None
    # A handler that only logs is how a loop or a callback keeps running.
    return Fate.OVERCAUGHT if "return" in handler or "=" in handler else None


def _logs_and_defaults(code: Reading, handler: Node, body: Node | None) -> bool:
    """Tell whether a handler logs once, perhaps rolls back, and gives a value that a call which worked could give."""
    *steps, last = code.syntax.statements(body) or [handler]
    logging = [step for step in steps if code.tokens_of(step)[-1:] != ["rollback"]]
    if len(logging) != 1 or not is_logging(code, code.position(logging[0])):
        return False
    if not _gives_a_default(code, last) or _is_documented(code, handler):
        return False
    return not _logs_at(code, logging[0], _MILD_LEVELS)


def _logs_at(code: Reading, node: Node | None, levels: frozenset[str]) -> bool:
    """Tell whether a statement, or the first one of a block, logs at one of these levels."""
    return any(token.lower().removeprefix("log") in levels for token in code.tokens_of(node, _LONGEST_CALLEE))


def _guards_against_bad_input(code: Reading, handler: Node, body: Node | None) -> bool:
    """Where a handler cannot name an error, a warning or a null after a quick call shows that one was expected."""
    if not code.language.handlers_catch_everything or _guards_a_wait(code, handler):
        return False
    answer = code.tokens_of(code.syntax.statements(body)[-1])
    return answer[-1] in _NULLS or _logs_at(code, body, _WARNING_LEVELS)


def _logged_result(code: Reading, body: Node | None) -> Fate:
    """An error value comes from one call, so a mere warning about it shows that it was expected."""
    return Fate.IGNORED if _logs_at(code, body, _WARNING_LEVELS) else Fate.LOGGED


def _gives_a_default(code: Reading, statement: Node) -> bool:
    answer = code.tokens_of(statement, _LONGEST_HANDLER)
    if answer[1:2] == ["="]:
        return answer[2:] in (["[", "]"], ["{", "}"])
    is_tail = code.language.returns_last_value or statement.type in ("call_expression", "macro_invocation")
    if answer == ["return"] or not ("return" in answer or is_tail):
        return False
    # The arguments of a type, and the keys of a record, say nothing about the value.
    values = re.sub(r"<.*>|[^\0]+\0(?::|=>)(?=\0)", "", "\0".join(answer)).split("\0")
    return all(token in _EMPTY_VALUE or "default" in words_of(token) for token in values if token)


def _is_documented(code: Reading, handler: Node) -> bool:
    """Tell whether the function's comments make the answer to a failure part of its contract."""
    for comment in code.comments:
        is_heading = comment.start_byte < handler.start_byte and code.position(comment) <= code.body_start + 1
        if "noqa" in code.text(comment) or (is_heading and re.search(_DESCRIBES_A_FAILURE, code.text(comment))):
            return True
    return False


def _in_callback(code: Reading, node: Node) -> Fate | None:
    position, body = code.position(node), field(node, "body")
    if code.tokens[max(0, position - 2) : position] != [".", "catch"] or code.syntax.role(body) != "block":
        return None
    if code.tokens_of(body, 3) != ["{", "}"]:
        return Fate.LOGGED if _logs_and_defaults(code, node, body) else None
    # Without a `then`, nothing waits for the result, and the call is meant to be fired and forgotten.
    call = node.parent.parent if node.parent else None
    return Fate.HIDDEN if "then" in code.tokens_of(call) else Fate.IGNORED


def _in_test(code: Reading, chain: Chain) -> Fate | None:
    """An error value that is tested, and then left alone."""
    if len(chain.arms) > 1 or chain.otherwise:
        return None
    condition, body = code.tokens_of(chain.arms[0].condition), code.tokens_of(chain.arms[0].body, _LONGEST_HANDLER)
    if body == ["{", "}"]:
        return None if _ERROR_NAMES.isdisjoint(map(str.lower, condition)) else Fate.SWALLOWED
    if condition != ["err", "!=", "nil"]:
        return None
    # A function that could pass the error on, and does not, has decided that it is harmless.
    if "error" not in code.heading and _logs_and_defaults(code, chain.arms[0].node, chain.arms[0].body):
        return _logged_result(code, chain.arms[0].body)
    # A bare `return` may hand back a named error.
    is_lost = body != ["{", "return", "}"] and _NO_ANSWER.issuperset(body)
    return Fate.IGNORED if is_lost else None


def _in_arm(code: Reading, arm: Node) -> Fate | None:
    pattern, value = code.tokens_of(field(arm, "pattern"), 3), field(arm, "value")
    is_any_error = len(pattern) == 2 and pattern[0] == "Err" and not pattern[1][0].isupper()
    # An arm above may deal with the errors that matter.
    if not is_any_error or code.tokens_of(arm.prev_named_sibling, 1) == ["Err"]:
        return None
    if _NOTHING.issuperset(code.tokens_of(value, 3)):
        return Fate.SWALLOWED
    return _logged_result(code, value) if _logs_and_defaults(code, arm, value) else None


def _in_results(code: Reading) -> Iterator[tuple[Node, Fate | None]]:
    if "Err" in code.vocabulary:
        yield from ((arm, _in_arm(code, arm)) for arm in code.marks["case"])
    if "_" in code.vocabulary:
        for node in (*code.marks["declare"], *code.marks["assign"]):
            yield node, _in_blank(code, node)
    if not code.language.fallible_calls.isdisjoint(code.vocabulary) or "ok" in code.vocabulary:
        for block in code.marks["block"]:
            yield from ((node, _in_bare_call(code, node)) for node in block.named_children)


def _in_blank(code: Reading, node: Node) -> Fate | None:
    """By custom a function's last result is its error."""
    value, targets = field(node, "right", "value"), code.tokens_of(field(node, "left", "pattern"))
    if value is None or targets[-1:] != ["_"] or (len(targets) > 1 and node.type == "let_declaration"):
        return None
    call = value.named_children[0] if value.type == "expression_list" else value
    if call.type != "call_expression":
        return Fate.SWALLOWED if code.tokens_of(value, 2) == ["err"] else None
    return Fate.SWALLOWED if _callee(code, call) in code.language.fallible_calls else Fate.DISCARDED


def _in_bare_call(code: Reading, statement: Node) -> Fate | None:
    call = code.syntax.bare(statement)
    if call is statement or call.type != "call_expression":
        return None
    # A call that fills in its argument leaves it half made when it fails.
    if _callee(code, call) in code.language.fallible_calls and "&" in code.tokens_of(field(call, "arguments")):
        return Fate.SWALLOWED
    return Fate.DISCARDED if _callee(code, call) in {"ok", *code.language.fallible_calls} else None


def _callee(code: Reading, call: Node) -> str:
    return code.tokens[code.end_position(field(call, "function") or call) - 1]


def _whose_fate_is(wanted: Fate) -> Callable[[Reading, FileReading], list[Match]]:
    return lambda code, file: [at(code, node) for node, fate in code.once(fates) if fate is wanted]


def _forced_values(code: Reading, file: FileReading) -> Iterator[Match]:
    forced = code.positions(code.language.forcing)
    if len(forced) > _MOST_FORCED:
        yield at_token(code, forced[0], size=len(forced))


def _handled(handler: str) -> str:
    return f"def load(path):\n    try:\n        return parse(path)\n    except {handler}\n"


_EXPECTED = _handled("FileNotFoundError:\n        return []")

SWALLOWED_ERROR = Rule(
    id="swallowed-error",
    criterion="changeability",
    title="An error is swallowed",
    problem="{subject} swallows an error without a word.",
    fix="Handle it, pass it on, or catch only the error that is expected and say why it is safe to ignore.",
    why="The program goes on as if the step had worked, and the failure shows up later, far from its cause.",
    example=Example(_handled("Exception:\n        pass"), _EXPECTED),
    find=_whose_fate_is(Fate.SWALLOWED),
    needs="block",
    changes_behaviour=True,
)

HIDDEN_FAILURE = Rule(
    id="hidden-failure",
    criterion="changeability",
    title="Any error becomes an empty answer",
    problem="{subject} turns any error into an empty answer.",
    fix="Catch only the error that is expected, and let the others reach the caller.",
    why='The caller cannot tell "there is nothing" from "it broke", and even a typo in the code looks like no data.',
    example=Example(_handled("Exception:\n        return []"), _EXPECTED),
    find=_whose_fate_is(Fate.HIDDEN),
    needs="block",
    style=True,
    changes_behaviour=True,
)

LOGGED_FAILURE = Rule(
    id="logged-failure",
    criterion="changeability",
    title="Any error is logged, and becomes a default",
    problem="{subject} logs any error and then returns a default, as if nothing had failed.",
    fix="Catch only the error that is expected, and let the others reach the caller, or say why a default is right.",
    why="The caller never sees the log. It takes the default for an answer, even if the cause is a typo in the code.",
    example=Example(_handled('Exception:\n        log.exception("load failed")\n        return []'), _EXPECTED),
    find=_whose_fate_is(Fate.LOGGED),
    needs="block",
    style=True,
    changes_behaviour=True,
)

QUIET_FAILURE = Rule(
    id="quiet-failure",
    criterion="changeability",
    title="An error is ignored, perhaps on purpose",
    problem="{subject} ignores an error without saying why.",
    fix="Say in a comment why that is safe, or handle the error.",
    why="It may well be right, but the next reader cannot tell which errors were thought of.",
    example=Example(_handled("Exception:\n        return False"), _EXPECTED),
    find=_whose_fate_is(Fate.IGNORED),
    needs="block",
    changes_behaviour=True,
    weight=0,
    haste=1,
)

BROAD_HANDLER = Rule(
    id="broad-handler",
    criterion="changeability",
    title="A handler answers for every kind of error",
    problem="{subject} catches every error, and goes on with an answer of its own.",
    fix="Catch only the errors that are expected, and let the others reach the caller.",
    why="A mistake in the code gets the same answer as the failure that was expected, and so goes unnoticed.",
    example=Example(_handled("Exception:\n        return cached(path)"), _EXPECTED),
    find=_whose_fate_is(Fate.OVERCAUGHT),
    needs="catch",
    changes_behaviour=True,
    weight=0,
    haste=2,
)

PRINTED_ERROR = Rule(
    id="printed-error",
    criterion="changeability",
    title="An error is only printed",
    problem="{subject} prints an error instead of handling it.",
    fix="Pass the error on, or report it through the project's logger.",
    why="The caller goes on as if the step had worked, and the message lands where nobody may be looking.",
    example=Example(_handled("Exception as error:\n        print(error)"), _EXPECTED),
    find=_whose_fate_is(Fate.PRINTED),
    needs="catch",
    changes_behaviour=True,
    weight=0,
    haste=2,
)

DISCARDED_ERROR = Rule(
    id="discarded-error",
    criterion="changeability",
    title="A result that may be an error is discarded",
    problem="{subject} discards the result of a call that may have failed.",
    fix="Check it, or say in a comment why the call cannot fail.",
    why="If the call fails, nothing says so.",
    example=Example(
        "fn save(order: Order) {\n    let _ = order.store();\n}\n",
        "fn save(order: Order) -> Result<()> {\n    order.store()\n}\n",
        "rs",
    ),
    find=_whose_fate_is(Fate.DISCARDED),
    needs="block",
    weight=0,
    changes_behaviour=True,
    haste=1,
)

NEEDLESS_HANDLER = Rule(
    id="needless-handler",
    criterion="simplicity",
    title="A handler only throws the error again",
    problem="{subject} catches an error only to throw it again.",
    fix="Remove the handler.",
    why="It looks like handling, and does nothing.",
    example=Example(_handled("OSError:\n        raise"), "def load(path):\n    return parse(path)\n"),
    find=_whose_fate_is(Fate.THROWN_AGAIN),
    needs="catch",
    weight=0,
    haste=2,
    is_linted=True,
)

FORCED_VALUES = Rule(
    id="forced-values",
    criterion="changeability",
    title="Several values that may be missing are forced",
    problem="{subject} forces {size} values that may be missing, and any of them can crash it.",
    fix="Pass the failure on to the caller.",
    why="Each one turns a failure that the caller could handle into a crash.",
    example=Example(
        "fn port(path: &Path) -> u16 {\n    read(path).unwrap().get(PORT).unwrap().parse().unwrap()\n}\n",
        "fn port(path: &Path) -> Result<u16> {\n    Ok(read(path)?.get(PORT).context(NO_PORT)?.parse()?)\n}\n",
        "rs",
    ),
    find=_forced_values,
    needs="function",
    changes_behaviour=True,
    weight=0,
    haste=2,
)
