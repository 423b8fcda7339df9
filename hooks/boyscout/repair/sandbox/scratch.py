"""A stand-alone copy of the judged tree, with no hooks and no link back to the real one."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from boyscout.git import FILE_MODES, SUBMODULE_MODE, Repo, fields, git, neutral_environment
from boyscout.llm.budget import Budget
from boyscout.repair.sandbox import copies, ignored_files, overlays, virtualenvs
from boyscout.repair.task import Files, Rejected

_NO_SUCH_SETTING = 5
_BYTES_AS_THEY_ARE = "* -text -filter -ident -working-tree-encoding\n"


class Snapshot(NamedTuple):
    """The judged tree."""

    repo: Repo
    judged: Files
    """The judged files, exactly as they were judged: a checkout may convert line endings."""
    commit: str | None = None
    """None for the index."""
    with_working_files: bool = False


class Scratch:
    def __init__(self, snapshot: Snapshot, root: Path, budget: Budget, dependencies_only: bool) -> None:
        self.root = root
        self.real = snapshot.repo
        self._added: set[str] = set()
        self._export(snapshot, ignored_files.copier(self.real, root, budget))
        # Kept outside the copy, so that nothing a command does with git in there can mislead it.
        store = root.parent / f"{root.name}.git"
        env = {**neutral_environment(), "GIT_DIR": str(store), "GIT_WORK_TREE": str(root)}
        self._repo = Repo(root, store, store, env)
        self._base = self._commit()
        self.paths = frozenset(entry.path for entry in self._repo.entries(self._base))
        overlays.start_list(root)
        self._exclude(ignored_files.bring(self.real, root, budget, dependencies_only))
        self._lend_repository()

    def original(self, path: str) -> bytes | None:
        name = f"{self._base}:{path}"
        return self._repo.blobs([name]).get(name) if path in self.paths else None

    def mentioning(self, word: str) -> list[str]:
        """The files of the judged tree that hold a word."""
        found = self._repo.run("grep", "-lzIwF", "-e", word, self._base, ok=(0, 1))
        return [name.partition(":")[2] for name in fields(found)]

    def show(self, files: Files) -> None:
        """Make the copy hold the judged tree with these files, whatever was run in it before."""
        self.root.mkdir(exist_ok=True)
        self._repo.run("reset", "-q", "--hard", self._base)
        for path in self._added:
            (self.root / path).unlink(missing_ok=True)
        self._added = set(files) - self.paths
        self._write(files)

    def changes(self) -> dict[str, bytes]:
        """What a command made of the judged tree."""
        self._repo.run("add", "--all")
        edited = []
        for before, after in self._repo.staged(self._base):
            if before and (not after or after.path != before.path or after.mode not in FILE_MODES):
                raise Rejected(f"it deletes or renames {before.path}")
            if after and after.mode not in FILE_MODES:
                raise Rejected(f"it adds {after.path}, which is not a plain file")
            if after and (before or not _is_litter(after.path)):
                edited.append(after)
            elif after:
                # A reset would delete it, and a coding agent may keep its conversation there.
                self._repo.run("update-index", "--force-remove", "--", after.path)
        blobs = self._repo.blobs(entry.blob for entry in edited)
        return {entry.path: blobs.get(entry.blob, b"") for entry in edited}

    def _export(self, snapshot: Snapshot, copier: copies.Copier) -> None:
        repo = snapshot.repo
        self.root.mkdir()
        if snapshot.commit:
            repo = repo._replace(
                env={**os.environ, "GIT_INDEX_FILE": str(self.root.with_name(f"{self.root.name}.index"))}
            )
            repo.run("read-tree", snapshot.commit)
        repo.run("checkout-index", "--all", f"--prefix={self.root.as_posix()}/")
        self._export_skipped(repo)
        self._cut_links_that_leave()
        paths = [entry.path for entry in repo.entries(None) if entry.mode == SUBMODULE_MODE]
        if snapshot.with_working_files:
            paths += _working_files(repo)
        for path in paths:
            copier.copy(path)
        self._cut_links_that_leave()
        self._write(snapshot.judged)

    def _export_skipped(self, repo: Repo) -> None:
        """People mark a settings file `--skip-worktree` to hide their edits. A sparse checkout stays sparse."""
        marked = [entry[2:] for entry in fields(repo.run("ls-files", "-z", "-t")) if entry.startswith("S ")]
        missing = [path for path in marked if (repo.root / path).exists() and not (self.root / path).exists()]
        if missing:
            options = ("--ignore-skip-worktree-bits", "-z", "--stdin", f"--prefix={self.root.as_posix()}/")
            repo.run("checkout-index", *options, stdin=os.fsencode("\0".join(missing)))

    def _commit(self) -> str:
        git(self.root, "init", "-q", "--template=", env=self._repo.env)
        (self._repo.git_dir / "info").mkdir()
        (self._repo.git_dir / "info/attributes").write_text(_BYTES_AS_THEY_ARE, encoding="ascii")
        for setting, value in (("core.hooksPath", os.devnull), ("gc.auto", "0"), ("core.compression", "0")):
            self._repo.run("config", setting, value)
        self._repo.run("add", "--all", "--force")
        self._repo.run("commit", "-q", "--allow-empty", "-m", "The judged tree")
        return self._repo.line("rev-parse", "HEAD")

    def _lend_repository(self) -> None:
        """Tests and coding agents expect to stand in a repository. Theirs borrows its objects."""
        store, lent = self._repo.git_dir, self.root / ".git"
        self._repo.run("config", "--unset", "core.worktree", ok=(0, _NO_SUCH_SETTING))
        shutil.copytree(store, lent, ignore=shutil.ignore_patterns("objects"))
        (lent / "objects/info").mkdir(parents=True)
        (lent / "objects/info/alternates").write_bytes(os.fsencode(store / "objects") + b"\n")

    def _exclude(self, paths: list[str]) -> None:
        patterns = [re.sub(r"[\\*?\[ ]", r"\\\g<0>", f"/{path}\n") for path in paths]
        (self._repo.git_dir / "info/exclude").write_bytes(os.fsencode("".join(patterns)))

    def _cut_links_that_leave(self) -> None:
        for folder, folders, files in os.walk(self.root):
            for link in filter(os.path.islink, (os.path.join(folder, name) for name in (*folders, *files))):
                if not Path(os.path.realpath(link)).is_relative_to(self.root):
                    os.unlink(link)

    def _write(self, files: Files) -> None:
        for path, data in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(data)


def _working_files(repo: Repo) -> list[str]:
    """The edited and untracked files, but for those of a virtual environment that nobody ignored."""
    paths = fields(repo.run("ls-files", "-z", "--modified", "--others", "--exclude-standard"))
    folders = {folder for path in paths for folder in Path(path).parents[:-1]}
    environments = tuple(f"{each.as_posix()}/" for each in folders if virtualenvs.is_virtualenv(repo.root / each))
    return [path for path in paths if not path.startswith(environments)]


def _is_litter(path: str) -> bool:
    """Backups, hidden files and caches are left by tools, and are no part of a refactor."""
    return path.endswith((".bak", ".orig")) or any(part[:1] == "." or part == "__pycache__" for part in path.split("/"))


@contextmanager
def scratch_copy(snapshot: Snapshot, budget: Budget, dependencies_only: bool = False) -> Iterator[Scratch]:
    """`dependencies_only` leaves out ignored files such as `.env`, which a coding agent could send to its model."""
    with tempfile.TemporaryDirectory(prefix="boyscout-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve() / (snapshot.repo.root.name or "tree")
        try:
            yield Scratch(snapshot, root, budget, dependencies_only)
        finally:
            copies.keep(root)
