"""Comments that hold a plan or repeat the code, and the reading of comments that the other checks share."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from boyscout.languages import word_set
from boyscout.rules.base import Example, Limits, Match, Rule
from boyscout.rules.names import words_of
from boyscout.syntax.nodes import first_row
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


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
_LONGEST_LINE = 300
_REASON = r"(?i)\b(?:because|since|so|otherwise|avoid|prevent|must|may|might|never|only|but|unless|even|before|note)\b"
_FILLER = word_set(
    """the a an to of by and or for in on at as into it its is are be has have if whether over through each every all
    with from new this that our we now then first next finally up out s"""
)
# Assignments, loops, conditions and calls say these without a word.
_PLAIN_VERBS = word_set(
    """get set create make build define initialize init assign store save calculate compute extract convert add append
    increment update loop iterate check call return variable value list result"""
)
_STEM = 5
_LONGEST_ECHO = 7
_LINES_FOR_ONE_ECHO = 5
_LINES_FOR_ONE_STEP = 3


class Line(NamedTuple):
    row: int
    text: str
    """Without the comment's marks, but with its indentation."""


class Remark(NamedTuple):
    """A comment, or a run of line comments."""

    lines: list[Line]
    is_documentation: bool
    is_trailing: bool

    @property
    def prose(self) -> list[Line]:
        """Its lines, without those that speak to a tool."""
        return [line for line in self.lines if not line.text.strip().startswith(_DIRECTIVES)]


def remarks_in(code: Reading) -> list[Remark]:
    remarks: list[Remark] = []
    for node in code.comments:
        remark = _remark(code, node)
        last = remarks[-1] if remarks else None
        if last and last.lines[-1].row + 1 == remark.lines[0].row and last[1:3] == remark[1:3] and not last.is_trailing:
            last.lines.extend(remark.lines)
        else:
            remarks.append(remark)
    return remarks


def _remark(code: Reading, node: Node) -> Remark:
    source, row = code.text(node).rstrip(), first_row(node) - code.span.start
    is_docstring = code.syntax.role(node) == "string"
    position = code.position(node)
    is_trailing = position > code.rows[row] if row < len(code.rows) else False
    body = source.removesuffix("*/").strip("\"'") if is_docstring or source.startswith("/*") else source
    lines = [
        Line(row + offset, line.lstrip()[:_LONGEST_LINE].lstrip(code.language.comment_marks))
        for offset, line in enumerate(body.split("\n"))
    ]
    return Remark(lines, is_docstring or source.startswith(_DOCUMENTATION), is_trailing)


def _plan_comment(code: Reading, file: FileReading) -> Iterator[Match]:
    for remark in code.once(remarks_in):
        row, said = remark.lines[0]
        if not remark.is_documentation and said.lstrip().startswith(_PLANS):
            yield Match(row, row)


def _echoes(code: Reading) -> list[Match]:
    found = []
    for remark in code.once(remarks_in):
        if _restates(code, remark):
            found.append(Match(remark.lines[0].row, remark.lines[0].row))
    return found


def _step_named(code: Reading, remark: Remark) -> str:
    """Return what a comment says, if it is one plain line in a function's body that gives no reason."""
    row = remark.lines[0].row + (not remark.is_trailing)
    if len(remark.lines) > 1 or remark.is_documentation or not code.span.function:
        return ""
    if row >= len(code.rows) or code.rows[row] < code.body_start:
        return ""
    said = re.sub(r"(?i)^\s*(?:step )?\d+[.:)]", "", remark.lines[0].text).strip(" .")
    return said if re.fullmatch(r"[A-Za-z_' ,-]+", said) and not re.search(_REASON, said) else ""


def _restates(code: Reading, remark: Remark) -> bool:
    """Tell whether a short comment is mostly made of the words of the code right after it."""
    row, said = remark.lines[0].row + (not remark.is_trailing), _step_named(code, remark)
    if not said:
        return False
    words = [word for word in _words(said) if word not in _FILLER]
    tokens = code.tokens[code.rows[row] : code.end_of_row(row if remark.is_trailing else row + 1)]
    spelt = {_stem(word) for word in _words(" ".join(tokens)[:_LONGEST_LINE])}
    unsaid = sum(_stem(word) not in spelt and word not in _PLAIN_VERBS for word in words)
    return 1 < len(words) <= _LONGEST_ECHO and unsaid <= len(words) / 2 and any(_stem(word) in spelt for word in words)


def _words(text: str) -> list[str]:
    return [word for word in words_of(text) if not word.isdigit()]


def _stem(word: str) -> str:
    return word[:_STEM].rstrip("s")


def _running_commentary(code: Reading, file: FileReading) -> Iterator[Match]:
    """A few such comments in a long function are headings. It takes one every few lines."""
    echoes = code.once(_echoes)
    lines = len(set(code.rows))
    steps = sum(bool(_step_named(code, remark)) for remark in code.once(remarks_in)) if echoes else 0
    # Where nearly every statement has a comment, and half of them are echoes, the others only use other words.
    if steps * _LINES_FOR_ONE_STEP >= lines and 2 * len(echoes) >= steps:
        yield echoes[0]._replace(size=steps)
    elif len(echoes) * _LINES_FOR_ONE_ECHO >= lines:
        yield echoes[0]._replace(size=len(echoes))


PLAN_COMMENT = Rule(
    id="plan-comment",
    criterion="documentation",
    title="A comment holds a plan",
    problem="A comment in {subject} holds a plan.",
    fix="Do it, or move it to the issue tracker.",
    why="Plans in comments are seldom seen again, and go stale.",
    example=Example("# TODO: check the currency\ntotal = add(prices)\n", "total = add(in_euros(prices))\n"),
    find=_plan_comment,
    needs="comment",
    weight=0,
    in_tests=True,
)

RESTATING_COMMENT = Rule(
    id="restating-comment",
    criterion="documentation",
    title="A comment repeats its line of code",
    problem="A comment in {subject} only repeats the code.",
    fix="Delete it, or say why the code does this.",
    why="It is one more thing to read and to keep true, and tells nothing new.",
    example=Example(
        "def due(order):\n    # Return the total\n    return order.total\n",
        "def due(order):\n    # Tax is added at the till.\n    return order.total\n",
    ),
    find=lambda code, file: code.once(_echoes),
    needs="comment",
    weight=0,
    haste=1,
)

RUNNING_COMMENTARY = Rule(
    id="running-commentary",
    criterion="documentation",
    title="Comments narrate step after step",
    problem="{size} comments in {subject} only repeat the code.",
    fix="Delete them, and keep comments for what the code cannot say.",
    why="They double the length of the function, and bury any comment that matters.",
    example=Example(
        "def ship(order):\n    # Pack the order\n    order.pack()\n    # Weigh the order\n    order.weigh()\n"
        "    # Label the order\n    order.label()\n    # Send the order\n    order.send()\n",
        "def ship(order):\n    order.pack()\n    order.weigh()\n    order.label()\n    order.send()\n",
    ),
    find=_running_commentary,
    needs="comment",
    limits=Limits("narrating_comments", 3, nit=2),
    style=True,
    haste=1,
)
