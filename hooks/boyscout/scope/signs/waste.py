"""Code that does nothing for its reader or its caller."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from boyscout.scope.facts import Sign
from boyscout.scope.languages import SCRIPT_LANGUAGES, word_set
from boyscout.scope.reading import Reading
from boyscout.scope.syntax import parameter_list

_HIDDEN_USES = word_set("locals vars binding compact eval global nonlocal static by using")
_ON_PURPOSE = ("unused", "ignore")
_AROUND_A_CALL = word_set("{ } return = => self this $this . -> end")
_DICTATED = frozenset(("@", "[", "#[", "inline", "operator", "extern"))
# What is private in these languages may still be used from another file.
_OPEN_FILES = ("go", "rust", "javascript", "ruby")
_CALLED_BY_THE_RUNTIME = ("readObject", "writeObject", "readResolve", "writeReplace", "main", "init")


def signs(reading: Reading) -> Iterator[Sign]:
    if not reading.bindings or not _shows_every_use(reading):
        return
    counts = Counter(reading.tokens)
    for name, node in reading.bindings:
        is_unused = counts[name] == 1 and _is_meant_for_use(name) and name not in reading.strings
        if is_unused and reading.position(node) >= reading.body_start:
            yield reading.sign("unused-variable", node, name)


def _shows_every_use(reading: Reading) -> bool:
    """In C++ a variable may be there for its destructor alone."""
    if reading.span.function is None or reading.syntax.is_cpp:
        return False
    return "class" not in reading.vocabulary and _HIDDEN_USES.isdisjoint(reading.tokens[reading.body_start :])


def _is_meant_for_use(name: str) -> bool:
    return name.lstrip("$")[:1].islower() and name not in ("mut", "ref", "self") and not name.startswith(_ON_PURPOSE)


def _after_private(readings: Sequence[Reading]) -> set[int]:
    """In Ruby, the word on a line of its own hides the rest of a class."""
    starts = {reading.span.owner: index for index, reading in enumerate(readings) if reading.tokens == ["private"]}
    return {index for index, reading in enumerate(readings) if index > starts.get(reading.span.owner, len(readings))}


def _private_name(reading: Reading, is_hidden: bool) -> str:
    """The name of a function that is no part of an interface, and that no framework is told to call."""
    function, heading = reading.span.function, reading.tokens[: reading.body_start]
    if function is None or "constructor" in function.type or not _DICTATED.isdisjoint(heading):
        return ""
    name = reading.span.name.rpartition(".")[2]
    if name.startswith("__") or name in _CALLED_BY_THE_RUNTIME or not name.lstrip("#").isidentifier():
        return ""
    return name if is_hidden or _is_private(reading, name, heading) else ""


def _is_private(reading: Reading, name: str, heading: list[str]) -> bool:
    language, is_free = reading.syntax.language.name, not reading.span.owner
    if language == "python":
        return is_free and name.startswith("_")
    if language == "go":
        return name[0].islower() and "." not in reading.span.name
    if language == "rust":
        return is_free and "pub" not in heading
    if is_free and language in SCRIPT_LANGUAGES:
        return heading[:1] in (["function"], ["async"], ["const"])
    return "private" in heading or (is_free and "static" in heading)


def _forwards(reading: Reading, function: Node) -> bool:
    """Whether all that a function does is pass its own parameters to another."""
    calls = [node for node in reading.marks["arguments"] if reading.position(node) >= reading.body_start]
    if len(calls) != 1 or not (passed := reading.tokens_of(calls[0])):
        return False
    body = [token for token in reading.tokens[reading.body_start :] if token not in _AROUND_A_CALL]
    parameters = set(reading.tokens_of(parameter_list(function)))
    return body[1:] == passed and parameters.issuperset(passed) and body[0] not in parameters


def _is_only_called(name: str, readings: Sequence[Reading]) -> bool:
    """A function that is passed as a value may be there to fit what takes it."""
    return all(each.called.issuperset(each.positions(frozenset([name]))) for each in readings)


def unused(readings: Sequence[Reading]) -> Iterator[tuple[int, Sign]]:
    hidden = _after_private(readings)
    private = {index: name for index, each in enumerate(readings) if (name := _private_name(each, index in hidden))}
    if not private or not all(reading.sound for reading in readings):
        return
    is_closed = readings[0].syntax.language.name not in _OPEN_FILES
    for index, name in private.items():
        reading = readings[index]
        node = reading.span.function or reading.span.nodes[0]
        if is_closed and reading.is_only_mention(name):
            yield index, reading.sign("unused-function", node)
        elif _forwards(reading, node) and _is_only_called(name, [*readings[:index], *readings[index + 1 :]]):
            yield index, reading.sign("needless-indirection", node)
