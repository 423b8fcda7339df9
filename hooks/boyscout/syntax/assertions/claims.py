"""Finds the assertions of a file, in any of the usual test frameworks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from boyscout.syntax.assertions.normalizer import Normalizer
from boyscout.syntax.assertions.tables import expected_values
from boyscout.syntax.nodes import ROUTINES, ancestors, descendants, field, first_row, text
from boyscout.syntax.parse import parsed
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Source, Unjudgeable, squeeze

_ASSERTS = r"(?i:_?(?:debug_|static_|prop_|collection|string)?assert\w*)"
_ANYWHERE = re.compile(_ASSERTS)
_IN_TESTS = re.compile(
    rf"{_ASSERTS}|refute\w*|[eE]xpect(?:[A-Z_]\w*)?|is_expected|[sS]hould\w*|(?:must|wont)_\w+|[vV]erify\w*|require"
    r"|raises|warns|deprecated_call|(?:BOOST_|TEST_|CU_)?(?:EXPECT|ASSERT|REQUIRE|CHECK)\w*|ck_assert\w*"
)
_OF_THE_HARNESS = re.compile(
    r"t\.(?:is|not|ok|notOk|true|false|truthy|falsy|plan|error|like|regex|snapshot|rejects|resolves"
    r"|\w*(?:[eE]quals?|[sS]ame|[tT]hrows?\w*|[mM]atch))\b"
)
_FAILS = re.compile(r"(?:(?:\w+\.)?(?:t|tb|b|f|T\(\))\.(?:Error|Fatal|Fail)\w*|(?:\w+\.)?(?:fail|flunk))(?=\(|$)")
_CALL = re.compile(r"call|invocation|infix|assert")
_CHAIN = re.compile(rf"{_CALL.pattern}|member|^attribute$|selector|field_|navigation|scoped_|generic_|annotated_lambda")
_TEST_MARK = re.compile(
    r"(?m)^\s*(@(?:Parameterized)?Test\b.*?(?=\s[a-z]+ |$)|#\[(?:\w+::)?\w*test\]|\[(?:Fact|Theory|Test\w*)\])"
)
_EXAMPLE = re.compile(
    r"""(?m)^[ \t]*(>>> .*(?:\n(?![ \t]*(?:>>>|\"\"\"|'''|```|$)).*)*|// Output:.*(?:\n[ \t]*//.*)*)"""
)
_WITHOUT_GRAMMAR = re.compile(
    r"(?m)^.*\b(?:(?:XCT)?[aA]ssert\w*|expect(?:_\w+)?|should[A-Z]\w*)(?:[(!]|\.\w).*"
    r"|^\s*(?:assert|refute)(?:_\w+\b| .*[=(]).*"
)


class Claim(NamedTuple):
    form: str
    """The same for two claims that differ only in layout and in the names of variables."""
    line: int


def claims(source: Source) -> list[Claim]:
    found = [*_matches(_EXAMPLE, source), *_matches(_TEST_MARK, source)]
    try:
        tree, syntax = parsed(source)
    except Unjudgeable:
        return [*_matches(_WITHOUT_GRAMMAR, source), *found]
    in_test = has_test_path(source.path) or "#[cfg(test)]" in source.text
    if not in_test and "assert" not in source.text.lower():
        return found
    normalizer = Normalizer(tree.root_node, syntax)
    reader = _Reader(normalizer, has_test_path(source.path))
    stated = [
        claim for node in asserting(tree.root_node, has_test_path(source.path)) for claim in reader.claims_of(node)
    ]
    values = expected_values(_tests_in(tree.root_node, source), normalizer) if in_test and stated else ()
    # Each value counts once, so that data which was repeated may be shared.
    expected = {normalizer.spell(value): first_row(value) + 1 for value in values}
    return [*stated, *(Claim(f"expects {form}", line) for form, line in expected.items()), *found]


def _tests_in(root: Node, source: Source) -> Node:
    """Rust keeps tests in a module at the end of the code that they test."""
    modules = [node for node in root.children if node.type == "mod_item"]
    return modules[-1] if modules and not has_test_path(source.path) else root


def _matches(pattern: re.Pattern[str], source: Source) -> Iterator[Claim]:
    for match in pattern.finditer(source.text):
        yield Claim(squeeze(match[0]), source.text.count("\n", 0, match.end()) + 1)


def asserting(root: Node, in_test: bool = True) -> list[Node]:
    """Return the assertions in a node, each with the whole chain of calls that it is part of."""
    words = (node for node in descendants(root) if not node.child_count and _is_trigger(node, in_test))
    chains = (_chain_of(word) for word in words)
    return list(dict.fromkeys(chain[-1] for chain in chains if _is_used(chain)))


def _is_trigger(leaf: Node, in_test: bool) -> bool:
    word = text(leaf)
    if not in_test:
        return bool(_ANYWHERE.fullmatch(word))
    whole = text(leaf.parent) if "identifier" in leaf.type else ""
    if word == "require":
        return whole.startswith("require.") and leaf.parent is not None and leaf.parent.type == "selector_expression"
    return bool(_IN_TESTS.fullmatch(word) or _OF_THE_HARNESS.fullmatch(whole) or _FAILS.match(whole))


def _chain_of(word: Node) -> list[Node]:
    return [word, *takewhile(lambda node: _CHAIN.search(node.type), ancestors(word))]


def _is_used(chain: list[Node]) -> bool:
    """An import or a definition only names an assertion."""
    return any(_CALL.search(node.type) for node in chain[1:]) or (text(chain[0]) == "should" and len(chain) > 1)


class _Reader(NamedTuple):
    normalizer: Normalizer
    in_test: bool

    def claims_of(self, node: Node) -> Iterator[Claim]:
        syntax, line = self.normalizer.syntax, first_row(node) + 1
        around = list(takewhile(lambda each: syntax.role(each) not in ROUTINES, ancestors(node)))
        if failing := _FAILS.match(text(node)):
            yield Claim(f"{failing[0]} {self._condition_of(node, around)}", line)
            return
        # The message of an assert statement claims nothing, and often holds the name of a variable.
        form = self.normalizer.spell(*(node.children[:2] if node.type == "assert_statement" else [node]))
        yield Claim(form, line)
        if self.in_test and not any(map(self._may_bypass, around)):
            yield Claim(f"always {form}", line)

    def _condition_of(self, failure: Node, around: list[Node]) -> str:
        """Nested conditions are spelt as if they were joined, so that joining them changes nothing."""
        words: list[str] = []
        inner = failure
        for node in around:
            if self.normalizer.syntax.role(node) in ("if", "elif") and (condition := field(node, "condition")):
                tested = self.normalizer.spell(*filter(None, (field(node, "initializer"), condition)))
                words += (
                    [f"not ({tested})"] if inner == field(node, "alternative") else re.split(" && | and ", tested)[::-1]
                )
            inner = node
        return re.sub(r"<\d+>", "<>", " and ".join(reversed(words)))

    def _may_bypass(self, node: Node) -> bool:
        role = self.normalizer.syntax.role
        is_suppressed = node.type == "with_statement" and "suppress(" in text(node.named_children[0])
        return role(node) == "if" or is_suppressed or any(role(child) == "catch" for child in node.children[-3:])
