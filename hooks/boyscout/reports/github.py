"""Annotations for GitHub Actions, followed by the terminal report for whoever reads the log."""

from __future__ import annotations

from boyscout.reports import remarks, summary, text
from boyscout.reports.escaping import Escaped, escaped, visible
from boyscout.reports.summary import NO_HISTORY, History
from boyscout.values import Result

# GitHub shows this many annotations of each level for a step.
_MOST_SHOWN = 10
_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_DATA_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_DATA = str.maketrans(_DATA_ESCAPES)
_PROPERTY = str.maketrans({**_DATA_ESCAPES, ":": "%3A", ",": "%2C"})


def render(result: Result, history: History = NO_HISTORY) -> str:
    brought = (issue for issue in summary.off_checklist(result) if issue.new and issue.severity != "nit")
    listed = [
        *remarks.allowances(result),
        *remarks.checklist(result),
        *remarks.findings(result.new_findings[:_MOST_SHOWN]),
        *remarks.skips(result)[:_MOST_SHOWN],
        *remarks.issues(brought)[:_MOST_SHOWN],
    ]
    notices = (_command("warning", notice, title="boyscout") for notice in remarks.notices(result))
    return Escaped("".join([*notices, *map(annotation, listed), text.render(result, history)]))


def annotation(remark: remarks.Remark) -> str:
    title = " ".join(filter(None, ["boyscout", remark.severity, remark.rule]))
    return _command(_COMMANDS[remark.level], remark.message, file=remark.path, line=str(remark.line), title=title)


def _command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={visible(value.translate(_PROPERTY))}" for key, value in properties.items())
    return "::" + escaped(f"{name} {listed}::{message.translate(_DATA)}\n")
