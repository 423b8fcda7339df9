"""Show what the gate would have said of past commits. It changes nothing."""

from __future__ import annotations

import argparse
import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from boyscout.changes import selection
from boyscout.changes.load import load
from boyscout.commands import options
from boyscout.git import Repo
from boyscout.llm.progress import progress
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.reports import json as json_report
from boyscout.reports import summary, text
from boyscout.reports.escaping import flowed, without_ci_commands
from boyscout.reports.masking import masked
from boyscout.session import RunContext, open_run
from boyscout.values import BoyscoutError, Result

_DEFAULT_COMMITS = 50


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("range", nargs="?", default="HEAD", metavar="RANGE", help="as for git log; default: HEAD")
    limit = f"commits to judge; default: all of A..B, or else {_DEFAULT_COMMITS}"
    parser.add_argument("-n", "--last", type=options.count, metavar="N", help=limit)
    options.add_deadline(parser)
    options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    commits = _commits(repo, args.range, args.last or (None if ".." in args.range else _DEFAULT_COMMITS))
    with (
        tempfile.TemporaryDirectory(prefix="boyscout-") as cache,
        open_run(Records(repo, Path(cache)), deadline=args.deadline) as context,
    ):
        results = dict(_results(context, commits))
    if args.format == "json":
        print(json.dumps([{"commit": name, **json_report.fields(each)} for name, each in results.items()], indent=2))
    else:
        print(without_ci_commands("\n".join(_story(context, results, len(commits)))))
    return 0


def _commits(repo: Repo, revisions: str, limit: int | None) -> dict[str, str]:
    """Each commit's subject. A merge adds no code of its own, and a first commit has no before."""
    chosen = ("--min-parents=1", "--max-parents=1", f"--max-count={limit or -1}")
    lines = repo.line("rev-list", *chosen, "--format=oneline", "--end-of-options", revisions, "--").split("\n")
    return {commit: subject for commit, _, subject in (line.partition(" ") for line in lines if line)}


def _results(context: RunContext, commits: dict[str, str]) -> Iterator[tuple[str, Result]]:
    """Ends with the first commit that the model could not judge, since it would fail on the rest too."""
    for number, (commit, subject) in enumerate(commits.items(), 1):
        with progress(f"replaying commit {number} of {len(commits)}"):
            result, complete = _judged(context, commit)
        brief = replace(result, compared=mask(subject), sources={}, issues=())
        yield commit, masked(brief if complete else replace(brief, verdict="unjudged", checklist=()))
        if not complete:
            return


def _judged(context: RunContext, commit: str) -> tuple[Result, bool]:
    if not context.budget.remaining():
        return Result("unjudged", notices=(str(context.budget.overdue()),)), False
    try:
        decision = context.gate.decide(
            load(context.repo, selection.of_commit(context.repo, commit), context.gate.file_filter)
        )
    except BoyscoutError as error:
        return Result("unjudged", notices=(str(error),)), True
    return decision.result, not decision.failure


def _story(context: RunContext, results: dict[str, Result], wanted: int) -> Iterator[str]:
    yield from map(flowed, context.notices)
    for commit, result in results.items():
        if result.verdict != "pass":
            yield flowed(f"{commit[: selection.SHORT_ID]} {result.verdict}: {result.compared}")
            yield from (*text.notices(result), *text.issues("To fix", result.checklist), "")
    judged = [result for result in results.values() if result.files and result.verdict != "unjudged"]
    stopped = sum(result.is_drop for result in judged)
    facts = (f"{len(results)} of {wanted} replayed", f"judge: {context.gate.judge_name}")
    yield (
        f"boyscout: would have stopped {stopped} of {summary.counted(len(judged), 'commit')} with code to judge "
        f"({'; '.join(filter(None, (*facts, summary.cost(context.budget.usage))))})"
    )
