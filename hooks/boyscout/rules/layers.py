"""Functions and types that stand between a caller and the work, or that nothing calls at all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from boyscout.languages import SCRIPT_LANGUAGES, word_set
from boyscout.rules.flow import parameter_count
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import is_only_mention, parameter_list
from boyscout.syntax.reading import Reading

_AROUND_A_CALL = word_set("{ } return = => self this $this . -> end")
_DICTATED = word_set("@ [ #[ inline operator extern override")
_CALLED_BY_THE_RUNTIME = word_set("readObject writeObject readResolve writeReplace main init constructor")
# What is private in these languages may still be used from another file.
_OPEN_FILES = ("go", "rust", "javascript", "ruby")
_ABSTRACT = word_set("interface abstract ABC trait")
_PUBLISHED = word_set("export pub public sealed")


def signs(readings: Sequence[Reading], data: bytes) -> Iterator[tuple[int, RuleMatch]]:
    if not readings or not all(reading.sound for reading in readings):
        return
    yield from _lone_abstractions(readings)
    private = _private_names(readings)
    is_closed = readings[0].syntax.language.name not in _OPEN_FILES
    values = _passed_around(readings, private) if private else set()
    for index, name in private.items():
        if is_closed and is_only_mention(name, data):
            yield index, _sign("unused-function", readings[index])
        elif name not in values and _forwards_to(readings[index]):
            yield index, _sign("needless-indirection", readings[index])
    yield from _splits(readings, private)


def _sign(check: str, reading: Reading) -> RuleMatch:
    return reading.sign(check, reading.span.function or reading.span.nodes[0])


def _splits(readings: Sequence[Reading], private: dict[int, str]) -> Iterator[tuple[int, RuleMatch]]:
    """Public functions that are only another name for a neighbour that nothing else calls. A comment may say why."""
    names = {reading.span.name for reading in readings if reading.span.function}
    callers = Counter(each.tokens[at] for each in readings for at in each.called if at >= each.body_start)
    for index, reading in enumerate(readings):
        target = "" if index in private or reading.comments else _forwards_to(reading)
        neighbour = f"{reading.span.owner}.{target}".lstrip(".")
        is_alias = callers[target] == 1 and neighbour in names and neighbour != reading.span.name
        if is_alias and _is_chosen(reading, reading.span.name.rpartition(".")[2]):
            yield index, _sign("needless-split", reading)


def _private_names(readings: Sequence[Reading]) -> dict[int, str]:
    """The functions that are no part of an interface, and that no framework is told to call."""
    names, hidden = {}, set()
    for index, reading in enumerate(readings):
        owner, name = reading.span.owner, reading.span.name.rpartition(".")[2]
        # In Ruby, the word on a line of its own hides the rest of a class.
        if reading.tokens == ["private"]:
            hidden.add(owner)
        if reading.span.function and (owner in hidden or _is_private(reading, name)) and _is_chosen(reading, name):
            names[index] = name
    return names


def _is_dictated(reading: Reading) -> bool:
    return not _DICTATED.isdisjoint(reading.tokens[: reading.body_start])


def _is_chosen(reading: Reading, name: str) -> bool:
    is_special = name.startswith("__") or name in _CALLED_BY_THE_RUNTIME or reading.span.owner.endswith(name)
    return name.isidentifier() and not is_special and not _is_dictated(reading)


def _is_private(reading: Reading, name: str) -> bool:
    language, heading = reading.syntax.language.name, reading.tokens[: reading.body_start]
    if "." in reading.span.name:
        return "private" in heading
    if language == "python":
        return name.startswith("_")
    if language == "go":
        return name[:1].islower()
    if language in SCRIPT_LANGUAGES:
        return heading[:1] in (["function"], ["async"], ["const"])
    return "pub" not in heading if language == "rust" else "private" in heading or "static" in heading


def _forwards_to(reading: Reading) -> str:
    """The function that a function passes its own parameters to, if that is all that it does."""
    function, calls = reading.span.function, reading.marks["arguments"]
    if function is None or not calls or not (passed := reading.tokens_of(calls[-1])):
        return ""
    body = [token for token in reading.tokens[reading.body_start :] if token not in _AROUND_A_CALL]
    if body[1:] != passed or len(passed) != parameter_count(reading, function):
        return ""
    parameters = set(reading.tokens_of(parameter_list(function)))
    return body[0] if parameters.issuperset(passed) and body[0] not in parameters else ""


def _passed_around(readings: Sequence[Reading], private: dict[int, str]) -> set[str]:
    """A function that is passed as a value may be there to fit what takes it."""
    names = frozenset(private.values())
    return {
        reading.tokens[position]
        for reading in readings
        for position in reading.positions(names & reading.vocabulary)
        if position not in reading.called and position >= reading.body_start
    }


def _lone_abstractions(readings: Sequence[Reading]) -> Iterator[tuple[int, RuleMatch]]:
    headings = {index: reading for index, reading in enumerate(readings) if reading.span.kind == "class"}
    for index, reading in headings.items():
        if _ABSTRACT.isdisjoint(reading.vocabulary) or not _PUBLISHED.isdisjoint(reading.vocabulary):
            continue
        name = reading.span.owner.rpartition(".")[2]
        heirs = {each.span.owner for each in headings.values() if _inherits(each, name)} - {reading.span.owner}
        if len(heirs) == 1:
            yield index, RuleMatch("lone-implementation", 0, 0, heirs.pop())


def _inherits(heading: Reading, name: str) -> bool:
    return name in heading.vocabulary and not heading.vocabulary.isdisjoint(("class", "impl"))
