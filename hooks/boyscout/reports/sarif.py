"""SARIF 2.1.0, for code scanning services and editors."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import version
from urllib.parse import quote

from boyscout.reports import remarks
from boyscout.reports.summary import NO_HISTORY, History
from boyscout.rubric import SHIPPED, shipped
from boyscout.syntax.secrets import masked_text
from boyscout.values import Place, Result, Source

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
_HASHED_UNITS = 100
_HASH_BASE = 37
_END_OF_FILE = "\uffff"


def render(result: Result, history: History = NO_HISTORY) -> str:
    listed = remarks.everything(result)
    rules = [_rule(name) for name in sorted({remark.rule for remark in listed})]
    notifications = [{"level": "warning", "message": _message(notice)} for notice in remarks.notices(result)]
    invocation = {"executionSuccessful": result.verdict != "unjudged", "toolExecutionNotifications": notifications}
    run = {
        "tool": {"driver": {"name": "boyscout", "version": version("boyscout"), "rules": rules}},
        "invocations": [invocation],
        "results": list(_results(listed, result.sources)),
        "properties": {"verdict": result.verdict, "compared": result.compared, "judge": result.judge},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str) -> dict[str, object]:
    """GitHub shows an alert only with all three of these texts."""
    title, description, advice = _OWN_RULES.get(name) or _describe_criterion(name)
    return {
        "id": name,
        "shortDescription": _message(title),
        "fullDescription": _message(description),
        "help": _message(f"{description} {advice}"),
    }


def _describe_criterion(criterion: str) -> tuple[str, str, str]:
    question = "It is a criterion of this repository's own rubric."
    for name in reversed(SHIPPED):
        question = shipped(name).criteria.get(criterion, question)
    advice = (
        f"Mend it as the message says, or add a comment `boyscout: allow {criterion} -- reason`. "
        "If the message ends with the id of a check, `boyscout explain ID` tells why that check exists."
    )
    return f"An issue of {criterion}", question, advice


def _results(listed: list[remarks.Remark], sources: Mapping[str, Source]) -> Iterator[dict[str, object]]:
    """GitHub tells alerts apart by their rule and line hash, so only one remark of a rule can have a line's hash."""
    first_on_line: dict[tuple[str, str, int], str] = {}
    fingerprinted = remarks.fingerprinted(listed)
    for remark, fingerprint in sorted(fingerprinted, key=lambda pair: (pair[0].check, pair[1])):
        first_on_line.setdefault((remark.rule, remark.path, remark.line), fingerprint)
    for remark, fingerprint in fingerprinted:
        line_hash = None
        if remark.path in sources and first_on_line[remark.rule, remark.path, remark.line] == fingerprint:
            line_hash = _line_hash(sources[remark.path], remark.line)
        yield _result(remark, fingerprint, line_hash or f"{fingerprint[:16]}:1")


def _result(remark: remarks.Remark, fingerprint: str, line_hash: str) -> dict[str, object]:
    properties = {"severity": remark.severity, "check": remark.check}
    return {
        "ruleId": remark.rule,
        "level": remark.level,
        "message": _message(remark.message),
        "locations": [_location(Place(remark.path, remark.line, remark.line))],
        "relatedLocations": [{"id": index, **_location(place)} for index, place in enumerate(remark.related)],
        "partialFingerprints": {"boyscout/v1": fingerprint, "primaryLocationLineHash": line_hash},
        "properties": {name: value for name, value in properties.items() if value},
    }


def _line_hash(source: Source, line: int) -> str | None:
    """Hash a line as GitHub's upload action does, since it warns of every result that has another value."""
    windows = _windows(source)
    if line > len(windows):
        return None
    window, occurrence = windows[line - 1]
    value = 0
    for unit in memoryview(window.encode("utf-16")).cast("H")[1 : _HASHED_UNITS + 1]:
        value = (value * _HASH_BASE + unit) % 2**64
    return f"{value:x}:{occurrence}"


@cache
def _windows(source: Source) -> list[tuple[str, int]]:
    """Return the text that is hashed for each line, and how often that text has occurred up to there.

    It is masked, because a short password could be found again from its hash.
    """
    text = masked_text(source).replace(" ", "").replace("\t", "")
    padded = text + _END_OF_FILE + "\0" * _HASHED_UNITS
    seen: Counter[str] = Counter()
    windows = []
    start = 0
    for line in text.split("\n"):
        window = padded[start : start + _HASHED_UNITS]
        seen[window] += 1
        windows.append((window, seen[window]))
        start += len(line) + 1
    return windows


def _location(place: Place) -> dict[str, object]:
    artifact = {"uri": quote(place.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": place.start, "endLine": place.end}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_LITERALS)}
