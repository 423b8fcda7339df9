"""Functions that change state which outlives them and is not theirs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from boyscout.languages import word_set
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import field, name_of, parameter_list, text
from boyscout.syntax.reading import ACCESSORS, Reading
from boyscout.syntax.tokens import QUOTE

_MUTATORS = word_set(
    """append extend insert add update setdefault push push_back emplace_back put set remove clear pop delete Add Remove
    Clear << lock borrow_mut"""
)
_CONTAINERS = (
    "map",
    "set",
    "list",
    "dict",
    "dictionary",
    "array",
    "vec",
    "vector",
    "deque",
    "queue",
    "counter",
    "hash",
)
_LONGEST_HEADING = 20
_WRITES = frozenset(("=", "+=", "-=", "*=", "/=", "|=", "++", "--"))
_THROUGH_THE_CLASS = (("self", "::"), ("static", "::"), ("cls", "."))
_SAID_ONCE = ("warned", "didwarn", "loggederror", "loggedwarning", "haslogged")
_SET_UP = ("init", "main", "initializer", "initialize", "setup")


class _Shared(NamedTuple):
    variables: frozenset[str]
    containers: frozenset[str] = frozenset()
    """Those that a method such as `put` surely changes. On a client or a router it may mean anything."""


_GLOBAL_OBJECTS = _Shared(frozenset(("$GLOBALS", "globalThis")))


def signs(readings: Sequence[Reading]) -> Iterator[tuple[int, RuleMatch]]:
    shared = _shared(readings)
    for index, reading in enumerate(readings):
        if reading.span.function and (written := {**_declared_global(reading), **_written(reading, shared)}):
            names = (name for name in written if not _is_customary(reading.span.name, name))
            changed = (name for name in names if not _is_made_once(reading, name))
            yield from ((index, reading.sign_at("global-state", written[name], name)) for name in changed)


def _shared(readings: Sequence[Reading]) -> _Shared:
    """Where the grammar lost its way, locals and members may seem to stand at the top level."""
    is_sound = all(reading.sound for reading in readings)
    trusted = (reading for reading in readings if is_sound or "static" in reading.vocabulary)
    declared = {name: reading for reading in trusted for name in _shared_variables(reading)}
    return _Shared(frozenset(declared), frozenset(name for name in declared if _is_container(declared[name])))


def _is_container(declaration: Reading) -> bool:
    tokens = [token for token in declaration.tokens[:_LONGEST_HEADING] if token[0] != QUOTE]
    is_literal = any(token == "=" and following in ("[", "{") for token, following in pairwise(tokens))
    return is_literal or any(token.lower().removesuffix("of").endswith(_CONTAINERS) for token in tokens)


def _is_customary(function: str, variable: str) -> bool:
    """Setting a program up, filling a registry and warning only once all need state that outlives a call."""
    name = function.lower().rpartition(".")[2]
    if name.replace(" ", "_").rpartition("_")[2] in _SET_UP or name.startswith("register"):
        return True
    return any(word in variable.lower().replace("_", "") for word in _SAID_ONCE)


def _is_made_once(reading: Reading, variable: str) -> bool:
    """A function of no arguments that fills a variable if it is unset, and returns it, gives the same every time."""
    if not reading.span.function or set(reading.tokens_of(parameter_list(reading.span.function))) - {"void"}:
        return False
    pairs = list(pairwise(reading.tokens))
    is_tested = any(variable in reading.tokens_of(field(node, "condition")) for node in reading.marks["if"])
    writes = [following for token, following in pairs if token == variable and following in _WRITES]
    return is_tested and writes == ["="] and pairs[-1 - (reading.tokens[-1] == "}")] == ("return", variable)


def _shared_variables(reading: Reading) -> list[str]:
    """The variables that a unit declares for its whole file, or for every instance of its class."""
    span = reading.span
    if span.kind not in ("block", "class") or reading.marks["block"]:
        return []
    is_singleton = reading.syntax.language.name == "kotlin" and _in_object(span.nodes[-1])
    is_class_table = reading.syntax.language.name == "python" and _is_container(reading)
    if span.owner and "static" not in reading.vocabulary and not is_singleton and not is_class_table:
        return []
    last = next((node for node in reversed(span.nodes) if node.is_named), span.nodes[-1])
    names = [name for name, _ in reading.bindings] or [text(field(last, "name", "property")) or name_of(last)]
    if reading.syntax.language.name == "ruby":
        return [name for name in reading.tokens[:1] if name.isupper()]
    return names


def _in_object(member: Node) -> bool:
    body = member.parent
    return (
        body is not None and body.parent is not None and body.parent.type in ("object_declaration", "companion_object")
    )


def _declared_global(reading: Reading) -> dict[str, int]:
    found = {name: reading.position(node) for node in reading.marks["global"] for name in reading.tokens_of(node)[1:]}
    if reading.syntax.language.name == "ruby":
        marked = frozenset(word for word in reading.vocabulary if word.startswith(("$", "@@")))
        found.update(_written(reading, _Shared(marked, marked)))
    return found | _written(reading, _GLOBAL_OBJECTS)


def _written(reading: Reading, shared: _Shared) -> dict[str, int]:
    if shared.variables.isdisjoint(reading.vocabulary):
        return {}
    changes = [(position, reading.tokens[position]) for position in _changed_positions(reading, shared)]
    own = _own_names(reading) if changes else set()
    return {name: position for position, name in sorted(changes, reverse=True) if name not in own and name != "_"}


def _own_names(reading: Reading) -> set[str]:
    lists = (parameter_list(node) for node in (*reading.marks["function"], *reading.marks["lambda"]))
    return {name for name, _ in reading.bindings}.union(*map(reading.tokens_of, lists))


def _changed_positions(reading: Reading, shared: _Shared) -> Iterator[int]:
    tokens = reading.tokens
    for node in reading.marks["assign"]:
        root = _root(reading, reading.position(field(node, "left", "argument") or node))
        if tokens[root] in shared.variables and not _WRITES.isdisjoint(reading.tokens_of(node)):
            yield root
    for position in reading.positions(shared.containers):
        following = [token for token in tokens[position + 1 : position + 3] if token not in ACCESSORS]
        is_argument = reading.data.startswith(b")", reading.starts[position] + len(tokens[position]))
        if following and following[0] in _MUTATORS and tokens[position - 1] not in ACCESSORS and not is_argument:
            yield position


def _root(reading: Reading, position: int) -> int:
    """The variable at the start of an assignment's target, past the class that it may be reached through."""
    first, *rest = reading.tokens[position : position + 3] or [""]
    is_class = first == reading.span.owner.rpartition(".")[2] or (first, *rest[:1]) in _THROUGH_THE_CLASS
    if is_class and len(rest) == 2:
        return position + 2
    return min(position + (first in ("++", "--")), len(reading.tokens) - 1)
