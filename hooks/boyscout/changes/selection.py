"""Works out from how boyscout was called which two versions to compare."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from boyscout import config
from boyscout.git import Difference, Repo
from boyscout.validation import Memory
from boyscout.values import BoyscoutError

_CI_BASE_VARIABLES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
    "CI_DEFAULT_BRANCH",
)
_FETCH_HISTORY = (
    "Fetch the whole history: `git fetch --unshallow`, `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab"
)
SHORT_ID = 10


class Comparison(NamedTuple):
    kind: Literal["staged", "range", "trees", "working"]
    before: str
    text: str
    differences: tuple[Difference, ...]
    names: frozenset[str] | None = None
    """The files to judge, or None for all."""
    after: str | None = None
    """The tip of a range, or the later of two trees."""
    has_base: bool = True
    """False where `before` is only the commit that is checked out, or there is no commit yet."""
    other_parents: tuple[str, ...] = ()
    """Where the change merges other people's work: more versions to compare with."""

    base_tip: str | None = None

    @property
    def authority(self) -> str:
        """Whose settings hold in CI. The merge base would let an old fork keep looser ones."""
        return self.base_tip or self.before

    def against(self, repo: Repo, parent: str, names: frozenset[str]) -> Comparison:
        differences = repo.between(parent, self.after) if self.after else repo.staged(parent)
        return self._replace(before=parent, differences=tuple(differences), names=names, other_parents=())


def staged(repo: Repo, names: frozenset[str] | None = None) -> Comparison:
    head = repo.commit("HEAD")
    before = head or repo.empty_tree()
    text = "the staged change against HEAD" if head else "the staged first commit"
    return Comparison("staged", before, text, tuple(repo.staged(before)), names, has_base=bool(head))


def ranged(repo: Repo, start: str, end: str, names: frozenset[str] | None = None) -> Comparison:
    tip = existing(repo, end)
    base_tip, before = fork(repo, start, tip)
    text = f"{_label(end, tip)} against its merge base with {_label(start, before)}"
    return Comparison("range", before, text, tuple(repo.between(before, tip)), names, tip, base_tip=base_tip)


def between_trees(
    repo: Repo, old: str, new: str, names: frozenset[str] | None = None, text: str = "the working files against HEAD"
) -> Comparison:
    """Compare two trees or commits as they are. `text` says in the report what they stand for."""
    return Comparison("trees", old, text, tuple(repo.between(old, new)), names, new)


def worktree(repo: Repo, names: frozenset[str] | None = None) -> Comparison:
    """Compare HEAD with the working files. In the middle of a merge, what came in with it is not the change."""
    head = repo.commit("HEAD")
    if not head:
        text = "the working files against an empty repository"
        return between_trees(repo, repo.empty_tree(), repo.working_tree(), names, text)._replace(has_base=False)
    return between_trees(repo, head, repo.working_tree(), names)._replace(other_parents=repo.merge_heads())


def of_commit(repo: Repo, revision: str) -> Comparison:
    commit = existing(repo, revision)
    parent = repo.commit(f"{commit}^")
    if not parent and b"\nparent " in repo.run("cat-file", "commit", commit).partition(b"\n\n")[0]:
        raise BoyscoutError(f"this shallow clone lacks the parent of {revision}. {_FETCH_HISTORY}")
    before = parent or repo.empty_tree()
    text = f"{commit[:SHORT_ID]} against its parent"
    return Comparison("range", before, text, tuple(repo.between(before, commit)), after=commit)


def working(repo: Repo, base: str | None, names: frozenset[str] | None, memory: Memory) -> Comparison:
    head = repo.commit("HEAD")
    base = (base or _default_base(repo, memory)) if head else None
    if base and head:
        base_tip, before = fork(repo, base, head)
        text = f"the working files against their merge base with {_label(base, before)}"
    else:
        base_tip, before = None, head or repo.empty_tree()
        text = f"the working files against {'HEAD' if head else 'an empty repository'}"
    return Comparison(
        "working", before, text, tuple(repo.working(before)), names, has_base=bool(base), base_tip=base_tip
    )


def for_names(repo: Repo, names: frozenset[str] | None, memory: Memory) -> Comparison:
    """A runner tells `git commit` from `--all-files` by nothing but the names that it passes."""
    comparison = staged(repo, names)
    own = _paths(comparison.differences)
    parents = repo.merge_heads()
    incoming = [_paths(repo.staged(parent)) for parent in parents]
    if names and not names <= own.union(*incoming):
        return working(repo, None, names, memory)
    if not parents:
        return comparison if own else comparison._replace(text="no staged change; --all-files scores every file")
    resolved = own.intersection(*incoming, names or own)
    return comparison._replace(text="the staged merge against its parents", names=resolved, other_parents=parents)


def as_they_stand(repo: Repo, names: frozenset[str] | None) -> Comparison:
    """The working files, compared with nothing."""
    return Comparison("working", repo.commit("HEAD") or repo.empty_tree(), "the working files", (), names)


def pushed(repo: Repo, start: str | None, end: str, names: frozenset[str] | None) -> Comparison:
    """After a rebase or a merge, a push also carries commits that a remote has already. They are not its change."""
    tip = existing(repo, end)
    if not start:
        return Comparison("range", tip, "a push of the whole history, which has no before", ())
    listed = repo.line("rev-list", "--boundary", tip, "--not", existing(repo, start), "--remotes", "--").split()
    shared = [commit[1:] for commit in listed if commit.startswith("-")]
    first, *others = repo.line("merge-base", "--independent", *shared).split() if shared else [start]
    return ranged(repo, first, tip, names)._replace(other_parents=tuple(others))


def _paths(differences: Iterable[Difference]) -> frozenset[str]:
    return frozenset(after.path for _, after in differences if after)


def existing(repo: Repo, revision: str) -> str:
    if commit := repo.commit(revision):
        return commit
    raise BoyscoutError(f"this clone has no commit `{revision}`. If the name is right: fetch it. {_FETCH_HISTORY}")


def fork(repo: Repo, base: str, tip: str) -> tuple[str, str]:
    """The base's own tip, and the merge base."""
    base_tip = repo.commit(base) or existing(repo, _remote_branch(repo, base) or base)
    if merge_base := repo.merge_base(base_tip, tip):
        return base_tip, merge_base
    raise BoyscoutError(f"`{base}` shares no history with {tip[:SHORT_ID]} in this clone. {_FETCH_HISTORY}")


def _label(name: str, commit: str) -> str:
    short = commit[:SHORT_ID]
    return short if commit.startswith(name) or len(name) == len(commit) else f"{name} ({short})"


def _remote_branch(repo: Repo, branch: str) -> str | None:
    return next((name for name in _remote_names(repo, branch) if repo.commit(name)), None)


def _remote_names(repo: Repo, branch: str) -> Iterator[str]:
    remotes = sorted(repo.line("remote").split(), key=lambda remote: remote != "origin")
    return (f"{remote}/{branch.removeprefix('refs/heads/')}" for remote in remotes)


def _default_base(repo: Repo, memory: Memory) -> str | None:
    if named := next(filter(None, map(os.environ.get, _CI_BASE_VARIABLES)), None):
        return _remote_branch(repo, named) or named
    default = next(filter(None, (_remote_branch(repo, branch) for branch in ("HEAD", "main", "master"))), None)
    # A branch that could name its own base could name itself.
    read = config.tree_reader(repo, default) if default and config.in_ci() else config.folder_reader(repo.root)
    return config.load(read, memory).base or default
