"""Code that is probably wrong, rather than badly written."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from boyscout.languages import word_set
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import Chain, field, operator
from boyscout.syntax.reading import ACCESSORS, Reading
from boyscout.syntax.tokens import QUOTE

_COMPARISONS = ("==", "===", "<", ">", "<=", ">=", "is", "&&", "||", "and", "or")
_SIDE_EFFECTS = frozenset(("++", "--", "<-", "await", "yield"))
_LOGGERS = word_set(
    """print println printf puts log debug info warn warning error exception critical trace Print Println Printf Debug
    Debugf Info Infof Warn Warnf Fatalf WriteLine LogDebug LogInformation LogWarning LogError error_log"""
)
_SECRETS = ("password", "passwd", "secret", "apikey", "secretkey", "privatekey", "accesstoken", "authtoken", "apitoken")
_ABOUT_A_SECRET = ("has", "is", "use", "need", "ask", "mask", "redact", "hash", "no", "show", "hide")
_FORMATTERS = word_set("format Format formatted Sprintf sprintf str String")
_TESTS = word_set("? if == === != !== is ! not in")
_ONLY_A_PART = ACCESSORS | {"[", ":", "=", "=>"}
_RUN_ANYWAY = ("function", "class", "catch", "else", "case")
_NOT_RUN = ("labeled_statement", "ensure", "empty_statement", "break_statement", "variable_declaration", "preproc")


def signs(reading: Reading) -> Iterator[RuleMatch]:
    for chain in reading.chains:
        yield from _chain_bugs(reading, chain)
    yield from _unreachable(reading)
    for node in reading.marks["binary"]:
        if operator(node) in _COMPARISONS and _has_same_sides(reading, node):
            yield reading.sign("self-comparison", node)
    yield from (
        reading.sign("identical-branches", node) for node in reading.marks["ternary"] if _is_moot(reading, node)
    )
    yield from _logged_secrets(reading)


def _is_moot(reading: Reading, ternary: Node) -> bool:
    parts = reading.syntax.parts(ternary)
    return len(parts) == 3 and reading.is_same(parts[0 if reading.syntax.language.name == "python" else 1], parts[2])


def _is_pure(reading: Reading, node: Node) -> bool:
    source = reading.text(node) if node.descendant_count < 100 else "("
    return "(" not in source and _SIDE_EFFECTS.isdisjoint(reading.tokens_of(node))


def _has_same_sides(reading: Reading, node: Node) -> bool:
    sides = node.named_children
    if len(sides) != 2 or not reading.is_same(*sides) or not _is_pure(reading, node):
        return False
    return reading.tokens_of(sides[0], 1)[0][0].isalpha() or reading.text(sides[0]).startswith("$")


def _chain_bugs(reading: Reading, chain: Chain) -> Iterator[RuleMatch]:
    if len(chain.arms) == 1 and chain.otherwise:
        taken, rest = reading.syntax.statements(chain.arms[0].body), reading.syntax.statements(chain.otherwise)
        if taken and len(taken) == len(rest) and all(map(reading.is_same, taken, rest)):
            yield reading.sign("identical-branches", chain.arms[0].node)
    seen: set[str] = set()
    for arm in chain.arms if len(chain.arms) > 1 else ():
        condition = reading.text(arm.condition) if _is_pure(reading, arm.condition) else ""
        if condition in seen and condition and not field(arm.node, "initializer"):
            yield reading.sign("repeated-condition", arm.condition)
        seen.add(condition)


def _unreachable(reading: Reading) -> Iterator[RuleMatch]:
    jumps = {node.end_byte for node in reading.marks["jump"]}
    for block in reading.marks["block"] if jumps else ():
        for statement, following in pairwise(reading.syntax.parts(block)):
            if _is_jump(reading, statement, jumps) and _would_run(reading, following):
                yield reading.sign("unreachable-code", following)
                break


def _is_jump(reading: Reading, statement: Node, jumps: set[int]) -> bool:
    end = statement.end_byte
    return (end in jumps or end - 1 in jumps) and reading.syntax.role(reading.syntax.bare(statement)) == "jump"


def _would_run(reading: Reading, node: Node) -> bool:
    """A `yield` after a `return` makes a generator, and declarations are hoisted."""
    is_declaration = node.type.endswith(("_item", "_declaration")) and node.type.startswith(
        ("function", "generator", "type", "interface")
    )
    if is_declaration or reading.syntax.role(node) in _RUN_ANYWAY or node.type.startswith(_NOT_RUN):
        return False
    return reading.tokens_of(node, 1) not in (["yield"], [])


def _is_secret(name: str) -> bool:
    plain = name.lower().replace("_", "").lstrip("$@")
    return plain.endswith(_SECRETS) and plain.isalnum() and not plain.startswith(_ABOUT_A_SECRET)


def _interpolated(token: str) -> list[str]:
    if not token.startswith((QUOTE + "f", QUOTE + "`", QUOTE + "$")) and "$" not in token and "#{" not in token:
        return []
    braced = [part.partition("}")[0].rpartition(".")[2] for part in token.split("{")[1:]]
    return braced + [part.partition(" ")[0] for part in token.split("$")[1:]]


def _logged_secrets(reading: Reading) -> Iterator[RuleMatch]:
    if _LOGGERS.isdisjoint(reading.vocabulary):
        return
    for node in reading.marks["arguments"]:
        if reading.tokens[reading.position(node) - 1] in _LOGGERS and (name := _passed_secret(reading, node)):
            yield reading.sign("logged-secret", node, name)
    for position in reading.positions(_LOGGERS) if reading.syntax.language.name == "rust" else ():
        if name := _secret_in_macro(reading, position):
            yield reading.sign_at("logged-secret", position, name)


def _passed_secret(reading: Reading, arguments: Node) -> str:
    """A secret that is only measured, masked or tested is not written out."""
    for argument in reading.syntax.parts(arguments):
        tokens, start = reading.tokens_of(argument, 40), reading.position(argument)
        calls = {token for at, token in enumerate(tokens, start) if at in reading.called and token[0].isalpha()}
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


def _secret_in_macro(reading: Reading, position: int) -> str:
    following = reading.tokens[position + 1 : position + 4]
    if len(following) < 2 or following[0] != "!" or following[1][0] != QUOTE:
        return ""
    end = reading.end_of_row(reading.row_of(position))
    values = [*_interpolated(QUOTE + "f" + following[1]), *reading.tokens[position + 3 : end][-1:]]
    return next(filter(_is_secret, values), "")
