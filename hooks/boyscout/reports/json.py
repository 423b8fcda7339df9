"""The report for programs."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict

from boyscout.reports import Run, summary
from boyscout.values import FileScore, Finding, Issue, Result


def render(result: Result, history: Sequence[Run] = ()) -> str:
    return json.dumps(fields(result), indent=2) + "\n"


def fields(result: Result) -> dict[str, object]:
    new_ids = {finding.id for finding in result.new_findings}
    return {
        "verdict": result.verdict,
        "compared": result.compared,
        "judge": result.judge,
        "notices": result.notices,
        "files": [_file(file) for file in result.files],
        "issues": [
            *(_issue(issue, blocking=result.verdict != "pass", checklist=True) for issue in result.checklist),
            *(_issue(issue, blocking=False, checklist=False) for issue in summary.off_checklist(result)),
        ],
        "skipped": [skip._asdict() for skip in result.skipped],
        "findings": [_finding(finding, new=finding.id in new_ids) for finding in result.findings],
        "findings_file": result.findings_file,
        "allowances": [allowance._asdict() for allowance in result.allowances],
        "repair": result.repair,
        "patch": result.patch,
        "next_steps": result.next_steps,
        "usage": result.usage._asdict(),
    }


def _file(file: FileScore) -> dict[str, object]:
    return {"path": file.path, "before": None if file.before is None else dict(file.before), "after": dict(file.after)}


def _issue(issue: Issue, *, blocking: bool, checklist: bool) -> dict[str, object]:
    related = [place._asdict() for place in issue.related]
    return {**asdict(issue), "related": related, "blocking": blocking, "checklist": checklist}


def _finding(finding: Finding, *, new: bool) -> dict[str, object]:
    return {"id": finding.id, "path": finding.path, "line": finding.line, "problem": finding.problem, "new": new}
