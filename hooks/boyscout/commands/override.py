"""Overrule a wrong block, a wrong pass or a verdict of `choose`. It holds for the same code, on this machine."""

from __future__ import annotations

import argparse

from boyscout.commands import options
from boyscout.judges.briefing import EXAMPLES_FILE
from boyscout.reports.escaping import flowed
from boyscout.runs import examples, opinions
from boyscout.values import BoyscoutError

_EFFECTS = {
    "pass": "the same code will pass",
    "drop": "the same change will be stopped",
    "merge": "`choose` will name your winner among the same commits",
    "person": "`choose` will leave the same commits to a person",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--why", metavar="REASON", help="required, unless you only export an earlier override")
    parser.add_argument("--winner", metavar="BRANCH", help="for a verdict of `choose`: the branch to merge")
    parser.add_argument("--export", action="store_true", help=f"also add it to {EXAMPLES_FILE}, for the model judge")
    options.add_run(parser)


def run(args: argparse.Namespace) -> int:
    records = options.records_here()
    about = opinions.verdict_of(records, args.run_id)
    if args.why and args.why.strip():
        verdict = opinions.override(records, about, args.why, args.winner)
        print(flowed(f"boyscout: you overruled run {about['run']} ({about['reason']}): {_EFFECTS[verdict]}"))
    elif not args.export:
        raise BoyscoutError('say why the verdict is wrong, with --why "..."')
    if args.export:
        examples.export(records, about)
        print(f"boyscout: it is an example in {EXAMPLES_FILE}; commit that file to teach the team's judge")
    return 0
