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


def with_findings_saved(records: Records, result: Result) -> Result:
    if not result.findings:
        return result
    from boyscout.records.findings import record

    try:
        file, new = record(records.repo, result.findings)
    except OSError as error:
        records.failures["findings"] = f"The suspected bugs could not be saved: {error}"
        return replace(result, new_findings=result.findings)
    new_findings = tuple(dict.fromkeys((*result.new_findings, *new)))
    return replace(result, new_findings=new_findings, findings_file=shell.shown(file, records.repo.root))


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
    return [
        {"path": each.path, "line": each.line, "criterion": each.criterion, "problem": mask(each.problem)}
        for each in issues
    ]


def _versions(comparison: Comparison, decision: Decision) -> list[dict[str, str]]:
    """The blobs from which an override can be exported. A working file is no blob."""
    paths = {each.path for each in decision.by_judges.checklist} or {file.path for file in decision.result.files}
    pairs = comparison.differences if comparison.kind != "working" else ()
    edited = [(before, after) for before, after in pairs if before and after and after.path in paths]
    return [{"path": after.path, "before": before.blob, "after": after.blob} for before, after in edited[:_FILES_KEPT]]
