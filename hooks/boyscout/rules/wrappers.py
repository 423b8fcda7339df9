"""Functions that only stand between a caller and the work."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at
from boyscout.rules.parameters import chosen_parameters
from boyscout.rules.unused import is_chosen, is_private
from boyscout.syntax.nodes import parameter_list
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_AROUND_A_CALL = word_set("{ } return = => . -> end")


def _forwards_to(code: Reading) -> str:
    """The function that a function passes its own parameters to, if that is all that it does."""
    function, calls = code.span.function, code.marks["arguments"]
    if function is None or not 0 < len(calls) < 3 or not (passed := code.tokens_of(calls[-1])):
        return ""
    ignored = _AROUND_A_CALL | code.language.receivers
    body = [token for token in code.tokens[code.body_start :] if token not in ignored]
    if body[1:] != passed or len(passed) != chosen_parameters(code, function):
        return ""
    parameters = set(code.tokens_of(parameter_list(function)))
    return body[0] if parameters.issuperset(passed) and body[0] not in parameters else ""


def _uses(file: FileReading, name: str) -> list[bool]:
    """For each mention of a name in the body of a unit, whether it is a call."""
    wanted, uses = frozenset([name]), []
    for code in file.readings:
        uses += [position in code.called for position in code.positions(wanted) if position >= code.body_start]
    return uses


def _needless_indirection(code: Reading, file: FileReading) -> Iterator[Match]:
    if code.span.function and code.once(_forwards_to) and is_private(code, file):
        uses = _uses(file, code.span.name.rpartition(".")[2])
        # A function that is passed as a value may be there to fit what takes it.
        if uses and all(uses):
            yield at(code, code.span.function)


def _needless_split(code: Reading, file: FileReading) -> Iterator[Match]:
    """A public function that is only another name for a neighbour that nothing else calls. A comment may say why."""
    target = "" if code.comments else code.once(_forwards_to)
    if not target or not code.span.function or is_private(code, file) or not is_chosen(code):
        return
    neighbour = f"{code.span.owner}.{target}".lstrip(".")
    is_beside = any(each.span.function and each.span.name == neighbour for each in file.readings)
    if is_beside and neighbour != code.span.name and sum(_uses(file, target)) == 1:
        yield at(code, code.span.function)


NEEDLESS_INDIRECTION = Rule(
    id="needless-indirection",
    criterion="simplicity",
    title="A private function only passes its parameters on",
    problem="{subject} is private, and only passes its parameters on to another function.",
    fix="Call that function directly.",
    why="The reader has to open it to learn that it adds nothing.",
    example=Example(
        "def _calculate(order):\n    return total(order)\n\n\ndef is_free(order):\n"
        "    return _calculate(order) > FREE_FROM\n",
        "def is_free(order):\n    return total(order) > FREE_FROM\n",
    ),
    find=_needless_indirection,
    needs="function",
    style=True,
)

NEEDLESS_SPLIT = Rule(
    id="needless-split",
    criterion="simplicity",
    title="A function is only another name for its neighbour",
    problem="{subject} only passes its parameters on to a function beside it.",
    fix="Keep one of the two.",
    why="Two names for one job suggest a difference that is not there.",
    example=Example(
        "def load(path):\n    return _load(path)\n\n\ndef _load(path):\n    return path.read_text()\n",
        "def load(path):\n    return path.read_text()\n",
    ),
    find=_needless_split,
    needs="function",
    weight=0.5,
    style=True,
)
