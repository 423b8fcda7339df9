from dataclasses import replace

from boyscout.reports import render
from tests.reports.samples import DROP, ODD_TEXT, large, saying


def commands(result):
    return [line for line in render("github", result).splitlines() if line.strip().startswith("::")]


def test_the_checklist_is_annotated_and_old_debt_is_not():
    assert commands(DROP) == [
        "::error file=shop.py,line=2,title=boyscout major simplicity::`total` nests two conditions. Fix: Join them."
    ]
    assert commands(large(100)) == []


def test_a_pass_has_no_errors():
    assert [line.split()[0] for line in commands(replace(DROP, verdict="pass"))] == ["::warning"]


def test_escaping():
    expected = "::error file=a%2Cb%3A%0A%25.py,line=1,title=boyscout minor idiom::5%25 a. Fix: 5%25 a"
    assert expected in commands(saying("5%\na", path="a,b:\n%.py"))


def test_text_starts_no_command():
    names = [line.split()[0] for line in commands(saying(ODD_TEXT, path=ODD_TEXT))]
    assert names == ["::warning", "::warning", "::error", "::warning", "::warning"]
