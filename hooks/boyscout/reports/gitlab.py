"""GitLab's Code Quality report. Old debt is in it, since GitLab itself subtracts the target branch's report."""

from __future__ import annotations

import json

from boyscout.reports import remarks
from boyscout.reports.escaping import visible
from boyscout.reports.summary import NO_HISTORY, History
from boyscout.values import Result

_SEVERITIES = {"major": "major", "minor": "minor", "nit": "info", "": "minor"}
# GitLab has no place for a remark on the whole run.
_NOTICE_PATH = ".pre-commit-config.yaml"


def render(result: Result, history: History = NO_HISTORY) -> str:
    notices = [remarks.Remark("notice", _NOTICE_PATH, 1, "warning", text, text) for text in remarks.notices(result)]
    listed = remarks.fingerprinted([*notices, *remarks.everything(result)])
    return json.dumps([_entry(remark, fingerprint) for remark, fingerprint in listed], indent=2) + "\n"


def _entry(remark: remarks.Remark, fingerprint: str) -> dict[str, object]:
    return {
        "description": remark.message,
        "check_name": f"boyscout/{remark.rule}",
        "fingerprint": fingerprint,
        "severity": "blocker" if remark.level == "error" else _SEVERITIES[remark.severity],
        "location": {"path": visible(remark.path), "lines": {"begin": remark.line}},
    }
