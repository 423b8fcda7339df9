"""Tries to repair a drop, once for the same staged content, and hands over what came of it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from boyscout import shell
from boyscout.changes.load import ChangeSet
from boyscout.commands import recording
from boyscout.config import COMMAND_SECONDS, under_runner
from boyscout.gate import Decision
from boyscout.repair import delivery
from boyscout.repair.loop import Outcome
from boyscout.repair.restore import restore
from boyscout.reports import advice
from boyscout.reports.summary import counted
from boyscout.session import RunContext
from boyscout.values import Result, digest


class _Repair(NamedTuple):
    story: str
    restored: bool = False
    patch: str = ""
    written: tuple[str, ...] = ()
    is_blocked: bool = False
    """Whether the working files are not the judged ones, so that the patch may not fit them."""


def mend(context: RunContext, changes: ChangeSet, decision: Decision) -> Result:
    index = context.repo.run("ls-files", "--stage", "-z")
    work = (*sorted(changes.selected), str(len(decision.result.checklist)))
    key = digest("repair", index, changes.base, context.gate.fingerprint, *work)
    earlier = _Repair(*saved) if (saved := context.records.cache.get(key)) else None
    if earlier and (context.repo.root / earlier.patch).exists():
        story = f"The same change was staged before. {earlier.story}"
        return _handed_over(context, decision.result, earlier._replace(story=story))
    if decision.failure:
        return decision.result
    outcome = restore(context, changes, decision)
    if outcome.best.done:
        context.gate.accept(changes.with_files(outcome.best.draft.files))
    try:
        repair = _deliver(context, changes, outcome)
    except OSError as error:
        return replace(decision.result, repair=f"A repair was made, but could not be saved: {error}")
    findings = tuple({each.id: each for each in (*outcome.findings, *decision.result.findings)}.values())
    result = recording.with_findings_saved(context.records, replace(decision.result, findings=findings))
    result = _handed_over(context, result, repair)
    if outcome.interrupted:
        return replace(result, next_steps=(*result.next_steps, *_going_on(context, changes)))
    context.records.cache.put(key, repair)
    return result


def _deliver(context: RunContext, changes: ChangeSet, outcome: Outcome) -> _Repair:
    draft, root = outcome.unreviewed or outcome.best.draft, context.repo.root
    if not draft.files:
        tries = "".join(f"\nRound {played.number}: {played.summary}" for played in outcome.rounds)
        return _Repair(f"Not repaired: {outcome.ended}.{tries}")
    judged = {change.path: change.after.data for change in changes.changes if change.after}
    patch = shell.shown(delivery.save_patch(context.records, judged, draft.files), root)
    offer = _Repair("", patch=patch, is_blocked=bool(delivery.obstacle(root, judged, draft.files)))
    if outcome.unreviewed:
        return offer._replace(story=f"A repair is offered but not applied, since it was not judged: {outcome.ended}.")
    if not outcome.best.done:
        return offer._replace(story=f"Only partly repaired: {outcome.best.summary}; {outcome.ended}.")
    if draft.unproved:
        return offer._replace(story=f"A repair is offered but not applied, since it is unproved: {draft.unproved}.")
    story = f"Repaired in {counted(len(outcome.rounds), 'round')}, {delivery.proof(draft.files)}."
    if obstacle := delivery.write(root, judged, draft.files):
        return offer._replace(story=f"{story} It was not written, since {obstacle}.", restored=True)
    return _Repair(story, True, patch, tuple(draft.files))


def _handed_over(context: RunContext, result: Result, repair: _Repair) -> Result:
    steps = tuple(_steps(context.repo.root, repair)) if repair.patch else ()
    verdict = "restored" if repair.restored else result.verdict
    return replace(result, verdict=verdict, repair=repair.story, patch=repair.patch, next_steps=steps)


def _steps(root: Path, repair: _Repair) -> Iterator[str]:
    if repair.written:
        yield from ("Review the repair, stage it, and commit again:", advice.staging(root, repair.written))
    if not repair.is_blocked:
        yield "If it is not in your working tree, first apply it:" if repair.written else "To review it, apply it:"
        yield advice.applying(root, repair.patch)
    # A runner hides unstaged edits while the hook runs, and afterwards rolls back a repair that is near them.
    if repair.is_blocked or under_runner():
        when = "Review the patch, and" if repair.is_blocked else "Or, if those files have unstaged edits,"
        yield from (f"{when} stage just the repair:", advice.applying(root, "--cached", repair.patch))


def _going_on(context: RunContext, changes: ChangeSet) -> list[str]:
    if context.gate.settings.seconds >= COMMAND_SECONDS:
        return []
    # `commit -a` and `commit PATH` stage into a lock file, which git throws away when the hook fails.
    is_thrown_away = os.environ.get("GIT_INDEX_FILE", "").endswith(".lock")
    return [
        "To try the repair again, without the hook's deadline:",
        *([advice.staging(context.repo.root, changes.selected)] if is_thrown_away else []),
        f"  {shell.own('check', '--deadline', str(COMMAND_SECONDS))}",
    ]
