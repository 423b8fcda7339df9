"""Nits of several kinds carry debt together."""

from boyscout.rubric import Rubrics
from tests.judges.builtin.verdicts import checks

BEFORE = "def total(order):\n    return order.sum()\n"
BY_NUMBER = "\n\ndef due(row):\n    return row[0] * row[1] - row[2]\n"
UNREAD_OPTION = "\n\ndef weight(order, verbose=False):\n    return order.weigh()\n"
LINTED = """

def pick(lines, note):
    if note == None:
        return
    for i in range(len(lines)):
        if lines[i].ready == True:
            lines[i].pick()
"""


def adding(verdict_of, code, before=BEFORE, **options):
    return verdict_of({"shop.py": before}, {"shop.py": before + code}, **options)


def test_one_sign_passes_and_two_kinds_block(verdict_of):
    assert not checks(adding(verdict_of, BY_NUMBER))
    assert not checks(adding(verdict_of, UNREAD_OPTION))

    verdict = adding(verdict_of, BY_NUMBER + UNREAD_OPTION)

    assert checks(verdict) == ["positional-fields", "unused-parameter"]
    assert all("2 kinds of shortcut" in issue.problem for issue in verdict.checklist)


def test_old_signs_do_not_count(verdict_of):
    assert not checks(adding(verdict_of, UNREAD_OPTION, BEFORE + BY_NUMBER))


def test_signs_that_move_to_another_file_do_not_count(verdict_of):
    signs = BY_NUMBER + UNREAD_OPTION

    assert not checks(verdict_of({"a.py": BEFORE + signs}, {"a.py": BEFORE, "b.py": signs}))


def test_a_sign_that_is_the_habit_of_its_file_does_not_count(verdict_of):
    habit = (
        BEFORE + "\n\ndef net(r):\n    return r[3] + r[4] + r[5]\n\n\ndef tax(r):\n    return max(r[1], r[2], r[6])\n"
    )

    assert not checks(adding(verdict_of, BY_NUMBER + UNREAD_OPTION, habit))


def test_style_that_linters_own_never_blocks_by_itself(verdict_of):
    verdict = adding(verdict_of, LINTED)

    assert {issue.check for issue in verdict.issues} == {"none-comparison", "index-loop", "boolean-comparison"}
    assert not checks(verdict)


def test_an_ignored_check_is_no_sign(verdict_of):
    assert not checks(adding(verdict_of, BY_NUMBER + UNREAD_OPTION, rubrics=Rubrics(ignore=("unused-parameter",))))


def test_a_rubric_sets_how_many_points_it_takes(project):
    project.commit({".boyscout.toml": 'rubric = ["team.toml"]', "team.toml": "[limits]\nhaste = 5", "shop.py": BEFORE})
    project.stage({"shop.py": BEFORE + BY_NUMBER + UNREAD_OPTION})

    assert project.check("--no-refactor")["verdict"] == "pass"


def test_the_limit_repeats_sets_that_of_conditional_expressions(project):
    rubric = {".boyscout.toml": 'rubric = ["team.toml"]', "team.toml": "[limits]\nrepeats = 9\nletters = 6"}
    nested = "\n\ndef fee(o):\n    return (A if o.heavy else B) if o.express else C if o.heavy else D\n"
    project.commit({"shop.py": BEFORE})
    project.stage({"shop.py": BEFORE + nested})
    assert project.check("--no-refactor")["verdict"] == "drop"

    project.commit({**rubric, "shop.py": BEFORE})
    project.stage({"shop.py": BEFORE + nested})
    assert project.check("--no-refactor")["verdict"] == "pass"
