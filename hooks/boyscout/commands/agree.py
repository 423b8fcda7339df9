"""Back a verdict. It counts towards the rate of agreement in `log`, and withdraws an earlier override."""

from __future__ import annotations

import argparse
from typing import Any

from boyscout.commands import options
from boyscout.records import Records
from boyscout.records.journal import Entry
from boyscout.redact import mask
from boyscout.reports.escaping import flowed
from boyscout.values import BoyscoutError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--why", default="", metavar="REASON")
    options.add_run(parser)


def run(args: argparse.Namespace) -> int:
    records = options.records_here()
    about = verdict_of(records, args.run_id)
    record_opinion(records, about, kind="agree", verdict=about["ruled"], reason=mask(args.why))
    print(flowed(f"boyscout: you agreed with the {about['ruled']} of run {about['run']} ({about['reason']})"))
    return 0


def verdict_of(records: Records, run: str | None) -> Entry:
    """Return the latest verdict of a run, or on the change with that fingerprint."""
    prefix = run or ""
    latest = None
    for entry in records.journal.entries(prefix):
        if "ruled" in entry and (entry["run"].startswith(prefix) or entry["fingerprint"].startswith(prefix)):
            latest = entry
    if not latest:
        missing = f"of a run {run}" if run else "yet"
        raise BoyscoutError(f"the journal has no verdict {missing}: see `boyscout log`")
    return latest


def record_opinion(records: Records, about: Entry, **opinion: Any) -> None:
    records.note(**opinion, about=about["run"], fingerprint=about["fingerprint"], keys=about.get("keys", []))
    if failure := records.failures.get("journal"):
        raise BoyscoutError(failure)
