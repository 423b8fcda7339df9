"""Functions that change state which outlives them and is not theirs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from boyscout.scope.facts import Sign
from boyscout.scope.languages import word_set
from boyscout.scope.reading import ACCESSORS, Reading
from boyscout.scope.syntax import field, name_of, parameter_list

_MUTATORS = word_set(
    """append extend insert add update setdefault push push_back emplace_back put set remove clear pop delete Add Remove
    Clear << lock borrow_mut"""
)
_WRITES = frozenset(("=", "+=", "-=", "*=", "/=", "|=", "++", "--"))
_THROUGH_THE_CLASS = ("self", "static", "cls")
_SET_UP = ("init", "main", "Main", "static initializer", "anonymous initializer")


def signs(readings: Sequence[Reading]) -> Iterator[tuple[int, Sign]]:
    shared = frozenset(name for reading in readings for name in _shared_variables(reading))
    for index, reading in enumerate(readings):
        if reading.span.function and reading.span.name.rpartition(".")[2] not in _SET_UP:
            written = {**_declared_global(reading), **_written(reading, shared)}
            yield from ((index, reading.sign_at("global-state", position, name)) for name, position in written.items())


def _shared_variables(reading: Reading) -> list[str]:
    """The variables that a unit declares for its whole file, or for every instance of its class."""
    span = reading.span
    if span.kind != "block" or reading.marks["block"]:
        return []
    is_singleton = reading.syntax.language.name == "kotlin" and _in_object(span.nodes[-1])
    if span.owner and "static" not in reading.vocabulary and not is_singleton:
        return []
    names = [name for name, _ in reading.bindings] or [name_of(span.nodes[-1])]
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
        found.update(_written(reading, frozenset(word for word in reading.vocabulary if word.startswith(("$", "@@")))))
    return found


def _written(reading: Reading, shared: frozenset[str]) -> dict[str, int]:
    used = shared & reading.vocabulary
    if not used:
        return {}
    changes = [(position, reading.tokens[position]) for position in _changed_positions(reading, used)]
    own = _own_names(reading) if changes else set()
    return {name: position for position, name in sorted(changes, reverse=True) if name not in own and name != "_"}


def _own_names(reading: Reading) -> set[str]:
    lists = (parameter_list(node) for node in (*reading.marks["function"], *reading.marks["lambda"]))
    return {name for name, _ in reading.bindings}.union(*map(reading.tokens_of, lists))


def _changed_positions(reading: Reading, names: frozenset[str]) -> Iterator[int]:
    tokens = reading.tokens
    for node in reading.marks["assign"]:
        root = _root(reading, reading.position(field(node, "left", "argument") or node))
        if tokens[root] in names and not _WRITES.isdisjoint(reading.tokens_of(node)):
            yield root
    for position in reading.positions(names):
        following = [token for token in tokens[position + 1 : position + 3] if token not in ACCESSORS]
        if following and following[0] in _MUTATORS and tokens[position - 1] not in ACCESSORS:
            yield position


def _root(reading: Reading, position: int) -> int:
    """The variable at the start of an assignment's target, past the class that it may be reached through."""
    first, *rest = reading.tokens[position : position + 3] or [""]
    is_class = first == reading.span.owner.rpartition(".")[2] or (first in _THROUGH_THE_CLASS and rest[:1] == ["::"])
    if is_class and len(rest) == 2:
        return position + 2
    return min(position + (first in ("++", "--")), len(reading.tokens) - 1)
