"""Turns a result into a report. Each format is a module with a `render(result, history)`."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from boyscout.reports.summary import is_plain_pass
from boyscout.values import BoyscoutError, Result

FORMATS = ("text", "json", "sarif", "gitlab", "github", "markdown", "html")
_BRIEF_FORMATS = ("text", "github", "markdown")


class Run(NamedTuple):
    """A past run, as the journal recorded it."""

    when: str
    """In ISO 8601, UTC."""
    verdict: str
    mean: float | None
    usd: float | None


def render(format: str, result: Result, history: Sequence[Run] = ()) -> str:
    """The report, ending in a newline."""
    if format not in FORMATS:
        raise BoyscoutError(f"there is no report format {format!r}: choose one of {', '.join(FORMATS)}")
    if format != "text" or not is_plain_pass(result):
        # Most commits end in a plain pass, which quotes nothing and should not pay for the secret patterns.
        from boyscout.reports.masking import masked

        result = masked(_shown(format, result))
    report: str = importlib.import_module(f"{__name__}.{format}").render(result, history)
    return report


def _shown(format: str, result: Result) -> Result:
    """Without what a format never prints. Masking the old debt of a large repository takes seconds."""
    sources = result.sources if format == "html" else {}
    issues = tuple(issue for issue in result.issues if issue.new or format not in _BRIEF_FORMATS)
    return replace(result, sources=sources, issues=issues)
