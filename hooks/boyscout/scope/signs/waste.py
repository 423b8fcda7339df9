"""Code that does nothing for its reader or its caller."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from boyscout.scope.facts import Sign
from boyscout.scope.reading import QUOTE, Reading
from boyscout.scope.syntax import name_of, parameter_list

_REFLECTION = frozenset(("locals", "vars", "binding", "compact", "eval", "global", "nonlocal", "static"))
_PRIVATE_BY_KEYWORD = {"java": "private", "csharp": "private", "kotlin": "private", "php": "private", "c": "static"}
_CALLED_BY_THE_RUNTIME = ("readObject", "writeObject", "readResolve", "writeReplace")


def signs(reading: Reading) -> Iterator[Sign]:
    if (
        reading.span.function is None
        or "class" in reading.vocabulary
        or not _REFLECTION.isdisjoint(reading.tokens[reading.body_start :])
    ):
        return
    counts = Counter(reading.tokens)
    for name, node in reading.bindings:
        is_variable = name.lstrip("$")[:1].islower() and name not in ("mut", "ref", "self")
        if (
            is_variable
            and counts[name] == 1
            and name not in reading.strings
            and reading.position(node) >= reading.body_start
        ):
            yield reading.sign("unused-variable", node, name)


def _private_name(reading: Reading) -> str:
    """The name of a function that nothing outside its file should call, and that no framework is told to call."""
    function, language = reading.span.function, reading.syntax.language.name
    if function is None or "constructor" in function.type:
        return ""
    name, heading = name_of(function), reading.tokens[: reading.body_start]
    if (
        name.startswith("__")
        or name in _CALLED_BY_THE_RUNTIME
        or not {"@", "[", "#[", "inline", "operator"}.isdisjoint(heading)
    ):
        return ""
    if language == "python":
        return name if name.startswith("_") and not reading.span.owner else ""
    return name if _PRIVATE_BY_KEYWORD.get(language) in heading else ""


def _forwards(reading: Reading) -> bool:
    """Whether all that a function does is pass its own parameters to another."""
    function = reading.span.function
    listed = parameter_list(function) if function else None
    calls = [node for node in reading.marks["arguments"] if reading.position(node) >= reading.body_start]
    if (
        function is None
        or listed is None
        or len(calls) != 1
        or len(reading.syntax.statements(reading.syntax.body(function))) != 1
    ):
        return False
    passed = reading.tokens_of(calls[0])
    rest = [
        token
        for token in reading.tokens[reading.body_start :]
        if token not in ("{", "}", "return", "=", "self", "this", ".")
    ]
    return bool(passed) and rest[1:] == passed and set(passed) <= set(reading.tokens_of(listed))


def unused(readings: Sequence[Reading]) -> Iterator[tuple[int, Sign]]:
    private = {index: name for index, reading in enumerate(readings) if (name := _private_name(reading))}
    if not private or not all(reading.sound for reading in readings):
        return
    users = Counter(word for reading in readings for word in reading.vocabulary if word[0] != QUOTE)
    # A name may be used in a string, or in the body of a C macro, which is one token.
    loose = " ".join(word for reading in readings for word in reading.vocabulary if not word.isidentifier())
    mentioned = set(re.findall(r"\w+", loose))
    for index, name in private.items():
        reading = readings[index]
        node = reading.span.function or reading.span.nodes[0]
        if users[name] == 1 and name not in mentioned:
            yield index, reading.sign("unused-function", node)
        elif _forwards(reading):
            yield index, reading.sign("needless-indirection", node)
