"""Writes that a kill or a full disk cannot leave half done."""

from __future__ import annotations

import os
from pathlib import Path


def replace(target: Path, data: bytes, staging: Path | None = None, mode: int | None = None) -> None:
    """Write a file whole or not at all. `staging` is a folder on the same file system for the unfinished copy."""
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = (staging or target.parent) / f".{os.urandom(8).hex()}.tmp"
    try:
        unfinished.write_bytes(data)
        if mode is not None:
            unfinished.chmod(mode)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
