import pytest
import yaml

from tests.endpoint import Raw
from tests.samples import settings

CONFIG = ".pre-commit-config.yaml"
ENTRY = {"repo": "https://example.com/boyscout", "rev": "v1", "hooks": [{"id": "boyscout"}]}
OTHER = "- repo: meta  # ours\n  hooks:\n  - id: identity\n"


def init(project):
    return project.boyscout("init", "--repo", ENTRY["repo"], "--rev", "v1")


@pytest.mark.parametrize(
    "held",
    [
        None,
        "",
        "# nothing yet\nrepos:\n",
        "repos: []\nfail_fast: true\n",
        f"repos:\n{OTHER}",
        f"\ufeffrepos:\n{OTHER}".replace("\n", "\r\n"),
        f"repos:\n{OTHER}\n# last\nfail_fast: true",
        "repos:\n    -   repo: meta\n        hooks: [{id: identity}]",
    ],
)
def test_init_adds_the_hook_last_and_keeps_the_rest(shop, held):
    shop.write({CONFIG: held} if held is not None else {})
    assert init(shop).returncode == 0
    written, config = shop.read(CONFIG), yaml.safe_load(held or "") or {}
    assert yaml.safe_load(written) == {**config, "repos": [*(config.get("repos") or []), ENTRY]}
    assert written.count("#") == (held or "").count("#")
    assert "already" in init(shop).stdout and shop.read(CONFIG) == written
    assert (shop.root / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize("held", ["repos: [{repo: meta, hooks: []}]\n", "repos: [\n", "- a list\n"])
def test_init_leaves_a_config_that_it_cannot_edit(shop, held):
    shop.write({CONFIG: held})
    done = init(shop)
    assert done.returncode == 2 and "id: boyscout" in done.stderr and shop.read(CONFIG) == held


def lines_of_doctor(project):
    done = project.boyscout("doctor")
    assert done.returncode == 0
    return {line.split()[1]: line for line in done.stdout.splitlines()}


def test_doctor_tries_what_is_in_force(shop, model):
    shop.commit(settings(refactor_command="echo ok"))
    shop.install_hook()
    lines = lines_of_doctor(shop)
    assert all(line.startswith("ok") for line in lines.values()), lines
    assert model.url in lines["judge"] and "unittest" in lines["tests"] and "echo ok" in lines["refactorer"]


def test_doctor_names_each_problem(shop, model):
    model.script = lambda _: Raw(401, {"error": {"message": "bad key"}})
    shop.commit(settings(test_command="exit 3", refactor_command="exit 4"))
    lines = lines_of_doctor(shop)
    assert [topic for topic, line in lines.items() if line.startswith("PROBLEM")] == [
        "hook",
        "judge",
        "refactorer",
        "tests",
    ]
    assert "OPENAI_API_KEY" in lines["judge"]


def test_the_demo_shows_each_outcome_with_no_model(shop, model):
    done = shop.boyscout("demo", CI="true")
    passed, restored, dead_code, handed_over, finding = done.stdout.split("\n=== ")
    assert done.returncode == 0 and not model.requests
    assert "boyscout: pass" in passed and "was restored" in restored and "boyscout: pass" in restored
    assert "-    # return sum(" in dead_code and "-    # subtotal =" not in dead_code
    assert "To fix" in handed_over and "Suspected bugs" in finding


def test_no_command_shows_the_help(shop):
    assert "improve" in shop.boyscout().stdout
    assert shop.boyscout("--version").stdout.startswith("boyscout 0.")
    assert shop.boyscout("chekc").returncode == 2
