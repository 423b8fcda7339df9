"""Writes that a kill or a full disk cannot leave half done."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from pathlib import Path

_LOCK_SECONDS = 10


def replace(target: Path, data: bytes, mode: int | None = None) -> None:
    """Write a file whole or not at all."""
    # The cache calls this a few times for each source file, where pathlib would cost more than the write.
    folder = os.path.dirname(target) or "."
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    unfinished = os.path.join(folder, f".{os.urandom(8).hex()}.tmp")
    try:
        with open(unfinished, "wb") as stream:
            stream.write(data)
        if mode is not None:
            os.chmod(unfinished, mode)
        os.replace(unfinished, target)
    except BaseException:
        Path(unfinished).unlink(missing_ok=True)
        raise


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
