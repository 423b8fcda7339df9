"""Batches of a runner, and pushes through a plain git hook."""

import pytest

from tests.project import LOCAL_HOOK
from tests.samples import GOOD, NESTED, SLOPPY

CONFIG = ".pre-commit-config.yaml"
MANY = {f"{'/'.join(['a' * 200] * 4)}/rate{number}.py": f"RATE = {number}\n" for number in range(200)}
HOOKS = {
    "serial": LOCAL_HOOK,
    "parallel": LOCAL_HOOK.replace("require_serial: true", "require_serial: false"),
    "launcher": LOCAL_HOOK.replace("boyscout check", """"sh -c 'boyscout check \\"$@\\"; exit $?' --\""""),
}


@pytest.mark.parametrize("hook", HOOKS)
def test_all_files_gives_one_report_and_keeps_the_runners_filters(shop, runner, hook):
    shop.commit({**MANY, CONFIG: HOOKS[hook] + "exclude: ^old\n", "old.py": "RATE = 1\n"})
    shop.write({"old.py": NESTED, "shop.py": SLOPPY})
    done = shop.run(runner, "run", "--all-files")
    assert done.returncode == 1 and done.stdout.count("judged") == 1, done.stdout[-2000:]
    assert "202 files judged" in done.stdout and "old.py" not in done.stdout


def test_all_files_is_not_taken_for_a_commit_when_every_file_is_staged(project):
    project.stage({CONFIG: LOCAL_HOOK, "shop.py": GOOD})
    assert "the working files" in project.run("pre-commit", "run", "-a").stdout


def test_all_files_is_judged_by_a_hook_that_is_passed_no_names(shop, runner):
    shop.commit({CONFIG: LOCAL_HOOK.replace("verbose: true", "pass_filenames: false")})
    shop.write({"shop.py": SLOPPY})
    assert "quality dropped" in shop.run(runner, "run", "--all-files").stdout


def test_a_lock_that_cannot_be_taken_does_not_cost_the_verdict(hooked):
    hooked.write({".git/boyscout/batches.lock/a": "", "shop.py": SLOPPY})
    hooked.commit({"logo.png": b"\0"})
    assert "quality dropped" in hooked.run("pre-commit", "run", "--all-files").stdout


@pytest.fixture(params=["boyscout check", 'exec boyscout check "$@"', "cat >/dev/null; boyscout check"])
def pushing(request, shop):
    shop.git("init", "-q", "--bare", "../remote")
    shop.git("remote", "add", "origin", "../remote")
    shop.write({".git/hooks/pre-push": f"#!/bin/sh\n{request.param}\n"})
    (shop.root / ".git/hooks/pre-push").chmod(0o755)
    shop.git("push", "origin", "main")
    return shop


@pytest.mark.parametrize("branch", ["main", "new"])
def test_a_plain_pre_push_hook_judges_what_is_pushed(pushing, branch):
    pushing.git("checkout", "-q", "-B", branch)
    pushing.commit({"shop.py": GOOD})
    pushing.git("push", "origin", branch)
    pushing.commit({"shop.py": SLOPPY})
    done = pushing.run("git", "push", "origin", branch)
    assert done.returncode == 1 and "quality dropped" in done.stdout


@pytest.mark.parametrize("pushing", ["boyscout check"], indirect=True)
def test_every_pushed_ref_is_judged_and_a_deletion_passes(pushing):
    for name, text in (("a", GOOD), ("b", SLOPPY)):
        pushing.git("checkout", "-q", "-b", name, "main")
        pushing.commit({"shop.py": text})
    pushing.git("checkout", "-q", "main")
    assert pushing.run("git", "push", "origin", "a", "b").returncode == 1
    pushing.git("push", "origin", "a")
    pushing.git("push", "origin", ":a")
