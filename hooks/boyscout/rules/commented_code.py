"""Code that is commented out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from boyscout.rules import prose
from boyscout.rules.base import Example, Match, Rule
from boyscout.rules.comments import Line, remarks_in
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_EXAMPLE_WORDS = ("example", "e.g.", "usage", "like", "such as", "equivalent", "uncomment", "instead of", "same as")


def _commented_code(code: Reading, file: FileReading) -> Iterator[Match]:
    for remark in code.once(remarks_in):
        if not remark.is_documentation and not remark.is_trailing and (dead := _dead_code(remark.prose)):
            yield Match(dead[0].row, dead[-1].row, size=len(dead))


def _dead_code(lines: list[Line]) -> list[Line]:
    """The longest run of code in a comment, unless the prose around it makes it an example."""
    written = [line for line in lines if line.text.strip()]
    runs = [(is_code, list(run)) for is_code, run in groupby(written, lambda line: prose.may_be_code(line.text))]
    code = max((run for is_code, run in runs if is_code), key=len, default=[])
    texts = [line.text for line in code]
    if not any(map(prose.is_statement, texts)) and not any(map(prose.opens_a_block, texts, texts[1:])):
        return []
    words = [line.text for is_code, run in runs if not is_code for line in run]
    return [] if words and _is_example(code, words) else code


def _is_example(code: list[Line], words: list[str]) -> bool:
    said = " ".join(words).lower()
    if prose.disowns(said):
        return False
    is_indented = code[0].text.startswith(("  ", "\t", " \t"))
    is_introduced = any(line.rstrip().endswith(":") for line in words) or any(word in said for word in _EXAMPLE_WORDS)
    return is_indented or is_introduced or len(code) <= len(words) or "```" in said


COMMENTED_CODE = Rule(
    id="commented-code",
    criterion="documentation",
    title="Code is commented out",
    problem="Code is commented out in {subject}.",
    fix="Delete it: version control remembers it.",
    why="Nobody knows whether it is still needed, so nobody removes it, and it drifts away from the code around it.",
    example=Example(
        "def is_free(order):\n    # total = sum(order.prices)\n    # return total > 50\n"
        "    return order.total > FREE_FROM\n",
        "def is_free(order):\n    return order.total > FREE_FROM\n",
    ),
    find=_commented_code,
    needs="comment",
    in_tests=True,
)
