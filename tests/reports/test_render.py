import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from boyscout.reports import FORMATS, render
from boyscout.values import BoyscoutError, Result
from tests.reports.samples import ALLOWED, DROP, NESTED, ODD_TEXT, OLD, PASS, saying

every_format = pytest.mark.parametrize("format", FORMATS)


@every_format
def test_a_pass_lists_the_allow_comments_it_adds(format):
    assert "mirrors the wire format" in render(format, replace(PASS, allowances=(ALLOWED,)))


@every_format
def test_unjudged_is_said_with_its_notice(format):
    report = render(format, Result("unjudged", notices=("The budget ran out",)))
    assert "unjudged" in report.lower()
    assert "The budget ran out" in report


@every_format
def test_secrets_are_masked(format):
    secret = "Zx9Qw3Er7Ty1Ui5Op2As6Df0Gh4Jk8LzXc3V"
    assert secret not in render(format, saying(f'token = "ghp_{secret}"'))


@every_format
def test_odd_text_is_printable(format):
    report = render(format, saying(ODD_TEXT, path=ODD_TEXT))
    assert report.endswith("\n")
    assert not set(report.encode()) & set(b"\x1b\r")


@every_format
def test_a_check_is_named(format):
    assert "deep-nesting" in render(format, replace(DROP, checklist=(replace(NESTED, check="deep-nesting"),)))


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_partial_repair_shows_what_is_mended_its_diff_and_what_is_left(format):
    left = replace(OLD, changes_behaviour=True)
    report = render(format, replace(DROP, mended=(NESTED,), checklist=(left,), diff="-old line\n+new line\n"))
    for words in ("Repaired", "nests two conditions", "+new line", "To fix yourself", "86400 is unexplained"):
        assert words in report


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(BoyscoutError, match="'xml': choose one of text, json"):
        render("xml", PASS)


def test_a_plain_pass_imports_nothing_heavy():
    script = (
        "import sys; from boyscout.reports import render; from tests.reports.samples import PASS; render('text', PASS);"
        "print([m for m in ('jinja2', 'rich', 'boyscout.redact', 'boyscout.reports.html') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).strip() == b"[]"
