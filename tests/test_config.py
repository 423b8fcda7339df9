import pytest

from boyscout import config, rubric, rules
from boyscout.values import BoyscoutError

OWN = 'exclude = ["caf\u00e9/"]\nfloor = 7\n'


@pytest.mark.parametrize(
    "files",
    [
        {".boyscout.toml": OWN.encode()},
        {".boyscout.toml": OWN.replace("\n", "\r\n").encode("utf-8-sig")},
        {"pyproject.toml": f"[project]\nname = 'a'\n[tool.boyscout]\n{OWN}".encode("utf-8-sig")},
        {
            ".boyscout.toml": OWN.replace('["', '"').replace('"]', '"').encode(),
            "pyproject.toml": b"not = toml = at all",
        },
    ],
)
def test_settings_as_people_save_them(files):
    assert config.load(files.get) == config.Settings(exclude=("caf\u00e9/",), floor=7)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"flor = 7", "unknown `flor`; did you mean `floor`?"),
        (b"test-command = 'x'", "did you mean `test_command`?"),
        (b"floor = '7'", "`floor`: Input should be a valid integer"),
        (b"floor = 11", "`floor`"),
        (b"refactor = 'no'", "`refactor`"),
        (b"block_on = 'nit'", "'minor', 'major' or 'never'"),
        (b"deadline = nan", "`deadline`"),
        (b"model = 'big'", "needs the `endpoint`"),
        (b"[tool.boyscout]\nfloor = 7", "top level"),
        (b"floor = ", "not valid TOML"),
        (OWN.encode("utf-16"), "save it as UTF-8"),
        (OWN.encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(saved, message):
    with pytest.raises(BoyscoutError, match=r"\.boyscout\.toml") as error:
        config.load({".boyscout.toml": saved}.get)
    assert message in str(error.value)


def test_settings_in_two_places_are_refused():
    with pytest.raises(BoyscoutError, match="keep one"):
        config.load({".boyscout.toml": b"floor = 7", "pyproject.toml": b"[tool.boyscout]\nfloor = 8"}.get)


@pytest.mark.parametrize(
    ("majors", "minors", "nits", "score"),
    [(0, 0, 0, 10), (0, 0, 5, 9), (0, 2, 1, 8), (0, 3, 0, 7), (1, 2, 0, 6), (1, 3, 0, 5), (2, 0, 0, 4), (9, 9, 0, 1)],
)
def test_scores_follow_from_issues(majors, minors, nits, score):
    assert rubric.score(majors, minors, nits) == score


def test_the_last_rubric_that_covers_a_path_wins():
    files = {
        "all.toml": b"[criteria]\nsafety = 'Is input checked?'\nidiom = 'Is it like ours?'",
        "old.toml": b"paths = 'old/'\nremove = 'idiom'\n[limits]\nnesting = 6",
    }
    rubrics = rubric.load(["all.toml", "old.toml", "docs"], files.get)
    assert (
        rubrics.for_path("a.py").criteria["idiom"] == "Is it like ours?"
        and "safety" in rubrics.for_path("a.py").criteria
    )
    assert "idiom" not in rubrics.for_path("old/a.py").criteria and rubrics.for_path("old/a.py").limits["nesting"] == 6
    assert rubrics.for_path("guide.md").subject == "prose" and rubrics.for_path("CHANGELOG.md").subject == "code"


@pytest.mark.parametrize(
    ("saved", "message"),
    [(None, "neither a file"), (b"remove = 'idom'", "did you mean `idiom`"), (b"[limits]\nnestng = 2", "`nesting`")],
)
def test_a_mistake_in_a_rubric_is_named(saved, message):
    with pytest.raises(BoyscoutError, match=message):
        rules.validate(rubric.load(["ours.toml"], {"ours.toml": saved}.get))


def test_a_pyproject_with_an_odd_tool_key_has_no_settings():
    assert config.load({"pyproject.toml": b'tool = "boyscout"'}.get) == config.Settings()


@pytest.mark.parametrize(("name", "value"), [("CI", "true"), ("TF_BUILD", "True"), ("TEAMCITY_VERSION", "2026.1")])
def test_a_service_is_known_by_its_own_variable(monkeypatch, name, value):
    assert not config.in_ci()
    monkeypatch.setenv(name, value)
    assert config.in_ci()
