"""One run of the hook: rule, hear people's overrides, repair, and record."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from boyscout.changes.load import ChangeSet, load
from boyscout.changes.selection import Comparison
from boyscout.commands import recording
from boyscout.gate import Decision, overrides
from boyscout.reports import advice
from boyscout.session import RunContext
from boyscout.values import Issue, Result, digest

if TYPE_CHECKING:
    from boyscout.gate.retries import Retries

_TRIAL = 'This change would have been stopped, but `block_on` is "never".'


def decide(
    context: RunContext, comparison: Comparison, changes: ChangeSet, may_refactor: bool, wait: bool = True
) -> Result:
    settings = context.gate.settings
    attempts = _attempts(context, comparison)
    decision = context.gate.decide(changes, attempts)
    for parent in comparison.other_parents:
        decision = _also_against(context, decision, comparison.against(context.repo, parent, changes.selected))
    result = recording.with_findings_saved(context.records, overrides.applied(context.records, decision))
    if result.is_drop and settings.block_on == "never":
        result = replace(result, verdict="pass", notices=(*result.notices, _TRIAL))
    has_loop = comparison.kind == "staged" and settings.refactor and may_refactor
    if result.is_drop and result.checklist and has_loop and not context.repo.is_replaying():
        from boyscout.commands.check.repair import mend

        result = mend(context, changes, decision._replace(result=result), attempts)
    result = replace(result, compared=comparison.text, usage=context.budget.usage)
    recording.journal(context.records, comparison, decision, result)
    return replace(
        result,
        notices=(*context.notices, *result.notices, *context.records.failures.values()),
        next_steps=(*result.next_steps, *advice.after(result, decision, comparison)),
    )


def _attempts(context: RunContext, comparison: Comparison) -> Retries | None:
    """The built-in judge always says the same of the same code, and needs no memory."""
    gate = context.gate
    if not gate.model or comparison.kind != "staged":
        return None
    from boyscout.gate.retries import Retries

    return Retries(gate.cache, digest("attempts", str(context.repo.git_dir), comparison.before, gate.fingerprint))


def _also_against(context: RunContext, decision: Decision, parent: Comparison) -> Decision:
    """A merge answers only for what it holds against every one of its parents."""
    result, other = decision.result, context.gate.decide(load(context.repo, parent, context.gate.file_filter)).result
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
    return decision._replace(result=common)


def _marks(issue: Issue) -> list[tuple[object, ...]]:
    """Either tells that two issues are one. A model may quote another line for it, or name another criterion."""
    return [
        (issue.path, issue.line, issue.check),
        *([] if issue.check else [(issue.path, issue.unit, issue.criterion)]),
    ]
