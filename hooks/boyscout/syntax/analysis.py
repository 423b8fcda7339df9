"""Turns a source file into its units and their facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from boyscout.rules import (
    booleans,
    bugs,
    comments,
    conditions,
    effects,
    errors,
    flow,
    idioms,
    imports,
    layers,
    literals,
    names,
    results,
    state,
    unused_variable,
)
from boyscout.syntax.facts import LITERAL, VARIABLE, Facts, RuleMatch, letter
from boyscout.syntax.nodes import Syntax
from boyscout.syntax.parse import parsed
from boyscout.syntax.reading import ACCESSORS, Reading
from boyscout.syntax.tokens import QUOTE
from boyscout.syntax.units import Span, split
from boyscout.values import Source, Unjudgeable

MAX_TOKENS = 30_000
_MAX_TOKENS_A_LINE = 2000
_CODE_CHECKS = [
    module.signs for module in (flow, conditions, booleans, errors, results, effects, unused_variable, bugs)
]
_FILE_CHECKS = (state.signs, literals.signs, names.signs, idioms.signs, flow.large_classes)
_TEST_MARKS = frozenset(("test", "Test", "bench"))


class Analyser:
    """Reads versions of a file, and each piece of code that they share only once."""

    def __init__(self) -> None:
        self._known: dict[tuple[Syntax, str, bytes], tuple[Reading, Facts]] = {}
        self._letter = cache(letter)

    def rows(self, source: Source) -> list[Any]:
        """Each unit with its facts, as plain values."""
        tree, syntax = parsed(source)
        data = source.text.encode()
        spans = split(tree.root_node, syntax)
        known = [self._read(span, syntax, data) for span in spans]
        signs = [list(facts.signs) for _, facts in known]
        for index, sign in _file_signs([reading for reading, _ in known], data):
            signs[index].append(sign)
        return [
            (tuple(reading.unit(span)), ([tuple(sign) for sign in own if facts.sound], *facts[1:]))
            for span, (reading, facts), own in zip(spans, known, signs, strict=True)
        ]

    def _read(self, span: Span, syntax: Syntax, data: bytes) -> tuple[Reading, Facts]:
        key = (syntax, span.name, data[span.nodes[0].start_byte : span.nodes[-1].end_byte])
        if key not in self._known:
            reading = Reading(span, syntax, data)
            self._known[key] = reading, self._facts(reading)
        return self._known[key]

    def _facts(self, reading: Reading) -> Facts:
        marks, size, sound = reading.marks, len(reading.tokens), reading.sound
        signs = comments.signs(reading) if reading.comments else []
        if not sound or not (reading.span.function or marks["block"] or marks["lambda"]):
            return Facts(signs, "", "", [], size, sound, _is_test(reading))
        _refuse_if_inhuman(reading)
        signs += [sign for check in _CODE_CHECKS for sign in check(reading)]
        return Facts(signs, *self._spell(reading), size, sound, _is_test(reading))

    def _spell(self, reading: Reading) -> tuple[str, str, list[int]]:
        """The words and the shape of a body. Signatures repeat for good reasons, so they are left out."""
        tokens, start = reading.tokens, reading.body_start
        words = list(map(self._letter, tokens))
        shape = list(map(_blanks(reading).get, tokens, words))
        members = [position + 1 for position, token in enumerate(tokens[:-1]) if token in ACCESSORS]
        for position in (*members, *reading.called):
            shape[position] = words[position]
        return "".join(words[start:]), "".join(shape[start:]), [max(0, row - start) for row in reading.rows]


def _file_signs(readings: Sequence[Reading], data: bytes) -> Iterator[tuple[int, RuleMatch]]:
    """A reading may come from another version of the file, so the checks that search this one are given its text."""
    for check in _FILE_CHECKS:
        yield from check(readings)
    yield from imports.signs(readings, data)
    yield from layers.signs(readings, data)


def _refuse_if_inhuman(reading: Reading) -> None:
    span, size = reading.span, len(reading.tokens)
    if size > _MAX_TOKENS_A_LINE * (span.end - span.start + 1):
        raise Unjudgeable(f"is minified (line {span.start + 1})")
    if size > MAX_TOKENS:
        raise Unjudgeable(f"has a function of more than {MAX_TOKENS:,} tokens (line {span.start + 1})")


def _blanks(reading: Reading) -> dict[str, str]:
    variables = {name for name in reading.names if not name[:1].isupper()} - {"self", "$this"}
    values = (token for token in reading.vocabulary if token[0] == QUOTE or token[0].isdigit())
    return dict.fromkeys(variables, VARIABLE) | dict.fromkeys(values, LITERAL)


def _is_test(reading: Reading) -> bool:
    if reading.span.owner.partition(".")[0] in ("test", "tests"):
        return True
    return any(_TEST_MARKS.intersection(reading.tokens_of(node)) for node in reading.marks["annotation"])
