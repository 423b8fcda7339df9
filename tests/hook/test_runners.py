"""What pre-commit and prek really do."""

import pytest

from tests.hook.commits import passed, stopped, suggested
from tests.project import LOCAL_HOOK
from tests.samples import CLEAN, GOOD, LEAKY, NESTED, RESTORABLE, SLOPPY, UNITTEST, settings


def test_a_pass_is_one_line_and_shows_new_findings(shop, runner):
    shop.stage({"shop.py": GOOD})
    assert passed(shop).count("boyscout:") == 1
    shop.stage({"shop.py": LEAKY})
    passed(shop, saying="Suspected bugs")


def test_a_restored_commit_passes_the_second_time(shop, runner):
    shop.stage(RESTORABLE)
    index = shop.git("ls-files", "--stage")
    output = stopped(shop, saying="was restored")
    assert shop.git("ls-files", "--stage") == index
    shop.shell(suggested(output, " add "))
    passed(shop)


def test_committing_again_without_staging_keeps_the_repair(shop, runner):
    shop.stage(RESTORABLE)
    stopped(shop)
    repaired = shop.state()
    stopped(shop, saying="staged before")
    assert shop.state() == repaired


def test_only_the_staged_part_of_a_file_is_judged(shop, runner):
    shop.stage({"shop.py": GOOD})
    shop.write({"shop.py": SLOPPY})
    passed(shop)
    assert shop.read("shop.py") == SLOPPY
    shop.stage({"shop.py": SLOPPY})
    shop.write({"shop.py": GOOD})
    stopped(shop)
    assert shop.read("shop.py") == GOOD


def test_a_repair_that_the_runner_rolls_back_survives_as_a_patch(shop, runner):
    unstaged = NESTED.replace('"today"', '"at once"')
    shop.stage(RESTORABLE)
    shop.write({"shop.py": unstaged})
    output = stopped(shop, saying="was restored")
    assert shop.read("shop.py") == unstaged
    shop.shell(suggested(output, " --cached "))
    passed(shop)


@pytest.mark.parametrize("args", [["-a"], ["shop.py", "test_shop.py"]])
def test_a_commit_through_a_lock_file_is_judged_and_restored(shop, runner, args):
    index = shop.git("ls-files", "--stage")
    shop.write(RESTORABLE)
    stopped(shop, *args, saying="was restored")
    assert shop.git("ls-files", "--stage") == index
    passed(shop, *args)


def test_commit_of_a_path_ignores_the_rest_of_the_index(hooked):
    hooked.commit({"other.py": "RATE = 1\n"})
    hooked.stage({"shop.py": SLOPPY})
    hooked.write({"other.py": "RATE = 2\n"})
    passed(hooked, "other.py")


def test_tests_that_use_git_cannot_reach_the_pending_index(hooked):
    hooked.commit(settings(test_command=f"git init -q --bare inner && git init -q && git add -A && {UNITTEST}"))
    hooked.write(RESTORABLE)
    stopped(hooked, "-a", saying="was restored")
    assert hooked.git("config", "core.bare") == "false"
    assert hooked.git("status", "--porcelain").split() == ["M", "shop.py", "M", "test_shop.py"]


def test_all_files_really_judges_every_file_and_never_refactors(shop, runner):
    shop.write(RESTORABLE)
    done = shop.run(runner, "run", "--all-files")
    assert done.returncode == 1 and "2 files judged" in done.stdout and "Scorecard" in done.stdout
    assert shop.read("shop.py") == NESTED


def test_files_judges_the_working_version(shop, runner):
    shop.write({"shop.py": SLOPPY})
    assert shop.run(runner, "run", "--files", "test_shop.py").returncode == 0
    assert shop.run(runner, "run", "--files", "shop.py").returncode == 1


def test_a_range(shop, runner):
    shop.commit({"shop.py": SLOPPY})
    done = shop.run(runner, "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD")
    assert done.returncode == 1 and "merge base" in done.stdout


def test_a_push_judges_what_is_pushed(shop, runner):
    shop.git("init", "-q", "--bare", "../remote")
    shop.git("remote", "add", "origin", "../remote")
    shop.run(runner, "install", "--hook-type", "pre-push")
    shop.write({"shop.py": SLOPPY})
    assert shop.run("git", "push", "origin", "main").returncode == 0
    shop.commit({"shop.py": SLOPPY})
    done = shop.run("git", "push", "origin", "main")
    assert done.returncode == 1 and "quality dropped" in done.stdout


@pytest.mark.parametrize("catching_up", [["merge", "--no-edit"], ["rebase"]])
def test_a_push_does_not_answer_for_what_the_remote_has_already(shop, runner, catching_up):
    shop.git("init", "-q", "--bare", "../remote")
    shop.git("remote", "add", "origin", "../remote")
    shop.git("checkout", "-q", "-b", "feature")
    shop.commit({"rates.py": "RATE = 1\n"})
    shop.git("checkout", "-q", "main")
    shop.commit({"shop.py": SLOPPY})
    shop.git("push", "-q", "origin", "main", "feature")
    shop.run(runner, "install", "--hook-type", "pre-push")
    shop.git("checkout", "-q", "feature")
    shop.git(*catching_up, "main")
    done = shop.run("git", "push", "--force", "origin", "feature")
    assert done.returncode == 0 and "boyscout: pass" in done.stdout
    shop.commit({"rates.py": NESTED})
    assert shop.run("git", "push", "origin", "feature").returncode == 1


def test_the_runners_exclude_holds_and_code_that_left_an_excluded_file_keeps_its_origin(shop, runner):
    shop.commit({".pre-commit-config.yaml": LOCAL_HOOK + "exclude: ^old\n", "old.py": SLOPPY})
    shop.stage({"old.py": CLEAN, "moved.py": SLOPPY.removeprefix(CLEAN), "old_too.py": NESTED})
    passed(shop)


def test_a_list_that_the_runner_splits_is_judged_whole(hooked):
    folder = "/".join(["a" * 200] * 4)
    hooked.stage({**{f"{folder}/{number}.txt": "x" for number in range(200)}, "shop.py": SLOPPY})
    hooked.stage({f"{folder}/rate{number}.py": f"RATE = {number}\n" for number in range(200)})
    output = stopped(hooked)
    assert output.count("files judged") == 1
    hooked.shell(suggested(output, " override "))
    passed(hooked)


def test_the_suggested_override_works_as_printed(shop, runner):
    shop.stage({"shop.py": SLOPPY})
    shop.shell(suggested(stopped(shop), " override "))
    passed(shop)


def test_a_commit_from_a_subfolder(shop, runner):
    shop.stage({**RESTORABLE, "docs/a.txt": "x"})
    shop.shell(suggested(stopped(shop, cwd="docs"), " add "), cwd="docs")
    passed(shop, cwd="docs")
