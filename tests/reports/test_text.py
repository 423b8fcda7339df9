import sys
from dataclasses import replace

import pytest

from boyscout.reports import render
from boyscout.reports.text import checklist, scores_table
from boyscout.values import Usage
from tests.reports.samples import ALLOWED, DROP, FULL, NESTED, ODD_TEXT, PASS, large, saying


def test_a_pass_is_one_line():
    expected = "boyscout: pass (the staged change against HEAD; 1 file judged, 1 skipped; judge: built-in)\n"
    assert render("text", PASS) == expected


@pytest.mark.parametrize(
    ("usd", "ending"), [(0.25, "$0.25"), (0.0012, "$0.0012"), (None, "1,200 tokens at an unknown price")]
)
def test_cost(usd, ending):
    assert render("text", replace(PASS, usage=Usage(2, 1000, 200, usd))).endswith(f"; {ending})\n")


def test_a_drop():
    assert render("text", FULL).split("\n") == [
        "boyscout: note: The model timed out.",
        "boyscout: quality dropped (the staged change against HEAD; 2 files judged, 2 skipped; judge: gpt-x; $0.03)",
        "",
        "Scores, before -> after:",
        "  shop.py  simplicity 10 -> 6",
        "  cart.py (new)  readability 9",
        "",
        "To fix (1):",
        "  shop.py:2  [major simplicity] `total` nests two conditions.",
        "      fix: Join them.",
        "",
        "Not judged:",
        "  broken.py: does not parse",
        "Allow comments added:",
        "  cart.py:7  allows duplication: mirrors the wire format",
        "Suspected bugs (never blocking), saved in .boyscout/findings.md:",
        "  shop.py:4  A password is logged.",
        "",
        "No tests were found, so the repair is only offered.",
        "Apply it:",
        "  git apply .git/boyscout/1.patch",
        "",
    ]


def test_a_pass_shows_its_checklist_as_not_blocking():
    report = render("text", replace(DROP, verdict="pass"))
    assert report.startswith("boyscout: pass")
    assert "Not blocking (1):\n  shop.py:2" in report


def test_long_lists_are_capped_but_for_allow_comments():
    items = tuple(replace(NESTED, line=line) for line in range(1, 101))
    report = render("text", replace(DROP, checklist=items, allowances=(ALLOWED,) * 100))
    assert (report.count("fix: Join"), report.count("allows duplication")) == (20, 100)
    assert "and 80 more" in report


def test_the_scorecard_sums_up_each_criterion():
    assert render("text", large(500)).splitlines()[2:4] == [
        "Scorecard: 0 of 500 files at 9 or more in every criterion",
        "  readability  mean  7.99  lowest 3  500 files under 9",
    ]


def test_an_early_pass_says_what_follows():
    report = render("text", replace(PASS, files=(), pending=2))
    assert "2 files judged" in report and report.endswith("; scores and findings follow)\n")


def test_a_checklist_by_itself_is_worded_as_in_the_report(monkeypatch):
    plain = render("text", DROP)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert checklist(DROP.checklist).startswith("To fix (1):") and checklist(DROP.checklist) in plain


def test_scores_table_with_criteria_that_vary():
    table = scores_table([("round 0", {"idiom": 6}), ("best", {"idiom": 10, "focus": 9})])
    assert table.split("\n") == ["         idiom  focus", "round 0      6      -", "best        10      9"]


def test_no_line_is_a_ci_command():
    report = render("text", saying(ODD_TEXT, path=ODD_TEXT))
    assert [line for line in report.splitlines() if line.strip().startswith("::") or "##[" in line] == []


@pytest.mark.parametrize(
    ("tty", "env", "coloured"),
    [
        (True, {}, True),
        (False, {}, False),
        (True, {"NO_COLOR": "1"}, False),
        (True, {"PRE_COMMIT_COLOR": "never"}, False),
    ],
)
def test_colour(monkeypatch, tty, env, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: tty)
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert ("\x1b[" in render("text", DROP)) == coloured
