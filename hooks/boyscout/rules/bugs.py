"""Code that is probably wrong, rather than badly written. These are findings, and touch no score."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at, at_token
from boyscout.rules.names import words_of
from boyscout.syntax.nodes import field, operator
from boyscout.syntax.reading import ACCESSORS, Reading
from boyscout.syntax.tokens import QUOTE

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


_COMPARISONS = ("==", "===", "<", ">", "<=", ">=", "is", "&&", "||", "and", "or")
_SIDE_EFFECTS = frozenset(("++", "--", "<-", "await", "yield"))
_LOGGERS = word_set(
    """print println printf puts log debug info warn warning error exception critical trace Print Println Printf Debug
    Debugf Info Infof Warn Warnf Fatalf WriteLine LogDebug LogInformation LogWarning LogError error_log"""
)
_SECRETS = word_set("password passwd secret apikey secretkey privatekey accesstoken authtoken apitoken")
_ABOUT_A_SECRET = word_set("has is use need needs ask mask masked redacted hash hashed no show hide")
_FORMATTERS = word_set("format Format formatted Sprintf sprintf str String")
_TESTS = word_set("? if == === != !== is ! not in")
_ONLY_A_PART = ACCESSORS | {"[", ":", "=", "=>"}
_RUN_ANYWAY = ("function", "class", "catch", "else", "case")
_NOT_RUN = ("labeled_statement", "ensure", "empty_statement", "break_statement", "variable_declaration", "preproc")


def _identical_branches(code: Reading, file: FileReading) -> Iterator[Match]:
    for arms, otherwise in code.chains:
        if len(arms) == 1 and otherwise:
            taken, rest = code.syntax.statements(arms[0].body), code.syntax.statements(otherwise)
            if taken and len(taken) == len(rest) and all(map(code.is_same, taken, rest)):
                yield at(code, arms[0].node)
    first_value = 0 if code.language.condition_in_the_middle else 1
    for node in code.marks["ternary"]:
        parts = code.syntax.parts(node)
        if len(parts) == 3 and code.is_same(parts[first_value], parts[2]):
            yield at(code, node)


def _is_pure(code: Reading, node: Node) -> bool:
    source = code.text(node) if node.descendant_count < 100 else "("
    return "(" not in source and _SIDE_EFFECTS.isdisjoint(code.tokens_of(node))


def _self_comparison(code: Reading, file: FileReading) -> Iterator[Match]:
    for node in code.marks["binary"]:
        sides = node.named_children
        if len(sides) != 2 or operator(node) not in _COMPARISONS or not code.is_same(*sides):
            continue
        is_variable = code.text(sides[0]).lstrip("$")[:1].isalpha()
        if is_variable and _is_pure(code, node) and not _tests_for_nan(code, node):
            yield at(code, node)


def _tests_for_nan(code: Reading, comparison: Node) -> bool:
    """Only NaN differs from itself. With members or items on both sides, a slip is likelier unless NaN is mentioned."""
    if operator(comparison) not in ("==", "==="):
        return False
    if code.syntax.role(comparison.named_children[0]) == "name":
        return True
    return any("nan" in words_of(code.text(node).replace("NaN", "Nan")) for node in code.span.nodes)


def _repeated_condition(code: Reading, file: FileReading) -> Iterator[Match]:
    for arms, _ in code.chains:
        seen: set[str] = set()
        for node, condition, _ in arms:
            if len(arms) == 1 or not _is_pure(code, condition):
                continue
            if code.text(condition) in seen and not field(node, "initializer"):
                yield at(code, condition)
            seen.add(code.text(condition))


def _unreachable_code(code: Reading, file: FileReading) -> Iterator[Match]:
    for jump in code.marks["jump"]:
        statement = jump.parent if jump.parent and jump.parent.type == "expression_statement" else jump
        following = statement.next_named_sibling
        while code.syntax.role(following) == "comment" and following:
            following = following.next_named_sibling
        if following and code.syntax.role(statement.parent) == "block" and _would_run(code, following):
            yield at(code, following)


def _would_run(code: Reading, node: Node) -> bool:
    """A `yield` after a `return` makes a generator, and declarations are hoisted."""
    is_declaration = node.type.endswith(("_item", "_declaration")) and node.type.startswith(
        ("function", "generator", "type", "interface")
    )
    if is_declaration or code.syntax.role(node) in _RUN_ANYWAY or node.type.startswith(_NOT_RUN):
        return False
    return code.tokens_of(node, 1) not in (["yield"], [])


def _is_secret(name: str) -> bool:
    words = words_of(name) if name.lstrip("$@").isidentifier() else []
    if not words or words[0] in _ABOUT_A_SECRET:
        return False
    return words[-1] in _SECRETS or "".join(words[-2:]) in _SECRETS


def _interpolated(token: str) -> list[str]:
    if not token.startswith((QUOTE + "f", QUOTE + "`", QUOTE + "$")) and "$" not in token and "#{" not in token:
        return []
    braced = [part.partition("}")[0].rpartition(".")[2] for part in token.split("{")[1:]]
    return braced + [part.partition(" ")[0] for part in token.split("$")[1:]]


def _logged_secret(code: Reading, file: FileReading) -> Iterator[Match]:
    loggers = code.positions(_LOGGERS)
    for node in code.marks["arguments"] if loggers else ():
        if code.tokens[code.position(node) - 1] in _LOGGERS and (name := _passed_secret(code, node)):
            yield at(code, node, name)
    for position in loggers:
        if name := _secret_in_macro(code, position):
            yield at_token(code, position, name)


def _passed_secret(code: Reading, arguments: Node) -> str:
    """A secret that is only measured, masked or tested is not written out."""
    for argument in code.syntax.parts(arguments):
        tokens, start = code.tokens_of(argument, 40), code.position(argument)
        calls = {token for index, token in enumerate(tokens, start) if index in code.called and token[0].isalpha()}
        is_written = calls <= _FORMATTERS and _TESTS.isdisjoint(tokens)
        if is_written and (name := next(filter(_is_secret, _values(tokens)), "")):
            return name
    return ""


def _values(tokens: list[str]) -> Iterator[str]:
    """The names, keys and placeholders whose values an expression holds."""
    for token, following in pairwise([*tokens, ""]):
        if token[0] == QUOTE:
            yield from [token[1:]] if following == "]" else _interpolated(token)
        elif following not in _ONLY_A_PART:
            yield token


def _secret_in_macro(code: Reading, position: int) -> str:
    following = code.tokens[position + 1 : position + 4]
    if len(following) < 2 or following[0] != "!" or following[1][0] != QUOTE:
        return ""
    end = code.end_of_row(code.row_of(position))
    values = [*_interpolated(QUOTE + "f" + following[1]), *code.tokens[position + 3 : end][-1:]]
    return next(filter(_is_secret, values), "")


IDENTICAL_BRANCHES = Rule(
    id="identical-branches",
    criterion="",
    title="Both branches do the same",
    problem="Both branches of this condition do the same.",
    fix="Correct the branch that was meant to differ, or drop the condition.",
    why="One branch was probably copied from the other and never edited.",
    example=Example("fee = FAST if express else FAST\n", "fee = FAST if express else SLOW\n"),
    find=_identical_branches,
    in_tests=True,
)

REPEATED_CONDITION = Rule(
    id="repeated-condition",
    criterion="",
    title="A chain tests one condition twice",
    problem="An earlier branch has the same condition, so this one never runs.",
    fix="Correct the second condition, or remove its branch.",
    why="The second test was probably meant to be another.",
    example=Example(
        "if paid:\n    ship()\nelif paid:\n    remind()\n", "if paid:\n    ship()\nelif late:\n    remind()\n"
    ),
    find=_repeated_condition,
    needs="if",
    in_tests=True,
)

UNREACHABLE_CODE = Rule(
    id="unreachable-code",
    criterion="",
    title="A statement can never run",
    problem="This never runs: the statement before it always leaves.",
    fix="Move it above the statement that leaves, or remove it.",
    why="Whatever it was meant to do is not done.",
    example=Example(
        "def read(file):\n    return file.text\n    file.close()\n",
        "def read(file):\n    with file:\n        return file.text\n",
    ),
    find=_unreachable_code,
    needs="jump",
    in_tests=True,
)

SELF_COMPARISON = Rule(
    id="self-comparison",
    criterion="",
    title="A value is compared with itself",
    problem="Both sides of this operator are the same.",
    fix="Correct the side that was meant to differ.",
    why="The answer never varies. `x == x` on a plain name is taken for a test for NaN, and left alone.",
    example=Example("is_same = old.size == old.size\n", "is_same = old.size == new.size\n"),
    find=_self_comparison,
    needs="binary",
)

LOGGED_SECRET = Rule(
    id="logged-secret",
    criterion="",
    title="A credential is written to a log",
    problem="`{detail}` looks like a credential, and is written to a log or the console.",
    fix="Leave it out of the message, or mask it.",
    why="Logs are kept longer, and read by more people, than credentials should be.",
    example=Example('log.info("signing in with %s", password)\n', 'log.info("signing in as %s", name)\n'),
    find=_logged_secret,
)
