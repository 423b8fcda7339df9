"""Tests that no longer test: skipped, focused, or with assertions that cannot fail."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rewriting, Rule, Site, at, is_test_file
from boyscout.rules.errors import catches_everything, caught_by, is_explained
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading

_COMMENT = rb"(?m)(?:^|\s)(?://+|#|/?\*+) +\w"
_LINES_ABOVE = 3
_TRUE = word_set("true True")
_FAILED_ASSERTIONS = word_set("AssertionError AssertionFailedError")
_REPORTS_A_FAILURE = word_set("raise throw fail done reject exit skip")
_TRUISM = (
    r"(?i)(?:self \. |assert \. )?assert\w*(?: !| \. \w+)? (?:t )?true(?: true| \"\S.*)?|assert .* or true"
    r"|expect true \. (?:to be \. |to \. be \. |to )?\w+(?: true)?"
)


def _in_tests(code: Reading, file: FileReading) -> bool:
    from boyscout.syntax.analysis import is_test

    return file.once(is_test_file) or is_test(code)


def _assertions(node: Node) -> list[Node]:
    # Its patterns take long to compile, and most changes touch no test.
    from boyscout.syntax.assertions.claims import asserting

    return asserting(node)


def _marked(code: Reading, file: FileReading, pattern: str) -> Iterator[int]:
    """Yield the rows of a test on which code starts that matches a pattern."""
    if not pattern or not _in_tests(code, file):
        return
    start = code.span.nodes[0].start_byte
    for match in re.compile(pattern.encode()).finditer(code.data, start, code.span.nodes[-1].end_byte):
        if match.start() in code.starts:
            yield code.data.count(b"\n", start, match.start())


def _skipped(code: Reading, file: FileReading) -> Iterator[Match]:
    """A comment beside it, or just above or below, is taken for the reason."""
    for row in _marked(code, file, code.language.skips_test):
        line = code.span.start + row
        around = b"\n".join(code.data.split(b"\n")[max(0, line - _LINES_ABOVE) : line + 2])
        if not re.search(_COMMENT, around):
            yield Match(row, row)


def _focused(code: Reading, file: FileReading) -> Iterator[Match]:
    for row in _marked(code, file, code.language.focuses_test):
        yield Match(row, row)


def _swallowed_assertions(code: Reading, file: FileReading) -> Iterator[Match]:
    for handler in code.marks["catch"] if _in_tests(code, file) else ():
        guarded, body = handler.parent, code.syntax.body(handler)
        caught = caught_by(code, handler)
        is_wide = catches_everything(code, caught) and code.language.assertions_are_errors
        if not guarded or not body or not (is_wide or not _FAILED_ASSERTIONS.isdisjoint(caught)):
            continue
        assertions = _assertions(guarded)
        if assertions and assertions[-1].start_byte < handler.start_byte and _goes_on(code, handler, body):
            yield at(code, handler)


def _goes_on(code: Reading, handler: Node, body: Node) -> bool:
    """Tell whether a test passes after a handler has run. One that assigns or retries may decide later."""
    tokens = code.tokens_of(body)
    is_in_loop = any(loop.start_byte < handler.start_byte < loop.end_byte for loop in code.marks["loop"])
    hands_on = "=" in tokens or not _REPORTS_A_FAILURE.isdisjoint(tokens) or ("return" in tokens[:-2])
    return not hands_on and not is_in_loop and not is_explained(code, handler)


def _trivial_assertions(code: Reading, file: FileReading) -> Iterator[Match]:
    if _TRUE.isdisjoint(code.vocabulary) or not _in_tests(code, file):
        return
    for block in code.marks["block"]:
        for statement in block.named_children:
            tokens = code.tokens_of(statement)
            if not _TRUE.isdisjoint(tokens) and re.fullmatch(_TRUISM, " ".join(tokens)):
                yield at(code, statement)


def _lost_assertions(change: Rewriting) -> Iterator[tuple[Site, Match]]:
    """Find a test that lost all of its assertions, and gained no call to which they could have moved."""
    for old, new in change.edited_tests.items():
        if new.facts.size >= old.facts.size or new.unit.kind != "function":
            continue
        before, after = (site.file.reading.units[site.unit] for site in (old, new))
        gained = {after.tokens[position] for position in after.called} - before.vocabulary
        if not gained and not _assertions(after.span.nodes[-1]) and _assertions(before.span.nodes[-1]):
            yield new, Match(0, 0)


def _test(body: str) -> str:
    return f"import pytest\n\n\n{body}"


_TEST = "def test_total():\n    assert total([2, 3]) == 5\n"
_GOOD = _test(_TEST)
_FILE = "test.py"

SKIPPED_TEST = Rule(
    id="skipped-test",
    criterion="testability",
    title="A test is skipped with no reason",
    problem="A test is skipped in {subject}, and nothing says why.",
    fix="Make it pass, delete it, or give the reason and when it can run again.",
    why="It looks like coverage and gives none, and nobody knows when it may be switched on again.",
    example=Example(_test("@pytest.mark.skip\n" + _TEST), _GOOD, _FILE),
    find=_skipped,
    in_tests=True,
    changes_behaviour=True,
)

FOCUSED_TEST = Rule(
    id="focused-test",
    criterion="testability",
    title="A test is left focused",
    problem="A test is focused in {subject}, so the others do not run.",
    fix="Remove the focus.",
    why="The suite stays green while most of it is skipped.",
    example=Example(
        "it.only('adds', () => {\n  expect(total([2, 3])).toBe(5);\n});\n",
        "it('adds', () => {\n  expect(total([2, 3])).toBe(5);\n});\n",
        "test.js",
    ),
    find=_focused,
    in_tests=True,
    changes_behaviour=True,
)

SWALLOWED_ASSERTION = Rule(
    id="swallowed-assertion",
    criterion="testability",
    title="A handler catches a test's assertions",
    problem="{subject} catches the failure of its own assertions, and passes.",
    fix="Remove the handler, or move the assertions out of its reach.",
    why="The test passes whatever the code does.",
    example=Example(
        _test("def test_total():\n    try:\n        assert total([2, 3]) == 5\n    except Exception:\n        pass\n"),
        _GOOD,
        _FILE,
    ),
    find=_swallowed_assertions,
    needs="catch",
    in_tests=True,
    changes_behaviour=True,
)

TRIVIAL_ASSERTION = Rule(
    id="trivial-assertion",
    criterion="testability",
    title="An assertion cannot fail",
    problem="An assertion in {subject} is true whatever the code does.",
    fix="Assert what the code should return or change.",
    why="It makes a test that checks nothing look like one that does.",
    example=Example(_test("def test_total():\n    total([2, 3])\n    assert True\n"), _GOOD, _FILE),
    find=_trivial_assertions,
    needs="block",
    in_tests=True,
    changes_behaviour=True,
)

LOST_ASSERTIONS = Rule(
    id="lost-assertions",
    criterion="testability",
    title="A test lost all of its assertions",
    problem="{subject} had assertions before this change, and has none now.",
    fix="Assert the new behaviour, or delete the test.",
    why="It still counts as a passing test, and no longer checks the result.",
    example=Example(_test("def test_total():\n    total([2, 3])\n"), _GOOD, _FILE),
    compare=_lost_assertions,
    in_tests=True,
    changes_behaviour=True,
)
