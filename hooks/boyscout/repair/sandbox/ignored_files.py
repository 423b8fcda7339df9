"""Brings into a scratch copy the files that git ignores and tests need, with no way to write back to them."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from boyscout.git import Repo, fields
from boyscout.languages import word_set
from boyscout.llm.budget import Budget
from boyscout.repair.sandbox import overlays, virtualenvs

_PACKAGE_FOLDERS = ("node_modules", "vendor", ".yarn")
_GENERATED_FOLDERS = ("dist", "gen", "generated", "__generated__")
# A clean build removes these, as it does generated folders, and a mounted folder cannot be removed.
_BUILD_FOLDERS = ("build", "_build", "target", "out", "bin", "obj", "coverage", ".next", ".nuxt", ".output", ".gradle")
_BUILT_FILES = tuple(word_set(".py .pyi .so .pyd .dylib .go .rs .js .cjs .mjs .ts .h .jar Cargo.lock"))
_CACHE_FOLDERS = (".git", ".cache", ".tox", ".nox", "__pycache__")
# A folder with one of these holds a tool's cache, or a build that is tied to the real tree's path.
_CACHE_MARKS = ("CACHEDIR.TAG", "CMakeCache.txt", "build.ninja")
_LARGE_FILES = 2000
_LARGE_BYTES = 100 * 1024 * 1024


class Copier:
    """Copies paths from the real tree. A link is led to its counterpart in the copy, or cut if it has none."""

    def __init__(self, real: Path, copy: Path, budget: Budget) -> None:
        self._real = real
        self._copy = copy
        self._budget = budget

    def copy(self, path: str) -> None:
        source, target = self._real / path, self._copy / path
        if not source.is_dir():
            self._copy_file(source, target)
            return
        target.mkdir(parents=True, exist_ok=True)
        for entry in self._walk(source, skipped=_CACHE_FOLDERS):
            inside = self._counterpart(entry)
            if _is_link(entry):
                self._link(entry, path)
            elif entry.is_dir():
                os.makedirs(inside, exist_ok=True)
            elif entry.is_file():
                _copy_if_readable(entry.path, inside)

    def mount(self, path: str) -> None:
        source = self._real / path
        os.makedirs(self._copy / path)
        overlays.add(self._copy, source, self._copy / path)
        for entry in self._walk(source):
            if entry.is_symlink() and not self._stays_inside(entry):
                self._link(entry, path)
        # Launchers and caches in such a folder often name its real path.
        overlays.add(self._copy, source, source)

    def is_large(self, path: str) -> bool:
        source = self._real / path
        if not source.is_dir():
            return source.is_file() and source.stat().st_size > _LARGE_BYTES
        size = 0
        for count, entry in enumerate(self._walk(source)):
            size += entry.stat(follow_symlinks=False).st_size
            if count > _LARGE_FILES or size > _LARGE_BYTES:
                return True
        return False

    def _copy_file(self, source: Path, target: Path) -> None:
        self._budget.check_deadline()
        if target.is_dir():
            return
        target.unlink(missing_ok=True)
        if source.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            _copy_if_readable(source, target)

    def _walk(self, top: Path, skipped: tuple[str, ...] = ()) -> Iterator[os.DirEntry[str]]:
        """Unlike os.walk, this does not follow Windows junctions."""
        folders = [str(top)]
        while folders:
            self._budget.check_deadline()
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.name in skipped:
                        continue
                    yield entry
                    if entry.is_dir(follow_symlinks=False) and not _is_link(entry) and os.access(entry, os.R_OK):
                        folders.append(entry.path)

    def _counterpart(self, entry: os.DirEntry[str]) -> str:
        return f"{self._copy}{entry.path.removeprefix(str(self._real))}"

    def _stays_inside(self, link: os.DirEntry[str]) -> bool:
        destination = os.path.join(os.path.dirname(self._counterpart(link)), os.readlink(link))
        return os.path.normpath(destination).startswith(f"{self._copy}{os.sep}")

    def _link(self, link: os.DirEntry[str], top: str) -> None:
        inside = Path(self._counterpart(link))
        inside.parent.mkdir(parents=True, exist_ok=True)
        inside.unlink(missing_ok=True)
        destination = os.readlink(link) if self._stays_inside(link) else str(self._redirected(link, top))
        if sys.platform != "win32":
            inside.symlink_to(destination)
        elif link.is_dir():
            import _winapi

            # Any user may make a junction, but only to a folder that exists. A symbolic link takes a privilege.
            (inside.parent / destination).mkdir(parents=True, exist_ok=True)
            _winapi.CreateJunction(os.path.normpath(inside.parent / destination), str(inside))
        elif link.is_file():
            shutil.copy2(link.path, inside)

    def _redirected(self, link: os.DirEntry[str], top: str) -> Path:
        destination = Path(os.path.realpath(link))
        for real, copy in (((self._real / top).resolve(), self._copy / top), (self._real, self._copy)):
            if destination.is_relative_to(real):
                return copy / destination.relative_to(real)
        return self._copy.with_name(f"{self._copy.name}.cut")


def _copy_if_readable(source: str | Path, target: str | Path) -> None:
    """A development server's files come and go, and a container may have left files that only root can read."""
    with suppress(FileNotFoundError, PermissionError):
        shutil.copy2(source, target)


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":
        import stat

        return entry.is_symlink() or entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return entry.is_symlink()


def bring(repo: Repo, copy: Path, budget: Budget, dependencies_only: bool) -> list[str]:
    """Returns the paths that it brought."""
    copier = Copier(repo.root, copy, budget)
    brought = []
    for path in _listed(repo):
        source = repo.root / path
        is_dependency = source.name in _PACKAGE_FOLDERS + _GENERATED_FOLDERS or path.endswith(_BUILT_FILES)
        if _is_taken(copy / path):
            continue
        if virtualenvs.is_virtualenv(source):
            virtualenvs.lend(source, copy / path, copy, {"PATH": os.defpath, **os.environ})
        elif _is_cache(source) or not os.access(source, os.R_OK) or (dependencies_only and not is_dependency):
            continue
        elif not copier.is_large(path):
            copier.copy(path)
        elif source.is_dir() and source.name not in _BUILD_FOLDERS + _GENERATED_FOLDERS and overlays.can_mount(source):
            copier.mount(path)
        elif is_dependency:
            copier.copy(path)
        brought.append(path)
    return brought


def _is_taken(path: Path) -> bool:
    """The judged tree may hold a path that the working tree ignores, if it is another commit's."""
    return os.path.lexists(path) or any(folder.is_file() for folder in path.parents)


def _is_cache(folder: Path) -> bool:
    return folder.name in _CACHE_FOLDERS or any(os.path.exists(folder / mark) for mark in _CACHE_MARKS)


def _listed(repo: Repo) -> list[str]:
    """The ignored paths, of which none is inside another, and virtual environments that nobody ignored."""
    untracked = ("ls-files", "-z", "--others", "--exclude-standard", "--directory")
    names = fields(repo.run(*untracked, "--ignored"))
    names += [name for name in fields(repo.run(*untracked)) if virtualenvs.is_virtualenv(repo.root / name)]
    paths = sorted(set(map(PurePosixPath, names)))
    # git lists a folder and its content as well, when only the content is ignored.
    outer = {folder for path in paths for folder in path.parents}
    listed: list[PurePosixPath] = []
    for path in paths:
        if listed and path.is_relative_to(listed[-1]):
            continue
        if path not in outer or virtualenvs.is_virtualenv(repo.root / path) or _is_cache(repo.root / path):
            listed.append(path)
    return list(map(str, listed))
