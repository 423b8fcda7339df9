"""A stand-alone copy of the judged tree, with no hooks and no link back to the real one."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from boyscout.git import FILE_MODES, SUBMODULE_MODE, Repo, fields, git, neutral_environment
from boyscout.llm.budget import Budget
from boyscout.repair.task import Files, Rejected

_DEPENDENCY_FOLDERS = ("node_modules", "vendor", "dist", "gen", "generated", "__generated__")
_BUILT_FILES = (".py", ".pyi", ".so", ".pyd", ".dylib", ".go", ".rs", ".js", ".ts", ".h", ".jar", "Cargo.lock")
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
    def __init__(self, snapshot: Snapshot, root: Path, budget: Budget) -> None:
        self.root = root
        self._budget = budget
        self._added: set[str] = set()
        self._export(snapshot)
        # Kept outside the copy, so that nothing a command does with git in there can mislead it.
        store = root.parent / f"{root.name}.git"
        env = {**neutral_environment(), "GIT_DIR": str(store), "GIT_WORK_TREE": str(root)}
        self._repo = Repo(root, store, store, env)
        self._base = self._commit()
        self.paths = frozenset(entry.path for entry in self._repo.entries(self._base))
        self._bring_dependencies(snapshot.repo)
        self._cut_links_that_leave()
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

    def _export(self, snapshot: Snapshot) -> None:
        repo = snapshot.repo
        self.root.mkdir()
        if snapshot.commit:
            repo = repo._replace(
                env={**os.environ, "GIT_INDEX_FILE": str(self.root.with_name(f"{self.root.name}.index"))}
            )
            repo.run("read-tree", snapshot.commit)
        repo.run("checkout-index", "--all", f"--prefix={self.root.as_posix()}/")
        self._cut_links_that_leave()
        if snapshot.with_working_files:
            self._copy(repo.root, fields(repo.run("ls-files", "-z", "--modified", "--others", "--exclude-standard")))
        self._copy(repo.root, (entry.path for entry in repo.entries(None) if entry.mode == SUBMODULE_MODE))
        self._cut_links_that_leave()
        self._write(snapshot.judged)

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

    def _bring_dependencies(self, repo: Repo) -> None:
        """Copies, since a link would let a test write into the real ones."""
        ignored = fields(repo.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))
        needed = [p for p in ignored if p.endswith(_BUILT_FILES) or p.rstrip("/").split("/")[-1] in _DEPENDENCY_FOLDERS]
        needed = [path for path in needed if path not in self.paths and not _is_litter(path)]
        self._copy(repo.root, needed)
        (self._repo.git_dir / "info/exclude").write_bytes(os.fsencode("".join(f"/{path}\n" for path in needed)))

    def _copy(self, source: Path, paths: Iterable[str]) -> None:
        for path in paths:
            target = self.root / path
            if (source / path).is_dir() and not (source / path / "pyvenv.cfg").exists():
                skip = shutil.ignore_patterns(".git", ".cache")
                shutil.copytree(source / path, target, True, skip, self._copy_file, dirs_exist_ok=True)
            elif not target.is_dir():
                target.unlink(missing_ok=True)
                if (source / path).is_file():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    self._copy_file(source / path, target)

    def _copy_file(self, source: str | Path, target: str | Path) -> None:
        self._budget.check_deadline()
        shutil.copy2(source, target)

    def _cut_links_that_leave(self) -> None:
        for folder, folders, files in os.walk(self.root):
            for link in filter(os.path.islink, (os.path.join(folder, name) for name in (*folders, *files))):
                if not Path(os.path.realpath(link)).is_relative_to(self.root):
                    os.unlink(link)

    def _write(self, files: Files) -> None:
        for path, data in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(data)


def _is_litter(path: str) -> bool:
    """What tools leave lying about."""
    return path.endswith((".bak", ".orig")) or any(part[:1] == "." or part == "__pycache__" for part in path.split("/"))


@contextmanager
def scratch_copy(snapshot: Snapshot, budget: Budget) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="boyscout-", ignore_cleanup_errors=True) as folder:
        yield Scratch(snapshot, Path(folder).resolve() / (snapshot.repo.root.name or "tree"), budget)
