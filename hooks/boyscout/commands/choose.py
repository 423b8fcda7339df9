"""Route branches that solve one task. Exits with 0 if there is a winner, and with 1 if a person must decide."""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from boyscout import shell
from boyscout.changes import selection
from boyscout.commands import options, recording
from boyscout.git import Repo
from boyscout.judges.model import replies
from boyscout.llm import prompts
from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.repair import branches, requirements
from boyscout.repair.readiness import Candidate, Contest, Readiness
from boyscout.repair.task import Evaluation, Stopped
from boyscout.reports import journal
from boyscout.reports.escaping import flowed
from boyscout.rubric import shipped
from boyscout.session import open_run
from boyscout.values import BoyscoutError, Result, digest


class Choice(NamedTuple):
    reason: str
    winner: Candidate | None = None


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("branches", nargs="*", metavar="BRANCH", help="with none, only print the requirements")
    parser.add_argument("--task", type=Path, required=True, metavar="FILE", help="the task, as text or Markdown")
    parser.add_argument("--base", default="HEAD", metavar="REF", help="what the branches start from; default: HEAD")
    parser.add_argument("--merge", action="store_true", help="merge the winner into the current branch")
    options.add_deadline(parser)
    options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    records = options.records_here()
    with args.task.open("rb") as file:
        task = requirements.task_text(file.read(requirements.MAX_TASK_BYTES + 1), str(args.task))
    if not args.branches:
        return _list_requirements(records, task, args)
    candidates = _candidates(records.repo, args.branches, args.base)
    # A candidate that is checked out must not set its own test command.
    authority = candidates[0].base if _is_on_one_of(records.repo, args.branches) else None
    if args.merge:
        branches.require_clean(records.repo)
    if args.merge and authority:
        raise BoyscoutError("--merge would merge one candidate into another: check out the branch that they are for")
    with open_run(records, args.deadline, authority, authority) as context:
        if not context.model:
            raise BoyscoutError(" ".join(("choose needs a model: set BOYSCOUT_MODEL.", *context.notices)))
        choice = _choose(Contest(context, context.model, requirements.frozen(context, task)), candidates)
    return _report(records, choice, args)


def _list_requirements(records: Records, task: str, args: argparse.Namespace) -> int:
    with open_run(records, args.deadline) as context:
        wanted = requirements.frozen(context, task).requirements
    listed = (f"{number}. {flowed(text)}" for number, text in enumerate(wanted, 1))
    print(json.dumps({"requirements": wanted}) if args.format == "json" else "\n".join(listed))
    return 0


def _candidates(repo: Repo, names: list[str], base: str) -> list[Candidate]:
    tips = {name: selection.existing(repo, name) for name in names}
    if len(tips) > 1 and repo.commit(base) in tips.values():
        # One of the candidates is checked out.
        base = repo.line("merge-base", "--octopus", *tips.values(), ok=(0, 1)) or base
    return [Candidate(name, selection.fork(repo, base, tip)[1], tip) for name, tip in tips.items()]


def _is_on_one_of(repo: Repo, names: list[str]) -> bool:
    current, *named = (repo.line("rev-parse", "--symbolic-full-name", name) for name in ("HEAD", *names))
    return current in named


def _choose(contest: Contest, candidates: Sequence[Candidate]) -> Choice:
    records = contest.context.records
    fingerprint = digest(*contest.brief.requirements, *sorted(each.tip for each in candidates))
    known = {each.name: each for each in candidates}
    said = [each for each in records.opinions() if each["fingerprint"] == fingerprint and each["kind"] == "override"]
    choice = _overruled(records, said[-1]) if said else _routed(contest, candidates, known)
    if choice.winner:
        known[choice.winner.name] = choice.winner
    verdict = "merge" if choice.winner else "person"
    records.note(
        "choose",
        verdict,
        choice.reason,
        ruled=verdict,
        winner=choice.winner.name if choice.winner else None,
        fingerprint=fingerprint,
        candidates=known,
        usage=contest.context.budget.usage._asdict(),
    )
    return choice


def _overruled(records: Records, opinion: dict[str, str]) -> Choice:
    reason = f"{opinion['who'] or 'someone'} overruled an earlier verdict: {opinion['reason']}"
    (verdict,) = (entry for entry in records.journal.entries(opinion["about"]) if entry["kind"] == "choose")
    return Choice(reason, Candidate(*verdict["candidates"][opinion["winner"]]) if opinion["winner"] else None)


def _routed(contest: Contest, candidates: Sequence[Candidate], known: dict[str, Candidate]) -> Choice:
    ready = []
    try:
        for candidate in candidates:
            latest, is_ready = _made_ready(contest, candidate)
            known[latest.name] = latest
            if is_ready:
                ready.append(latest)
        if len(ready) > 1:
            return _compared(contest, ready)
    except (Stopped, Exhausted, ModelFailure) as error:
        return Choice(mask(f"could not decide: {error}"))
    if not ready:
        return Choice("no branch is ready")
    return Choice(f"{ready[0].name} is the only ready branch", ready[0])


def _made_ready(contest: Contest, candidate: Candidate) -> tuple[Candidate, bool]:
    """The candidate, or its repair, and whether that is ready. Raises Stopped where that is not known."""
    records = contest.context.records
    if not contest.changed(candidate.base, candidate.tip):
        records.note("branch", "not ready", f"{candidate.name} is not ready: it changes nothing; see --base")
        return candidate, False
    with ExitStack() as stack:
        try:
            readiness = Readiness(contest, candidate, stack)
        except Stopped as error:
            raise Stopped(f"{candidate.name}: {error}") from error
        _note(records, candidate.name, readiness.start, allowances=recording.allowed(readiness.allowances))
        outcome = readiness.repair()
    findings = (*readiness.findings.values(), *outcome.findings)
    if new := recording.with_findings_saved(records, Result("pass", findings=findings)).new_findings:
        records.note("branch", "findings", f"{candidate.name} has suspected bugs", findings=[each.id for each in new])
    if outcome.best.draft.files:
        name, tip = branches.land(records.repo, _repaired(candidate.name), readiness.commit(outcome.best.draft))
        candidate = Candidate(name, candidate.base, tip)
        _note(records, name, outcome.best)
    if outcome.interrupted:
        raise Stopped(f"{candidate.name}: {outcome.ended}")
    return candidate, outcome.best.done


def _repaired(name: str) -> str:
    """A candidate may be named as no branch can be, as in `a~1`."""
    return re.sub(r"[~^:@{}\s]+", "-", f"{name}-repaired").lstrip("-")


def _note(records: Records, name: str, evaluation: Evaluation, **details: object) -> None:
    verdict = "ready" if evaluation.done else "not ready"
    items = evaluation.task.items
    checklist = [
        {**item, "instruction": mask(each.suggestion)} for item, each in zip(recording.items(items), items, strict=True)
    ]
    records.note("branch", verdict, f"{name} is {verdict}: {evaluation.summary}", checklist=checklist, **details)


def _compared(contest: Contest, ready: Sequence[Candidate]) -> Choice:
    """The winner is preferred to every other branch, in both orders."""
    diffs = {each: contest.diff(each.base, each.tip) for each in ready}
    shared = {"rubric": shipped("code"), "task": contest.brief.text}
    pairs = list(permutations(ready, 2))
    requests = [prompts.request("prefer", replies.Preference, a=diffs[a], b=diffs[b], **shared) for a, b in pairs]
    wins: Counter[Candidate | None] = Counter()
    for (a, b), reply in zip(pairs, prompts.answered(contest.model.ask_all(requests, "comparing")), strict=True):
        better = {"A": a, "B": b}.get(reply.better)
        wins[better] += 1
        verdict = better.name if better else "tie"
        reason = f"with {a.name} as A and {b.name} as B: {verdict}"
        contest.context.records.note("comparison", verdict, reason, remarks=[mask(reply.differences)])
    if winner := next((each for each in ready if wins[each] == 2 * (len(ready) - 1)), None):
        return Choice(f"{winner.name} is ready, and was preferred in both orders", winner)
    return Choice(f"{' and '.join(each.name for each in ready)} are ready, and none was preferred in both orders")


def _report(records: Records, choice: Choice, args: argparse.Namespace) -> int:
    succeeded, closing = _conclude(records.repo, choice, args.merge)
    entries = list(records.journal.entries(records.run))
    if args.format == "json":
        winner = choice.winner.name if choice.winner else None
        route = {"verdict": "merge" if winner else "person", "winner": winner, "reason": choice.reason}
        print(json.dumps({**route, "merged": args.merge and succeeded, "journal": entries}, indent=2))
    else:
        print("\n".join([*(journal.of_run(entries) if entries else ()), *records.failures.values(), "", closing]))
    return 0 if succeeded else 1


def _conclude(repo: Repo, choice: Choice, merge: bool) -> tuple[bool, str]:
    if not choice.winner:
        overrule = shell.own("override", "--winner", "BRANCH", "--why", "REASON")
        return False, f"boyscout: a person must decide: {flowed(choice.reason)}. To record the decision:\n  {overrule}"
    name, _, tip = choice.winner
    if not merge:
        return True, f"boyscout: the winner is {name}. To merge it:\n  {shell.line(['git', 'merge', name])}"
    if obstacle := branches.merge(repo, name, tip):
        return False, f"boyscout: the winner is {name}, but a person must merge it: {flowed(obstacle)}"
    return True, f"boyscout: the winner is {name}, and it is merged"
