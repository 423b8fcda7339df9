"""Lets what people said of a verdict decide when the same code comes up again."""

from __future__ import annotations

from dataclasses import replace

from boyscout.gate import Decision
from boyscout.records import Records
from boyscout.values import Issue, Result, digest


def keys(decision: Decision) -> list[str]:
    """Names the code that each item of the checklist faults, so that an override holds for the push too."""
    outlines = {edit.path: edit.after for edit in decision.scope.judged}

    def key(issue: Issue) -> str:
        outline = outlines.get(issue.path)
        unit = outline.unit_at(issue.line) if outline else None
        return digest(issue.path, unit.digest if unit else issue.quote)

    return [key(issue) for issue in decision.result.checklist]


def applied(records: Records, decision: Decision) -> Result:
    result = decision.result
    overrides = [opinion for opinion in records.opinions() if opinion["kind"] == "override"]
    if result.is_drop:
        excuses = {key: opinion for opinion in overrides if opinion["verdict"] == "pass" for key in opinion["keys"]}
        faults = keys(decision)
        left = tuple(issue for issue, key in zip(result.checklist, faults, strict=True) if key not in excuses)
        heard = [excuses[key] for key in faults if key in excuses]
        result = replace(result, checklist=left) if left else replace(result, verdict="pass")
    elif result.verdict == "pass" and overrides:
        same = [opinion for opinion in overrides if opinion["fingerprint"] == decision.scope.fingerprint]
        heard = [opinion for opinion in same[-1:] if opinion["verdict"] == "drop"]
        result = replace(result, verdict="drop") if heard else result
    else:
        return result
    notices = dict.fromkeys(f"{each['who'] or 'Someone'} overruled the gate: {each['reason']}" for each in heard)
    return replace(result, notices=(*result.notices, *notices))
