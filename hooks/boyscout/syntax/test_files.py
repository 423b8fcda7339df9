"""Tells tests from the code that they test, by their place and their content."""

from __future__ import annotations

import re

from boyscout.values import Source

_FOLDER = r"(?i:tests?|__tests__|__mocks__|testdata|e2e)|.*(?:Tests?|-tests)"
# These also name ordinary code, such as an API's specification or an A/B test.
_DOUBTFUL_FOLDERS = frozenset(("testing", "spec", "specs", "fixtures"))
_DOUBTFUL_NAME = r"(^|[._-])(tests?|spec|unittest)([._-]|$)|[a-z.](Tests?|Spec|IT)(\.|$)"
# Toolchains give these names their meaning.
_NAME = r"conftest\.py|.*_test\.go"
_TEST_CODE = r"""(?mx)
    ^\s*(?:import|from)\ (?:pytest|unittest|django\.test|hypothesis)\b | ^\s*(?:async\ )?def\ test(?:_|[A-Z]|\() .*
  | \b(?:describe|it|test|suite|shared_examples)(?:\.\w+)*[\ (]\s*["'`] | \bRSpec\. | \.each[(`] | \bexpect[({]
  | @(?:\w*Test|Before\w*|After\w*)\b | \[(?:Fact|Theory|Test\w*)\b | \#\[(?:\w+::)?\w*test\b | \btesting\.[TB]\b
  | \b(?:TEST\w*|SCENARIO)\( | \w*TestCase\b | \b(?:ck_)?(?:assert|ASSERT|EXPECT)(?:[A-Z_]\w*|\.\w+)\(
  | (?:from\ |require\()["'](?:vitest|jest|chai|mocha|(?:node:)?(?:test|assert)|@testing-library)
"""


def is_test(source: Source) -> bool:
    if _is_surely_test(source.path):
        return True
    return has_test_path(source.path) and re.search(_TEST_CODE, source.text) is not None


def has_test_path(path: str) -> bool:
    """Whether a file may be a test, for where its content is not at hand."""
    *folders, name = path.split("/")
    return _is_surely_test(path) or not _DOUBTFUL_FOLDERS.isdisjoint(folders) or bool(re.search(_DOUBTFUL_NAME, name))


def _is_surely_test(path: str) -> bool:
    *folders, name = path.split("/")
    return bool(re.fullmatch(_NAME, name)) or any(re.fullmatch(_FOLDER, folder) for folder in folders)
