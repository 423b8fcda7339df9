"""Removes code that is commented out."""

from __future__ import annotations

import re

from tree_sitter import Node

from boyscout.rules.rewrites.parsed_file import ParsedFile
from boyscout.syntax.nodes import first_row, last_row, text
from boyscout.syntax.splices import Splice
from boyscout.values import Issue

# Tools read these: an encoding, a script's dependencies, an example's output, an escaped or continued line break.
_HAS_EFFECT = re.compile(r"(?m)coding[:=]|^# /// |(?i:output):|\\u000[aAdD]|\\$|\r|^#!|//\s*go:|\?>")
_LABEL = re.compile(r"(?i)\W*(old|previous|original|was|before|legacy)( \w+){0,2}:?\s*")


def without_dead_code(page: ParsedFile, issue: Issue) -> Splice | None:
    rows = range(issue.line - 1, issue.line + issue.quote.count("\n"))
    comments = page.comments(page.root)
    doomed = [each for each in comments if first_row(each) <= rows[-1] and rows[0] <= last_row(each)]
    if not doomed or not _only_dead_code(page, doomed, rows) or _is_read_by_tools(page, comments, doomed[0]):
        return None
    above = [each for each in comments if last_row(each) == first_row(doomed[0]) - 1 and page.stands_alone(each)]
    first = above[0] if above and _LABEL.fullmatch(text(above[0])) else doomed[0]
    start = first.start_byte - len(page.lead(first))
    end = (page.data + b"\n").index(b"\n", page.end(doomed[-1])) + 1
    if page.data[:start].endswith(b"\n\n"):
        end += len(page.data[end:]) - len(page.data[end:].removeprefix(b"\n"))
    return Splice(start, end, "")


def _only_dead_code(page: ParsedFile, comments: list[Node], rows: range) -> bool:
    """Whether the comments share their lines with nothing, and hold no words beyond those rows."""
    lines = page.data.decode().split("\n")
    own = {row for each in comments for row in range(first_row(each), last_row(each) + 1)}
    has_words_beyond = any(re.search(r"\w", lines[row]) for row in own.difference(rows))
    has_code_between = any(lines[row].strip() for row in set(rows) - own)
    return all(map(page.stands_alone, comments)) and not has_words_beyond and not has_code_between


def _is_read_by_tools(page: ParsedFile, comments: list[Node], first: Node) -> bool:
    """The whole run of comments counts, since its first line can give the rest a meaning."""
    runs: list[list[Node]] = []
    for comment in comments:
        if runs and first_row(comment) <= last_row(runs[-1][-1]) + 1:
            runs[-1].append(comment)
        else:
            runs.append([comment])
    run = next(run for run in runs if first in run)
    is_cgo = page.data[run[-1].end_byte :].lstrip().startswith((b'import "C"', b'"C"'))
    return is_cgo or any(_HAS_EFFECT.search(text(comment)) for comment in run)
