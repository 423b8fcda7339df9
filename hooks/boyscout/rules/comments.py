"""Comments that hold dead code, tell the code's history, or repeat it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from boyscout.rules import history, prose
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import first_row
from boyscout.syntax.reading import Reading
from boyscout.syntax.tokens import QUOTE

_DOCUMENTATION = ("///", "//!", "/**", "/*!", "#:", "##", "#!")
_DIRECTIVES = (
    "boyscout:",
    "type:",
    "noqa",
    "pylint",
    "eslint",
    "pragma",
    "fmt:",
    "go:",
    "+build",
    "nolint",
    "@",
    "-*-",
)
_PLANS = ("TODO", "FIXME", "XXX", "HACK")
_SUPPRESSIONS = ("@ts-ignore", "@ts-nocheck")
_EXAMPLE_WORDS = ("example", "e.g.", "usage", "like", "such as", "equivalent", "uncomment", "instead of", "same as")
_LONGEST_LINE = 300


class _Line(NamedTuple):
    row: int
    text: str
    """Without the comment's marks, but with its indentation."""


class _Remark(NamedTuple):
    """A comment, or a run of line comments."""

    lines: list[_Line]
    is_documentation: bool
    is_trailing: bool
    end_byte: int


def signs(reading: Reading) -> list[RuleMatch]:
    found = list(_signs(reading))
    echoes = [sign for sign in found if sign.check == "restating-comment"]
    return found + [sign._replace(check="running-commentary", size=len(echoes)) for sign in echoes[:1]]


def _signs(reading: Reading) -> Iterator[RuleMatch]:
    for remark in _remarks(reading):
        lines = [line for line in remark.lines if not line.text.strip().startswith(_DIRECTIVES)]
        dead = [] if remark.is_documentation or remark.is_trailing else _dead_code(lines)
        if dead:
            yield RuleMatch("commented-code", dead[0].row, dead[-1].row, size=len(dead))
        yield from _narration([line for line in lines if line not in dead[:_LONGEST_LINE]], remark.is_documentation)
        if len(lines) == 1 and not dead and not remark.is_documentation and _restates(reading, remark):
            yield RuleMatch("restating-comment", lines[0].row, lines[0].row)
        if remark.lines[0].text.strip() in _SUPPRESSIONS:
            yield RuleMatch("type-escape", remark.lines[0].row, remark.lines[0].row)


def _remarks(reading: Reading) -> list[_Remark]:
    remarks: list[_Remark] = []
    for node in reading.comments:
        remark = _remark(reading, node)
        last = remarks[-1] if remarks else None
        if last and last.lines[-1].row + 1 == remark.lines[0].row and last[1:3] == remark[1:3] and not last.is_trailing:
            last.lines.extend(remark.lines)
        else:
            remarks.append(remark)
    return remarks


def _remark(reading: Reading, node: Node) -> _Remark:
    source, row = reading.text(node).rstrip(), first_row(node) - reading.span.start
    is_docstring = reading.syntax.role(node) == "string"
    position = reading.position(node)
    is_trailing = position > reading.rows[row] if row < len(reading.rows) else False
    body = source.removesuffix("*/").strip("\"'") if is_docstring or source.startswith("/*") else source
    lines = [
        _Line(row + offset, line.lstrip()[:_LONGEST_LINE].lstrip("#/*!"))
        for offset, line in enumerate(body.split("\n"))
    ]
    return _Remark(lines, is_docstring or source.startswith(_DOCUMENTATION), is_trailing, node.end_byte)


def _dead_code(lines: list[_Line]) -> list[_Line]:
    """The longest run of code in a comment, unless the prose around it makes it an example."""
    written = [line for line in lines if line.text.strip()]
    runs = [(is_code, list(run)) for is_code, run in groupby(written, lambda line: prose.may_be_code(line.text))]
    code = max((run for is_code, run in runs if is_code), key=len, default=[])
    texts = [line.text for line in code]
    if not any(map(prose.is_statement, texts)) and not any(map(prose.opens_a_block, texts, texts[1:])):
        return []
    words = [line.text for is_code, run in runs if not is_code for line in run]
    return [] if words and _is_example(code, words) else code


def _is_example(code: list[_Line], words: list[str]) -> bool:
    said = " ".join(words).lower()
    if prose.disowns(said):
        return False
    is_indented = code[0].text.startswith(("  ", "\t", " \t"))
    is_introduced = any(line.rstrip().endswith(":") for line in words) or any(word in said for word in _EXAMPLE_WORDS)
    return is_indented or is_introduced or len(code) <= len(words) or "```" in said


def _narration(lines: list[_Line], is_documentation: bool) -> Iterator[RuleMatch]:
    """Lines are joined first, so that how a comment is wrapped does not matter."""
    said = " ".join(" ".join(line.text for line in lines).split())
    if phrase := history.narration(said, is_documentation):
        row = next((line.row for line in lines if phrase.split()[0] in line.text), lines[0].row)
        yield RuleMatch("history-comment", row, row, phrase)
    elif not is_documentation and said.startswith(_PLANS):
        yield RuleMatch("plan-comment", lines[0].row, lines[0].row)


def _restates(reading: Reading, remark: _Remark) -> bool:
    row = remark.lines[0].row + (not remark.is_trailing)
    if row >= len(reading.rows) or not reading.span.function or reading.rows[row] < reading.body_start:
        return False
    end = reading.end_of_row(row)
    return prose.restates(
        remark.lines[0].text, [token for token in reading.tokens[reading.rows[row] : end][:50] if token[0] != QUOTE]
    )
