"""Journals what a person says of a verdict."""

from __future__ import annotations

from boyscout.records import Records
from boyscout.records.journal import Entry
from boyscout.redact import mask
from boyscout.values import BoyscoutError


def verdict_of(records: Records, run: str | None) -> Entry:
    """The latest verdict of a run, or on the change with that fingerprint."""
    entries = (entry for entry in records.journal.entries(run or "") if "ruled" in entry)
    verdicts = [entry for entry in entries if any(entry[key].startswith(run or "") for key in ("run", "fingerprint"))]
    if not verdicts:
        raise BoyscoutError(f"the journal has no verdict{f' of a run {run}' if run else ' yet'}: see `boyscout log`")
    return verdicts[-1]


def record(records: Records, kind: str, about: Entry, verdict: str, why: str, **details: object) -> None:
    subject = {"about": about["run"], "fingerprint": about["fingerprint"], "keys": about.get("keys", [])}
    records.note(kind, verdict, mask(why), **subject, **details)
    if failure := records.failures.get("journal"):
        raise BoyscoutError(failure)
