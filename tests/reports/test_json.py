import json
from dataclasses import replace

from boyscout.reports import render
from tests.reports.samples import FULL, LEAK, ODD_TEXT, saying


def report(result):
    return json.loads(render("json", result))


def test_a_drop():
    found = report(FULL)
    assert (found["verdict"], found["judge"], found["usage"]["usd"]) == ("drop", "gpt-x", 0.031)
    assert found["files"][0] == {"path": "cart.py", "before": None, "after": {"readability": 9, "simplicity": 10}}
    assert [(each["line"], each["new"], each["blocking"]) for each in found["issues"]] == [
        (2, True, True),
        (5, False, False),
    ]
    assert found["findings"] == [
        {"id": LEAK.id, "path": "shop.py", "line": 4, "problem": LEAK.problem, "check": "", "new": True}
    ]


def test_nothing_blocks_on_a_pass():
    issues = report(replace(FULL, verdict="pass"))["issues"]
    assert [(issue["checklist"], issue["blocking"]) for issue in issues] == [(True, False), (False, False)]


def test_paths_survive_exactly():
    assert report(saying("", path=ODD_TEXT))["issues"][0]["path"] == ODD_TEXT


def test_masking_keeps_a_findings_id():
    result = saying('token = "ghp_' + 'Zx9Qw3Er7Ty1Ui5Op2As6Df0Gh4Jk8LzXc3V"')
    assert report(result)["findings"][0]["id"] == result.findings[0].id
