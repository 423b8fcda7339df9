"""Command lines that work when a person pastes them.

Paths get forward slashes, which every shell on Windows takes. Git Bash would read a backslash as an escape.
"""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path, PurePath

from boyscout.config import in_ci, under_runner


def line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def own(*args: str) -> str:
    """A boyscout command. One that is printed in CI is for another machine, so it has no path."""
    script = Path(sys.argv[0])
    if in_ci() or (script.stem == "boyscout" and _is_on_users_path()):
        return line(["boyscout", *args])
    if script.stem == "boyscout":
        return line([script.absolute().as_posix(), *args])
    return line([Path(sys.executable).as_posix(), "-m", "boyscout", *args])


def _is_on_users_path() -> bool:
    """A runner puts its own environment on the PATH. The hook line that `init` writes appends boyscout's folder."""
    import shutil

    folders = os.get_exec_path()[:-1]
    return not under_runner() and bool(shutil.which("boyscout", path=os.pathsep.join(folders)))


def git(root: Path, *args: str) -> str:
    """A git command whose paths start at the root. git and the runners move there from wherever the user stands."""
    users_folder = Path(os.environ.get("PWD") or root).resolve()
    if Path.cwd() == users_folder == root and not os.environ.get("GIT_PREFIX"):
        return line(["git", *args])
    return line(["git", "-C", root.as_posix(), *args])


def shown(path: PurePath, root: PurePath) -> str:
    """A path as a person would type it at the root."""
    if path.is_relative_to(root):
        path = path.relative_to(root)
    return path.as_posix()
