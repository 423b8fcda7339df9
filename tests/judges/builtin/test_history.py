"""A function gets its allowance once, and not once a commit."""

import pytest

from boyscout.git import Repo
from boyscout.records.cache import Cache
from boyscout.values import Change, Source
from tests.judges.builtin.verdicts import judge


def version(conditions, test="order.flag{n}"):
    lines = [f"    if {test.format(n=n)}:\n        order.step{n}({'0, ' * n})\n" for n in range(conditions)]
    return f"def route(order):\n{''.join(lines)}"


@pytest.fixture
def checklist(project, tmp_path):
    """Commits every version but the last, and judges the change to that one."""

    def checklist(*versions):
        base = [project.commit({"a.py": code}) for code in versions[:-1]][-1]
        change = Change(*(Source("a.py", code.encode()) for code in versions[-2:]))
        return judge([change], Repo.find(project.root), Cache(tmp_path / "cache"), base).checklist

    return checklist


def doubled(conditions):
    return version(conditions, "order.flag{n} and order.open")


def test_a_function_may_use_its_allowance(checklist):
    assert not checklist(*map(doubled, range(7, 13)))


def test_the_commit_that_exhausts_it_is_stopped_and_answers_for_its_own_part(checklist):
    issue = checklist(*map(doubled, range(7, 14)))[0]

    assert "complexity of 26" in issue.problem and "crept up from 16" in issue.problem
    assert "It passes at 24" in issue.suggestion


def test_the_smallest_steps_add_up_too(checklist):
    assert [issue.check for issue in checklist(*map(version, range(15, 26)))][:1] == ["complexity"]


def test_old_debt_does_not_use_the_allowance(checklist):
    assert not checklist(doubled(15), doubled(16), doubled(17))


def test_a_slight_fix_does_not_answer_for_an_accepted_leap(checklist):
    assert not checklist(doubled(2), doubled(9), doubled(15), doubled(16))


def test_paying_debt_off_is_no_creep(checklist):
    assert not checklist(doubled(7), doubled(10), doubled(15), doubled(14))
