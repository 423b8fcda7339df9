"""Turns a source file into its units and their facts."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from typing import cast

from tree_sitter import Node

from boyscout.syntax.facts import LITERAL, VARIABLE, Facts, letter
from boyscout.syntax.nodes import Syntax, first_row, last_row
from boyscout.syntax.outline import Unit
from boyscout.syntax.parse import parsed
from boyscout.syntax.reading import ACCESSORS, Derived, Reading
from boyscout.syntax.tokens import QUOTE
from boyscout.syntax.units import split
from boyscout.values import Source, Unjudgeable

MAX_TOKENS = 30_000
_MAX_TOKENS_A_LINE = 2000
_TEST_MARKS = frozenset(("test", "Test", "bench"))


class FileReading:
    """The units of one version of a file. A reading may be shared with another version that has the same unit."""

    def __init__(self, source: Source, syntax: Syntax, data: bytes, units: dict[Unit, Reading]) -> None:
        self.source, self.language, self.data, self.units = source, syntax.language, data, units
        self.readings = list(units.values())
        self._derived: dict[object, object] = {}

    def once(self, derive: Callable[[FileReading], Derived]) -> Derived:
        """Work something out from the whole file the first time, and remember it for its other units."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return cast("Derived", self._derived[derive])


class Analyser:
    """Reads versions of a file, and each piece of code that they share only once."""

    def __init__(self) -> None:
        self._known: dict[tuple[Syntax, str, bytes], Reading] = {}
        self._letter = cache(letter)

    def read(self, source: Source) -> FileReading:
        tree, syntax = parsed(source)
        data = source.text.encode()
        units = {}
        for span in split(tree.root_node, syntax):
            key = (syntax, span.name, data[span.nodes[0].start_byte : span.nodes[-1].end_byte])
            if key not in self._known:
                self._known[key] = Reading(span, syntax, data)
            units[self._known[key].unit(span)] = self._known[key]
        return FileReading(source, syntax, data, units)

    def facts(self, file: FileReading) -> dict[Unit, Facts]:
        return {unit: reading.once(self._facts) for unit, reading in file.units.items()}

    def _facts(self, reading: Reading) -> Facts:
        marks, size, sound = reading.marks, len(reading.tokens), reading.sound
        if not sound or not (reading.span.function or marks["block"] or marks["lambda"]):
            return Facts("", "", [], [], size, sound, is_test(reading))
        _refuse_if_inhuman(reading)
        words, shape = self._spell(reading)
        # Signatures repeat for good reasons, so they are left out.
        kept = _without_data(reading, words, shape)
        return Facts(
            "".join([words[position] for position in kept]),
            "".join([shape[position] for position in kept]),
            [bisect_left(kept, row) for row in reading.rows],
            [bisect_left(kept, start) for start in _statement_starts(reading)],
            size,
            sound,
            is_test(reading),
        )

    def _spell(self, reading: Reading) -> tuple[list[str], list[str]]:
        tokens = reading.tokens
        words = list(map(self._letter, tokens))
        shape = list(map(_blanks(reading).get, tokens, words))
        members = [position + 1 for position, token in enumerate(tokens[:-1]) if token in ACCESSORS]
        for position in (*members, *reading.called):
            shape[position] = words[position]
        return words, shape


def _without_data(reading: Reading, words: list[str], shape: list[str]) -> list[int]:
    """The positions of the body's tokens. Each piece of markup, and each table of rows, becomes a single literal."""
    kept: list[int] = []
    done = reading.body_start
    for node in _data_nodes(reading):
        start, end = reading.position(node), reading.end_position(node)
        if done <= start < end:
            words[start], shape[start] = letter("".join(words[start:end])), LITERAL
            kept += range(done, start + 1)
            done = end
    return [*kept, *range(done, len(words))]


def _data_nodes(reading: Reading) -> list[Node]:
    marks = reading.marks
    nodes = marks["markup"] + [node for node in marks["collection"] if first_row(node) < last_row(node)]
    blocks = [block.start_byte for block in marks["block"]] if nodes else []
    plain = [node for node in nodes if bisect_left(blocks, node.start_byte) == bisect_left(blocks, node.end_byte)]
    return sorted(plain, key=lambda node: node.start_byte)


def _statement_starts(reading: Reading) -> list[int]:
    starts, found = reading.starts, set()
    for block in (*reading.marks["block"], *reading.marks["case"]):
        found.update([bisect_left(starts, statement.start_byte) for statement in block.named_children])
    return sorted(found)


def _refuse_if_inhuman(reading: Reading) -> None:
    span, size = reading.span, len(reading.tokens)
    if size > _MAX_TOKENS_A_LINE * (span.end - span.start + 1):
        raise Unjudgeable(f"is minified (line {span.start + 1})")
    if size > MAX_TOKENS:
        raise Unjudgeable(f"has a function of more than {MAX_TOKENS:,} tokens (line {span.start + 1})")


def _blanks(reading: Reading) -> dict[str, str]:
    variables = {name for name in reading.names if not name[:1].isupper()} - reading.language.receivers
    values = (token for token in reading.vocabulary if token[0] == QUOTE or token[0].isdigit())
    return dict.fromkeys(variables, VARIABLE) | dict.fromkeys(values, LITERAL)


def is_test(reading: Reading) -> bool:
    if reading.span.owner.partition(".")[0] in ("test", "tests"):
        return True
    return any(_TEST_MARKS.intersection(reading.tokens_of(node)) for node in reading.marks["annotation"])
