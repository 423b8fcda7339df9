"""Commits and branches for `choose`, made without touching any worktree or index."""

from __future__ import annotations

import itertools
import os
import tempfile
from pathlib import Path

from boyscout.git import FILE_MODES, GitError, Repo
from boyscout.repair.task import Files
from boyscout.values import BoyscoutError


def commit_on(repo: Repo, parent: str, files: Files, message: str) -> str:
    modes = {entry.path: entry.mode for entry in repo.entries(parent)}
    with tempfile.TemporaryDirectory(prefix="boyscout-") as folder:
        aside = repo._replace(env={**os.environ, "GIT_INDEX_FILE": str(Path(folder, "index"))})
        aside.run("read-tree", parent)
        for path, data in files.items():
            blob = aside.run("hash-object", "-w", "--stdin", f"--path={path}", stdin=data).decode().strip()
            aside.run("update-index", "--add", "--cacheinfo", modes.get(path, FILE_MODES[0]), blob, path)
        return aside.line("commit-tree", aside.line("write-tree"), "-p", parent, "-m", message)


def land(repo: Repo, wanted: str, commit: str) -> tuple[str, str]:
    """The name and tip of a branch that holds this work. No branch is ever moved."""
    for number in itertools.count(1):
        name = wanted if number == 1 else f"{wanted}-{number}"
        held = repo.commit(f"refs/heads/{name}")
        if not held:
            repo.run("branch", "--", name, commit)
        if not held or _content(repo, held) == _content(repo, commit):
            break
    return name, held or commit


def _content(repo: Repo, commit: str) -> str:
    return repo.line("rev-parse", f"{commit}^{{tree}}", f"{commit}^@")


def require_clean(repo: Repo) -> None:
    """Backing out of a merge can lose uncommitted edits."""
    if repo.merge_heads() or repo.line("status", "--porcelain", "--untracked-files=no"):
        raise BoyscoutError("--merge needs a working tree with nothing uncommitted: commit or stash first")


def merge(repo: Repo, name: str, commit: str) -> str:
    """Merge the very commit that was judged. Returns what stood in the way, if anything did."""
    require_clean(repo)
    try:
        repo.run("merge", "--no-edit", "-m", f"Merge branch '{name}'", commit)
    except GitError as error:
        conflicts = repo.line("diff", "--name-only", "--diff-filter=U").split("\n")
        if repo.merge_heads():
            repo.run("merge", "--abort")
        return f"it conflicts in {', '.join(conflicts)}" if any(conflicts) else str(error)
    return ""
