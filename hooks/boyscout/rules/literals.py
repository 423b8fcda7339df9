"""Values that logic depends on, written out instead of named."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Limits, Match, Rewriting, Rule, Site, at_token
from boyscout.rules.names import words_of
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_PLAIN_NUMBERS = frozenset((*range(11), 12, 16, 24, 32, 60, 64, 100, 128, 255, 256, 365, 1000, 1024, 3600, 86400, 0.5))
_HTTP_STATUSES = frozenset((200, 201, 204, 301, 302, 304, 400, 401, 403, 404, 405, 500))
_EQUALITY = ("==", "===", "!=", "!==", "equals")
_OPERATORS = frozenset(
    ("*", "/", "%", "+", "-", "<", ">", "<=", ">=", "==", "!=", "===", "!==", "*=", "/=", "+=", "-=")
)
_LONGEST_DECLARATION = 100
_LONGEST_SUM = 4
_SMALL_NUMBERS = frozenset("123456789")
_KINDS_OF_THING = word_set("status state type kind mode role tier category")
_MOST_SHOWN = 6
_CONSTANT = r"""(?m)\b(\w+)(?:: ?[\w&' ]+| \w+)? = (?:["']([^"'\n]{4,})["']|(\d[\d_.]*))[;,]?$"""


def _magic_numbers(code: Reading, file: FileReading) -> Iterator[Match]:
    """A function without decisions or arithmetic holds data. In one with comments, those may explain the numbers."""
    if not code.marks["binary"] or any(code.position(comment) >= code.body_start for comment in code.marks["comment"]):
        return
    tokens, magic = code.tokens, _magic_positions(code)
    positions = [position for position in magic if _is_operand(tokens, position)]
    assigned = [position for position in magic if tokens[position - 1] == "="]
    names = Counter(tokens[position - 2] for position in assigned)
    # A variable that is given one number names it. One that is given several names none of them.
    positions += [
        position for position in assigned if names[tokens[position - 2]] > 1 and _is_bound(code, position - 2)
    ]
    positions += _codes(code)
    if numbers := sorted({tokens[position] for position in positions}):
        yield at_token(code, min(positions), ", ".join(numbers[:_MOST_SHOWN]), len(numbers))


def _is_bound(code: Reading, position: int) -> bool:
    """Whether a name is the target of an assignment, and not the label of an argument."""
    return any(node.start_byte == code.starts[position] for node in code.marks["assign"][:_LONGEST_DECLARATION])


def _codes(code: Reading) -> Iterator[int]:
    """Even a small number needs a name where it stands for a kind of thing."""
    tokens = code.tokens
    for position in code.positions(_SMALL_NUMBERS):
        if tokens[position - 1] in _EQUALITY and not _KINDS_OF_THING.isdisjoint(words_of(tokens[position - 2])[-1:]):
            yield position


def _is_operand(tokens: list[str], position: int) -> bool:
    """Numbers that only meet one another, as in `limit = 5 * 60`, spell out one value and may well name it."""
    ways = (range(position - 1, 0, -2), range(position + 1, len(tokens) - 1, 2))
    return any(_meets_a_name(tokens, way[:_LONGEST_SUM]) for way in ways)


def _meets_a_name(tokens: list[str], way: range) -> bool:
    operators = takewhile(lambda position: tokens[position] in _OPERATORS, way)
    beyond = (tokens[position + way.step // 2] for position in operators)
    return any(token[0].isalpha() or token[0] in "_$@]" for token in beyond if token != "return")


def _is_magic_number(token: str) -> bool:
    try:
        value = float(token.removesuffix("f64").removesuffix("f32").rstrip("_fFlLuUdDmMn"))
    except ValueError:
        return False
    return token[0].isdigit() and value not in _PLAIN_NUMBERS and value not in _HTTP_STATUSES


def _magic_positions(code: Reading) -> list[int]:
    numbers = frozenset(token for token in code.vocabulary if token[0].isdigit() and _is_magic_number(token))
    return [position for position in code.positions(numbers) if position >= code.body_start]


def _unnamed_constants(change: Rewriting) -> Iterator[tuple[Site, Match]]:
    for old, new in change.edited.items():
        lost = set(re.findall(r"\w+", old.text)).difference(re.findall(r"\w+", new.text))
        for name, value in _constants(old, lost):
            is_named_anew = re.search(rf"\b[A-Z][A-Z\d_]+\b[^=\n]*= [\"']?{re.escape(value)}", new.text)
            if _count(value, new.text) > _count(value, old.text) and not is_named_anew:
                line = new.text.count("\n", 0, new.text.index(value))
                yield new, Match(line, line, name)


def _constants(site: Site, names: set[str]) -> Iterator[tuple[str, str]]:
    """Those of the names that the file, outside its functions, gives one literal."""
    outline = site.outline
    for unit in outline.units if names else ():
        declarations = outline.text_of(unit) if unit.kind == "block" else ""
        if not any(name in declarations for name in names):
            continue
        for name, string, number in re.findall(_CONSTANT, declarations):
            if name in names and (string or _is_magic_number(number)):
                yield name, string or number


def _count(value: str, code: str) -> int:
    before, after = (r"(?<![\w.])", r"(?![\w.])") if value[:1].isdigit() else ("[\"']", "[\"']")
    return len(re.findall(before + re.escape(value) + after, code))


_NAMED = "LATE_DAYS = 45\n\n\ndef is_late(bill):\n    return bill.age > LATE_DAYS\n"


MAGIC_NUMBERS = Rule(
    id="magic-numbers",
    criterion="changeability",
    title="A function computes with several unnamed numbers",
    problem="{subject} computes with unnamed numbers: {detail}.",
    fix="Give each a name that says what it stands for.",
    why="Nothing says where the numbers come from, or what else must change with them.",
    example=Example(
        "def postage(weight):\n    return weight * 1.35 + 12.99 if weight > 31.5 else weight * 0.85\n",
        "def postage(weight):\n    return weight * FREIGHT + FEE if weight > HEAVY else weight * LIGHT\n",
    ),
    find=_magic_numbers,
    needs="function",
    limits=Limits("numbers", 3, nit=0, major=20, step=1, growth=2),
    haste=1,
)

UNNAMED_CONSTANT = Rule(
    id="unnamed-constant",
    criterion="changeability",
    title="A constant gave way to its value",
    problem="{subject} writes out the value of `{detail}`, which it used to call by name.",
    fix="Use the named constant.",
    why="The name said what the value is for, and kept it in one place.",
    example=Example("def is_late(bill):\n    return bill.age > 45\n", _NAMED),
    compare=_unnamed_constants,
)
