"""Values that logic depends on, written out again and again instead of named."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from boyscout.redact import SECRET_WORDS
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.reading import Reading
from boyscout.syntax.tokens import QUOTE

_PLAIN_NUMBERS = frozenset((*range(11), 12, 16, 24, 32, 60, 64, 100, 128, 255, 256, 1000, 1024, 0.5))
_HTTP_STATUSES = frozenset((200, 201, 204, 301, 302, 304, 400, 401, 403, 404, 405, 500))
_EQUALITY = ("==", "===", "!=", "!==", "equals")
_TYPE_NAMES = frozenset(("string", "number", "function", "object", "undefined", "boolean", "symbol", "__main__"))
_OPERATORS = frozenset(
    ("*", "/", "%", "+", "-", "<", ">", "<=", ">=", "==", "!=", "===", "!==", "*=", "/=", "+=", "-=")
)
_LONGEST_DECLARATION = 100
_LONGEST_SUM = 4
_SMALL_NUMBERS = frozenset("123456789")
_KINDS_OF_THING = ("status", "state", "type", "kind", "mode", "role", "tier", "category")
_MOST_SHOWN = 6
_SHORTEST_STRING = 4
_LONGEST_SHOWN = 40
_NEAR = 4


def signs(readings: Sequence[Reading]) -> Iterator[tuple[int, RuleMatch]]:
    uses = {index: _magic_positions(each) for index, each in enumerate(readings) if each.span.function}
    totals = Counter(readings[index].tokens[position] for index, positions in uses.items() for position in positions)
    secrets = {each for index, positions in uses.items() for each in _secrets(readings[index].tokens, positions)}
    for index, positions in uses.items():
        reading = readings[index]
        firsts = {reading.tokens[position]: position for position in reversed(positions)}
        repeated = ((token, position) for token, position in firsts.items() if totals[token] > 1)
        for token, at in repeated:
            shown = "the value on this line" if token in secrets else token + (QUOTE if token[0] == QUOTE else "")
            yield index, reading.sign_at("magic-value", at, shown, totals[token])
        yield from ((index, sign) for sign in _numbers(reading, positions))
    blocks = ((index, reading) for index, reading in enumerate(readings) if reading.span.kind == "block")
    yield from ((index, sign) for index, reading in blocks for sign in _constants(reading))


def _numbers(reading: Reading, magic: list[int]) -> Iterator[RuleMatch]:
    tokens = reading.tokens
    assigned = Counter(tokens[at - 2] for at in magic if tokens[at - 1] == "=")
    # A variable that is given one number names it. One that is given several names none of them.
    chosen = (
        at for at in magic if tokens[at - 1] == "=" and assigned[tokens[at - 2]] > 1 and _is_bound(reading, at - 2)
    )
    positions = [*chosen, *_codes(reading), *(at for at in magic if _is_operand(tokens, at))]
    if numbers := sorted({tokens[at] for at in positions}):
        yield reading.sign_at("magic-numbers", min(positions), ", ".join(numbers[:_MOST_SHOWN]), len(numbers))


def _is_bound(reading: Reading, position: int) -> bool:
    """Whether a name is the target of an assignment, and not the label of an argument."""
    return any(node.start_byte == reading.starts[position] for node in reading.marks["assign"][:_LONGEST_DECLARATION])


def _codes(reading: Reading) -> Iterator[int]:
    """Even a small number needs a name where it stands for a kind of thing."""
    tokens = reading.tokens
    for at in reading.positions(_SMALL_NUMBERS) if reading.marks["binary"] else ():
        if tokens[at - 1] in _EQUALITY and tokens[at - 2].lower().endswith(_KINDS_OF_THING):
            yield at


def _is_operand(tokens: list[str], position: int) -> bool:
    """Numbers that only meet one another, as in `limit = 5 * 60`, spell out one value and may well name it."""
    if tokens[position][0] == QUOTE:
        return False
    ways = (range(position - 1, 0, -2), range(position + 1, len(tokens) - 1, 2))
    return any(_meets_a_name(tokens, way[:_LONGEST_SUM]) for way in ways)


def _meets_a_name(tokens: list[str], way: range) -> bool:
    operators = takewhile(lambda at: tokens[at] in _OPERATORS, way)
    beyond = (tokens[at + way.step // 2] for at in operators)
    return any(token[0].isalpha() or token[0] in "_$@]" for token in beyond if token != "return")


def _constants(reading: Reading) -> Iterator[RuleMatch]:
    """Each name that is given one literal, as the name, a space and the literal."""
    tokens = reading.tokens if len(reading.tokens) < _LONGEST_DECLARATION else []
    for position in reading.positions(frozenset("=")) if tokens else ():
        name, value, following = tokens[position - 1], *[*tokens[position + 1 : position + 3], "", ""][:2]
        name = next((token for token in reversed(tokens[:position][-4:]) if token.isupper()), name)
        if value and following not in _OPERATORS and (_is_magic_string(value) or _is_magic_number(value)):
            yield reading.sign_at("constant", position, f"{name} {value.lstrip(QUOTE)}")


def _secrets(tokens: list[str], positions: list[int]) -> Iterator[str]:
    """Values that must not be quoted alone: masking knows a secret by the name beside it, or by all of its length."""
    for at in positions:
        beside = " ".join(tokens[max(0, at - _NEAR) : at]).lower()
        if len(tokens[at]) > _LONGEST_SHOWN or any(word in beside for word in SECRET_WORDS):
            yield tokens[at]


def _is_magic_number(token: str) -> bool:
    try:
        value = float(token.removesuffix("f64").removesuffix("f32").rstrip("_fFlLuUdDmMn"))
    except ValueError:
        return False
    return token[0].isdigit() and value not in _PLAIN_NUMBERS and value not in _HTTP_STATUSES


def _is_magic_string(token: str) -> bool:
    return token[0] == QUOTE and len(token) > _SHORTEST_STRING and token[1:] not in _TYPE_NAMES


def _magic_positions(reading: Reading) -> list[int]:
    """A function without decisions or arithmetic holds data, where values repeat by nature."""
    if not reading.marks["binary"] and "equals" not in reading.vocabulary:
        return []
    numbers = frozenset(token for token in reading.vocabulary if token[0].isdigit() and _is_magic_number(token))
    compared = (position + 1 for position in reading.positions(frozenset(_EQUALITY)))
    strings = [position for position in compared if any(map(_is_magic_string, reading.tokens[position : position + 1]))]
    return [position for position in reading.positions(numbers) if position >= reading.body_start] + strings
