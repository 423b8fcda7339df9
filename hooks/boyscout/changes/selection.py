"""Works out which two versions of the repository to compare, and which of their files."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from boyscout import config
from boyscout.changes import ci
from boyscout.git import Difference, GitError, Repo, is_object_id
from boyscout.validation import Memory
from boyscout.values import BoyscoutError

SHORT_ID = 10
FETCH_HISTORY = (
    "Fetch the whole history: `git fetch --unshallow`, `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab"
)

Names = frozenset[str] | None
"""Paths from the repository's root, or None for every file."""


class Comparison(NamedTuple):
    kind: Literal["staged", "range", "trees", "working"]
    before: str
    text: str
    differences: tuple[Difference, ...]
    names: Names = None
    after: str | None = None
    """The tip of a range, or the later of two trees."""
    has_base: bool = True
    """False where `before` is only the commit that is checked out, or there is no commit yet."""
    other_parents: tuple[str, ...] = ()
    """Where the change merges other people's work: more versions to compare with."""
    base_tip: str | None = None

    @property
    def authority(self) -> str:
        """The commit whose settings hold in CI. The merge base would let an old fork keep looser ones."""
        return self.base_tip or self.before

    @property
    def paths(self) -> frozenset[str]:
        """The changed files that exist after the change."""
        return _paths(self.differences)

    def against(self, repo: Repo, parent: str, names: frozenset[str]) -> Comparison:
        differences = repo.between(parent, self.after) if self.after else repo.staged(parent)
        return self._replace(before=parent, differences=tuple(differences), names=names, other_parents=())


def _paths(differences: Iterable[Difference]) -> frozenset[str]:
    return frozenset(after.path for _, after in differences if after)


def staged(repo: Repo, names: Names = None) -> Comparison:
    head = repo.commit("HEAD")
    before = head or repo.empty_tree()
    text = "the staged change against HEAD" if head else "the staged first commit"
    return Comparison("staged", before, text, tuple(repo.staged(before)), names, has_base=bool(head))


def staged_if_named(repo: Repo, names: Names) -> Comparison | None:
    """The staged change, unless one of the names is no part of it. Of a merge, only what differs from every parent."""
    comparison = staged(repo, names)
    own = comparison.paths
    parents = repo.merge_heads()
    incoming = [_paths(repo.staged(parent)) for parent in parents]
    if names and not names <= own.union(*incoming):
        return None
    if parents:
        resolved = own.intersection(*incoming, names or own)
        return comparison._replace(text="the staged merge against its parents", names=resolved, other_parents=parents)
    if not own:
        return comparison._replace(text="no staged change; --worktree judges unstaged edits, --all-files every file")
    return comparison


def ranged(repo: Repo, start: str, end: str, names: Names = None) -> Comparison:
    tip = existing(repo, end)
    found = fork(repo, ci.merged_target(start, tip) or start, tip)
    return _since(repo, found, tip, _label(end, tip), names)


def branch(repo: Repo, base: str | None, names: Names, memory: Memory) -> Comparison:
    """The commits that HEAD adds to the base. On the base itself in CI, those of the push that started the job."""
    head = existing(repo, "HEAD")
    found = fork(repo, base, head) if base else _default_fork(repo, head, memory)
    if not found:
        raise BoyscoutError("there is no base to compare with: pass --base BRANCH")
    earlier = ci.tip_before_push()
    if found.merge_base == head and earlier:
        # After a forced push the earlier tip may be gone.
        with suppress(BoyscoutError):
            found = fork(repo, earlier, head)
    return _since(repo, found, head, _label("HEAD", head), names)


def _since(repo: Repo, found: Fork, tip: str, label: str, names: Names) -> Comparison:
    text = f"{label} against its merge base with {_label(found.name, found.merge_base)}"
    differences = tuple(repo.between(found.merge_base, tip))
    return Comparison("range", found.merge_base, text, differences, names, tip, base_tip=found.base_tip)


def pushed(repo: Repo, start: str | None, end: str, names: Names) -> Comparison:
    """The commits up to `end` that no remote has. After a rebase or a merge, a push also carries others."""
    tip = existing(repo, end)
    known = [existing(repo, start)] if start else []
    listed = repo.line("rev-list", "--boundary", tip, "--not", *known, "--remotes", "--").split()
    shared = [commit[1:] for commit in listed if commit.startswith("-")]
    if not listed:
        return nothing(tip, "a push with no new commits")
    if not shared:
        return whole_history(tip)
    first, *others = repo.line("merge-base", "--independent", *shared).split()
    return ranged(repo, first, tip, names)._replace(other_parents=tuple(others))


def whole_history(tip: str) -> Comparison:
    return nothing(tip, "a push of the whole history, which has no before")


def nothing(commit: str, why: str) -> Comparison:
    return Comparison("range", commit, why, ())


def of_commit(repo: Repo, revision: str) -> Comparison:
    commit = existing(repo, revision)
    parent = repo.commit(f"{commit}^")
    if not parent and b"\nparent " in repo.run("cat-file", "commit", commit).partition(b"\n\n")[0]:
        raise BoyscoutError(f"this shallow clone lacks the parent of {revision}. {FETCH_HISTORY}")
    before = parent or repo.empty_tree()
    text = f"{commit[:SHORT_ID]} against its parent"
    return Comparison("range", before, text, tuple(repo.between(before, commit)), after=commit)


def between_trees(
    repo: Repo, old: str, new: str, names: Names = None, text: str = "the working files against HEAD"
) -> Comparison:
    """Compare two trees or commits as they are. `text` says in the report what they stand for."""
    return Comparison("trees", old, text, tuple(repo.between(old, new)), names, new)


def worktree(repo: Repo, names: Names = None) -> Comparison:
    """Compare HEAD with the working files. In the middle of a merge, what came in with it is not the change."""
    head = repo.commit("HEAD")
    text = "the working files against HEAD" if head else "the working files against an empty repository"
    comparison = between_trees(repo, head or repo.empty_tree(), repo.working_tree(), names, text)
    # The tree lacks untracked files that are very large or unreadable, and the report must name them.
    differences = _with_untracked(comparison.differences, repo.unstorable())
    return comparison._replace(differences=differences, has_base=bool(head), other_parents=repo.merge_heads())


def working(repo: Repo, base: str | None, names: Names, memory: Memory) -> Comparison:
    """Score whole working files, changed or not, and compare them with the merge base."""
    head = repo.commit("HEAD")
    found = None
    if base:
        found = fork(repo, base, existing(repo, "HEAD"))
    elif head:
        found = _default_fork(repo, head, memory)
    if found:
        before, against = found.merge_base, f"their merge base with {_label(found.name, found.merge_base)}"
    elif head:
        before, against = head, "HEAD"
    else:
        before, against = repo.empty_tree(), "an empty repository"
    # What a CI job's earlier steps left in the checkout is no part of the branch.
    untracked = repo.untracked() if names is not None or base or not config.in_ci() else []
    if names is not None:
        untracked = [path for path in untracked if path in names]
    differences = _with_untracked(repo.working(before), untracked)
    comparison = Comparison("working", before, f"the working files against {against}", differences, names)
    return comparison._replace(has_base=bool(found), base_tip=found.base_tip if found else None)


def _with_untracked(differences: Iterable[Difference], untracked: list[str]) -> tuple[Difference, ...]:
    """Add untracked files as new ones. One that was only taken out of the index keeps its earlier version."""
    added = {path: Difference.untracked(path) for path in untracked}
    kept = []
    for before, after in differences:
        if before and not after and before.path in added:
            after = added.pop(before.path).after
        kept.append(Difference(before, after))
    return (*kept, *added.values())


def as_they_stand(repo: Repo, names: Names) -> Comparison:
    """The working files, compared with nothing."""
    return Comparison("working", repo.commit("HEAD") or repo.empty_tree(), "the working files", (), names)


class Fork(NamedTuple):
    base_tip: str
    merge_base: str
    name: str


def existing(repo: Repo, revision: str) -> str:
    if commit := repo.commit(revision):
        return commit
    raise BoyscoutError(f"this clone has no commit `{revision}`. If the name is right: fetch it. {FETCH_HISTORY}")


def fork(repo: Repo, base: str, tip: str) -> Fork:
    """Find where a commit forked from a base. In CI, whatever the checkout lacks for that is fetched."""
    failure = None
    if config.in_ci():
        try:
            ci.fetch_fork_point(repo, base, tip)
        except GitError as error:
            failure = error
    base_tip = repo.resolve(base)
    if base_tip and (merge_base := repo.merge_base(base_tip, tip)):
        return Fork(base_tip, merge_base, base)
    problem = f"this clone has no commit `{base}`"
    if base_tip:
        problem = f"`{base}` shares no history with {tip[:SHORT_ID]} in this clone"
    if failure:
        problem += f", and it could not be fetched ({failure})"
    raise BoyscoutError(f"{problem}. Check the name. {FETCH_HISTORY}")


def _default_fork(repo: Repo, head: str, memory: Memory) -> Fork | None:
    """The base is the CI service's target branch, or else the setting `base`, or else the default branch."""
    errors = []
    for target in ci.targets():
        try:
            return fork(repo, _on_remote(repo, target), head)
        except BoyscoutError as error:
            errors.append(error)
    if errors:
        raise errors[0]
    default = _default_branch(repo)
    found = None
    read = config.folder_reader(repo.root)
    if default and config.in_ci():
        # A branch that could name its own base could name itself.
        found = fork(repo, default, head)
        read = config.tree_reader(repo, found.base_tip)
    if base := config.load(read, memory).base:
        return fork(repo, base, head)
    return found or (fork(repo, default, head) if default else None)


def _default_branch(repo: Repo) -> str | None:
    if named := ci.default_branch(repo):
        return _on_remote(repo, named)
    for name in ("HEAD", "main", "master"):
        if found := repo.remote_branch(name):
            return found
    return None


def _on_remote(repo: Repo, target: str) -> str:
    """A service means the remote's branch. A local one of that name may be the very branch under review."""
    remotes = repo.remotes()
    if is_object_id(target) or not remotes:
        return target
    found = repo.remote_branch(target)
    if found and repo.shallow_commits() and config.in_ci():
        # A runner that keeps its checkout between jobs fetches only the branch under review, so this one may be stale.
        with suppress(GitError):
            ci.fetch(repo, found)
    return found or f"{remotes[0]}/{target.removeprefix('refs/heads/')}"


def _label(name: str, commit: str) -> str:
    short = commit[:SHORT_ID]
    return short if commit.startswith(name) or is_object_id(name) else f"{name} ({short})"


def from_root(repo: Repo, name: str) -> str:
    """Turn a file name, as a person or a runner passes it, into a path from the repository's root."""
    folder, last = os.path.split(os.path.abspath(name))
    try:
        return Path(_real_path(folder), last).relative_to(repo.root).as_posix()
    except ValueError as error:
        raise BoyscoutError(f"{name} is outside the repository at {repo.root}") from error


_real_path = cache(os.path.realpath)


def named_files(repo: Repo, names: Iterable[str], tree: str | None = None) -> frozenset[str]:
    """A folder stands for its files: those in a tree, or for None the working files that git does not ignore."""
    paths = {from_root(repo, name) for name in names}
    files = {path for path in paths if os.path.isfile(repo.root / path) or os.path.islink(repo.root / path)}
    if files == paths:
        return frozenset(files)
    known = {entry.path for entry in repo.entries(tree)}
    # A sparse checkout lacks most of the files that a runner names.
    files |= paths & known
    folders = sorted(paths - files)
    if folders and not tree:
        known.update(repo.untracked())
    for folder in folders:
        inside = [path for path in known if folder == "." or path.startswith(f"{folder}/")]
        if not inside and not os.path.isdir(repo.root / folder):
            raise BoyscoutError(f"there is no file {folder}")
        files.update(inside)
    return frozenset(files)
