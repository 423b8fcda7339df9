"""The report for a terminal."""

from __future__ import annotations

import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from boyscout import shell
from boyscout.reports import hotspots, summary
from boyscout.reports.escaping import clipped, flowed, masked, visible, without_ci_commands
from boyscout.reports.summary import NO_HISTORY, History
from boyscout.rubric import TARGET_SCORE
from boyscout.values import Allowance, FileScore, Finding, Issue, Result, Scores, Skipped

T = TypeVar("T")

WIDTH = 100
_MOST_ITEMS = 10
_MOST_ISSUES = 20
_MOST_NAMED_ISSUES = 100
_MOST_DIFF_LINES = 60
_WIDEST_PROSE = 1000
BOLD, DIM, RED, GREEN, YELLOW = "1", "2", "31", "32", "33"
_VERDICT_COLOURS = {"pass": GREEN, "drop": RED, "restored": YELLOW, "unjudged": YELLOW}
_SEVERITY_COLOURS = {"major": RED, "minor": YELLOW, "nit": DIM}
_DIFF_COLOURS = {"+": GREEN, "-": RED, "@": DIM}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def render(result: Result, history: History = NO_HISTORY) -> str:
    # What the hook prints is left for the terminal to wrap, so that each item stays one line for other programs.
    fit = wrapped if result.whole or result.named else list
    sections = [
        fit(_scorecard(result)),
        fit(_issue_list("Issues", summary.named_issues(result), _MOST_NAMED_ISSUES)),
        _hotspots(result, history),
    ]
    if result.verdict != "pass" or result.checklist:
        sections += [fit(_moves(result)), fit(_mended(result)), _diff(result)]
        sections += [fit(issues(*section)) for section in summary.open_sections(result)]
        sections += [fit(asides(result)), closing(result, fit)]
    elif any(sections):
        sections.append(fit(asides(result)))
    else:
        return joined([fit([*notices(result), _headline(result), *asides(result)])])
    return joined([fit([*notices(result), _headline(result)]), *sections])


def checklist(items: Sequence[Issue], title: str = "To fix") -> str:
    """Word a checklist as every report does: masked, escaped, without colour and without a final newline."""
    lines = issues(title, masked(Result("drop", checklist=tuple(items))).checklist)
    return without_ci_commands(_COLOUR.sub("", "\n".join(lines)))


def joined(sections: Iterable[Sequence[str]]) -> str:
    """Make a report of sections whose quoted parts are already escaped. It ends in a newline."""
    return without_ci_commands("\n".join("\n".join(section) + "\n" for section in sections if section))


def wrapped(lines: Iterable[str]) -> list[str]:
    fitted = []
    for line in "\n".join(lines).splitlines():
        if len(_COLOUR.sub("", line)) <= WIDTH:
            fitted.append(line)
            continue
        indent = " " * (len(line) - len(line.lstrip()) + 4)
        fitted += textwrap.wrap(line, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return fitted


def scores_table(rows: Sequence[tuple[str, Scores]]) -> str:
    """Return a labelled row for each set of scores, and a column for each criterion. It has no final newline."""
    names = summary.criteria(scores for _, scores in rows)
    width = max((len(visible(label)) for label, _ in rows), default=0)
    lines = [paint("  ".join([" " * width, *map(visible, names)]), DIM)]
    for label, scores in rows:
        cells = [_cell(name, scores) for name in names]
        lines.append("  ".join([visible(label).ljust(width), *cells]))
    return "\n".join(lines)


def _cell(criterion: str, scores: Scores) -> str:
    cell = str(scores.get(criterion, "-")).rjust(len(visible(criterion)))
    return paint(cell, YELLOW) if scores.get(criterion, TARGET_SCORE) < TARGET_SCORE else cell


def notices(result: Result) -> list[str]:
    return [f"{paint('boyscout: note:', YELLOW)} {_paragraph(notice)}" for notice in result.notices]


def _headline(result: Result) -> str:
    verdict = paint(f"boyscout: {summary.headline(result)}", f"{BOLD};{_VERDICT_COLOURS[result.verdict]}")
    return f"{verdict} ({flowed('; '.join(summary.facts(result)))})"


def _scorecard(result: Result) -> list[str]:
    if not (result.whole and result.files):
        return []
    rows = summary.scorecard(result)
    width = max((len(visible(row.name)) for row in rows), default=0)
    lines = [paint(summary.scorecard_title(result), BOLD)]
    for row in rows:
        under = f"{summary.counted(row.under_target, 'file')} under {TARGET_SCORE}"
        lines.append(f"  {visible(row.name):{width}}  mean {row.mean:5.2f}  lowest {row.lowest}  {under}")
    return lines


def _hotspots(result: Result, history: History) -> list[str]:
    spots = hotspots.rank(result, history)
    if not spots:
        return []
    are_reasons_listed = 0 < len(summary.named_issues(result)) <= _MOST_NAMED_ISSUES
    lines = [paint("Most worth mending, by debt and by how often the file changes:", BOLD)]
    for number, spot in enumerate(spots, 1):
        described = [f"  {number}. {place(spot.path, spot.line)}  {visible(spot.name)}".rstrip()]
        if not are_reasons_listed:
            described += [f"     - {_prose(issue.problem)}{_check(issue)}" for issue in spot.reasons]
        extent = [summary.counted(len(spot.issues), "issue"), hotspots.churn(spot, history)]
        described.append("     " + paint("; ".join(filter(None, extent)), DIM))
        lines += [*wrapped(described), *_improve_command(spot.target(history.folder))]
    return lines


def _improve_command(target: str) -> list[str]:
    """Under a runner the program has a long path, so a command that is too wide continues on further lines."""
    indent = " " * 5
    line = indent + visible(shell.own("improve", target))
    if len(line) <= WIDTH or os.name == "nt":
        return [paint(line, BOLD)]
    program, argument = visible(shell.own("improve")), visible(shell.line([target]))
    rest = f"{indent}  {argument}"
    if len(rest) > WIDTH and argument == target:
        # A shell joins the lines into one word only if the last is not indented.
        rest = rest.replace("::", "::\\\n", 1)
    return [paint(f"{indent}{program} \\", BOLD), paint(rest, BOLD)]


def _moves(result: Result) -> list[str]:
    return _listing("Scores, before -> after", summary.moved_files(result), _moved_file, _MOST_ITEMS)


def _mended(result: Result) -> list[str]:
    items = summary.mended(result)
    return _listing(f"Repaired ({len(items):,})", items, _problem, _MOST_ISSUES)


def _diff(result: Result) -> list[str]:
    if not result.diff:
        return []
    lines = result.diff.rstrip("\n").split("\n")
    shown = [paint("The repair:", BOLD)]
    for line in lines[:_MOST_DIFF_LINES]:
        shown.append("  " + code_line(line.removesuffix("\r"), line[:1]))
    if len(lines) > _MOST_DIFF_LINES:
        shown.append(paint("  The rest is in the patch.", DIM))
    return shown


def code_line(line: str, diff_mark: str) -> str:
    text = clipped(visible(line), 2 * WIDTH)
    return paint(text, _DIFF_COLOURS[diff_mark]) if diff_mark in _DIFF_COLOURS else text


def issues(title: str, items: Sequence[Issue]) -> list[str]:
    return _issue_list(title, summary.gravest_first(items), _MOST_ISSUES)


def _issue_list(title: str, items: Sequence[Issue], most: int) -> list[str]:
    return _listing(f"{title} ({len(items):,})", items, _issue, most)


def asides(result: Result) -> list[str]:
    saved = f", saved in {visible(result.findings_file)}" if result.findings_file else ""
    return [
        *_listing("Not judged", summary.named_skips(result), _skip, _MOST_ITEMS),
        # These are never capped, or one allow comment could hide behind others.
        *_listing("Allow comments added", result.allowances, _allowance, len(result.allowances)),
        *_listing(f"Suspected bugs (never blocking){saved}", result.new_findings, finding, _MOST_ITEMS),
    ]


def closing(result: Result, fit: Callable[[list[str]], list[str]] = list) -> list[str]:
    lines = [_paragraph(result.repair)] if result.repair else []
    for step in result.next_steps:
        if summary.is_command(step):
            lines.append(paint(visible(step), BOLD))
        else:
            lines += fit([visible(step)])
    return lines


def _listing(title: str, items: Sequence[T], show: Callable[[T], str], most: int) -> list[str]:
    if not items:
        return []
    lines = [paint(f"{title}:", BOLD)]
    for item in items[:most]:
        lines.append(f"  {show(item)}")
    if len(items) > most:
        lines.append(paint(f"  and {len(items) - most:,} more, which --format json lists", DIM))
    return lines


def _moved_file(file: FileScore) -> str:
    label = visible(file.path) + (" (new)" if file.before is None else "")
    return f"{label}  {', '.join(map(_move, summary.moves(file)))}"


def _move(move: summary.Move) -> str:
    if move.before is None:
        return f"{visible(move.criterion)} {move.after}"
    colour = RED if move.after < move.before else GREEN
    return f"{visible(move.criterion)} {move.before} -> {paint(str(move.after), colour)}"


def _issue(issue: Issue) -> str:
    if not issue.suggestion:
        return _problem(issue)
    return f"{_problem(issue)}\n      fix: {_prose(issue.suggestion)}"


def _problem(issue: Issue) -> str:
    label = paint(f"[{issue.severity} {visible(issue.criterion)}]", _SEVERITY_COLOURS[issue.severity])
    return f"{place(issue.path, issue.line)}  {label} {_prose(issue.problem)}{_check(issue)}"


def _check(item: Issue | Finding) -> str:
    return " " + paint(f"({visible(item.check)})", DIM) if item.check else ""


def _skip(skip: Skipped) -> str:
    return f"{visible(skip.path)}: {_prose(skip.reason)}"


def _allowance(allowance: Allowance) -> str:
    return f"{place(allowance.path, allowance.line)}  {_prose(summary.allowed(allowance))}"


def finding(suspected: Finding) -> str:
    return f"{place(suspected.path, suspected.line)}  {_prose(suspected.problem)}{_check(suspected)}"


def place(path: str, line: int) -> str:
    return paint(f"{visible(path)}:{line}", BOLD)


def _prose(text: str) -> str:
    return clipped(flowed(text), _WIDEST_PROSE)


def _paragraph(text: str) -> str:
    return "\n    ".join(map(visible, text.strip().splitlines()))


def paint(text: str, style: str) -> str:
    is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("PRE_COMMIT_COLOR") != "never"
    return f"\x1b[{style}m{text}\x1b[0m" if is_wanted and sys.stdout.isatty() else text
