"""Judge a change: the staged one by default. Exits with 0 on a pass, 1 on a drop, and 2 if it could not judge."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from boyscout import config, reports
from boyscout.changes.load import ChangeSet, Shard, load
from boyscout.changes.selection import FETCH_HISTORY, Comparison
from boyscout.commands import options
from boyscout.commands.check import history, hook, modes
from boyscout.records import Records
from boyscout.session import RunContext, open_run
from boyscout.values import BoyscoutError

_EXIT_CODES = {"pass": 0, "drop": 1, "restored": 1, "unjudged": 2}


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", type=_not_empty, metavar="FILE", help="judge only these files or folders")
    add("--all-files", action="store_true", help="score every file, and compare with the base")
    add("--worktree", action="store_true", help="judge the working files, untracked ones too, against HEAD")
    add("--branch", action="store_true", help="judge the commits that HEAD adds to the base")
    add("--base", type=_not_empty, metavar="REF", help="default: the CI service's target, or the default branch")
    add("--from-ref", type=_not_empty, metavar="A", help="judge the commits from the merge base with A ...")
    add("--to-ref", type=_not_empty, metavar="B", help="... up to B; default: HEAD")
    add("--shard", type=_shard, metavar="K/N", help="judge only the Kth of N shares of the files")
    add("--no-refactor", action="store_true", help="on a drop, only print the checklist")
    add("--wait", action="store_true", help="return only when the model's scores and findings are in")
    add("--dry-run", action="store_true", help="show what would go to the model, and send nothing")
    options.add_deadline(parser)
    options.add_format(parser, reports.FORMATS)
    add("--report", type=_report, action="append", metavar="FORMAT=FILE", help="also write this report; repeatable")


def _not_empty(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("must not be empty. If it comes from a variable, that is not set")
    return text


def _shard(text: str) -> Shard:
    number, _, total = text.partition("/")
    if not (number.isdecimal() and total.isdecimal() and 1 <= int(number) <= int(total)):
        raise argparse.ArgumentTypeError("must be K/N, with K from 1 to N, as in 2/4")
    return Shard(int(number), int(total))


def _report(text: str) -> tuple[str, Path]:
    format, _, file = text.partition("=")
    if format not in reports.FORMATS or not file or Path(file).is_dir():
        raise argparse.ArgumentTypeError(f"must be FORMAT=FILE, where FORMAT is one of {', '.join(reports.FORMATS)}")
    return format, Path(file)


def run(args: argparse.Namespace) -> int:
    records = options.records_here()
    plan = modes.plan(records, args)
    for comparison in plan.comparisons:
        if code := _check(records, comparison, args, plan.named):
            return code
    return 0


def _check(records: Records, comparison: Comparison, args: argparse.Namespace, named: bool) -> int:
    # A branch must not loosen its own gate.
    authority = comparison.authority if config.in_ci() else None
    with open_run(records, args.deadline, comparison.before, authority) as context:
        _require_base(context, comparison)
        changes = load(records.repo, comparison, context.gate.file_filter, args.shard)
        if changes.pages and _may_render(records, comparison):
            from boyscout.repair.rendering import with_renderer

            context = with_renderer(context, (change.path for change in changes.pages))
        if args.dry_run:
            return _dry_run(context, changes)
        wait = args.wait or context.settings.wait or config.in_ci() or args.format != "text" or bool(args.report)
        result = hook.decide(context, comparison, changes, may_refactor=not args.no_refactor, wait=wait)
        result = replace(result, named=named)
        past = history.gather(context, result, [args.format, *dict(args.report or ())])
    sys.stdout.write(reports.render(args.format, result, past))
    for format, file in args.report or ():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(reports.render(format, result, past).encode("utf-8", "backslashreplace"))
    return _EXIT_CODES[result.verdict]


def _may_render(records: Records, comparison: Comparison) -> bool:
    """`render_command` is the repository's code, so it runs only for a person's own commit."""
    return comparison.kind == "staged" and not config.in_ci() and not records.repo.is_replaying()


def _require_base(context: RunContext, comparison: Comparison) -> None:
    """In CI the working files are HEAD's, so without a base only a floor could fail them."""
    if comparison.kind == "working" and config.in_ci() and not (comparison.has_base or context.settings.floor):
        raise BoyscoutError(f"there is no base to compare with. Pass --base BRANCH, or set a `floor`. {FETCH_HISTORY}")


def _dry_run(context: RunContext, changes: ChangeSet) -> int:
    from boyscout.commands.check.dry_run import preview

    print(preview(context, changes))
    return 0
