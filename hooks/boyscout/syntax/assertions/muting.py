"""Finds whatever skips a test or mutes a checker."""

from __future__ import annotations

import re
from collections import Counter

from boyscout.values import Source, squeeze

_SKIPS = r"""
    \b(?:mark\.(?:skip|skipif|xfail|flaky|filterwarnings) | (?:pytest|unittest)\.(?:skip\w*|xfail|importorskip|exit)
       | skipTest | SkipTest | expectedFailure | __test__ | collect_ignore\w* | doctest:\s*\+SKIP
       | (?:it|test|describe|suite|context|t|this|ctx)(?:\.\w+)?\.(?:skip|skipIf|runIf|only|todo|failing|fails|fixme)
       | [tb]\.Skip(?:f|Now)? | GTEST_SKIP | markTest(?:Skipped|Incomplete) | Assert\.(?:Ignore|Inconclusive|Pass|Skip)
       | assume(?:True|False|That|NotNull) | XCTSkip\w* )\b
  | @(?:[\w.]+\.)?(?:skip(?:If|Unless|if)?|xfail|Disabled\w*|Enabled(?:If|On|For|In)\w*|Ignore)\b
  | ^[ \t]*(?:xit|xtest|xdescribe|xcontext|xspecify|fit|fdescribe|fcontext|skip|xfail|pending)(?=[ (]*["'`])
  | ^[ \t]*(?:skip|pending)$ | [{,]\s*(?:skip|only|todo):\s*(?:true|["'])
  | \#\[\s*(?:ignore | should_panic | cfg\((?:any\(\)|false|not\(test\))\) | cfg_attr\(.*\bignore\b)
  | [\[,]\s*(?:Ignore|Explicit)\s*[\](] | [(,]\s*Skip\s*=\s*" | \benabled\s*=\s*false\s*\) | \bDISABLED_(?=\w+\s*[,)])
  | //\s*(?:go:build|\+build)\b.*
"""
# The rules that a mark names are part of it, so that a wider mark is a new one.
_SUPPRESSIONS = r"""
    (?:\#|//|/\*|--|\*)\s*(?:(?:ruff|flake8):\s*)?(?i:noqa|nosec|nosonar|nosemgrep|nolint\w*|lint:(?:file-)?ignore)\b
        (?:[:(]\s*[\w-]+(?:,\s*[\w-]+)*)?
  | \b(?:type|pyright|ty|pyre|mypy):\s*ignore[\w-]*(?:\[[^\]\n]*\])? | \bpyre-(?:ignore|fixme) | \bno_type_check\b
  | \b(?:pylint:\s*(?:disable|skip-file) | (?:es|ox|style|markdown)lint-disable | tslint:disable
       | rubocop:(?:disable|todo)
       | (?:biome|deno-lint|prettier)-ignore | phpcs:(?:ignore|disable) | (?:swiftlint:|ktlint-|shellcheck\ )disable
       | pragma\ warning\ disable | ReSharper\ disable | boyscout:\s*allow )
        [\w-]*(?:[ =]+[\w@][\w@/.-]*(?:,\s*[\w@/.-]+)*)?
  | @(?:ts-(?:ignore|nocheck|expect-error) | phpstan-ignore[\w-]* | psalm-suppress | codeCoverageIgnore\w*)
  | \b(?:pragma:\s*no\ (?:cover|branch) | (?:istanbul|c8|v8)\ ignore | (?:fmt|isort|yapf):\s*(?:off|skip|disable)
       | CHECKSTYLE:\s*OFF | NOPMD | noinspection | LCOV_EXCL_\w+ | ExcludeFromCodeCoverage
       | pragma\ (?:GCC|clang)\ diagnostic\ ignored.* | pragma\ warning\s*\(\s*disable.* )
  | (?:@(?:file:)?|\[)Suppress\w*\([^)]*\) | \#!?\[\s*(?:allow|expect)\([^)]*\)
"""
_MUTING = re.compile(f"{_SKIPS}|{_SUPPRESSIONS}", re.MULTILINE | re.VERBOSE)


def mutings(source: Source) -> Counter[str]:
    """Marks are read from the text, since most stand in comments, and many in files that have no grammar."""
    return Counter(squeeze(mark).lstrip("{,(").replace("'", '"') for mark in _MUTING.findall(source.text))
