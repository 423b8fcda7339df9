"""The places most worth mending: those with much debt, in files that change often."""

from __future__ import annotations

import math
import posixpath
from collections import Counter, defaultdict
from typing import NamedTuple

from boyscout.reports import summary
from boyscout.reports.summary import History
from boyscout.values import Issue, Result

_MOST_PLACES = 5
_MOST_IN_ONE_FILE = 2
_MOST_REASONS = 3
_LEAST_DEBT = {"major": 3, "minor": 1, "nit": 0}


class Hotspot(NamedTuple):
    path: str
    unit: str
    issues: list[Issue]
    """The one with the most debt comes first."""
    commits: int
    """How many recent commits changed its file."""

    @property
    def line(self) -> int:
        return min(issue.line for issue in self.issues)

    @property
    def debt(self) -> float:
        return sum(map(_debt, self.issues))

    @property
    def name(self) -> str:
        """The name of the function or class, or "" for code outside any."""
        return "" if self.unit.startswith("(") else self.unit

    def target(self, folder: str = ".") -> str:
        """Return its name for an `improve` that is run in this folder."""
        path = posixpath.relpath(f"/{self.path}", f"/{folder}")
        if path.startswith("-"):
            path = f"./{path}"
        return f"{path}::{self.name}" if self.name else path

    @property
    def reasons(self) -> list[Issue]:
        return self.issues[:_MOST_REASONS]


def rank(result: Result, history: History) -> list[Hotspot]:
    """Only a run that scored whole files has hotspots."""
    if not result.whole:
        return []
    by_place = defaultdict(list)
    for issue in result.issues:
        if issue.severity != "nit":
            by_place[issue.path, issue.unit].append(issue)
    spots = []
    for (path, unit), issues in by_place.items():
        spots.append(Hotspot(path, unit, sorted(issues, key=_debt, reverse=True), history.changes.get(path, 0)))
    spots.sort(key=lambda spot: (-_priority(spot), spot.path, spot.line))
    if result.named:
        return spots[:_MOST_PLACES]
    return _spread_over_files(spots)[:_MOST_PLACES]


def churn(spot: Hotspot, history: History) -> str:
    if not history.commits:
        return ""
    return f"its file changed in {spot.commits:,} of the last {summary.counted(history.commits, 'commit')}"


def _debt(issue: Issue) -> float:
    return max(issue.debt, _LEAST_DEBT[issue.severity])


def _priority(spot: Hotspot) -> float:
    """Debt costs only when someone works in the code. The root keeps a very busy file from outranking all debt."""
    return spot.debt * math.sqrt(1 + spot.commits)


def _spread_over_files(spots: list[Hotspot]) -> list[Hotspot]:
    """Churn is counted by file, so one busy file would otherwise fill the list."""
    seen: Counter[str] = Counter()
    kept = []
    for spot in spots:
        seen[spot.path] += 1
        if seen[spot.path] <= _MOST_IN_ONE_FILE:
            kept.append(spot)
    return kept
