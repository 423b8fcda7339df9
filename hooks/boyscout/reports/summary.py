"""What every format says of a result, in the same words and order."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from boyscout.rubric import TARGET_SCORE
from boyscout.values import Allowance, FileScore, Issue, Result, Scores, Skipped, Usage

SEVERITIES = ("major", "minor", "nit")
_HEADLINES = {
    "pass": "pass",
    "drop": "quality dropped",
    "restored": "quality dropped, and was restored",
    "unjudged": "unjudged, so no verdict on this change",
}
BEST_SCORE = 10
_CENT = 0.01


class Run(NamedTuple):
    """A past run, as the journal recorded it."""

    when: str
    """In ISO 8601, UTC."""
    verdict: str
    mean: float | None
    usd: float | None


class Snapshot(NamedTuple):
    """The mean score of each criterion over the files of one commit."""

    position: int
    """How many commits of the main line come before it."""
    commit: str
    date: str
    files: int
    means: Mapping[str, float]


class History(NamedTuple):
    """What reports say of the repository's past. Each part is gathered only for the formats that show it."""

    runs: Sequence[Run] = ()
    commits: int = 0
    """How many recent commits were read."""
    changes: Mapping[str, int] = {}
    """How many of those commits changed each file."""
    snapshots: Sequence[Snapshot] = ()
    """Oldest first."""
    sampling: int = 1
    """The snapshots score one file in this many."""
    folder: str = "."
    """Where the user stands, from the repository's root. The paths in a terminal's commands start there."""


NO_HISTORY = History()


class Move(NamedTuple):
    """A criterion's score on both sides of a change."""

    criterion: str
    before: int | None
    after: int


class CriterionSummary(NamedTuple):
    """How all the files score on one criterion."""

    name: str
    mean: float
    lowest: int
    under_target: int


class Section(NamedTuple):
    title: str
    issues: list[Issue]


def headline(result: Result) -> str:
    return _HEADLINES[result.verdict]


def facts(result: Result) -> list[str]:
    counts = f"{counted(len(result.files) or result.pending, 'file')} judged, {len(result.skipped):,} skipped"
    pending = "scores and findings follow" if result.pending else ""
    return list(filter(None, [result.compared, counts, f"judge: {result.judge}", cost(result.usage), pending]))


def cost(usage: Usage) -> str:
    if usage.usd is None:
        return f"{usage.input_tokens + usage.output_tokens:,} tokens at an unknown price"
    return dollars(usage.usd) if usage.usd else ""


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < _CENT else f"${usd:,.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def is_plain_pass(result: Result) -> bool:
    remarks = (result.notices, result.checklist, result.allowances, result.new_findings, named_skips(result))
    return result.verdict == "pass" and not any(remarks) and not (result.whole or result.named)


def named_skips(result: Result) -> list[Skipped]:
    return [skip for skip in result.skipped if skip.named]


def allowed(allowance: Allowance) -> str:
    return f"allows {allowance.criterion}: {allowance.reason or 'no reason given'}"


def mended(result: Result) -> list[Issue]:
    """After a whole repair the checklist itself is what was mended."""
    items = result.mended
    if not items and result.verdict == "restored":
        items = result.checklist
    return gravest_first(items)


def open_sections(result: Result) -> list[Section]:
    """Return what is still to do. After a repair, what no refactorer may mend stands apart."""
    done = mended(result)
    items = gravest_first(issue for issue in result.checklist if issue not in done)
    if result.verdict == "pass":
        sections = [Section("Not blocking", items)]
    elif result.repair:
        mendable = [issue for issue in items if not issue.changes_behaviour]
        for_author = [issue for issue in items if issue.changes_behaviour]
        sections = [Section("To fix", mendable), Section("To fix yourself, as it changes behaviour", for_author)]
    else:
        sections = [Section("To fix", items)]
    return [section for section in sections if section.issues]


def gravest_first(issues: Iterable[Issue]) -> list[Issue]:
    return sorted(issues, key=lambda issue: (SEVERITIES.index(issue.severity), issue.path, issue.line))


def off_checklist(result: Result) -> list[Issue]:
    listed = set(map(_identity, (*result.checklist, *result.mended)))
    return [issue for issue in result.issues if _identity(issue) not in listed]


def named_issues(result: Result) -> list[Issue]:
    """A person who names files wants their old issues too."""
    return gravest_first(off_checklist(result)) if result.named else []


def _identity(issue: Issue) -> tuple[str, int, str, str]:
    return issue.path, issue.line, issue.criterion, issue.problem


def criteria(rows: Iterable[Scores]) -> list[str]:
    names: dict[str, int] = {}
    for scores in rows:
        names.update(scores)
    return list(names)


def by_criterion(files: Sequence[FileScore]) -> list[CriterionSummary]:
    rows = []
    for name in criteria(file.after for file in files):
        scores = [file.after[name] for file in files if name in file.after]
        under_target = sum(score < TARGET_SCORE for score in scores)
        rows.append(CriterionSummary(name, sum(scores) / len(scores), min(scores), under_target))
    return rows


def scorecard(result: Result) -> list[CriterionSummary]:
    """Return the criteria in which some whole file misses the target, worst first."""
    if not result.whole:
        return []
    return sorted((row for row in by_criterion(result.files) if row.under_target), key=lambda row: row.mean)


def scorecard_title(result: Result) -> str:
    good = sum(min(file.after.values()) >= TARGET_SCORE for file in result.files)
    return f"Scorecard: {good:,} of {counted(len(result.files), 'file')} at {TARGET_SCORE} or more in every criterion"


def mean(numbers: Collection[float]) -> float | None:
    return sum(numbers) / len(numbers) if numbers else None


def worst_first(files: Iterable[FileScore]) -> list[FileScore]:
    return sorted(files, key=lambda file: (min(file.after.values()), mean(file.after.values()), file.path))


def moves(file: FileScore) -> list[Move]:
    """Return the scores that changed. For a new file, those are the ones short of the best."""
    before = file.before or {}
    changed = []
    for name, score in file.after.items():
        if score != before.get(name, BEST_SCORE):
            changed.append(Move(name, before.get(name), score))
    return changed


def moved_files(result: Result) -> list[FileScore]:
    """Return the files whose scores changed, with the steepest fall first."""
    return sorted(filter(moves, result.files), key=_steepest_fall)


def _steepest_fall(file: FileScore) -> int:
    return min(move.after - (move.before or BEST_SCORE) for move in moves(file))


def is_command(step: str) -> bool:
    return step.startswith("  ")
