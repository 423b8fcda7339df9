"""Finds out from a CI service which branch a change is meant for, and fetches what its checkout lacks."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from boyscout.git import GitError, Repo, is_object_id

_TARGET_VARIABLES = (
    "GITHUB_BASE_REF",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
)
_SERVICE_VARIABLES = ("GITHUB_ACTIONS", "TF_BUILD", "BITBUCKET_BUILD_NUMBER", "BUILDKITE", "JENKINS_URL", "CIRCLECI")
_FIRST_DEPTH = "--depth=50"
_LATER_DEPTHS = ("--deepen=50", "--deepen=1000", "--unshallow")


def targets() -> list[str]:
    """The service's names for the branch or commit that the change will be merged into, best first."""
    names = [*_merge_queue_targets(), *_gitlab_targets()]
    names += [os.environ.get(variable) for variable in _TARGET_VARIABLES]
    return [name for name in names if name]


def _merge_queue_targets() -> list[str | None]:
    group = _github_event().get("merge_group") or {}
    queue = re.fullmatch(r"refs/heads/gh-readonly-queue/(.+)/pr-\d+-[0-9a-f]+", os.environ.get("GITHUB_REF", ""))
    return [group.get("base_sha"), group.get("base_ref"), queue[1] if queue else None]


def _gitlab_targets() -> list[str | None]:
    branch = os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    fork_point = os.environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA")
    project = os.environ.get("CI_PROJECT_ID")
    if project and os.environ.get("CI_MERGE_REQUEST_PROJECT_ID", project) != project:
        # The pipeline runs in a fork, whose own branch of that name is not the target.
        return [fork_point, branch]
    return [os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), branch, fork_point]


def merged_target(start: str, tip: str) -> str | None:
    """What a service merged the change into, where a range starts at the older commit that it names as the base.

    The merge also holds the target's commits since then, which are not the change.
    """
    if start == os.environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA"):
        return os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
    is_merge = re.fullmatch(r"refs/pull/\d+/merge", os.environ.get("GITHUB_REF", ""))
    if not is_merge or tip != os.environ.get("GITHUB_SHA"):
        return None
    base = _github_event().get("pull_request", {}).get("base", {})
    return f"{tip}^" if start == base.get("sha") else None


def default_branch(repo: Repo) -> str | None:
    """The project's default branch. Where a service does not name it, the remote is asked."""
    repository = _github_event().get("repository") or {}
    if named := os.environ.get("CI_DEFAULT_BRANCH") or repository.get("default_branch"):
        return str(named)
    remotes = repo.remotes()
    if not remotes or not any(map(os.environ.get, _SERVICE_VARIABLES)) or repo.commit(f"{remotes[0]}/HEAD"):
        return None
    with suppress(GitError):
        listing = os.fsdecode(repo.run_online("ls-remote", "--symref", remotes[0], "HEAD"))
        if found := re.match(r"ref: refs/heads/(\S+)", listing):
            return found[1]
    return None


def tip_before_push() -> str | None:
    """Where the branch stood before the push that started this job. A new branch has an id of zeros."""
    before = os.environ.get("CI_COMMIT_BEFORE_SHA") or _github_event().get("before") or ""
    return before if before.strip("0") else None


def _github_event() -> dict[str, Any]:
    import json

    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        return {}
    return event if isinstance(event, dict) else {}


def fetch(repo: Repo, name: str) -> None:
    """Fetch a commit by its id, or bring a remote's branch up to date."""
    remotes = repo.remotes()
    if not remotes:
        return
    remote, refspec = remotes[0], name
    if not is_object_id(name):
        branch = name.removeprefix("refs/heads/").removeprefix("refs/remotes/")
        remote = next((each for each in remotes if branch.startswith(f"{each}/")), remote)
        branch = branch.removeprefix(f"{remote}/")
        refspec = f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}"
    # A depth would cut off history that the clone has already.
    depth = [_FIRST_DEPTH] if repo.shallow_commits() and not repo.resolve(name) else []
    repo.fetch(remote, *depth, wanted=[refspec])


def fetch_fork_point(repo: Repo, base: str, tip: str) -> None:
    """Fetch the base if it is missing, and then as much history as it takes to find where the tip forked from it."""
    start = re.split(r"[~^]", base)[0]
    if not repo.resolve(start):
        fetch(repo, start)
    for depth in _LATER_DEPTHS:
        if not repo.shallow_commits() or _has_fork_point(repo, base, tip):
            return
        for remote in repo.remotes()[:1]:
            repo.fetch(remote, depth, wanted=[repo.resolve(start) or tip])


def _has_fork_point(repo: Repo, base: str, tip: str) -> bool:
    """A common ancestor is not enough: a later one may hide behind a commit whose parents the clone lacks."""
    base_tip = repo.resolve(base)
    if not base_tip:
        return False
    return repo.shallow_commits().isdisjoint(repo.line("rev-list", f"{base_tip}...{tip}", "--").split())
