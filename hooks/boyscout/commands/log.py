"""Tell the story of past runs from the journal, with their cost and how often people agreed."""

from __future__ import annotations

import argparse
import json
from collections import OrderedDict
from collections.abc import Iterable
from itertools import chain

from boyscout.commands import options
from boyscout.records.journal import Entry
from boyscout.reports import journal

# Runs can overlap, so a run's last entry may come after other runs have started.
_OVERLAPPING_RUNS = 200


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", "--last", type=options.count, default=20, metavar="N", help="runs to show; default: 20")
    options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    totals = journal.Totals()
    runs = _latest_runs(options.records_here().journal.entries(), args.last, totals)
    if args.format == "json":
        print(json.dumps(list(chain.from_iterable(runs)), indent=2))
        return 0
    if not runs:
        print("boyscout: the journal has no runs yet")
        return 0
    for entries in runs:
        print("\n".join(journal.of_run(entries)), end="\n\n")
    print("\n".join(totals.lines()))
    return 0


def _latest_runs(entries: Iterable[Entry], count: int, totals: journal.Totals) -> list[list[Entry]]:
    """Add every entry to the totals, but hold only the latest runs in memory."""
    runs: OrderedDict[str, list[Entry]] = OrderedDict()
    has_forgotten = False
    for entry in entries:
        totals.add(entry)
        # An opinion belongs to the run that it is about.
        run_id = entry.get("about") or entry["run"]
        if "about" in entry and run_id not in runs and has_forgotten:
            continue
        runs.setdefault(run_id, []).append(entry)
        if len(runs) > count + _OVERLAPPING_RUNS:
            runs.popitem(last=False)
            has_forgotten = True
    return list(runs.values())[-count:]
