import re

import pytest

from tests.project import Project
from tests.samples import CLEAN, GOOD, SLOPPY, settings


@pytest.fixture
def branch(shop):
    shop.commit({"legacy.py": SLOPPY.replace("subtotal", "old_total").replace("redeem", "cash_in")})
    shop.git("checkout", "-q", "-b", "feature")
    return shop


def clone_of(project, *options):
    project.git("clone", "-q", *options, project.root.as_uri(), "../clone")
    return Project(project.root.parent / "clone")


def test_all_files_scores_every_file_and_old_debt_passes(branch):
    done = branch.boyscout("check", "--all-files")
    assert done.returncode == 0 and "against HEAD; 3 files judged, 1 skipped" in done.stdout
    assert "legacy.py" in done.stdout and "shop.py" not in done.stdout


def test_all_files_fails_on_a_drop_against_the_base(branch):
    branch.commit({"shop.py": SLOPPY})
    assert branch.check("--all-files")["verdict"] == "pass"
    report = branch.check("--all-files", "--base", "main")
    assert {issue["path"] for issue in report["issues"] if issue["blocking"]} == {"shop.py"}


def test_the_base_is_the_merge_base_and_not_the_tip(branch):
    branch.commit({"shop.py": GOOD})
    branch.git("checkout", "-q", "main")
    branch.commit({"legacy.py": "RATE = 2\n"})
    branch.git("checkout", "-q", "feature")
    assert branch.check("--all-files", "--base", "main")["verdict"] == "pass"
    assert branch.check("--from-ref", "main")["verdict"] == "pass"


def test_a_floor_fails_the_files_under_it_but_never_a_commit(branch):
    branch.commit(settings(floor=9))
    report = branch.check("--all-files")
    assert report["exit"] == 1 and {issue["path"] for issue in report["issues"] if issue["blocking"]} == {"legacy.py"}
    branch.stage({"legacy.py": branch.read("legacy.py").replace("charge(coupon)", "charge(coupon, 1)")})
    assert branch.check()["verdict"] == "pass"


def test_shards_judge_each_file_once(branch):
    branch.commit({f"part{number}.py": f"RATE = {number}\n" for number in range(9)})
    shards = [[file["path"] for file in branch.check("--all-files", "--shard", f"{k}/3")["files"]] for k in (1, 2, 3)]
    assert all(shards)
    assert sorted(path for shard in shards for path in shard) == [
        f["path"] for f in branch.check("--all-files")["files"]
    ]


def test_a_folder_stands_for_its_files(branch):
    branch.commit({"pkg/a.py": CLEAN, "pkg/deep/b.py": "RATE = 1\n", "pkgs/c.py": "RATE = 2\n"})
    assert [file["path"] for file in branch.check("pkg")["files"]] == ["pkg/a.py", "pkg/deep/b.py"]


def test_a_range_ignores_the_working_tree(branch):
    branch.commit({"shop.py": SLOPPY})
    branch.stage({"shop.py": CLEAN})
    assert branch.check("--from-ref", "main", "--to-ref", "feature")["verdict"] == "drop"


@pytest.mark.parametrize(
    "loosening",
    [
        settings(block_on="never"),
        settings(exclude=["shop.py"]),
        settings(base="feature"),
        {**settings(rubric="lax.toml"), "lax.toml": 'remove = ["testability", "changeability"]\n'},
        {".gitattributes": "shop.py linguist-vendored\n"},
    ],
    ids=str,
)
def test_a_branch_cannot_loosen_its_own_gate_in_ci(branch, loosening):
    branch.commit({"shop.py": SLOPPY, **loosening})
    branch.git("checkout", "-q", "main")
    clone = clone_of(branch)
    clone.git("checkout", "-q", "feature")
    assert clone.check("--all-files")["verdict"] == "pass"
    assert clone.check("--all-files", CI="true")["verdict"] == "drop"


@pytest.mark.parametrize("variable", ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"])
def test_ci_names_the_base_and_a_failure_prints_how_to_reproduce_it(branch, variable):
    branch.commit({"shop.py": SLOPPY})
    report = clone_of(branch).check("--all-files", CI="true", **{variable: "main"})
    assert report["verdict"] == "drop"
    program, *args = report["next_steps"][1].split()
    assert program == "boyscout" and branch.boyscout(*args).returncode == 1


def test_a_floor_needs_no_base_in_ci(shop):
    shop.commit(settings(floor=9))
    assert shop.check("--all-files", CI="true")["exit"] == 0


def test_ci_can_keep_the_cache_in_a_folder_of_its_own(shop, tmp_path):
    shop.check("--all-files", BOYSCOUT_CACHE=str(tmp_path / "kept"))
    assert any((tmp_path / "kept").iterdir()) and not (shop.root / ".git/boyscout/cache").exists()


def test_a_rubric_changes_the_criteria_for_its_paths(shop):
    rubric = 'paths = ["scripts/"]\nremove = ["testability", "changeability"]\n'
    shop.commit({**settings(rubric="scripts.toml"), "scripts.toml": rubric, "scripts/a.py": "RATE = 1\n"})
    shop.stage({"scripts/a.py": "RATE = 1\n" + SLOPPY.removeprefix(CLEAN)})
    report = shop.check()
    assert report["verdict"] == "pass" and len(report["files"][0]["after"]) == 6
    shop.stage({"scripts/a.py": "RATE = 1\n", "shop.py": SLOPPY})
    assert shop.check()["verdict"] == "drop"


def test_an_old_fork_does_not_keep_looser_settings_in_ci(shop):
    shop.commit(settings(block_on="never"))
    shop.git("checkout", "-q", "-b", "feature")
    shop.commit({"shop.py": SLOPPY})
    shop.git("checkout", "-q", "main")
    shop.commit(settings())
    shop.git("checkout", "-q", "feature")
    assert shop.check("--from-ref", "main", CI="true")["verdict"] == "drop"


@pytest.mark.parametrize(
    "files", [{"shop.py": "def (:\n"}, {"shop.py": SLOPPY, **settings(exclude="shop.py")}], ids=str
)
def test_a_failure_that_only_ci_has_is_reproduced_too(branch, files):
    branch.commit(files)
    report = branch.check("--from-ref", "main", CI="true")
    assert branch.run(*report["next_steps"][1].split()).returncode == report["exit"] > 0


def test_a_drop_in_a_deep_folder_fits_100_columns_and_its_command_can_be_pasted(shop):
    path = "service/" * 10 + "shop.py"
    shop.stage({path: SLOPPY})
    report = shop.boyscout("check", "--all-files").stdout
    assert "quality dropped" in report and max(map(len, report.splitlines())) <= 100
    command = re.search(r"improve (?:.*\\\n)+.*", report)[0]
    assert shop.run("sh", "-c", f"echo {command}").stdout.startswith(f"improve {path}::")


def test_replay_says_when_a_shallow_clone_cut_it_short(shop):
    shop.commit({"shop.py": SLOPPY})
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), "../shallow")
    assert "git fetch --unshallow" in shop.boyscout("replay", cwd="../shallow").stdout
