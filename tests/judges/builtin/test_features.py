import pytest

from boyscout.rules import RULES
from tests.judges.builtin.features import CLEAN, SLOPPY
from tests.judges.builtin.verdicts import checks


@pytest.mark.parametrize("feature", SLOPPY, ids=str)
def test_a_sloppy_feature_is_a_drop_or_gets_its_nit(verdict_of, feature):
    verdict = verdict_of({feature.path: feature.before}, {feature.path: feature.after})

    found = checks(verdict) if RULES[feature.check].weight else [issue.check for issue in verdict.issues if issue.new]
    assert feature.check in found, [issue.problem for issue in verdict.issues]


@pytest.mark.parametrize("feature", CLEAN, ids=str)
def test_a_clean_feature_has_at_most_nits(verdict_of, feature):
    verdict = verdict_of({}, {feature.path: feature.after}, whole=True)

    assert [issue.problem for issue in verdict.issues if issue.severity != "nit"] == []
    assert (verdict.findings, verdict.skipped) == ((), ())
