"""SARIF 2.1.0, for code scanning services and editors."""

from __future__ import annotations

import json
from importlib.metadata import version
from urllib.parse import quote

from boyscout.reports import remarks
from boyscout.reports.summary import NO_HISTORY, History
from boyscout.rubric import SHIPPED, shipped
from boyscout.rules import RULES
from boyscout.values import Place, Result

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_OWN_RULES = {
    "allow-comment": (
        "An allow comment was added",
        "The change adds a comment that excuses code from a criterion.",
        "Review the reason that it gives.",
    ),
    "suspected-bug": (
        "A suspected bug",
        "This may be a bug. It never blocks, and touches no score.",
        "Fix it, or dismiss it if the code is right.",
    ),
    "not-judged": (
        "Code was not judged",
        "This code could not be judged, so a drop in it would pass unseen.",
        "Remove the cause that the message gives, or name the file in the setting `exclude`.",
    ),
}
# In a message, braces mark placeholders and brackets mark links.
_LITERALS = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]", "\\": "\\\\"})


def render(result: Result, history: History = NO_HISTORY) -> str:
    listed = remarks.everything(result)
    examples = {remark.full_name: remark for remark in listed}
    rules = [_rule(examples[name]) for name in sorted(examples)]
    notifications = [{"level": "warning", "message": _message(notice)} for notice in remarks.notices(result)]
    invocation = {"executionSuccessful": result.verdict != "unjudged", "toolExecutionNotifications": notifications}
    run = {
        "tool": {"driver": {"name": "boyscout", "version": version("boyscout"), "rules": rules}},
        "invocations": [invocation],
        "results": [_result(remark, fingerprint) for remark, fingerprint in remarks.fingerprinted(listed)],
        "properties": {"verdict": result.verdict, "compared": result.compared, "judge": result.judge},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(remark: remarks.Remark) -> dict[str, object]:
    """GitHub shows an alert only with all three of these texts."""
    title, description, advice = _describe(remark)
    return {
        "id": remark.full_name,
        "shortDescription": _message(title),
        "fullDescription": _message(description),
        "help": _message(f"{description} {advice}"),
        "properties": {"tags": [remark.rule]},
    }


def _describe(remark: remarks.Remark) -> tuple[str, str, str]:
    if check := RULES.get(remark.check):
        return check.title, check.why, f"{check.fix} `boyscout explain {check.id}` shows an example."
    if remark.rule in _OWN_RULES:
        return _OWN_RULES[remark.rule]
    question = "It is a criterion of this repository's own rubric."
    for name in reversed(SHIPPED):
        question = shipped(name).criteria.get(remark.rule, question)
    advice = f"Mend it as the message says, or add a comment `boyscout: allow {remark.rule} -- reason`."
    return f"An issue of {remark.rule}", question, advice


def _result(remark: remarks.Remark, fingerprint: str) -> dict[str, object]:
    return {
        "ruleId": remark.full_name,
        "level": remark.level,
        "message": _message(remark.message),
        "locations": [_location(Place(remark.path, remark.line, remark.line))],
        "relatedLocations": [{"id": index, **_location(place)} for index, place in enumerate(remark.related)],
        # GitHub reads only the second of these.
        "partialFingerprints": {"boyscout/v1": fingerprint, "primaryLocationLineHash": f"{fingerprint[:16]}:1"},
        "properties": {"severity": remark.severity} if remark.severity else {},
    }


def _location(place: Place) -> dict[str, object]:
    artifact = {"uri": quote(place.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": place.start, "endLine": place.end}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_LITERALS)}
