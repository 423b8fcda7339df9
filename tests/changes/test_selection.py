import json

import pytest

from tests.samples import GOOD, RESTORABLE, SLOPPY


def blocked(report):
    return {issue["path"] for issue in report["issues"] if issue["blocking"]}


@pytest.mark.parametrize("path", ["shop.py", "new/untracked.py"])
def test_worktree_judges_what_is_not_staged(shop, path):
    shop.write({path: SLOPPY})
    assert blocked(shop.check("--worktree")) == {path}


def test_worktree_scores_only_what_changed_and_never_repairs(shop):
    shop.commit({"legacy.py": SLOPPY})
    shop.write({"shop.py": GOOD})
    assert [file["path"] for file in shop.check("--worktree")["files"]] == ["shop.py"]
    shop.write(RESTORABLE)
    state = shop.state()
    assert shop.check("--worktree")["verdict"] == "drop" and shop.state() == state


def test_worktree_does_not_answer_for_a_merge_under_way(shop):
    shop.git("checkout", "-q", "-b", "other")
    shop.commit({"legacy.py": SLOPPY})
    shop.git("checkout", "-q", "main")
    shop.git("merge", "--no-ff", "--no-commit", "other")
    assert shop.check("--worktree")["verdict"] == "pass"


@pytest.mark.parametrize("args", [["."], ["new"], ["--base", "main"], ["--all-files"]], ids=" ".join)
def test_untracked_files_are_judged_and_ignored_ones_are_not(shop, args):
    shop.commit({".gitignore": "scratch.py\n"})
    shop.write({"new/a.py": SLOPPY, "new/scratch.py": SLOPPY})
    report = shop.check(*args)
    assert blocked(report) == {"new/a.py"}
    assert [file["path"] for file in report["files"]].count("new/a.py") == 1


def test_what_a_ci_job_left_in_the_checkout_is_not_judged(shop):
    shop.write({"build/a.py": SLOPPY})
    assert shop.check("--all-files", CI="true", GITHUB_BASE_REF="main")["verdict"] == "pass"


@pytest.mark.parametrize("leaving", [["git", "rm", "-q", "--cached", "legacy.py"], ["mv", "legacy.py", "old.py"]])
def test_old_debt_stays_old_when_its_file_becomes_untracked(shop, leaving):
    shop.commit({"legacy.py": SLOPPY})
    shop.run(*leaving)
    assert shop.check("--base", "main")["verdict"] == "pass"


@pytest.mark.parametrize(
    "args",
    [
        ["--from-ref", ""],
        ["--from-ref", "origin/"],
        ["--from-ref", "0" * 40],
        ["--from-ref", "main", "--to-ref", ""],
        ["--base", ""],
        ["--all-files", "--base", " "],
        [""],
        ["--branch"],
        ["--worktree", "--all-files"],
        ["--report", "markdown="],
    ],
    ids=repr,
)
def test_an_empty_or_contradictory_selection_is_an_error(shop, args):
    done = shop.boyscout("check", *args)
    assert done.returncode == 2 and "Traceback" not in done.stderr


def test_one_run_writes_every_report(shop, tmp_path):
    shop.stage({"shop.py": SLOPPY})
    done = shop.boyscout("check", "--report", "sarif=../out/a.sarif", "--report", "markdown=../a.md")
    assert done.returncode == 1 and [entry["kind"] for entry in shop.journal()].count("check") == 1
    assert json.loads(shop.read("../out/a.sarif"))["runs"][0]["results"] and "shop.py" in shop.read("../a.md")


def test_worktree_names_untracked_code_that_is_too_large_to_store(shop):
    shop.write({"huge.py": b"#" * (17 << 20), "video.mp4": b"\0" * (17 << 20)})
    assert "huge.py: is past the limit of 2 MiB" in shop.boyscout("check", "--worktree").stdout
