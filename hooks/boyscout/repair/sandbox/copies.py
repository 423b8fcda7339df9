"""Copies real files and folders for a scratch copy, so that nothing written there can reach the originals."""

from __future__ import annotations

import json
import os
import shutil
import stat
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from boyscout.git import Repo
from boyscout.values import digest

# The tests and `refactor_command` each have a scratch copy at the same time.
_KEPT_COPIES = 2


class Copier:
    """Copies paths from one tree to another.

    A link is led to its counterpart in the copy. If it has none, its file is copied, and its folder is cut off.
    """

    def __init__(
        self, real: Path, copy: Path, check_deadline: Callable[[], None] = lambda: None, skipped: Collection[str] = ()
    ) -> None:
        self._real = real
        self._copy = copy
        self._nowhere = copy.with_name(f"{copy.name}.cut")
        self._check_deadline = check_deadline
        self._skipped = skipped

    def copy(self, path: str) -> None:
        """Make the path the same in the copy. What is there already and still matches is left as it is."""
        source, target = self._real / path, self._copy / path
        self._check_deadline()
        if source.is_dir():
            target.mkdir(parents=True, exist_ok=True)
            folders = [str(source)]
            while folders:
                self._check_deadline()
                folders += self._copy_folder(folders.pop(), path)
        elif not target.is_dir():
            target.unlink(missing_ok=True)
            if source.is_file():
                target.parent.mkdir(parents=True, exist_ok=True)
                _copy_if_readable(str(source), str(target))

    def copy_links_that_leave(self, path: str) -> None:
        for entry in walk(self._real / path):
            self._check_deadline()
            if entry.is_symlink() and not self._stays_inside(entry):
                os.makedirs(os.path.dirname(self._counterpart(entry.path)), exist_ok=True)
                self._copy_link(entry, path)

    def _copy_folder(self, folder: str, top: str) -> list[str]:
        """Copy what is directly in a folder, and return the folders in it."""
        target = self._counterpart(folder)
        wanted = {entry.name: entry for entry in _entries(folder) if entry.name not in self._skipped}
        matching = set()
        for held in _entries(target):
            if held.name in wanted and _matches(wanted[held.name], held):
                matching.add(held.name)
            else:
                _remove(held)
        for name in wanted.keys() - matching:
            entry = wanted[name]
            if _is_link(entry):
                self._copy_link(entry, top)
            elif entry.is_dir():
                os.makedirs(os.path.join(target, name), exist_ok=True)
            elif entry.is_file():
                _copy_if_readable(entry.path, os.path.join(target, name))
        return [entry.path for entry in wanted.values() if _is_folder(entry)]

    def _counterpart(self, path: str) -> str:
        return f"{self._copy}{path.removeprefix(str(self._real))}"

    def _stays_inside(self, link: os.DirEntry[str]) -> bool:
        destination = os.path.join(os.path.dirname(self._counterpart(link.path)), os.readlink(link))
        return os.path.normpath(destination).startswith(f"{self._copy}{os.sep}")

    def _copy_link(self, link: os.DirEntry[str], top: str) -> None:
        inside = self._counterpart(link.path)
        destination = os.readlink(link) if self._stays_inside(link) else str(self._redirected(link, top))
        if destination == str(self._nowhere) and link.is_file():
            _copy_if_readable(link.path, inside)
        elif sys.platform != "win32":
            os.symlink(destination, inside)
        elif link.is_dir():
            import _winapi

            # Any user may make a junction, but only to a folder that exists. A symbolic link takes a privilege.
            folder = os.path.normpath(os.path.join(os.path.dirname(inside), destination))
            os.makedirs(folder, exist_ok=True)
            _winapi.CreateJunction(folder, inside)
        elif link.is_file():
            shutil.copy2(link.path, inside)

    def _redirected(self, link: os.DirEntry[str], top: str) -> Path:
        destination = Path(os.path.realpath(link))
        for real, copy in (((self._real / top).resolve(), self._copy / top), (self._real, self._copy)):
            if destination.is_relative_to(real):
                return copy / destination.relative_to(real)
        return self._nowhere


def walk(top: Path) -> Iterator[os.DirEntry[str]]:
    """Unlike os.walk, this does not follow Windows junctions."""
    folders = [str(top)]
    while folders:
        for entry in _entries(folders.pop()):
            yield entry
            if _is_folder(entry):
                folders.append(entry.path)


def is_larger(path: Path, most_files: int, most_bytes: int) -> bool:
    if not path.is_dir():
        return path.is_file() and path.stat().st_size > most_bytes
    size = 0
    for count, entry in enumerate(walk(path)):
        with suppress(FileNotFoundError):
            size += entry.stat(follow_symlinks=False).st_size
        if count > most_files or size > most_bytes:
            return True
    return False


def _entries(folder: str) -> list[os.DirEntry[str]]:
    """A development server's files come and go, and a container may have left some that only root can read."""
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, PermissionError):
        return []


def _copy_if_readable(source: str, target: str) -> None:
    with suppress(FileNotFoundError, PermissionError):
        shutil.copy2(source, target)


def _matches(real: os.DirEntry[str], held: os.DirEntry[str]) -> bool:
    if _is_link(real) or _is_link(held):
        return False
    if real.is_dir() or held.is_dir():
        return real.is_dir() and held.is_dir() and os.access(held, os.R_OK | os.W_OK | os.X_OK)
    try:
        ours, theirs = held.stat(), real.stat()
    except FileNotFoundError:
        return False
    # Some installers give all files one time of modification, so the copy must also be the younger file.
    return (
        ours.st_size == theirs.st_size
        and ours.st_mtime_ns == theirs.st_mtime_ns
        and ours.st_mode == theirs.st_mode
        and ours.st_ctime_ns > theirs.st_ctime_ns
    )


def _remove(entry: os.DirEntry[str]) -> None:
    if not _is_folder(entry):
        os.unlink(entry)
        return
    # A test may have left folders that are read-only.
    os.chmod(entry, stat.S_IRWXU)
    for inner in _entries(entry.path):
        _remove(inner)
    os.rmdir(entry)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and not _is_link(entry)


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":
        return entry.is_symlink() or entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return entry.is_symlink()


def reuse(repo: Repo, copy: Path, source: Path, target: Path) -> None:
    """Start `target` from an earlier run's copy of `source`, and have `keep` save it for the next run.

    Comparing a large folder is much quicker than copying it. The kept copy is moved, so no two runs share it.
    """
    kept = repo.git_dir / "boyscout/copies" / digest(str(source).removeprefix(str(repo.root)))[:8]
    target.parent.mkdir(parents=True, exist_ok=True)
    for number in range(_KEPT_COPIES):
        # There may be none, or it may be on another file system.
        with suppress(OSError):
            os.rename(kept / str(number), target)
            break
    with _list_of(copy).open("a", encoding="ascii") as file:
        print(json.dumps([str(target), str(kept)]), file=file)


def keep(copy: Path) -> None:
    """Save the reusable folders of a scratch copy that is about to be deleted."""
    if not _list_of(copy).exists():
        return
    for target, kept in map(json.loads, _list_of(copy).read_text(encoding="ascii").splitlines()):
        # A command may have put a link to the real folder in its place.
        if os.path.realpath(target) != target or not os.path.isdir(target):
            continue
        for number in range(_KEPT_COPIES):
            with suppress(OSError):
                os.makedirs(kept, mode=stat.S_IRWXU, exist_ok=True)
                os.rename(target, os.path.join(kept, str(number)))
                break


def _list_of(copy: Path) -> Path:
    return copy.parent / f"{copy.name}.reusable"
