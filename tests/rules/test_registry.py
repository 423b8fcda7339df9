"""What holds for every check."""

import re
from pathlib import Path

import pytest

from boyscout.commands.explain import table
from boyscout.languages import LANGUAGES
from boyscout.rubric import Rubrics, shipped
from boyscout.rules import RULES
from boyscout.rules.running import _rules_by_need
from tests.judges.builtin.verdicts import checks
from tests.rules.examples import faults

CHECKOUT = Path(__file__).parents[2]
SWALLOWS = RULES["swallowed-error"].example
each_rule = pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))


@each_rule
def test_a_check_is_complete(rule):
    roles = {role for language in LANGUAGES for role in language.roles}

    assert rule.needs in {"", "heading", *roles}
    assert rule.is_bug or rule.criterion in shipped("code").criteria
    assert all(text.endswith(".") for text in (rule.fix, rule.why, rule.problem.rstrip(")")))


@each_rule
def test_its_example_is_true(verdict_of, rule):
    path = f"job.{rule.example.suffix}"
    bad, good = ({path: code} for code in rule.example[:2])
    verdict = verdict_of(good if rule.compare else {}, bad, whole=True)

    # A pasted block that is long enough to be a copy as well is reported once, as the copy.
    assert faults(verdict, rule.id.replace("pasted-block", "copy")) or rule.example.is_abridged
    assert not faults(verdict_of({}, good, whole=True), rule.id)
    assert not verdict.skipped


def test_no_two_checks_share_an_id():
    sources = "".join(file.read_text("utf-8") for file in (CHECKOUT / "hooks/boyscout/rules").glob("*.py"))

    assert sorted(re.findall(r'^    id="(.+)"', sources, re.MULTILINE)) == sorted(RULES)


def test_the_manual_has_the_current_table_of_checks():
    manual = (CHECKOUT / "docs/built-in-judge.md").read_text("utf-8")

    assert f"\n\n{table()}\n\n" in manual, "paste the output of `boyscout explain --markdown` into the manual"


def test_an_ignored_check_is_silent(verdict_of):
    before, after = {"a.py": SWALLOWS.good}, {"a.py": SWALLOWS.bad}

    assert checks(verdict_of(before, after)) == ["swallowed-error"]
    assert not verdict_of(before, after, rubrics=Rubrics(ignore=("swallowed-error",))).issues


def test_a_rubric_ignores_a_check_only_for_its_paths(project):
    settings = {".boyscout.toml": 'rubric = ["old.toml"]', "old.toml": 'paths = "old/"\nignore = ["swallowed-error"]'}
    project.commit({**settings, "old/a.py": SWALLOWS.good, "new/a.py": SWALLOWS.good + "x = 1\n"})
    project.stage({"old/a.py": SWALLOWS.bad, "new/a.py": SWALLOWS.bad + "x = 1\n"})

    assert [issue["path"] for issue in project.check("--no-refactor")["issues"]] == ["new/a.py"]


def test_a_misspelt_id_is_refused(project):
    project.commit({".boyscout.toml": 'ignore = ["deep-nestng"]'})
    project.stage({"a.py": SWALLOWS.good})

    for done in (project.boyscout("check"), project.boyscout("explain", "deep-nestng")):
        assert done.returncode == 2 and "did you mean `deep-nesting`" in done.stderr


def test_explain_shows_the_reason_the_example_and_the_limits(project):
    shown = project.boyscout("explain", "deep-nesting").stdout

    assert all(part in shown for part in ("Why:", "for line in order.lines", "nesting = 3", '["deep-nesting"]'))


def test_a_check_that_trips_is_named_and_the_others_run(verdict_of, monkeypatch):
    broken = RULES["copy"]._replace(find=lambda code, file: [][0])
    monkeypatch.setitem(_rules_by_need(False), "", [broken])

    with pytest.warns(UserWarning, match="`copy` could not read trips.py:1"):
        assert faults(verdict_of({}, {"trips.py": SWALLOWS.bad}), "swallowed-error")
