"""Works out which branches the tests must take before they can vouch for a patch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from boyscout.changes.hunks import hunks
from boyscout.repair.guards.code import tokens_by_line
from boyscout.repair.probes import Probe
from boyscout.syntax.nodes import text
from boyscout.syntax.outline import Outline
from boyscout.syntax.secrets import masked_quote

_QUOTE_WIDTH = 60


class Branch(NamedTuple):
    probe: Probe
    outcome: bool | None = None
    """Which way an operand has to go. None if it is enough that the code runs."""

    @property
    def gap(self) -> str:
        """Says that no test takes it."""
        written = self.probe.skippable.strip() or text(self.probe.node)
        code = masked_quote(written, [self.probe.source]).partition("\n")[0][:_QUOTE_WIDTH]
        place = f"at {self.probe.source.path}:{self.probe.line}"
        if not self.probe.template:
            return f"no probe can tell whether a test takes `{code}` {place}"
        if self.probe.skippable:
            return f"no test takes `{code}` {place}"
        if self.outcome is None:
            return f"no test runs `{code}` {place}"
        return f"no test makes `{code}` {'true' if self.outcome else 'false'} {place}"


def branches_of(probe: Probe) -> list[Branch]:
    if probe.skippable:
        return [Branch(probe, True)]
    return [Branch(probe, True), Branch(probe, False)] if probe.is_operand else [Branch(probe)]


class Version:
    """One version of a file, with its probes."""

    def __init__(self, outline: Outline, probes: Sequence[Probe]) -> None:
        self.outline = outline
        self.probes = probes
        self._tokens = tokens_by_line(outline)
        self._on_line: dict[int, list[Probe]] = defaultdict(list)
        for probe in probes:
            for line in probe.lines:
                self._on_line[line].append(probe)

    def lines_using(self, names: Collection[str]) -> set[int]:
        return {line for line, tokens in self._tokens.items() if any(token in names for token in tokens)}

    def rewritten_lines(self, other: Version) -> set[int]:
        """Return the lines whose code the other version lacks, or has in another function or under another heading."""
        edited = self._differing(other, with_headings=False)
        moved = self._differing(other, with_headings=True) - edited
        return edited | moved | {heading for line in moved if (heading := self._heading(line))}

    def branches(self, lines: Iterable[int], other: Version | None) -> list[Branch]:
        """Return the branches in some lines. A statement that the other version holds whole only has to run."""
        others = other.probes if other else ()
        intact = {_shape(probe) for probe in others if probe.skippable or not probe.is_operand}
        statements: set[Probe] = set()
        operands: set[Probe] = set()
        for line in lines:
            statements.update(self._statements_at(line))
            operands.update(probe for probe in self._on_line[line] if probe.is_operand)
        needed = []
        for probe in self.probes:
            if probe in statements:
                needed.append(Branch(probe))
            elif probe in operands or (probe.steers_parent and probe.parent in statements):
                needed += [] if _is_proved_otherwise(probe, intact) else branches_of(probe)
        return needed

    def brought(self, earlier: Version | None) -> list[Branch]:
        """Return the branches whose code the earlier version holds nowhere."""
        if earlier is None:
            return self.branches(self._tokens, None)
        known = set(map(_shape, earlier.probes))
        branches = self.branches(self.rewritten_lines(earlier), earlier)
        return [branch for branch in branches if not branch.probe.children and _shape(branch.probe) not in known]

    def _statements_at(self, line: int) -> list[Probe]:
        """Those that start in a line, or else the innermost around it, or else the first of its function."""
        around = [probe for probe in self._on_line[line] if not probe.is_operand]
        if around:
            return [probe for probe in around if probe.line >= line] or around[-1:]
        unit = self.outline.unit_at(line)
        if unit is None or unit.kind != "function":
            return []
        return [probe for probe in self.probes if not probe.is_operand and unit.start <= probe.line <= unit.end][:1]

    def _heading(self, line: int) -> int:
        """The first line of the statement that the statement in this line is part of, or 0."""
        own = [probe for probe in self._on_line[line] if not probe.is_operand and probe.line <= line]
        return own[-1].parent.line if own and own[-1].parent else 0

    def _differing(self, other: Version, with_headings: bool) -> set[int]:
        lines = sorted(self._tokens)
        found = hunks(self._keys(with_headings), other._keys(with_headings))
        return {lines[index] for hunk in found for index in hunk.old}

    def _keys(self, with_headings: bool) -> list[str]:
        keys = []
        for line in sorted(self._tokens):
            heading = self._tokens.get(self._heading(line)) if with_headings else None
            keys.append(repr((self.outline.name_at(line), heading, self._tokens[line])))
        return keys


def _is_proved_otherwise(operand: Probe, intact: Collection[tuple[str, ...]]) -> bool:
    """What an operand decides on may be unchanged. The arms of an `if` then have probes of their own."""
    if operand.skippable:
        return _shape(operand) in intact
    statement = operand.parent
    return bool(operand.steers_parent and statement and statement.children and _shape(statement) in intact)


def _shape(statement: Probe) -> tuple[str, ...]:
    """A statement's text, however deep it is indented."""
    if statement.skippable:
        return ("".join(statement.skippable.split()),)
    first, *rest = text(statement.node).split("\n")
    column = statement.node.start_point[1]
    return (first, *(line[column:] if not line[:column].strip() else line for line in rest))
