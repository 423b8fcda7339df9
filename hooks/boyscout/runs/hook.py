"""One run of the hook: rule, hear people's overrides, repair, and record."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from boyscout.gate import Ruling
from boyscout.runs import advice, overrides, recording
from boyscout.runs.session import Session
from boyscout.scope.changes import ChangeSet, load
from boyscout.scope.selection import Comparison
from boyscout.values import Issue, Result, digest

if TYPE_CHECKING:
    from boyscout.judges.attempts import Attempts

_TRIAL = 'This change would have been stopped, but `block_on` is "never".'


def decide(session: Session, comparison: Comparison, changes: ChangeSet, may_refactor: bool) -> Result:
    settings = session.gate.settings
    attempts = _attempts(session, comparison)
    ruling = session.gate.rule(changes, attempts)
    for parent in comparison.other_parents:
        ruling = _also_against(session, ruling, comparison.against(session.repo, parent, changes.selected))
    result = recording.with_findings_saved(session.records, overrides.applied(session.records, ruling))
    if result.is_drop and settings.block_on == "never":
        result = replace(result, verdict="pass", notices=(*result.notices, _TRIAL))
    has_loop = comparison.kind == "staged" and settings.refactor and may_refactor
    if result.is_drop and result.checklist and has_loop and not session.repo.is_replaying():
        from boyscout.runs.mending import mend

        result = mend(session, changes, ruling._replace(result=result), attempts)
    result = replace(result, compared=comparison.text, usage=session.budget.usage)
    recording.journal(session.records, comparison, ruling, result)
    return replace(
        result,
        notices=(*session.notices, *result.notices, *session.records.failures.values()),
        next_steps=(*result.next_steps, *advice.after(result, ruling, comparison)),
    )


def _attempts(session: Session, comparison: Comparison) -> Attempts | None:
    """The built-in judge always says the same of the same code, and needs no memory."""
    gate = session.gate
    if not gate.model or comparison.kind != "staged":
        return None
    from boyscout.judges.attempts import Attempts

    return Attempts(gate.cache, digest("attempts", str(session.repo.git_dir), comparison.before, gate.fingerprint))


def _also_against(session: Session, ruling: Ruling, parent: Comparison) -> Ruling:
    """A merge answers only for what it holds against every one of its parents."""
    result, other = ruling.result, session.gate.rule(load(session.repo, parent, session.gate.sieve)).result
    faulted = {mark for issue in other.checklist for mark in _marks(issue)}
    checklist = tuple(issue for issue in result.checklist if not faulted.isdisjoint(_marks(issue)))
    suspected = {finding.id for finding in other.findings}
    common = replace(
        result,
        verdict="pass" if result.is_drop and not checklist else result.verdict,
        checklist=checklist,
        issues=tuple(replace(issue, new=issue in checklist) for issue in result.issues),
        findings=tuple(finding for finding in result.findings if finding.id in suspected),
    )
    return ruling._replace(result=common)


def _marks(issue: Issue) -> list[tuple[object, ...]]:
    """Either tells that two issues are one. A model may quote another line for it, or name another criterion."""
    return [
        (issue.path, issue.line, issue.check),
        *([] if issue.check else [(issue.path, issue.unit, issue.criterion)]),
    ]
