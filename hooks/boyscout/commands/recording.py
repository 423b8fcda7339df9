"""What a run leaves in the records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from boyscout import shell
from boyscout.changes.selection import Comparison
from boyscout.gate import Decision, overrides
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.reports import summary
from boyscout.values import Allowance, Issue, Result

_FILES_KEPT = 20


def with_findings_saved(records: Records, result: Result, reads_working_files: bool = True) -> Result:
    """Bring the findings file up to date, and return the result with the findings that are new or open again.

    A detached worker must not read the working files, which may have moved on. It then only adds entries.
    """
    if not result.findings and not records.findings_path.exists():
        return result
    # Most commits are in projects with no findings, and should not pay for these imports.
    from boyscout.commands.findings.tracking import Tracker
    from boyscout.records import findings

    tracker = Tracker(records, result, reads_working_files)
    try:
        entries = findings.update(records.findings_path, tracker.update)
    except OSError as error:
        records.failures["findings"] = f"The suspected bugs could not be saved: {error}"
        return replace(result, new_findings=result.findings)
    new = list(result.new_findings)
    for entry in entries:
        new.append(tracker.reported.get(entry) or replace(entry.finding, line=tracker.lines[entry]))
    return replace(
        result,
        findings=tuple(dict.fromkeys((*tracker.reported.values(), *new))),
        new_findings=tuple(dict.fromkeys(new)),
        findings_file=shell.shown(records.findings_path, records.repo.root),
    )


def journal(records: Records, comparison: Comparison, decision: Decision, result: Result) -> None:
    if not result.files and result.verdict == "pass":
        return
    counts = f"{summary.counted(len(result.files), 'file')} judged"
    records.note(
        "check",
        result.verdict,
        f"{result.compared}; {counts}; judge: {result.judge}",
        ruled=decision.by_judges.verdict,
        fingerprint=decision.scope.fingerprint,
        mean=summary.mean([score for file in result.files for score in file.after.values()]),
        usage=result.usage._asdict(),
        checklist=items(decision.by_judges.checklist),
        keys=overrides.keys(decision.scope, decision.by_judges.checklist),
        remarks=[mask(remark) for remark in (*result.notices, result.repair) if remark],
        allowances=allowed(result.allowances),
        findings=[finding.id for finding in result.new_findings],
        patch=result.patch,
        versions=_versions(comparison, decision),
    )


def allowed(allowances: Sequence[Allowance]) -> list[str]:
    return [f"{each.path}:{each.line} {mask(summary.allowed(each))}" for each in allowances]


def items(issues: Sequence[Issue]) -> list[dict[str, object]]:
    listed: list[dict[str, object]] = []
    for issue in issues:
        place = {"path": issue.path, "line": issue.line}
        listed.append({**place, "criterion": issue.criterion, "check": issue.check, "problem": mask(issue.problem)})
    return listed


def _versions(comparison: Comparison, decision: Decision) -> list[dict[str, str]]:
    """The blobs from which an override can be exported. A working file is no blob."""
    paths = {each.path for each in decision.by_judges.checklist} or {file.path for file in decision.result.files}
    pairs = comparison.differences if comparison.kind != "working" else ()
    edited = [(before, after) for before, after in pairs if before and after and after.path in paths]
    return [{"path": after.path, "before": before.blob, "after": after.blob} for before, after in edited[:_FILES_KEPT]]
