"""Ties what the model says of a screenshot, and the allow comments that answer it, to the lines of a change."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from boyscout.changes.hunks import hunks
from boyscout.gate import allow_comments
from boyscout.rubric import Rubric
from boyscout.syntax.plain import plain_outline
from boyscout.syntax.secrets import masked_text
from boyscout.values import Allowance, Change, Issue, Source, squeeze


class Line(NamedTuple):
    path: str
    number: int
    text: str


def changed_lines(changes: Sequence[Change]) -> list[Line]:
    """The masked lines that a change wrote. Where it only removed some, the line below them stands in."""
    lines = []
    for change in changes:
        old = change.before.lines if change.before else []
        after = change.after or Source(change.path, b"")
        new, shown = after.lines or [""], masked_text(after).split("\n")
        for hunk in hunks(old, new):
            for index in hunk.new or [min(hunk.new.start, len(new) - 1)]:
                lines.append(Line(change.path, index + 1, shown[index].strip()))
    lines.sort(key=lambda line: not line.text)
    return lines or [Line(changes[0].path, 1, "")]


def placed(issues: Iterable[Issue], lines: Sequence[Line]) -> list[Issue]:
    """The judge saw no code. An issue goes to the line that holds the words it quotes, or else to the first."""
    found = []
    for issue in issues:
        words = squeeze(issue.quote)
        line = next((line for line in lines if words and words in squeeze(line.text)), lines[0])
        found.append(replace(issue, path=line.path, line=line.number, quote=line.text))
    return found


def added_allowances(changes: Iterable[Change], lines: Sequence[Line], rubric: Rubric) -> list[Allowance]:
    """An issue has no certain place, so a comment counts for the whole change that adds it, and for no later one."""
    written = {(line.path, line.number) for line in lines}
    found = []
    for change in changes:
        for allowance in allow_comments.allowances(plain_outline(change.after or Source(change.path, b""))):
            if allowance[:2] in written and allowance.reason and allowance.criterion in rubric.criteria:
                found.append(allowance)
    return found
