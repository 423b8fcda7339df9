"""What a function does to the world outside it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from boyscout.languages import Language
from boyscout.rules.base import Example, Match, Rule, at, at_token
from boyscout.syntax.reading import ACCESSORS, Reading
from boyscout.syntax.tokens import QUOTE

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_KINDS = {
    "console": "the console",
    "files": "files",
    "network": "the network",
    "database": "a database",
    "programs": "other programs",
    "clock": "the clock",
    "environment": "the environment",
}
_AMBIENT = ("clock", "environment")
_ADDRESSES = ("http://", "https://", "postgres://", "postgresql://", "mysql://", "jdbc:", "mongodb://", "redis://")
_FOLDERS = ("/home/", "/Users/", "/tmp/", "/var/", "/etc/", "/opt/", "/data/", "/srv/", "C:\\", "D:\\")


@cache
def _callees(language: Language) -> tuple[dict[str, str], frozenset[str]]:
    """The kind of effect of each callee, and the last names of them all."""
    kinds = {callee: kind for kind, callees in language.effects._asdict().items() for callee in callees.split()}
    return kinds, frozenset(callee.rpartition(".")[2].rstrip("!") for callee in kinds)


def effect_at(code: Reading, position: int) -> str:
    """The kind of effect, a field of `Effects`, that the call at a token has. Empty if none is known."""
    (kinds, _), tokens = _callees(code.language), code.tokens
    name = tokens[position]
    if position > 1 and tokens[position - 1] in ACCESSORS and tokens[position - 2] != "std":
        return kinds.get(f"{tokens[position - 2]}.{name}") or kinds.get(f".{name}", "")
    if tokens[position + 1 : position + 2] == ["!"]:
        return kinds.get(name + "!", "")
    kind = kinds.get(name, "")
    # Some languages print without parentheses.
    return kind if position in code.called or kind == "console" else ""


def _effects(code: Reading) -> dict[str, int]:
    """Each kind of effect, with the position of its first call. An entry point is there to have them."""
    effects: dict[str, int] = {}
    if code.span.name.rpartition(".")[2] in code.language.entry_points:
        return effects
    for position in code.positions(_callees(code.language)[1]):
        if position >= code.body_start and (kind := effect_at(code, position)):
            effects.setdefault(kind, position)
    return effects


def _decisions(code: Reading) -> int:
    return len(code.chains) + len(code.marks["loop"])


def _mixed_jobs(code: Reading, file: FileReading) -> Iterator[Match]:
    outward = [_KINDS[kind] for kind in code.once(_effects) if kind not in _AMBIENT]
    if code.span.function and len(outward) > 1 and _decisions(code) > 1:
        yield at(code, code.span.function, ", ".join(outward[:-1]) + " and " + outward[-1], len(outward))


def _ambient_input(code: Reading, file: FileReading) -> Iterator[Match]:
    for kind, position in code.once(_effects).items():
        if kind in _AMBIENT and _decisions(code) > 2:
            yield at_token(code, position, _KINDS[kind])
            return


def _hard_wired_io(code: Reading, file: FileReading) -> Iterator[Match]:
    effects = code.once(_effects)
    prefixes: tuple[str, ...] = ()
    if "files" in effects or "database" in effects:
        prefixes += _FOLDERS
    if "network" in effects or "database" in effects:
        prefixes += _ADDRESSES
    for position in range(code.body_start, len(code.tokens)) if prefixes else ():
        token = code.tokens[position]
        if token[0] == QUOTE and token[1:].lstrip("f`@$").startswith(prefixes):
            yield at_token(code, position)
            return


MIXED_JOBS = Rule(
    id="mixed-jobs",
    criterion="modularity",
    title="Decisions are mixed with several kinds of input and output",
    problem="{subject} makes decisions and also works with {detail}.",
    fix="Keep the decisions in a function of plain values, and give each kind of input and output its own.",
    why="The decisions cannot be tested or reused without all of the input and output around them.",
    example=Example(
        "def report(path):\n    for row in open(path):\n        if is_late(row):\n            print(row)\n",
        "def late_rows(rows):\n    return [row for row in rows if is_late(row)]\n",
    ),
    find=_mixed_jobs,
    needs="function",
    weight=0.5,
)

HARD_WIRED_IO = Rule(
    id="hard-wired-io",
    criterion="testability",
    title="A path or an address is written into a function",
    problem="{subject} is wired to a fixed path or address.",
    fix="Take it as a parameter or from the settings.",
    why="Neither a test nor another machine can point the function anywhere else.",
    example=Example(
        'def orders():\n    return open("/var/shop/orders")\n', "def orders(path):\n    return open(path)\n"
    ),
    find=_hard_wired_io,
    needs="function",
    weight=0.5,
    style=True,
)

AMBIENT_INPUT = Rule(
    id="ambient-input",
    criterion="testability",
    title="Decisions depend on the clock or the environment",
    problem="{subject} reads {detail} in the middle of its decisions.",
    fix="Read it in the caller and pass the value in.",
    why="A test has to patch the world in order to reach each branch.",
    example=Example(
        "def remind(bills):\n    for bill in bills:\n        if bill.paid:\n            continue\n"
        "        if bill.due < date.today():\n            bill.remind()\n",
        "def remind(bills, today):\n    for bill in bills:\n        if not bill.paid and bill.due < today:\n"
        "            bill.remind()\n",
    ),
    find=_ambient_input,
    needs="function",
    weight=0,
)
