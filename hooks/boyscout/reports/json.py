"""The report for programs."""

from __future__ import annotations

import json
from dataclasses import asdict

from boyscout.reports import hotspots, summary
from boyscout.reports.summary import NO_HISTORY, History
from boyscout.values import FileScore, Finding, Issue, Result


def render(result: Result, history: History = NO_HISTORY) -> str:
    return json.dumps(fields(result, history), indent=2) + "\n"


def fields(result: Result, history: History = NO_HISTORY) -> dict[str, object]:
    new_ids = {finding.id for finding in result.new_findings}
    listed = [_issue(issue, blocking=result.verdict != "pass", checklist=True) for issue in result.checklist]
    others = [_issue(issue, blocking=False, checklist=False) for issue in summary.off_checklist(result)]
    return {
        "verdict": result.verdict,
        "compared": result.compared,
        "judge": result.judge,
        "notices": result.notices,
        "files": [_file(file) for file in result.files],
        "issues": [*listed, *others],
        "hotspots": [_hotspot(spot) for spot in hotspots.rank(result, history)],
        "skipped": [skip._asdict() for skip in result.skipped],
        "findings": [_finding(finding, new=finding.id in new_ids) for finding in result.findings],
        "findings_file": result.findings_file,
        "allowances": [allowance._asdict() for allowance in result.allowances],
        "repair": result.repair,
        "mended": [_issue(issue, blocking=False, checklist=True) for issue in summary.mended(result)],
        "diff": result.diff,
        "patch": result.patch,
        "next_steps": result.next_steps,
        "usage": result.usage._asdict(),
    }


def _file(file: FileScore) -> dict[str, object]:
    before = None if file.before is None else dict(file.before)
    return {"path": file.path, "before": before, "after": dict(file.after)}


def _issue(issue: Issue, *, blocking: bool, checklist: bool) -> dict[str, object]:
    related = [place._asdict() for place in issue.related]
    return {**asdict(issue), "related": related, "blocking": blocking, "checklist": checklist}


def _hotspot(spot: hotspots.Hotspot) -> dict[str, object]:
    return {
        "path": spot.path,
        "line": spot.line,
        "unit": spot.unit,
        "debt": round(spot.debt, 1),
        "commits": spot.commits,
        "reasons": [issue.problem for issue in spot.reasons],
        "improve": spot.target(),
    }


def _finding(finding: Finding, *, new: bool) -> dict[str, object]:
    place = {"id": finding.id, "path": finding.path, "line": finding.line}
    return {**place, "problem": finding.problem, "check": finding.check, "new": new}
