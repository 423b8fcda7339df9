"""Turns a source file into its units and their facts."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import groupby
from typing import cast

from tree_sitter import Node

from boyscout.syntax.nodes import Syntax, ancestors, first_row, last_row
from boyscout.syntax.outline import LITERAL, VARIABLE, Facts, Kind, Unit, letter
from boyscout.syntax.parse import code_of, parsed, syntax_errors
from boyscout.syntax.reading import ACCESSORS, Derived, Reading
from boyscout.syntax.tokens import QUOTE
from boyscout.syntax.units import split
from boyscout.values import Source, Unjudgeable, digest, squeeze

MAX_TOKENS = 30_000
_MAX_TOKENS_A_LINE = 2000
_TEST_MARK = r"(?:@|#\[)(?:[\w:.]*[:.])?(?:test|Test|bench)\b(?!\.)|#\[cfg\((?:all\()?test\b"
_UNREAD = Facts("", "", [], [], 0, sound=False, test=False)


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

    def read(self, source: Source, only: str | None = None) -> FileReading:
        """Read every unit of a file, or only those of one name."""
        tree, syntax = parsed(source)
        data = source.text.encode()
        units = {}
        for span in split(tree.root_node, syntax):
            if only not in (None, span.name):
                continue
            key = (syntax, span.name, data[span.nodes[0].start_byte : span.nodes[-1].end_byte])
            if key not in self._known:
                self._known[key] = Reading(span, syntax, data)
            units[self._known[key].unit(span)] = self._known[key]
        return FileReading(source, syntax, data, units)

    def facts(self, file: FileReading) -> dict[Unit, Facts]:
        facts = {unit: reading.once(_facts) for unit, reading in file.units.items()}
        if not file.language.extract_code and not syntax_errors(file.source):
            return facts
        facts |= _left_out(file)
        return {unit: facts[unit] for unit in sorted(facts, key=lambda unit: unit.start)}


def _facts(reading: Reading) -> Facts:
    marks, size, sound = reading.marks, len(reading.tokens), reading.sound
    if not sound or not (reading.span.function or marks["block"] or marks["lambda"]):
        return Facts("", "", [], [], size, sound, is_test(reading))
    _refuse_if_inhuman(reading)
    words, shape = _spell(reading)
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


def _spell(reading: Reading) -> tuple[list[str], list[str]]:
    tokens = reading.tokens
    words = list(map(letter, tokens))
    shape = list(map(_blanks(reading).get, tokens, words))
    members = [position + 1 for position in reading.positions(ACCESSORS) if position + 1 < len(tokens)]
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


def _left_out(file: FileReading) -> dict[Unit, Facts]:
    """Make a unit of each run of lines that the tree lacks: markup, or a declaration that defeats the grammar."""
    source, code = file.source, code_of(file.source).split(b"\n")
    covered = {line for unit in file.units for line in range(unit.start, unit.end + 1)}
    units = {}
    for is_covered, run in groupby(range(1, len(code) + 1), covered.__contains__):
        lines = [line for line in run if source.lines[line - 1].strip()]
        if lines and not is_covered:
            kind: Kind = "block" if any(code[line - 1].strip() for line in lines) else "markup"
            name = "(top level)" if kind == "block" else "(markup)"
            fingerprint = digest(squeeze(source.excerpt(lines[0], lines[-1])))
            units[Unit(name, kind, lines[0], lines[-1], fingerprint, fingerprint)] = _UNREAD
    return units


def is_test(reading: Reading) -> bool:
    """Tell whether an annotation marks a unit, or the module that it is in, as a test."""
    marks = [reading.text(node) for node in reading.marks["annotation"]]
    if reading.language.has_test_modules and reading.span.owner:
        for holder in ancestors(reading.span.nodes[0]):
            above = holder.prev_named_sibling
            while above and reading.syntax.role(above) in ("annotation", "comment"):
                marks.append(reading.text(above))
                above = above.prev_named_sibling
    return any(re.match(_TEST_MARK, mark) for mark in marks)
