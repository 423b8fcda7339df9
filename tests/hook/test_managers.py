"""`init` and `doctor` beside whatever already runs a repository's hooks."""

import json
import shutil

import pytest
import tomli
import yaml

from tests.hook.commits import passed, stopped, suggested
from tests.project import LOCAL_HOOK, Project
from tests.samples import CLEAN, GOOD, SLOPPY, TESTS

THEIRS = "echo their hook ran"
# What husky 9 generates in .husky/_, less its messages.
HUSKY = '#!/usr/bin/env sh\ns=$(dirname "$(dirname "$0")")/$(basename "$0")\n[ ! -f "$s" ] && exit 0\nsh -e "$s" "$@"\n'
THEIR_ENTRY = {"id": "theirs", "name": "theirs", "entry": THEIRS, "language": "system", "verbose": True}
THEIR_CONFIG = yaml.safe_dump({"repos": [{"repo": "local", "hooks": [THEIR_ENTRY]}]})
THEIR_TOML = f"""[[repos]]  # ours
repo = "local"
hooks = [{{ id = "theirs", name = "theirs", entry = "{THEIRS}", language = "system", verbose = true }}]
"""


def script(project, path, text):
    project.write({path: text})
    (project.root / path).chmod(0o755)


def hook_line(project):
    return next(line for line in project.boyscout("doctor").stdout.splitlines() if line.split()[1] == "hook")


def init(project, *args):
    done = project.boyscout("init", *args)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_sets_up(project):
    assert hook_line(project).startswith("PROBLEM")
    hooks_path = project.run("git", "config", "core.hooksPath").stdout
    init(project)
    state = project.state()
    assert "already" in init(project) and project.state() == state
    assert hook_line(project).startswith("ok") and project.run("git", "config", "core.hooksPath").stdout == hooks_path
    project.git("add", "--all")
    project.stage({"shop.py": SLOPPY})
    stopped(project)
    project.stage({"shop.py": GOOD})
    output = passed(project)
    assert output.count("boyscout: pass") == 1
    return output


@pytest.fixture
def husky(shop):
    script(shop, ".husky/_/pre-commit", HUSKY)
    shop.write({".husky/_/.gitignore": "*"})
    shop.git("config", "core.hooksPath", ".husky/_")
    return shop


@pytest.mark.parametrize("held", [None, THEIRS, f"#!/bin/sh\n{THEIRS}\nexit 0\n", f"exec {THEIRS}\n"])
def test_husky_keeps_its_own_commands(husky, held):
    husky.write({".husky/pre-commit": held} if held else {})
    assert ("their hook ran" in assert_sets_up(husky)) == bool(held)
    assert husky.read(".husky/_/pre-commit") == HUSKY


def test_the_line_holds_no_path_and_works_with_no_environment_active(husky, monkeypatch):
    init(husky)
    assert shutil.which("boyscout").rpartition("/")[0] not in husky.read(".husky/pre-commit")
    monkeypatch.setenv("PATH", shutil.which("git").rpartition("/")[0] + ":/bin")
    husky.stage({"shop.py": SLOPPY})
    husky.shell(suggested(stopped(husky), " override "))
    passed(husky)


@pytest.mark.parametrize(("file", "held"), [(".husky/pre-commit", THEIRS), ("lefthook.yml", "")])
def test_a_manager_that_is_not_installed_yet_is_no_reason_to_go_unjudged(shop, file, held):
    shop.write({file: held})
    assert_sets_up(shop)
    assert "boyscout check" in shop.read(file)


@pytest.mark.parametrize("folder", [".githooks", ".git/hooks", "../shared"])
def test_any_hooks_path(shop, folder):
    script(shop, f"{folder}/pre-commit", f"#!/usr/bin/env bash\n{THEIRS}\n")
    shop.git("config", "core.hooksPath", folder)
    assert "their hook ran" in assert_sets_up(shop)


def test_a_shared_hooks_folder_judges_only_the_repositories_that_asked(shop, tmp_path):
    other = Project.create(tmp_path / "other")
    for project in (shop, other):
        project.git("config", "core.hooksPath", str(tmp_path / "shared"))
    init(shop)
    other.stage({"shop.py": SLOPPY})
    assert "boyscout" not in passed(other, saying="") and hook_line(other).startswith("PROBLEM")


@pytest.mark.parametrize("held", ["#!/usr/bin/env python3\nprint(1)\n", None])
def test_a_hook_that_cannot_take_a_line_is_an_error(shop, held):
    script(shop, "hooks/pre-commit", held or "")
    shop.git("config", "core.hooksPath", "hooks" if held else "/dev/null")
    state = shop.state()
    assert shop.boyscout("init").returncode == 2 and shop.state() == state


def test_a_hook_in_another_language_that_calls_boyscout_is_recognised(shop):
    script(shop, "hooks/pre-commit", '#!/usr/bin/env python3\nsubprocess.run(["boyscout", "check"], check=True)\n')
    shop.git("config", "core.hooksPath", "hooks")
    assert "already" in init(shop)


def test_a_runner_that_husky_calls_gets_the_entry(husky):
    husky.write({".husky/pre-commit": "pre-commit run\n", ".pre-commit-config.yaml": THEIR_CONFIG})
    init(husky, "--repo", "https://example.com/boyscout", "--rev", "v1")
    assert husky.read(".husky/pre-commit") == "pre-commit run\n" and hook_line(husky).startswith("ok")


def test_husky_calls_a_config_that_has_boyscout_already(husky):
    husky.commit({".pre-commit-config.yaml": LOCAL_HOOK})
    assert_sets_up(husky)
    assert "pre-commit run boyscout" in husky.read(".husky/pre-commit")


@pytest.mark.parametrize("installed", [True, False])
@pytest.mark.parametrize(
    ("file", "held", "parse"),
    [(".pre-commit-config.yml", THEIR_CONFIG, yaml.safe_load), ("prek.toml", THEIR_TOML, tomli.loads)],
    ids=["yml", "toml"],
)
def test_preks_own_files_get_the_entry(shop, file, held, parse, installed):
    shop.commit({file: held})
    if installed:
        shop.run("prek", "install")
    init(shop, "--repo", "https://example.com/boyscout", "--rev", "v1")
    assert shop.read(file).startswith(held) and parse(shop.read(file))["repos"][1]["hooks"] == [{"id": "boyscout"}]
    assert not (shop.root / ".pre-commit-config.yaml").exists() and file in hook_line(shop)
    shop.stage({file: held, "shop.py": GOOD})
    passed(shop, saying="their hook ran")


@pytest.mark.parametrize("held", ["repos = []\n", 'repos = [\r\n  { repo = "builtin", hooks = [] },  # ours\r\n]\r\n'])
def test_an_inline_list_in_preks_file_gets_the_entry(shop, held):
    shop.commit({"prek.toml": held})
    init(shop, "--repo", "https://example.com/boyscout", "--rev", "v1")
    edited = shop.read("prek.toml")
    *theirs, added = tomli.loads(edited)["repos"]
    assert (theirs, added["hooks"]) == (tomli.loads(held)["repos"], [{"id": "boyscout"}])
    assert ("# ours\r\n" in edited) == ("# ours" in held)


@pytest.mark.parametrize(
    ("file", "held", "parse"),
    [
        ("lefthook.yml", "# only comments\n", yaml.safe_load),
        ("lefthook.yml", f"pre-commit:\n  commands:\n    theirs:\n      run: {THEIRS}\n  piped: true", yaml.safe_load),
        (".lefthook.yaml", f"pre-commit:\r\n    jobs:\r\n    - run: {THEIRS}\r\n\r\nno_tty: true\r\n", yaml.safe_load),
        ("lefthook.toml", f'[pre-commit.commands.theirs]\nrun = "{THEIRS}"\n', tomli.loads),
        ("lefthook.json", json.dumps({"pre-commit": {"commands": {"theirs": {"run": THEIRS}}}}), json.loads),
    ],
    ids=["empty", "commands", "jobs", "toml", "json"],
)
def test_lefthook_gets_a_command(shop, file, held, parse):
    shop.commit({file: held})
    if shutil.which("lefthook"):
        shop.run("lefthook", "install")
        assert ("their hook ran" in assert_sets_up(shop)) == (THEIRS in held)
    init(shop)
    assert parse(shop.read(file))["pre-commit"]["commands"]["boyscout"]["run"].endswith("boyscout check")
    assert shop.read(file).count(THEIRS) == held.count(THEIRS)


def test_doctor_sees_a_plain_pre_push_hook(shop):
    script(shop, ".git/hooks/pre-push", "#!/bin/sh\n# boyscout check\n")
    assert hook_line(shop).startswith("PROBLEM")
    script(shop, ".git/hooks/pre-push", "#!/bin/sh\nboyscout check\n")
    assert "`git push`" in hook_line(shop)


@pytest.mark.parametrize("command", [["init"], ["doctor"]])
def test_an_installed_coding_agent_is_offered_until_a_model_is_chosen(shop, command, monkeypatch):
    script(shop, "../bin/claude", "#!/bin/sh\nexit 1\n")
    monkeypatch.setenv("PATH", str(shop.root.parent / "bin"), prepend=":")
    assert "git config boyscout.model cli:claude" in shop.boyscout(*command).stdout
    shop.git("config", "boyscout.model", "cli:claude")
    assert "git config boyscout.model" not in shop.boyscout(*command).stdout


def test_doctor_tries_the_tests_of_each_project_in_a_monorepo(project):
    web = {"web/package.json": json.dumps({"scripts": {"test": "exit 1"}}), "web/a.js": "f();", "web/b.js": "g();"}
    project.commit({**web, "api/pyproject.toml": "", "api/shop.py": CLEAN, "api/test_shop.py": TESTS})
    lines = [line for line in project.boyscout("doctor").stdout.splitlines() if line.split()[1] == "tests"]
    assert len(lines) == 2 and lines[0].startswith("PROBLEM") and "npm" in lines[0] and "npm" not in lines[1]
