"""Exports an override as an example for the model judge."""

from __future__ import annotations

from boyscout.judges import views
from boyscout.judges.briefing import EXAMPLES_FILE, Example
from boyscout.records import Records
from boyscout.records.files import replace
from boyscout.records.journal import Entry
from boyscout.scope.changes import ChangeSet
from boyscout.scope.survey import survey
from boyscout.values import BoyscoutError, Change, Source, digest

_MAX_CHARACTERS = 8000


def export(records: Records, about: Entry) -> None:
    said = next((each for each in records.opinions() if each["fingerprint"] == about["fingerprint"]), None)
    if not said or said["kind"] != "override":
        raise BoyscoutError(f'run {about["run"]} has not been overruled: add --why "..."')
    before, after = _versions(records, about)
    # Ordered by their content, so that neither place tells which version is newer.
    a, b = sorted((before, after), key=digest)
    better = "tie" if said["verdict"] == "pass" else "A" if a == before else "B"
    line = Example.model_validate({"a": a, "b": b, "better": better, "why": said["reason"]}).model_dump_json().encode()
    file = records.repo.root / EXAMPLES_FILE
    if file.is_symlink():
        raise BoyscoutError(f"{EXAMPLES_FILE} is a symbolic link, which boyscout does not write through")
    held = file.read_bytes() if file.exists() else b""
    if line not in held:
        replace(file, held + (b"\n" if held and not held.endswith(b"\n") else b"") + line + b"\n")


def _versions(records: Records, about: Entry) -> tuple[str, str]:
    files = about.get("versions", [])
    blobs = records.repo.blobs(file[side] for file in files for side in ("before", "after"))
    changes = tuple(
        Change(Source(file["path"], blobs[file["before"]]), Source(file["path"], blobs[file["after"]]))
        for file in files
        if file["before"] in blobs and file["after"] in blobs
    )
    scope = survey(ChangeSet(changes, frozenset(change.path for change in changes), ""), records.cache).scope
    if not scope.judged:
        raise BoyscoutError("it cannot be exported: an example needs a staged or committed edit to an existing file")
    (pair,) = views.comparisons(scope.judged, (), limit=sum(map(len, blobs.values())))
    before, after = ("\n\n".join(excerpt.code for excerpt in view) for view in pair)
    if max(len(before), len(after)) > _MAX_CHARACTERS:
        raise BoyscoutError(f"it cannot be exported: its code is past an example's {_MAX_CHARACTERS:,} characters")
    return before, after
