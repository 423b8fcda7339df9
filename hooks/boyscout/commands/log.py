"""Tell the story of past runs from the journal, with their cost and how often people agreed."""

from __future__ import annotations

import argparse
import json

from boyscout.commands import options
from boyscout.reports import journal


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", "--last", type=options.count, default=20, metavar="N", help="runs to show; default: 20")
    options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    runs = list(journal.by_run(options.records_here().journal.entries()).values())
    shown = runs[-args.last :]
    if args.format == "json":
        print(json.dumps([entry for entries in shown for entry in entries], indent=2))
    elif runs:
        print("\n\n".join("\n".join(lines) for lines in (*map(journal.of_run, shown), journal.totals(runs))))
    else:
        print("boyscout: the journal has no runs yet")
    return 0
