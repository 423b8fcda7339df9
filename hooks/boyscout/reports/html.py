"""One self-contained page."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from boyscout import templating
from boyscout.reports import Run, summary
from boyscout.reports.escaping import LOG_COMMAND_HASH, clipped, flowed, spans, visible
from boyscout.values import FileScore, Finding, Issue, Result

_CONTEXT_LINES = 2
_LONGEST_QUOTE = 8
_WIDEST_LINE = 240
# Code is most of the page's weight, so only the worst files show it.
_FILES_WITH_CODE = 300
_RUNS_CHARTED = 60


class Criterion(NamedTuple):
    name: str
    before: float | None
    after: float | None
    issues: int


class Line(NamedTuple):
    number: int
    text: str
    quoted: bool


def render(result: Result, history: Sequence[Run] = ()) -> str:
    issues = summary.gravest_first([*result.checklist, *summary.off_checklist(result)])
    by_path = defaultdict(list)
    for issue in issues:
        by_path[issue.path].append(issue)
    page = templating.render(
        "reports/page.html",
        result=result,
        criteria=_criteria(result, issues),
        issues=dict(by_path),
        files_with_code=_FILES_WITH_CODE,
        runs=sorted(history, key=lambda run: run.when)[-_RUNS_CHARTED:],
        excerpt=partial(_excerpt, result),
        summary=summary,
        visible=visible,
        flowed=flowed,
        spans=spans,
    )
    return LOG_COMMAND_HASH.sub("&#35;", page)


def _criteria(result: Result, issues: Sequence[Issue]) -> list[Criterion]:
    counts = Counter(issue.criterion for issue in issues)
    names = summary.criteria(file.after for file in result.files)
    return [Criterion(name, *_means(result.files, name), counts[name]) for name in names]


def _means(files: Sequence[FileScore], criterion: str) -> tuple[float | None, float | None]:
    """Over the same files on both sides, so that a new file cannot pass for a rise or a fall."""
    scored = [file for file in files if criterion in file.after]
    befores = {file.path: file.before[criterion] for file in scored if file.before and criterion in file.before}
    afters = [file.after[criterion] for file in scored if file.path in befores or not befores]
    return summary.mean(befores.values()), summary.mean(afters)


def _excerpt(result: Result, item: Issue | Finding) -> list[Line]:
    if item.path not in result.sources:
        return []
    lines = result.sources[item.path].lines
    last = item.line + min(item.quote.strip().count("\n"), _LONGEST_QUOTE - 1)
    numbers = range(max(1, item.line - _CONTEXT_LINES), min(len(lines), last + _CONTEXT_LINES) + 1)
    return [Line(n, clipped(visible(lines[n - 1]), _WIDEST_LINE), item.line <= n <= last) for n in numbers]
