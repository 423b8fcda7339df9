"""The advice on which lines to move out, in every language."""

import re

import pytest

from tests.judges.builtin.features import SLOPPY

ARROWS = [feature for feature in SLOPPY if feature.check == "deep-nesting"]
TALLY = """\
def tally(orders, rate, log):
    late = 0
    for order in orders:
        if order.open:
            for line in order.lines:
                if line.due:
                    late += line.amount * rate
                    {}
    log.info(late)
"""


def advice(verdict):
    return next(issue.suggestion for issue in verdict.checklist if issue.check == "deep-nesting")


@pytest.mark.parametrize("feature", ARROWS, ids=str)
def test_the_moved_lines_take_the_variable_of_the_loop_around_them(verdict_of, feature):
    said = advice(verdict_of({feature.path: feature.before}, {feature.path: feature.after}))

    assert re.search(r"Move lines \d+-\d+ into a function that takes .*(customer|order|`i`)", said), said


def test_a_variable_that_is_added_to_goes_in_and_comes_out(verdict_of):
    said = advice(verdict_of({"a.py": ""}, {"a.py": TALLY.format("line.remind()")}))

    assert "takes `rate`, `late` and `order` and returns `late`" in said


def test_lines_that_return_hand_their_result_back(verdict_of):
    said = advice(verdict_of({"a.py": ""}, {"a.py": TALLY.format("return late")}))

    assert "returns `late` and their early result, if they have one." in said
