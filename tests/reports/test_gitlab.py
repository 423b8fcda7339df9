import json
from dataclasses import replace

from boyscout.reports import render
from tests.reports.samples import DROP, NESTED, OLD, PASS


def fingerprints(*issues):
    return [entry["fingerprint"] for entry in json.loads(render("gitlab", replace(PASS, issues=issues)))]


def test_entries():
    first, second = json.loads(render("gitlab", DROP))
    assert first == {
        "description": "`total` nests two conditions. Fix: Join them.",
        "check_name": "boyscout/simplicity",
        "fingerprint": fingerprints(NESTED)[0],
        "severity": "blocker",
        "location": {"path": "shop.py", "lines": {"begin": 2}},
    }
    assert second["severity"] == "minor"


def test_fingerprints_survive_shifted_lines_and_rewording():
    assert fingerprints(replace(OLD, line=50, problem="What is 86400?")) == fingerprints(OLD)


def test_issues_alike_have_fingerprints_of_their_own():
    assert len(set(fingerprints(OLD, OLD, replace(OLD, line=9)))) == 3
