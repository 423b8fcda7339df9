"""The report for a terminal."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from boyscout.reports import Run, summary
from boyscout.reports.escaping import clipped, flowed, visible, without_ci_commands
from boyscout.rubric import TARGET_SCORE
from boyscout.values import Allowance, FileScore, Finding, Issue, Result, Scores, Skipped

T = TypeVar("T")

_MOST_ITEMS = 10
_MOST_ISSUES = 20
_WIDEST_PROSE = 1000
_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "31", "32", "33"
_VERDICT_COLOURS = {"pass": _GREEN, "drop": _RED, "restored": _YELLOW, "unjudged": _YELLOW}
_SEVERITY_COLOURS = {"major": _RED, "minor": _YELLOW, "nit": _DIM}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def render(result: Result, history: Sequence[Run] = ()) -> str:
    opening = [*notices(result), _headline(result)]
    if result.verdict == "pass" and not result.checklist:
        lines = [*opening, *_scorecard(result), *asides(result)]
    else:
        listed = issues(summary.checklist_title(result), result.checklist)
        sections = [_scorecard(result), _moves(result), listed, asides(result), closing(result)]
        lines = [*opening, *(line for section in sections if section for line in ("", *section))]
    return without_ci_commands("\n".join(lines) + "\n")


def checklist(items: Sequence[Issue], title: str = "To fix") -> str:
    """A drop's checklist in the words of every report: masked, escaped, without colour and without a final newline."""
    from boyscout.reports.masking import masked

    lines = issues(title, masked(Result("drop", checklist=tuple(items))).checklist)
    return without_ci_commands(_COLOUR.sub("", "\n".join(lines)))


def scores_table(rows: Sequence[tuple[str, Scores]]) -> str:
    """A labelled row for each set of scores, and a column for each criterion. It has no final newline."""
    names = summary.criteria(scores for _, scores in rows)
    width = max((len(visible(label)) for label, _ in rows), default=0)
    lines = [_paint("  ".join([" " * width, *map(visible, names)]), _DIM)]
    for label, scores in rows:
        lines.append("  ".join([visible(label).ljust(width), *(_cell(name, scores) for name in names)]))
    return "\n".join(lines)


def _cell(criterion: str, scores: Scores) -> str:
    cell = str(scores.get(criterion, "-")).rjust(len(visible(criterion)))
    return _paint(cell, _YELLOW) if scores.get(criterion, TARGET_SCORE) < TARGET_SCORE else cell


def notices(result: Result) -> list[str]:
    return [f"{_paint('boyscout: note:', _YELLOW)} {_paragraph(notice)}" for notice in result.notices]


def _headline(result: Result) -> str:
    verdict = _paint(f"boyscout: {summary.headline(result)}", f"{_BOLD};{_VERDICT_COLOURS[result.verdict]}")
    return f"{verdict} ({flowed('; '.join(summary.facts(result)))})"


def _scorecard(result: Result) -> list[str]:
    if not (result.whole and result.files):
        return []
    worst = summary.worst_first(result.files)[:_MOST_ITEMS]
    table = scores_table([(file.path, file.after) for file in worst])
    title = f"Scorecard, worst first ({len(worst)} of {summary.counted(len(result.files), 'file')}):"
    return [_paint(title, _BOLD), *(f"  {line}" for line in table.split("\n"))]


def _moves(result: Result) -> list[str]:
    return _listing("Scores, before -> after", summary.moved_files(result), _moved_file, _MOST_ITEMS)


def issues(title: str, checklist: Sequence[Issue]) -> list[str]:
    return _listing(f"{title} ({len(checklist):,})", summary.gravest_first(checklist), _issue, _MOST_ISSUES)


def asides(result: Result) -> list[str]:
    saved = f", saved in {visible(result.findings_file)}" if result.findings_file else ""
    return [
        *_listing("Not judged", summary.named_skips(result), _skip, _MOST_ITEMS),
        # Never capped, or one allow comment could hide behind others.
        *_listing("Allow comments added", result.allowances, _allowance, len(result.allowances)),
        *_listing(f"Suspected bugs (never blocking){saved}", result.new_findings, _finding, _MOST_ITEMS),
    ]


def closing(result: Result) -> list[str]:
    repair = [_paragraph(result.repair)] if result.repair else []
    steps = (_paint(visible(step), _BOLD) if summary.is_command(step) else visible(step) for step in result.next_steps)
    return [*repair, *steps]


def _listing(title: str, items: Sequence[T], show: Callable[[T], str], most: int) -> list[str]:
    if not items:
        return []
    lines = [_paint(f"{title}:", _BOLD), *(f"  {show(item)}" for item in items[:most])]
    if len(items) > most:
        lines.append(_paint(f"  and {len(items) - most:,} more, which --format json lists", _DIM))
    return lines


def _moved_file(file: FileScore) -> str:
    label = visible(file.path) + (" (new)" if file.before is None else "")
    return f"{label}  {', '.join(map(_move, summary.moves(file)))}"


def _move(move: summary.Move) -> str:
    if move.before is None:
        return f"{visible(move.criterion)} {move.after}"
    colour = _RED if move.after < move.before else _GREEN
    return f"{visible(move.criterion)} {move.before} -> {_paint(str(move.after), colour)}"


def _issue(issue: Issue) -> str:
    label = _paint(f"[{issue.severity} {visible(issue.criterion)}]", _SEVERITY_COLOURS[issue.severity])
    remedy = f"\n      fix: {_prose(issue.suggestion)}" if issue.suggestion else ""
    rule = f" ({visible(issue.check)})" if issue.check else ""
    return f"{_place(issue)}  {label} {_prose(issue.problem)}{rule}{remedy}"


def _skip(skip: Skipped) -> str:
    return f"{visible(skip.path)}: {_prose(skip.reason)}"


def _allowance(allowance: Allowance) -> str:
    return f"{_place(allowance)}  {_prose(summary.allowed(allowance))}"


def _finding(finding: Finding) -> str:
    return f"{_place(finding)}  {_prose(finding.problem)}"


def _place(item: Issue | Finding | Allowance) -> str:
    return _paint(f"{visible(item.path)}:{item.line}", _BOLD)


def _prose(text: str) -> str:
    return clipped(flowed(text), _WIDEST_PROSE)


def _paragraph(text: str) -> str:
    return "\n    ".join(map(visible, text.strip().splitlines()))


def _paint(text: str, style: str) -> str:
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("PRE_COMMIT_COLOR") != "never"
    return f"\x1b[{style}m{text}\x1b[0m" if wanted and sys.stdout.isatty() else text
