"""Routes candidate branches: ready first, better second."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import permutations
from typing import NamedTuple

from boyscout.commands import recording
from boyscout.judges.model import replies
from boyscout.llm import prompts
from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.repair import branches
from boyscout.repair.readiness import Bench, Candidate, Readiness
from boyscout.repair.task import Evaluation, Stopped
from boyscout.rubric import shipped
from boyscout.values import Result, digest


class Choice(NamedTuple):
    reason: str
    winner: Candidate | None = None


def choose(bench: Bench, candidates: Sequence[Candidate]) -> Choice:
    records = bench.context.records
    fingerprint = digest(*bench.brief.requirements, *sorted(each.tip for each in candidates))
    known = {each.name: each for each in candidates}
    said = [each for each in records.opinions() if each["fingerprint"] == fingerprint and each["kind"] == "override"]
    choice = _overruled(records, said[-1]) if said else _routed(bench, candidates, known)
    known.update({choice.winner.name: choice.winner} if choice.winner else {})
    verdict = "merge" if choice.winner else "person"
    records.note(
        "choose",
        verdict,
        choice.reason,
        ruled=verdict,
        winner=choice.winner.name if choice.winner else None,
        fingerprint=fingerprint,
        candidates=known,
        usage=bench.context.budget.usage._asdict(),
    )
    return choice


def _overruled(records: Records, opinion: dict[str, str]) -> Choice:
    reason = f"{opinion['who'] or 'someone'} overruled an earlier verdict: {opinion['reason']}"
    (verdict,) = (entry for entry in records.journal.entries(opinion["about"]) if entry["kind"] == "choose")
    return Choice(reason, Candidate(*verdict["candidates"][opinion["winner"]]) if opinion["winner"] else None)


def _routed(bench: Bench, candidates: Sequence[Candidate], known: dict[str, Candidate]) -> Choice:
    ready = []
    try:
        for candidate in candidates:
            latest, is_ready = _made_ready(bench, candidate)
            known[latest.name] = latest
            ready += [latest] if is_ready else []
        if len(ready) > 1:
            return _compared(bench, ready)
    except (Stopped, Exhausted, ModelFailure) as error:
        return Choice(mask(f"could not decide: {error}"))
    return Choice(f"{ready[0].name} is the only ready branch", ready[0]) if ready else Choice("no branch is ready")


def _made_ready(bench: Bench, candidate: Candidate) -> tuple[Candidate, bool]:
    """The candidate, or its repair, and whether that is ready. Raises Stopped where that is not known."""
    records = bench.context.records
    if not bench.changed(candidate.base, candidate.tip):
        records.note("branch", "not ready", f"{candidate.name} is not ready: it changes nothing; see --base")
        return candidate, False
    with ExitStack() as stack:
        try:
            readiness = Readiness(bench, candidate, stack)
        except Stopped as error:
            raise Stopped(f"{candidate.name}: {error}") from error
        _note(records, candidate.name, readiness.start, allowances=recording.allowed(readiness.allowances))
        outcome = None if readiness.start.done else readiness.repair()
    findings = (*readiness.findings.values(), *(outcome.findings if outcome else ()))
    if new := recording.with_findings_saved(records, Result("pass", findings=findings)).new_findings:
        records.note("branch", "findings", f"{candidate.name} has suspected bugs", findings=[each.id for each in new])
    if outcome and outcome.best.draft.files:
        name, tip = branches.land(records.repo, _repaired(candidate.name), readiness.commit(outcome.best.draft))
        candidate = Candidate(name, candidate.base, tip)
        _note(records, name, outcome.best)
    if outcome and outcome.interrupted:
        raise Stopped(f"{candidate.name}: {outcome.ended}")
    return candidate, outcome.best.done if outcome else True


def _repaired(name: str) -> str:
    """A candidate may be named as no branch can be, as in `a~1`."""
    return re.sub(r"[~^:@{}\s]+", "-", f"{name}-repaired").lstrip("-")


def _note(records: Records, name: str, standing: Evaluation, **details: object) -> None:
    verdict = "ready" if standing.done else "not ready"
    items = standing.task.items
    checklist = [
        {**item, "instruction": mask(each.suggestion)} for item, each in zip(recording.items(items), items, strict=True)
    ]
    records.note("branch", verdict, f"{name} is {verdict}: {standing.summary}", checklist=checklist, **details)


def _compared(bench: Bench, ready: Sequence[Candidate]) -> Choice:
    """The winner is preferred to every other branch, in both orders."""
    diffs = {each: bench.diff(each.base, each.tip) for each in ready}
    shared = {"rubric": shipped("code"), "task": bench.brief.text}
    pairs = list(permutations(ready, 2))
    requests = [prompts.request("prefer", replies.Preference, a=diffs[a], b=diffs[b], **shared) for a, b in pairs]
    wins: Counter[Candidate | None] = Counter()
    for (a, b), reply in zip(pairs, prompts.answered(bench.judge.model.ask_all(requests, "comparing")), strict=True):
        better = {"A": a, "B": b}.get(reply.better)
        wins[better] += 1
        verdict = better.name if better else "tie"
        reason = f"with {a.name} as A and {b.name} as B: {verdict}"
        bench.context.records.note("comparison", verdict, reason, remarks=[mask(reply.differences)])
    if winner := next((each for each in ready if wins[each] == 2 * (len(ready) - 1)), None):
        return Choice(f"{winner.name} is ready, and was preferred in both orders", winner)
    return Choice(f"{' and '.join(each.name for each in ready)} are ready, and none was preferred in both orders")
