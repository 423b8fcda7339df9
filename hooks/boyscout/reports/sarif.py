"""SARIF 2.1.0, for code scanning services and editors."""

from __future__ import annotations

import json
from collections.abc import Sequence
from importlib.metadata import version
from urllib.parse import quote

from boyscout.reports import Run, remarks
from boyscout.rubric import SHIPPED, shipped
from boyscout.values import Place, Result

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_OWN_RULES = {
    "allow-comment": "The change adds a comment that excuses code from a criterion.",
    "suspected-bug": "This may be a bug. It never blocks, and touches no score.",
    "not-judged": "This file could not be judged.",
}
# In a message, braces mark placeholders and brackets mark links.
_LITERALS = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]", "\\": "\\\\"})


def render(result: Result, history: Sequence[Run] = ()) -> str:
    listed = remarks.everything(result)
    rules = [_rule(name) for name in sorted({remark.rule for remark in listed})]
    notifications = [{"level": "warning", "message": _message(notice)} for notice in remarks.notices(result)]
    invocation = {"executionSuccessful": result.verdict != "unjudged", "toolExecutionNotifications": notifications}
    run = {
        "tool": {"driver": {"name": "boyscout", "version": version("boyscout"), "rules": rules}},
        "invocations": [invocation],
        "results": [_result(remark, fingerprint) for remark, fingerprint in remarks.fingerprinted(listed)],
        "properties": {"verdict": result.verdict, "compared": result.compared, "judge": result.judge},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str) -> dict[str, object]:
    questions = {key: f"{key}: {text}" for rubric in SHIPPED[::-1] for key, text in shipped(rubric).criteria.items()}
    return {"id": name, "shortDescription": _message({**questions, **_OWN_RULES}.get(name, name))}


def _result(remark: remarks.Remark, fingerprint: str) -> dict[str, object]:
    return {
        "ruleId": remark.rule,
        "level": remark.level,
        "message": _message(remark.message),
        "locations": [_location(Place(remark.path, remark.line, remark.line))],
        "relatedLocations": [{"id": index, **_location(place)} for index, place in enumerate(remark.related)],
        "partialFingerprints": {"boyscout/v1": fingerprint},
        "properties": {"severity": remark.severity} if remark.severity else {},
    }


def _location(place: Place) -> dict[str, object]:
    artifact = {"uri": quote(place.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": place.start, "endLine": place.end}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_LITERALS)}
