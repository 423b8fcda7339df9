"""What every format says of a result, in the same words and order."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from boyscout.values import Allowance, FileScore, Issue, Result, Scores, Skipped, Usage

SEVERITIES = ("major", "minor", "nit")
_HEADLINES = {
    "pass": "pass",
    "drop": "quality dropped",
    "restored": "quality dropped, and was restored",
    "unjudged": "unjudged, so no verdict on this change",
}
_CHECKLIST_TITLES = {"pass": "Not blocking", "drop": "To fix", "restored": "Repaired", "unjudged": "To fix"}
_BEST_SCORE = 10
_CENT = 0.01


class Move(NamedTuple):
    """A criterion's score on both sides of a change."""

    criterion: str
    before: int | None
    after: int


def headline(result: Result) -> str:
    return _HEADLINES[result.verdict]


def checklist_title(result: Result) -> str:
    return _CHECKLIST_TITLES[result.verdict]


def facts(result: Result) -> list[str]:
    counts = f"{counted(len(result.files), 'file')} judged, {len(result.skipped):,} skipped"
    return [fact for fact in (result.compared, counts, f"judge: {result.judge}", cost(result.usage)) if fact]


def cost(usage: Usage) -> str:
    if usage.usd is None:
        return f"{usage.input_tokens + usage.output_tokens:,} tokens at an unknown price"
    return dollars(usage.usd) if usage.usd else ""


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < _CENT else f"${usd:,.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_plain_pass(result: Result) -> bool:
    remarks = (result.notices, result.checklist, result.allowances, result.new_findings, named_skips(result))
    return result.verdict == "pass" and not any(remarks)


def named_skips(result: Result) -> list[Skipped]:
    return [skip for skip in result.skipped if skip.named]


def allowed(allowance: Allowance) -> str:
    return f"allows {allowance.criterion}: {allowance.reason or 'no reason given'}"


def gravest_first(issues: Iterable[Issue]) -> list[Issue]:
    return sorted(issues, key=lambda issue: (SEVERITIES.index(issue.severity), issue.path, issue.line))


def off_checklist(result: Result) -> list[Issue]:
    listed = set(map(_identity, result.checklist))
    return [issue for issue in result.issues if _identity(issue) not in listed]


def _identity(issue: Issue) -> tuple[str, int, str, str]:
    return issue.path, issue.line, issue.criterion, issue.problem


def criteria(rows: Iterable[Scores]) -> list[str]:
    return list(dict.fromkeys(name for scores in rows for name in scores))


def mean(numbers: Collection[float]) -> float | None:
    return sum(numbers) / len(numbers) if numbers else None


def worst_first(files: Iterable[FileScore]) -> list[FileScore]:
    return sorted(files, key=lambda file: (min(file.after.values()), mean(file.after.values()), file.path))


def moves(file: FileScore) -> list[Move]:
    """The scores that changed. Of a new file, those short of the best."""
    before = file.before or {}
    changed = (name for name, score in file.after.items() if score != before.get(name, _BEST_SCORE))
    return [Move(name, before.get(name), file.after[name]) for name in changed]


def moved_files(result: Result) -> list[FileScore]:
    """The files whose scores changed, with the steepest fall first."""
    return sorted(filter(moves, result.files), key=_steepest_fall)


def _steepest_fall(file: FileScore) -> int:
    return min(move.after - (move.before or _BEST_SCORE) for move in moves(file))


def is_command(step: str) -> bool:
    return step.startswith("  ")
