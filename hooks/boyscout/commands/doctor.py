"""Show which judge, endpoint, refactorer and test command are in force, and try them."""

from __future__ import annotations

import argparse

from boyscout.commands import options
from boyscout.redact import mask
from boyscout.reports.escaping import flowed
from boyscout.runs.diagnosis import diagnose
from boyscout.runs.session import opened


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_deadline(parser)


def run(args: argparse.Namespace) -> int:
    with opened(options.records_here(), deadline=args.deadline) as session:
        for topic, works, text in diagnose(session):
            print(f"{'ok' if works else 'PROBLEM':8}{topic:12}{flowed(mask(text))}", flush=True)
    return 0
