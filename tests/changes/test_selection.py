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
