"""Lets what people said of a verdict decide when the same code comes up again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from boyscout.changes.scope import Scope
from boyscout.records import Records
from boyscout.records.journal import Entry
from boyscout.values import Issue, Result, digest


def keys(scope: Scope, checklist: Sequence[Issue]) -> list[str]:
    """Names the code that each item faults, so that an override holds for the push too."""
    outlines = {edit.path: edit.after for edit in scope.judged}
    found = []
    for item in checklist:
        outline = outlines.get(item.path)
        unit = outline.unit_at(item.line) if outline else None
        code = unit.digest if unit else item.quote
        found.append(digest(item.path, scope.pages_digest if item.screenshot else code))
    return found


def applied(records: Records, scope: Scope, result: Result) -> Result:
    overrides = [opinion for opinion in records.opinions() if opinion["kind"] == "override"]
    if overrides and result.is_drop:
        return _excused(result, keys(scope, result.checklist), overrides)
    if overrides and result.verdict == "pass":
        same = [opinion for opinion in overrides if opinion["fingerprint"] == scope.fingerprint]
        if same and same[-1]["verdict"] == "drop":
            return replace(result, verdict="drop", notices=(*result.notices, _notice(same[-1])))
    return result


def _excused(result: Result, faults: list[str], overrides: list[Entry]) -> Result:
    excuses = {key: opinion for opinion in overrides if opinion["verdict"] == "pass" for key in opinion["keys"]}
    notices = dict.fromkeys(_notice(excuses[key]) for key in faults if key in excuses)
    result = replace(result, notices=(*result.notices, *notices))
    left = tuple(item for item, key in zip(result.checklist, faults, strict=True) if key not in excuses)
    return replace(result, checklist=left) if left else replace(result, verdict="pass")


def _notice(opinion: Entry) -> str:
    return f"{opinion['who'] or 'Someone'} overruled the gate: {opinion['reason']}"
