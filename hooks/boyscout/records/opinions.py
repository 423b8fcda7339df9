"""Journals what a person says of a verdict."""

from __future__ import annotations

from boyscout.records import Records
from boyscout.records.journal import Entry
from boyscout.redact import mask
from boyscout.values import BoyscoutError

_OPPOSITES = {"pass": "drop", "drop": "pass"}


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


def agree(records: Records, about: Entry, why: str) -> None:
    _record(records, about, {"kind": "agree", "verdict": about["ruled"], "reason": mask(why)})


def override(records: Records, about: Entry, why: str, winner: str | None) -> str:
    """Returns the verdict that stands from now on."""
    verdict = _other_route(about, winner) if about["kind"] == "choose" else _opposite(about, winner)
    _record(records, about, {"kind": "override", "verdict": verdict, "reason": mask(why), "winner": winner})
    return verdict


def _other_route(about: Entry, winner: str | None) -> str:
    if (winner or about["ruled"] == "person") and winner not in about["candidates"]:
        raise BoyscoutError(f"--winner must name one of {', '.join(about['candidates'])}")
    return "merge" if winner else "person"


def _opposite(about: Entry, winner: str | None) -> str:
    if winner:
        raise BoyscoutError(f"--winner is for a verdict of `choose`, and run {about['run']} is a check")
    if not (opposite := _OPPOSITES.get(about["ruled"])):
        raise BoyscoutError(f"run {about['run']} could not judge, so it has no verdict to overrule")
    return opposite


def _record(records: Records, about: Entry, opinion: Entry) -> None:
    records.note(**opinion, about=about["run"], fingerprint=about["fingerprint"], keys=about.get("keys", []))
    if failure := records.failures.get("journal"):
        raise BoyscoutError(failure)
