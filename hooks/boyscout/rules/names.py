"""Names that say nothing, or are spelt unlike those around them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Limits, Match, Rule, at
from boyscout.syntax.nodes import name_of
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


_PLACEHOLDERS = word_set("foo baz stuff thing things asdf blah")
_SCRATCH_NAMES = word_set("tmp temp arr lst obj val flag ret")
_CUSTOMARY_LETTERS = word_set("i j k x y z _")
_FILLERS = word_set("do my it")
_NUMBERED_WORDS = word_set("tmp temp data var val res result flag func helper thing")
_LEAST_CUSTOM = 3
_SHARE_OF_STRAYS = 3
_MOST_SHOWN = 4


def words_of(name: str) -> list[str]:
    """The words of a name, in lower case, whether underscores or capitals part them."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def _casing(name: str) -> str:
    core = name.strip("_$")
    if not core[:1].islower():
        return ""
    if core.islower():
        return "snake" if "_" in core else ""
    return "" if "_" in core else "camel"


def _defined(code: Reading) -> dict[str, Node]:
    """The names that a function's author chose. A method's may be dictated by what it overrides."""
    function = code.span.function
    if function is None:
        return {}
    names: dict[str, Node] = {}
    for name, node in code.bindings:
        if name.lstrip("$").isidentifier():
            names.setdefault(name, node)
    if not code.span.owner or code.language.casing == "camel":
        names[name_of(function)] = function
    return names


def _casings(file: FileReading) -> Counter[str]:
    return Counter(_casing(name) for code in file.readings for name in code.once(_defined))


def _naming_style(code: Reading, file: FileReading) -> Iterator[Match]:
    for name, node in code.once(_defined).items():
        casing = _casing(name)
        if casing and casing != code.language.casing and _is_stray(casing, file):
            yield at(code, node, name)
            return


def _is_stray(casing: str, file: FileReading) -> bool:
    custom = file.once(_casings)
    others = custom["camel" if casing == "snake" else "snake"]
    if file.language.casing:
        return others >= custom[casing]
    return others >= max(_LEAST_CUSTOM, _SHARE_OF_STRAYS * custom[casing])


@lru_cache(maxsize=10_000)
def _is_vague(name: str) -> bool:
    words = words_of(name)
    if len(words) == 2 and words[0] in _NUMBERED_WORDS and words[1].isdigit():
        return len(words[1]) == 1
    said = {word for word in words if not word.isdigit()} - _FILLERS
    return bool(said) and said <= _PLACEHOLDERS


def _is_numbered_twin(name: str, names: dict[str, Node]) -> bool:
    return name.endswith("2") and name[:-1] in names and name[:-1] + "1" not in names


def _cryptic_names(code: Reading, file: FileReading) -> Iterator[Match]:
    names = code.once(_defined)
    letters = sorted(name for name in names if _is_cryptic(name.lstrip("$")))
    if len(letters) > 1 and not code.language.has_terse_names:
        yield at(code, names[letters[0]], ", ".join(letters[:_MOST_SHOWN]), len(letters))


def _is_cryptic(name: str) -> bool:
    return name in _SCRATCH_NAMES or (len(name) == 1 and name not in _CUSTOMARY_LETTERS)


def _vague_names(code: Reading, file: FileReading) -> Iterator[Match]:
    names = code.once(_defined)
    if vague := sorted(name for name in names if _is_vague(name) or _is_numbered_twin(name, names)):
        yield at(code, names[vague[0]], ", ".join(vague[:_MOST_SHOWN]))


VAGUE_NAME = Rule(
    id="vague-name",
    criterion="readability",
    title="A name is only a placeholder",
    problem="{subject} uses names that say nothing: {detail}.",
    fix="Name each for what it holds or does.",
    why="The reader has to trace where the value came from in order to learn what it is.",
    example=Example(
        "def due(data):\n    data2 = unpaid(data)\n    return sum(data2)\n",
        "def due(bills):\n    open_bills = unpaid(bills)\n    return sum(open_bills)\n",
    ),
    find=_vague_names,
    needs="function",
    weight=0,
    haste=2,
)

CRYPTIC_NAMES = Rule(
    id="cryptic-names",
    criterion="readability",
    title="Several variables have a letter or a stub for a name",
    problem="{subject} has {size} variables whose names say nothing: {detail}.",
    fix="Name each for what it holds.",
    why="The reader has to keep in mind what each one stands for.",
    example=Example(
        "def due(order):\n    n = order.net()\n    t = order.tax()\n    p = order.paid()\n    return n + t - p\n",
        "def due(order):\n    return order.net() + order.tax() - order.paid()\n",
    ),
    find=_cryptic_names,
    needs="function",
    limits=Limits("letters", 2),
    weight=0,
    haste=2,
)

NAMING_STYLE = Rule(
    id="naming-style",
    criterion="idiom",
    title="A name is cased unlike its neighbours",
    problem="`{detail}` is not spelt like the names around it.",
    fix="Use the casing that the rest of the file uses.",
    why="With two conventions in a file, nobody can guess how a name is spelt.",
    example=Example(
        "def order_size(order):\n    lineCount = len(order)\n    return lineCount\n",
        "def order_size(order):\n    line_count = len(order)\n    return line_count\n",
    ),
    find=_naming_style,
    needs="function",
    weight=0,
    haste=2,
    is_linted=True,
)
