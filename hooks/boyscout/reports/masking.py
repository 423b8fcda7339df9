"""Takes secrets out of a result before any format sees it."""

from __future__ import annotations

from dataclasses import replace

from boyscout.redact import mask
from boyscout.syntax.secrets import masked_text
from boyscout.values import Finding, Issue, Result, Source


def masked(result: Result) -> Result:
    return replace(
        result,
        judge=mask(result.judge),
        issues=tuple(map(_issue, result.issues)),
        checklist=tuple(map(_issue, result.checklist)),
        findings=tuple(map(_finding, result.findings)),
        new_findings=tuple(map(_finding, result.new_findings)),
        skipped=tuple(skip._replace(reason=mask(skip.reason)) for skip in result.skipped),
        allowances=tuple(allowance._replace(reason=mask(allowance.reason)) for allowance in result.allowances),
        notices=tuple(map(mask, result.notices)),
        repair=mask(result.repair),
        next_steps=tuple(map(mask, result.next_steps)),
        sources={path: Source(path, masked_text(source).encode()) for path, source in result.sources.items()},
    )


def _issue(issue: Issue) -> Issue:
    return replace(issue, problem=mask(issue.problem), suggestion=mask(issue.suggestion), quote=mask(issue.quote))


def _finding(finding: Finding) -> Finding:
    # The id is a digest of the quote and must match the findings file, so the quote stays and no format prints it.
    return replace(finding, problem=mask(finding.problem))
