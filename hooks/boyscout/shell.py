"""Command lines that work when a person pastes them."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from boyscout.config import under_runner


def line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def own(*args: str) -> str:
    """A boyscout command. A runner keeps boyscout in an environment of its own, which is not on the user's PATH."""
    import shutil

    script = Path(sys.argv[0])
    if script.stem != "boyscout":
        return line([sys.executable, "-m", "boyscout", *args])
    return line(["boyscout" if shutil.which("boyscout") and not under_runner() else str(script.absolute()), *args])


def git(root: Path, *args: str) -> str:
    """A git command whose paths start at the root. git and the runners move there from wherever the user stands."""
    folders = (Path.cwd(), Path(os.environ.get("PWD") or root).resolve())
    at_root = not os.environ.get("GIT_PREFIX") and all(folder == root for folder in folders)
    return line(["git", *(() if at_root else ("-C", str(root))), *args])


def shown(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
