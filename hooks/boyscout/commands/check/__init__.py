"""Judge a change: the staged one by default. Exits with 0 on a pass, 1 on a drop, and 2 if it could not judge."""

from __future__ import annotations

import argparse
import os
import sys
from dataclasses import replace

from boyscout import config, reports
from boyscout.changes import selection
from boyscout.changes.load import ChangeSet, Shard, load
from boyscout.changes.paths import tracked_names
from boyscout.changes.selection import Comparison
from boyscout.commands import options
from boyscout.commands.check import hook
from boyscout.records import Records
from boyscout.session import RunContext, open_run
from boyscout.values import BoyscoutError

_EXIT_CODES = {"pass": 0, "drop": 1, "restored": 1, "unjudged": 2}
_NO_BASE = (
    "there is no base to compare with. Pass --base BRANCH, having fetched it with its history "
    "(`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab), or set a `floor`"
)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="judge only these files or folders")
    parser.add_argument("--all-files", action="store_true", help="score every file, and compare with the base")
    parser.add_argument("--worktree", action="store_true", help="judge the working files, untracked too, against HEAD")
    parser.add_argument("--base", metavar="REF", help="the branch that working files are compared with")
    parser.add_argument("--from-ref", metavar="A", help="judge the commits from the merge base with A ...")
    parser.add_argument("--to-ref", metavar="B", help="... up to B; default: HEAD")
    parser.add_argument("--shard", type=_shard, metavar="K/N", help="judge only the Kth of N shares of the files")
    parser.add_argument("--no-refactor", action="store_true", help="on a drop, only print the checklist")
    parser.add_argument("--wait", action="store_true", help="return only when the model's scores and findings are in")
    parser.add_argument("--dry-run", action="store_true", help="show what would go to the model, and send nothing")
    options.add_deadline(parser)
    options.add_format(parser, reports.FORMATS)


def run(args: argparse.Namespace) -> int:
    records = options.records_here()
    comparison = _comparison(records, args)
    # A branch must not loosen its own gate.
    authority = comparison.authority if config.in_ci() else None
    with open_run(records, args.deadline, comparison.before, authority) as context:
        if comparison.kind == "working" and config.in_ci() and not (comparison.has_base or context.gate.settings.floor):
            raise BoyscoutError(_NO_BASE)
        changes = load(records.repo, comparison, context.gate.file_filter, args.shard)
        if args.dry_run:
            return _dry_run(context, changes)
        wait = args.wait or context.settings.wait or config.in_ci() or args.format != "text"
        result = hook.decide(context, comparison, changes, may_refactor=not args.no_refactor, wait=wait)
    result = replace(result, named=bool(args.files) and not config.under_runner())
    sys.stdout.write(reports.render(args.format, result, _history(records) if args.format == "html" else ()))
    return _EXIT_CODES[result.verdict]


def _shard(text: str) -> Shard:
    number, _, total = text.partition("/")
    if not (number.isdecimal() and total.isdecimal() and 1 <= int(number) <= int(total)):
        raise argparse.ArgumentTypeError("must be K/N, with K from 1 to N, as in 2/4")
    return Shard(int(number), int(total))


def _comparison(records: Records, args: argparse.Namespace) -> Comparison:
    repo, cache = records.repo, records.cache
    if (args.to_ref and not args.from_ref) or (args.from_ref and (args.all_files or args.base)):
        raise BoyscoutError("a range is --from-ref A [--to-ref B], with neither --all-files nor --base")
    if args.worktree and (args.all_files or args.base or args.from_ref):
        raise BoyscoutError("--worktree compares with HEAD, so it goes with none of --all-files, --base and --from-ref")
    start = args.from_ref or os.environ.get("PRE_COMMIT_FROM_REF")
    end = args.to_ref or os.environ.get("PRE_COMMIT_TO_REF") or "HEAD"
    names = tracked_names(repo, args.files, end if start else None) if args.files else None
    if args.worktree:
        return selection.worktree(repo, names)
    if args.all_files:
        return selection.working(repo, args.base, names, cache)
    if "PRE_COMMIT_REMOTE_NAME" in os.environ and not args.from_ref:
        return selection.pushed(repo, start, end, names)
    if start:
        return selection.ranged(repo, start, end, names)
    return selection.working(repo, args.base, names, cache) if args.base else selection.for_names(repo, names, cache)


def _dry_run(context: RunContext, changes: ChangeSet) -> int:
    from boyscout.commands.check.dry_run import preview

    print(preview(context, changes))
    return 0


def _history(records: Records) -> list[reports.Run]:
    checks = (entry for entry in records.journal.entries() if entry["kind"] == "check")
    return [reports.Run(entry["when"], entry["verdict"], entry["mean"], entry["usage"]["usd"]) for entry in checks]
