from collections import defaultdict

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.judges.builtin.features import FEATURES
from tests.judges.builtin.verdicts import checks

BY_PATH = defaultdict(list)
for each in FEATURES:
    BY_PATH[each.path].append(each)

LAYOUTS = {
    "line endings": lambda code: code.replace("\n", "\r\n"),
    "a byte order mark": lambda code: "\ufeff" + code,
    "tabs": lambda code: code.replace("    ", "\t"),
    "blank lines": lambda code: code.replace("\n\n", "\n\n\n"),
    "trailing spaces": lambda code: code.replace("\n", "  \n"),
    "spaces in brackets": lambda code: code.replace("(order)", "( order )"),
}

quick = settings(
    max_examples=120,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@st.composite
def two_versions(draw):
    """A path, and two modules that each have up to three of its features."""
    path = draw(st.sampled_from(sorted(BY_PATH)))
    features = st.lists(st.sampled_from(BY_PATH[path]), max_size=3, unique=True)
    module = BY_PATH[path][0].module
    return path, *(module.replace("@FEATURE", "\n\n".join(each.code for each in draw(features))) for _ in range(2))


@quick
@given(two_versions())
def test_a_version_is_no_drop_from_itself(verdict_of, versions):
    path, code, _ = versions

    assert not verdict_of({path: code}, {path: code}, whole=True).checklist


@quick
@given(two_versions())
def test_a_change_and_its_reverse_are_never_both_drops(verdict_of, versions):
    path, one, other = versions

    assert not (verdict_of({path: one}, {path: other}).checklist and verdict_of({path: other}, {path: one}).checklist)


@quick
@given(two_versions(), st.sampled_from(sorted(LAYOUTS)))
def test_layout_never_alters_a_verdict(verdict_of, versions, layout):
    path, before, after = versions
    laid_out = LAYOUTS[layout](after)

    assert checks(verdict_of({path: before}, {path: laid_out})) == checks(verdict_of({path: before}, {path: after}))
    assert not verdict_of({path: after}, {path: laid_out}).files


@quick
@given(st.sampled_from(FEATURES), st.data())
def test_damaged_code_is_judged_or_named(verdict_of, feature, data):
    start = data.draw(st.integers(0, len(feature.after)))
    damaged = feature.after[:start] + feature.after[start + data.draw(st.integers(1, 30)) :]

    verdict = verdict_of({feature.path: feature.before}, {feature.path: damaged})

    assert verdict.files or verdict.skipped
    assert not any("does not expect" in skip.reason for skip in verdict.skipped)
