"""Overrule a wrong block, a wrong pass or a verdict of `choose`. It holds for the same code, on this machine."""

from __future__ import annotations

import argparse
import json

from boyscout.changes.load import ChangeSet
from boyscout.changes.scope import build_scope
from boyscout.commands import options
from boyscout.commands.agree import record_opinion, verdict_of
from boyscout.judges.model import views
from boyscout.judges.model.briefing import EXAMPLES_FILE
from boyscout.records import Records
from boyscout.records.files import replace
from boyscout.records.journal import Entry
from boyscout.redact import mask
from boyscout.reports.escaping import flowed
from boyscout.values import BoyscoutError, Change, Source, digest

_MAX_CHARACTERS = 8000
_OPPOSITES = {"pass": "drop", "drop": "pass"}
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
    about = verdict_of(records, args.run_id)
    if args.why and args.why.strip():
        verdict = _other_route(about, args.winner) if about["kind"] == "choose" else _opposite(about, args.winner)
        record_opinion(records, about, kind="override", verdict=verdict, reason=mask(args.why), winner=args.winner)
        print(flowed(f"boyscout: you overruled run {about['run']} ({about['reason']}): {_EFFECTS[verdict]}"))
    elif not args.export:
        raise BoyscoutError('say why the verdict is wrong, with --why "..."')
    if args.export:
        _export(records, about)
        print(f"boyscout: it is an example in {EXAMPLES_FILE}; commit that file to teach the team's judge")
    return 0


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


def _export(records: Records, about: Entry) -> None:
    said = next((each for each in records.opinions() if each["fingerprint"] == about["fingerprint"]), None)
    if not said or said["kind"] != "override":
        raise BoyscoutError(f'run {about["run"]} has not been overruled: add --why "..."')
    before, after = _versions(records, about)
    # Ordered by their content, so that neither place tells which version is newer.
    a, b = sorted((before, after), key=digest)
    better = "A" if a == before else "B"
    if said["verdict"] == "pass":
        better = "tie"
    line = json.dumps({"a": a, "b": b, "better": better, "why": said["reason"]}, separators=(",", ":")).encode()
    file = records.repo.root / EXAMPLES_FILE
    if file.is_symlink():
        raise BoyscoutError(f"{EXAMPLES_FILE} is a symbolic link, which boyscout does not write through")
    held = file.read_bytes() if file.exists() else b""
    if line in held:
        return
    if held and not held.endswith(b"\n"):
        held += b"\n"
    replace(file, held + line + b"\n")


def _versions(records: Records, about: Entry) -> tuple[str, str]:
    files = about.get("versions", [])
    blobs = records.repo.blobs(file[side] for file in files for side in ("before", "after"))
    changes = {}
    for file in files:
        path = file["path"]
        if file["before"] in blobs and file["after"] in blobs:
            changes[path] = Change(Source(path, blobs[file["before"]]), Source(path, blobs[file["after"]]))
    scope = build_scope(ChangeSet(tuple(changes.values()), frozenset(changes), ""), records.cache)
    if not scope.judged:
        raise BoyscoutError("it cannot be exported: an example needs a staged or committed edit to an existing file")
    pair = views.with_surroundings(views.sides(scope.judged), scope.judged)
    before, after = ("\n\n".join(excerpt.code for excerpt in view) for view in pair)
    if max(len(before), len(after)) > _MAX_CHARACTERS:
        raise BoyscoutError(f"it cannot be exported: its code is past an example's {_MAX_CHARACTERS:,} characters")
    return before, after
