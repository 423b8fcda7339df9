"""Turns a result into a report. Each format is a module with a `render(result, history)`."""

from __future__ import annotations

import importlib
from dataclasses import replace

from boyscout.reports import hotspots, summary
from boyscout.reports.escaping import masked
from boyscout.reports.summary import NO_HISTORY, History
from boyscout.values import BoyscoutError, Issue, Result

FORMATS = ("text", "json", "sarif", "gitlab", "github", "markdown", "html")
_BRIEF_FORMATS = ("text", "github", "markdown")


def render(format: str, result: Result, history: History = NO_HISTORY) -> str:
    """Return the report, which ends in a newline."""
    if format not in FORMATS:
        raise BoyscoutError(f"there is no report format {format!r}: choose one of {', '.join(FORMATS)}")
    if format in _BRIEF_FORMATS and not result.named:
        result = replace(result, issues=_worth_printing(result, history))
    # Most commits end in a plain pass, which quotes nothing and should not pay for the secret patterns.
    if format != "text" or not summary.is_plain_pass(result):
        result = masked(result)
    report: str = importlib.import_module(f"{__name__}.{format}").render(result, history)
    return report


def _worth_printing(result: Result, history: History) -> tuple[Issue, ...]:
    """Leave out the old debt that a brief format never prints, since masking all of it can take seconds."""
    places = {(spot.path, spot.unit) for spot in hotspots.rank(result, history)}
    return tuple(issue for issue in result.issues if issue.new or (issue.path, issue.unit) in places)
