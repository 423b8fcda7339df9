"""Tells tests from the code that they test, by their place and their content."""

from __future__ import annotations

import re

from boyscout.languages import language_of
from boyscout.values import Source

_TEST_FOLDER = r"(?i:tests?|__tests__|__mocks__|testdata|e2e)|.*\.\w*Tests?"
# These also name ordinary code, such as an API's specification or an A/B test.
_DOUBTFUL_FOLDER = r"testing|specs?|fixtures|.*(?:Tests?|[_-]tests)"
_DOUBTFUL_NAME = r"(^|[._-])(tests?|spec|unittest)([._-]|$)|[a-z.](Tests?|Spec|IT)(\.|$)"
_TEST_CODE_WITHOUT_GRAMMAR = r"""\b(?:describe|it|test|testWidgets)[ (]\s*["']|@Test\b|TestCase\b|ExUnit"""


def is_test(source: Source) -> bool:
    """A test folder is enough. A name like a test's counts only if the file holds what tests hold."""
    if _is_surely_test(source.path):
        return True
    if not has_test_path(source.path):
        return False
    language = language_of(source.path)
    pattern = language.test_code if language else _TEST_CODE_WITHOUT_GRAMMAR
    return re.search(pattern, source.text, re.MULTILINE) is not None


def has_test_path(path: str) -> bool:
    """Tell whether a file may be a test, for where its content is not at hand."""
    *folders, name = path.split("/")
    if _is_surely_test(path) or re.search(_DOUBTFUL_NAME, name):
        return True
    return any(re.fullmatch(_DOUBTFUL_FOLDER, folder) for folder in folders)


def _is_surely_test(path: str) -> bool:
    *folders, name = path.split("/")
    language = language_of(path)
    if language and re.fullmatch(language.test_names, name):
        return True
    return any(re.fullmatch(_TEST_FOLDER, folder) for folder in folders)
