"""Tries to repair a drop, once for the same staged content, and hands over what came of it."""

from __future__ import annotations

import os
from collections.abc import Sequence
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

_FOR_THE_AUTHOR = "What is left needs a change of behaviour or of other code, which is yours to make."


class _Repair(NamedTuple):
    story: str
    is_proved: bool = False
    """Whether it mends every item that a refactor can mend, and the tests vouch for it."""
    patch: str = ""
    diff: str = ""
    written: Sequence[str] = ()
    is_blocked: bool = False
    """Whether the working files are not the judged ones, so that the patch may not fit them."""
    declined: Sequence[int] = ()
    """The places on the checklist of the items that the refactorer left to the author."""


def mend(context: RunContext, changes: ChangeSet, decision: Decision) -> Result:
    result = decision.result
    items = tuple(issue for issue in result.checklist if not issue.changes_behaviour)
    if not items:
        return replace(result, repair="Not repaired: each item needs a change of behaviour, which is yours to make.")
    key = _key(context, changes, result)
    saved = context.records.cache.get(key)
    if saved and (context.repo.root / _Repair(*saved).patch).exists():
        earlier = _Repair(*saved)
        return _handed_over(
            context, result, earlier._replace(story=f"The same change was staged before. {earlier.story}")
        )
    if result.judge != context.gate.judge_name:
        # The model failed, and so cannot judge a repair either.
        return result
    outcome = restore(context, changes, decision, items)
    if outcome.best.done and items == result.checklist and not outcome.best.for_the_author:
        context.gate.accept(changes.with_files(outcome.best.draft.files))
    try:
        repair = _deliver(context, changes, outcome)
    except OSError as error:
        return replace(result, repair=f"A repair was made, but could not be saved: {error}")
    repair = repair._replace(declined=[result.checklist.index(item) for item in outcome.best.for_the_author])
    findings = {finding.id: finding for finding in (*outcome.findings, *result.findings)}
    result = recording.with_findings_saved(context.records, replace(result, findings=tuple(findings.values())))
    result = _handed_over(context, result, repair)
    if outcome.interrupted:
        return replace(result, next_steps=(*result.next_steps, *_going_on(context, changes)))
    context.records.cache.put(key, repair)
    return result


def _key(context: RunContext, changes: ChangeSet, result: Result) -> str:
    index = context.repo.run("ls-files", "--stage", "-z")
    work = (*sorted(changes.selected), str(len(result.checklist)))
    return digest("repair", *_Repair._fields, index, changes.base, context.gate.fingerprint, *work)


def _deliver(context: RunContext, changes: ChangeSet, outcome: Outcome) -> _Repair:
    draft, root = outcome.unreviewed or outcome.best.draft, context.repo.root
    if not draft.files:
        tries = "".join(f"\nRound {played.number}: {played.summary}" for played in outcome.rounds)
        return _Repair(f"Not repaired: {outcome.ended}.{tries}")
    judged = {change.path: change.after.data for change in (*changes.changes, *changes.pages) if change.after}
    patch = delivery.save_patch(context.records, judged, draft.files)
    is_blocked = bool(delivery.obstacle(root, judged, draft.files))
    offer = _Repair("", False, shell.shown(patch, root), delivery.short_diff(judged, draft.files), (), is_blocked)
    if outcome.unreviewed:
        return offer._replace(story=f"A repair is offered but not applied, since it was not judged: {outcome.ended}.")
    if not outcome.best.done:
        places = ", ".join(f"{item.path}:{item.line}" for item in outcome.best.task.items)
        story = f"Only partly repaired: {outcome.best.summary}; {outcome.ended}. The patch leaves {places} open."
        return offer._replace(story=story)
    if draft.unproved:
        return offer._replace(story=f"A repair is offered but not applied, since it is unproved: {draft.unproved}.")
    story = f"Repaired in {counted(len(outcome.rounds), 'round')}. {delivery.proof(draft, judged)}"
    if obstacle := delivery.write(root, judged, draft.files):
        return offer._replace(story=f"{story} It was not written, since {obstacle}.", is_proved=True)
    return offer._replace(story=story, is_proved=True, written=tuple(draft.files))


def _handed_over(context: RunContext, result: Result, repair: _Repair) -> Result:
    result = replace(result, repair=repair.story, patch=repair.patch, diff=repair.diff)
    places = enumerate(result.checklist)
    left = tuple(issue for place, issue in places if issue.changes_behaviour or place in repair.declined)
    if repair.patch:
        result = replace(result, next_steps=_steps(context.repo.root, repair, is_all=not left))
    if not repair.is_proved:
        return result
    if not left:
        return replace(result, verdict="restored")
    mended = tuple(issue for issue in result.checklist if issue not in left)
    return replace(result, repair=f"{repair.story} {_FOR_THE_AUTHOR}", mended=mended, checklist=left)


def _steps(root: Path, repair: _Repair, is_all: bool) -> tuple[str, ...]:
    staging_the_patch = advice.applying(root, "--cached", repair.patch)
    # A runner hides unstaged edits while the hook runs, and afterwards rolls back a repair that is near them.
    fallback = ("If those files had unstaged edits, stage just the repair instead:", staging_the_patch)
    if repair.is_blocked:
        return "Review the patch, and stage just the repair:", staging_the_patch
    if not repair.written:
        steps = ("To review it, apply it:", advice.applying(root, repair.patch))
        return steps + fallback if under_runner() else steps
    if not under_runner():
        fallback = ("If it is not in your working tree, first apply it:", advice.applying(root, repair.patch))
    step = "Review the repair, stage it, and commit again:" if is_all else "Review the repair, and stage it:"
    return step, advice.staging(root, repair.written), *fallback


def _going_on(context: RunContext, changes: ChangeSet) -> list[str]:
    if context.settings.seconds >= COMMAND_SECONDS:
        return []
    steps = ["To try the repair again, without the hook's deadline:"]
    # `commit -a` and `commit PATH` stage into a lock file, which git throws away when the hook fails.
    if os.environ.get("GIT_INDEX_FILE", "").endswith(".lock"):
        pages = (change.path for change in changes.pages if change.after)
        steps.append(advice.staging(context.repo.root, {*changes.selected, *pages}))
    return [*steps, f"  {shell.own('check', '--deadline', str(COMMAND_SECONDS))}"]
