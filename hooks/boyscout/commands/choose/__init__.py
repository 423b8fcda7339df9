"""Route branches that solve one task. Exits with 0 if there is a winner, and with 1 if a person must decide."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from boyscout import shell
from boyscout.changes import selection
from boyscout.commands import options
from boyscout.commands.choose.routing import Choice, choose
from boyscout.git import Repo
from boyscout.records import Records
from boyscout.repair import branches, requirements
from boyscout.repair.readiness import Bench, Candidate
from boyscout.reports import journal
from boyscout.reports.escaping import flowed
from boyscout.session import open_run
from boyscout.values import BoyscoutError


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
        if not context.gate.model:
            raise BoyscoutError(" ".join(("choose needs a model: set BOYSCOUT_MODEL.", *context.notices)))
        choice = choose(Bench(context, context.gate.model, requirements.frozen(context, task)), candidates)
    return _report(records, choice, args)


def _list_requirements(records: Records, task: str, args: argparse.Namespace) -> int:
    with open_run(records, args.deadline) as context:
        wanted = requirements.frozen(context, task).requirements
    listed = (f"{number}. {flowed(text)}" for number, text in enumerate(wanted, 1))
    print(json.dumps({"requirements": wanted}) if args.format == "json" else "\n".join(listed))
    return 0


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


def _candidates(repo: Repo, names: list[str], base: str) -> list[Candidate]:
    tips = {name: selection.existing(repo, name) for name in names}
    if len(tips) > 1 and repo.commit(base) in tips.values():
        # One of the candidates is checked out.
        base = repo.line("merge-base", "--octopus", *tips.values(), ok=(0, 1)) or base
    return [Candidate(name, selection.fork(repo, base, tip)[1], tip) for name, tip in tips.items()]


def _is_on_one_of(repo: Repo, names: list[str]) -> bool:
    current, *named = (repo.line("rev-parse", "--symbolic-full-name", name) for name in ("HEAD", *names))
    return current in named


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
