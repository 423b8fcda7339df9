"""Writes that a kill or a full disk cannot leave half done."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from pathlib import Path

_LOCK_SECONDS = 10


def replace(target: Path, data: bytes, mode: int | None = None) -> None:
    """Write a file whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.parent / f".{os.urandom(8).hex()}.tmp"
    try:
        unfinished.write_bytes(data)
        if mode is not None:
            unfinished.chmod(mode)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def locked(target: Path, seconds: float = _LOCK_SECONDS) -> AbstractContextManager[object]:
    """A lock that the system lets go of when its holder dies."""
    from filelock import FileLock

    return FileLock(f"{target}.lock", timeout=seconds)


def ignored_folder(worktree: Path) -> Path:
    """boyscout's folder in a worktree, which ignores itself."""
    folder = worktree / ".boyscout"
    if folder.is_symlink():
        raise OSError(f"{folder} is a symbolic link, which boyscout does not write through")
    if not (folder / ".gitignore").exists():
        replace(folder / ".gitignore", b"*\n")
    return folder
