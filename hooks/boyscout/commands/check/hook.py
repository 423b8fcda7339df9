"""One run of the hook: judge, repair, and record."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import replace

from boyscout import config
from boyscout.changes.load import ChangeSet
from boyscout.changes.selection import Comparison
from boyscout.commands import recording
from boyscout.gate import Decision
from boyscout.llm.progress import to_terminal
from boyscout.reports import advice, text
from boyscout.session import RunContext
from boyscout.values import Result


def decide(
    context: RunContext, comparison: Comparison, changes: ChangeSet, may_refactor: bool, wait: bool = True
) -> Result:
    """Without `wait`, a model's pass comes back before its scores, and a worker writes the records."""
    records = context.records
    news = _news(context)
    has_loop = may_refactor and context.settings.refactor and comparison.kind == "staged"
    # The built-in judge and its rewrites are so quick that an early checklist would only be noise.
    should_announce = bool(context.model or context.settings.refactor_command)
    for decision in _decisions(context, comparison, changes, wait):
        result = decision.result
        will_repair = result.is_drop and bool(result.checklist) and has_loop and not context.repo.is_replaying()
        if result.is_drop and (will_repair or result.pending) and should_announce:
            _announce(result)
            should_announce = False
    result = recording.with_findings_saved(records, result)
    if will_repair:
        from boyscout.commands.check.repair import mend

        result = mend(context, changes, decision._replace(result=result))
    result = replace(result, compared=comparison.text, usage=context.budget.usage)
    if not result.pending:
        recording.journal(records, comparison, decision, result)
    return replace(
        result,
        notices=(*context.notices, *result.notices, *records.failures.values(), *news),
        next_steps=(*result.next_steps, *advice.after(result, decision, comparison)),
    )


def _decisions(context: RunContext, comparison: Comparison, changes: ChangeSet, wait: bool) -> Iterator[Decision]:
    if wait or not context.model or changes.whole or not changes.changes or context.gate.renderer:
        return context.gate.decisions(changes, comparison)
    from boyscout.commands.check import worker

    return worker.decisions(context, changes, comparison)


def _news(context: RunContext) -> list[str]:
    if not (context.records.folder / "workers").exists():
        return []
    from boyscout.commands.check import worker

    return worker.news(context.records)


def _announce(result: Result) -> None:
    """Let the author start reading. A runner shows a hook's output only when the hook has ended."""
    if config.in_ci() or not result.checklist:
        return
    early = text.checklist(result.checklist, "boyscout: quality dropped").rstrip("\n") + "\n\n"
    if config.under_runner():
        to_terminal(early)
    else:
        sys.stderr.write(early)
