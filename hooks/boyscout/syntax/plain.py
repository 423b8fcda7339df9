"""Outlines of files that have no grammar here: prose by its headings, other code by its paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Source, digest, squeeze

_NAME_LENGTH = 60


def plain_outline(source: Source) -> Outline:
    is_markdown = source.path.lower().endswith((".md", ".markdown", ".mdx"))
    starts = sorted({1, *(_headings if is_markdown else _paragraphs)(source.lines)})
    units = []
    for start, following in zip(starts, [*starts[1:], len(source.lines) + 1], strict=True):
        if text := source.excerpt(start, following - 1).rstrip():
            name, fingerprint = text.lstrip().split("\n")[0][:_NAME_LENGTH], digest(squeeze(text))
            units.append(Unit(name, "block", start, start + text.count("\n"), fingerprint, fingerprint))
    return Outline(source, tuple(units))


def _headings(lines: list[str]) -> Iterator[int]:
    in_fence = False
    for number, line in enumerate(lines, 1):
        in_fence ^= line.startswith(("```", "~~~"))
        if not in_fence and re.match(r"#{1,6} ", line):
            yield number


def _paragraphs(lines: list[str]) -> Iterator[int]:
    """The unindented lines that follow a blank one and do not close a block."""
    for number, (above, line) in enumerate(pairwise(lines), 2):
        if not above.strip() and re.match(r"(?!end\b|fi\b|done\b|esac\b)[^\s})\]]", line):
            yield number
