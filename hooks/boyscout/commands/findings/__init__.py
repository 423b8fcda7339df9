"""List the suspected bugs that are open. Those whose code is gone are closed first."""

from __future__ import annotations

import argparse
import sys

from boyscout import reports, shell
from boyscout.commands import options
from boyscout.commands.findings.tracking import Tracker
from boyscout.records import findings
from boyscout.reports import findings as report
from boyscout.values import Result


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also list those that are dismissed or closed")
    options.add_format(parser, reports.FORMATS)


def run(args: argparse.Namespace) -> int:
    records = options.records_here()
    tracker = Tracker(records, Result("pass"))
    findings.update(records.findings_path, tracker.update)
    listed = []
    for entry, line in tracker.lines.items():
        if args.all or entry.state == "open":
            listed.append(report.row(entry, line))
    file = shell.shown(records.findings_path, records.repo.root)
    sys.stdout.write(report.render(args.format, listed, file, tracker.sources()))
    return 0
