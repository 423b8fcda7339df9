"""Checkouts as CI services make them, with each service's variables."""

import json
import random

import pytest

from boyscout.changes import ci, selection
from boyscout.git import Repo
from tests.project import Project
from tests.samples import CLEAN, NESTED, SLOPPY, settings


@pytest.fixture
def server(shop):
    """`feature` adds debt to shop.py. After it forked, `main` gained debt of its own."""
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("checkout", "-q", "-b", "feature")
    shop.commit({"shop.py": SLOPPY})
    shop.git("checkout", "-q", "main")
    shop.commit({"theirs.py": NESTED})
    shop.git("checkout", "-q", "--detach")
    shop.git("merge", "-q", "--no-edit", "feature")
    shop.git("update-ref", "refs/pull/1/merge", "HEAD")
    shop.git("checkout", "-q", "main")
    return shop


def checkout(server, ref):
    job = Project.create(server.root.parent / "job")
    job.git("remote", "add", "origin", server.root.as_uri())
    job.git("fetch", "-q", "--depth=1", "origin", ref)
    job.git("checkout", "-q", "--detach", "FETCH_HEAD")
    return job


def event(server, payload):
    server.write({"../event.json": json.dumps(payload)})
    return {"GITHUB_EVENT_PATH": str(server.root.parent / "event.json")}


def blamed(job, *args, **env):
    report = job.check(*args, **{"CI": "true", **env})
    return {issue["path"] for issue in report["issues"] if issue["blocking"]}


@pytest.mark.parametrize("ref", ["feature", "refs/pull/1/merge"])
@pytest.mark.parametrize(
    "env",
    [
        {"GITHUB_BASE_REF": "main"},
        {"GITHUB_BASE_REF": "", "GITHUB_REF": f"refs/heads/gh-readonly-queue/main/pr-1-{'a' * 40}"},
        {"CI": "", "TF_BUILD": "True", "SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/main"},
        {"CI": "", "TF_BUILD": "True"},
        {"CI_DEFAULT_BRANCH": "main"},
    ],
    ids=",".join,
)
def test_a_shallow_checkout_fetches_the_base(server, ref, env):
    job = checkout(server, ref)
    assert blamed(job, "--all-files", **env) == {"shop.py"}
    assert not job.git("status", "--porcelain")


@pytest.mark.parametrize("args", [["--branch", "--base=main"], ["--from-ref", "origin/main"], ["--from-ref", "HEAD^"]])
def test_a_base_on_the_command_line_is_fetched_too(server, args):
    assert blamed(checkout(server, "refs/pull/1/merge"), *args) == {"shop.py"}


def test_a_base_that_has_moved_far_on_is_deepened(server):
    for _ in range(120):
        server.git("commit", "-q", "--allow-empty", "-m", "more")
    assert blamed(checkout(server, "refs/pull/1/merge"), "--branch", GITHUB_BASE_REF="main") == {"shop.py"}


def test_a_merge_queue_and_a_push_name_their_base_in_the_event(server):
    job = checkout(server, "refs/pull/1/merge")
    queued = event(server, {"merge_group": {"base_sha": server.git("rev-parse", "main")}})
    assert blamed(job, "--branch", **queued) == {"shop.py"}
    assert blamed(job, "--branch", **event(server, {"repository": {"default_branch": "main"}})) == {"shop.py"}


def test_on_the_default_branch_the_push_is_the_change(server):
    job = checkout(server, "main")
    pushed = event(server, {"repository": {"default_branch": "main"}, "before": server.git("rev-parse", "main^")})
    assert blamed(job, "--all-files", **pushed) == set()
    assert blamed(job, "--branch", **pushed) == {"theirs.py"}


def test_gitlabs_merged_results_do_not_answer_for_the_targets_commits(server):
    job, fork_point = checkout(server, "refs/pull/1/merge"), server.git("rev-parse", "main^")
    env = {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": fork_point,
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": server.git("rev-parse", "main"),
    }
    assert blamed(job, "--all-files", **env) == blamed(job, "--from-ref", fork_point, **env) == {"shop.py"}


def test_a_stale_target_in_a_kept_checkout_is_brought_up_to_date(server):
    job = checkout(server, "refs/pull/1/merge")
    job.git("fetch", "-q", "origin", f"{server.git('rev-parse', 'main^')}:refs/remotes/origin/main")
    assert blamed(job, "--branch", CI_MERGE_REQUEST_TARGET_BRANCH_NAME="main") == {"shop.py"}


def test_a_local_branch_with_the_targets_name_is_not_the_base(server):
    job = checkout(server, "feature")
    job.git("checkout", "-q", "-B", "main")
    assert blamed(job, "--branch", GITHUB_BASE_REF="main") == {"shop.py"}


def test_the_fetched_base_gives_the_settings(server):
    server.commit(settings(block_on="never"))
    assert checkout(server, "feature").check("--branch", CI="true", GITHUB_BASE_REF="main")["exit"] == 0


@pytest.mark.parametrize(("env", "cause"), [({}, "no base"), ({"GITHUB_BASE_REF": "main"}, "could not be fetched")])
def test_a_base_that_cannot_be_had_is_an_error_with_the_cause(server, env, cause):
    job = checkout(server, "feature")
    job.git("remote", "set-url", "origin", "../gone")
    done = job.boyscout("check", "--all-files", CI="true", **env)
    assert done.returncode == 2 and cause in done.stderr and "fetch-depth: 0" in done.stderr


def test_nothing_is_fetched_outside_ci(server):
    job = checkout(server, "feature")
    assert job.boyscout("check", "--base", "main").returncode == 2 and "main" not in job.git("branch", "--remotes")


def test_a_blobless_clone_fetches_the_earlier_versions_together(server, tmp_path):
    for rate in (1, 2):
        server.commit({f"part{number}.py": f"{CLEAN}\nRATE = {rate}{number}\n" for number in range(12)})
    server.git("clone", "-q", "--filter=blob:none", server.root.as_uri(), "../job")
    report = Project(tmp_path / "job").check("--from-ref", "HEAD^", GIT_TRACE=str(tmp_path / "trace"))
    assert len(report["files"]) == 12
    assert (tmp_path / "trace").read_text().count("built-in: git fetch") == 1


def test_githubs_merge_commit_does_not_answer_for_the_targets_newer_commits(server):
    job, stale = checkout(server, "refs/pull/1/merge"), server.git("rev-parse", "main^")
    env = {"GITHUB_REF": "refs/pull/1/merge", "GITHUB_SHA": job.git("rev-parse", "HEAD")}
    env |= event(server, {"pull_request": {"base": {"sha": stale}}})
    assert blamed(job, "--from-ref", stale, **env) == {"shop.py"}


@pytest.mark.parametrize("seed", range(6))
def test_a_shallow_checkout_finds_the_merge_base_of_the_whole_history(project, monkeypatch, seed):
    chance = random.Random(seed)
    root = project.commit({"a": ""})
    tree, commits = project.git("rev-parse", "HEAD^{tree}"), [root]
    for number in range(24):
        parents = {chance.choice(commits[-4:]), chance.choice(commits if chance.random() < 0.4 else commits[-4:])}
        options = [f"-p{parent}" for parent in sorted(parents, key=commits.index)]
        commits.append(project.git("commit-tree", *options, "-m", str(number), tree))
    project.git("branch", "base", commits[-2])
    project.git("branch", "feature", commits[-1])
    job = checkout(project, "feature")
    monkeypatch.setenv("CI", "true")
    monkeypatch.setattr(ci, "_FIRST_DEPTH", "--depth=1")
    monkeypatch.setattr(ci, "_LATER_DEPTHS", ("--deepen=1", "--deepen=1", "--deepen=2", "--unshallow"))
    found = selection.fork(Repo.find(job.root), "base", commits[-1])
    assert found.merge_base in project.git("merge-base", "--all", "base", "feature").split()


def test_a_treeless_clone_fetches_its_history_in_one_request(server):
    for number in range(8):
        server.commit({"rates.py": f"RATE = {number}\n"})
    server.git("clone", "-q", "--filter=tree:0", server.root.as_uri(), "../job")
    job = Project(server.root.parent / "job")
    report = job.check("--all-files", GIT_TRACE=str(server.root.parent / "trace"))
    assert report["hotspots"][0]["commits"] == 1
    assert server.read("../trace").count("built-in: git fetch") == 1
