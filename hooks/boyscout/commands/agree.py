"""Back a verdict. It counts towards the rate of agreement in `log`, and withdraws an earlier override."""

from __future__ import annotations

import argparse

from boyscout.commands import options
from boyscout.records import opinions
from boyscout.reports.escaping import flowed


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--why", default="", metavar="REASON")
    options.add_run(parser)


def run(args: argparse.Namespace) -> int:
    records = options.records_here()
    about = opinions.verdict_of(records, args.run_id)
    opinions.agree(records, about, args.why)
    print(flowed(f"boyscout: you agreed with the {about['ruled']} of run {about['run']} ({about['reason']})"))
    return 0
