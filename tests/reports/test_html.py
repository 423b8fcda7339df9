import re

from boyscout.reports import render
from boyscout.reports.summary import History, Run
from tests.reports.samples import FULL, ODD_TEXT, large, saying


def tags(page):
    return set(re.findall(r"<(\w+)", page))


def test_issues_are_shown_in_their_code():
    page = render("html", FULL)
    assert '<span class="quoted"><i>2</i>    if order.items:</span>' in page
    assert '<span class="quoted"><i>4</i>            log.info(order.password)</span>' in page


def test_scores_are_means_over_the_files_that_have_both_sides():
    assert "<td>10.00</td>\n<td><b>▼ 6.00</b></td>" in render("html", FULL)


def test_it_loads_nothing():
    assert re.findall(r"\b(?:src|href)=|url\(|@import", render("html", FULL)) == []


def test_text_adds_no_markup():
    assert tags(render("html", saying(ODD_TEXT, path=ODD_TEXT))) == tags(render("html", saying("a\nb", path="a/b")))


def test_trend_and_cost():
    history = [
        Run("2026-01-02T10:00:00Z", "drop", 7.5, 0.25),
        Run("2026-01-01T10:00:00Z", "pass", 10, 0.5),
        Run("2026-01-03T10:00:00Z", "unjudged", None, None),
    ]
    page = render("html", FULL, History(history))
    assert "The last 3 runs cost $0.75, where the price is known." in page
    assert '<polyline points="216.7,30.0 510.0,138.3 "/>' in page


def test_a_history_without_scores_or_cost():
    history = History([Run("2026-01-01T10:00:00Z", "pass", None, 0.0)])
    assert "The last 1 run cost $0.00." in render("html", FULL, history)


def test_every_file_is_listed_but_only_the_worst_show_code():
    page = render("html", large(400))
    assert (page.count("<details"), page.count('<pre class="code">')) == (400, 300)
    assert page.index("<wbr>module_399.py") < page.index("<wbr>module_0.py")
