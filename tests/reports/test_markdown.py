from dataclasses import replace

from boyscout.reports import render
from tests.reports.samples import FULL, large, saying


def test_a_drop():
    report = render("markdown", FULL)
    assert "## boyscout: quality dropped\n\n> **Note:** The model timed out.\n" in report
    assert "| --- | --- |\n| <code>shop.py</code> | simplicity 10 → **6** |\n" in report
    assert "- <code>shop.py:2</code> **major** simplicity: <code>total</code> nests two conditions.\n" in report
    assert report.endswith("Apply it:\n\n```\ngit apply .git/boyscout/1.patch\n```\n")


def test_text_stays_text():
    report = render("markdown", saying("@octocat #12 <img> [a](http://b) *c*\n# d", path="a|b\n`.py"))
    assert r"@&#8203;octocat #&#8203;12 \<img\> \[a\](http\://b) \*c\* # d" in report
    assert r"| <code>a\|b\\n\`.py</code> | idiom 9 → **8** |" in report
    assert "@octocat" not in report


def test_the_scorecard_sums_up_each_criterion():
    assert "| --- | --: | --: | --: |\n| readability | 7.95 | 3 | 100 |\n" in render("markdown", large(100))


def test_it_fits_in_a_comment():
    one = saying("@a" * 1000, path="é" * 1000)
    lists = ("files", "checklist", "skipped", "findings", "allowances", "notices")
    report = render("markdown", replace(one, **{name: getattr(one, name) * 60 for name in lists}))
    assert len(report.encode()) <= 65_536
    assert "Allow comments added (60)" in report
