"""One self-contained page."""

from __future__ import annotations

import math
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from boyscout import shell, templating
from boyscout.reports import hotspots, summary
from boyscout.reports.escaping import LOG_COMMAND_HASH, clipped, flowed, spans, visible
from boyscout.reports.summary import BEST_SCORE, NO_HISTORY, History, Snapshot
from boyscout.syntax.secrets import masked_text
from boyscout.values import FileScore, Finding, Issue, Result, Source

_CONTEXT_LINES = 2
_LONGEST_QUOTE = 8
_WIDEST_LINE = 240
# Code is most of the page's weight, so only the worst files show it.
_FILES_WITH_CODE = 300


class Criterion(NamedTuple):
    name: str
    before: float | None
    after: float | None
    issues: int


class Line(NamedTuple):
    number: int
    text: str
    quoted: bool


class Point(NamedTuple):
    snapshot: Snapshot
    score: float
    across: float
    down: float
    """Both are shares of the chart, from 0 to 1."""


class Charts(NamedTuple):
    """A chart for each criterion. They share one scale, so that they can be compared."""

    floor: float
    points: dict[str, list[Point]]


def render(result: Result, history: History = NO_HISTORY) -> str:
    issues = summary.gravest_first([*result.checklist, *summary.off_checklist(result)])
    by_path = defaultdict(list)
    for issue in issues:
        by_path[issue.path].append(issue)
    return page(
        "reports/page.html",
        result=result,
        history=history,
        criteria=_criteria(result, issues),
        issues=dict(by_path),
        files_with_code=_FILES_WITH_CODE,
        runs=sorted(history.runs, key=lambda run: run.when),
        charts=_charts(history.snapshots),
        excerpt=partial(_excerpt, result),
        base64=lambda data: b64encode(data).decode(),
        hotspots=hotspots,
        shell=shell,
    )


def page(template: str, **values: object) -> str:
    html = templating.render(template, summary=summary, visible=visible, flowed=flowed, spans=spans, **values)
    return LOG_COMMAND_HASH.sub("&#35;", html)


def _criteria(result: Result, issues: Sequence[Issue]) -> list[Criterion]:
    counts = Counter(issue.criterion for issue in issues)
    names = summary.criteria(file.after for file in result.files)
    return [Criterion(name, *_means(result.files, name), counts[name]) for name in names]


def _means(files: Sequence[FileScore], criterion: str) -> tuple[float | None, float | None]:
    """Both are over the same files, so that a new file cannot pass for a rise or a fall."""
    scored = [file for file in files if criterion in file.after]
    befores, afters = [], []
    for file in scored:
        if file.before and criterion in file.before:
            befores.append(file.before[criterion])
            afters.append(file.after[criterion])
    return summary.mean(befores), summary.mean(afters or [file.after[criterion] for file in scored])


def _charts(snapshots: Sequence[Snapshot]) -> Charts | None:
    if len(snapshots) <= 1:
        return None
    lowest = min(min(snapshot.means.values()) for snapshot in snapshots)
    floor = min(math.floor(2 * lowest) / 2, BEST_SCORE - 0.5)
    points = defaultdict(list)
    first, last = snapshots[0].position, snapshots[-1].position
    for snapshot in snapshots:
        across = (snapshot.position - first) / (last - first)
        for name, score in snapshot.means.items():
            down = (BEST_SCORE - score) / (BEST_SCORE - floor)
            points[name].append(Point(snapshot, score, across, down))
    return Charts(floor, dict(points))


def _excerpt(result: Result, item: Issue | Finding) -> list[Line]:
    if item.path not in result.sources:
        return []
    lines = _masked_lines(result.sources[item.path])
    last = item.line + min(item.quote.strip().count("\n"), _LONGEST_QUOTE - 1)
    shown = []
    for number in range(max(1, item.line - _CONTEXT_LINES), min(len(lines), last + _CONTEXT_LINES) + 1):
        shown.append(Line(number, clipped(visible(lines[number - 1]), _WIDEST_LINE), item.line <= number <= last))
    return shown


@cache
def _masked_lines(source: Source) -> list[str]:
    return masked_text(source).split("\n")
