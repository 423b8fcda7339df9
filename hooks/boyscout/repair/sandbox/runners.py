"""Tells a project's test command from its files."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_PYTHON_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
_TAKES_FILES = re.compile(r"(jest|vitest|mocha|ava|node --test)( run)?( -[^\s&|;]*)*")


class Command(NamedTuple):
    line: str
    folder: str = "."
    tool: str = ""
    """Set where the command was detected, and is known well enough to be narrowed."""


def detect(root: Path, source: PurePosixPath, env: Mapping[str, str]) -> Command | None:
    """The command of the nearest project above a source file."""
    detector = next((detector for suffixes, detector in _DETECTORS if source.suffix in suffixes), None)
    for folder in source.parents if detector else ():
        if found := detector and detector(root / folder, env):
            return found._replace(folder=str(folder))
    return _pytest(root, env) if source.suffix == ".py" else None


def _python_project(folder: Path, env: Mapping[str, str]) -> Command | None:
    return _pytest(folder, env) if any((folder / name).exists() for name in _PYTHON_PROJECT) else None


def _pytest(folder: Path, env: Mapping[str, str]) -> Command | None:
    for _, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in ("node_modules", "venv")]
        if any(name.endswith("_test.py") or (name.startswith("test_") and name.endswith(".py")) for name in files):
            python = "python" if shutil.which("python", path=env["PATH"]) else "python3"
            return Command(f"{python} -m pytest -x -q", tool="pytest")
    return None


def _npm(folder: Path, _: Mapping[str, str]) -> Command | None:
    try:
        script = json.loads((folder / "package.json").read_bytes())["scripts"]["test"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if "no test specified" in str(script):
        return None
    return Command("npm test", tool="npm" if _TAKES_FILES.fullmatch(str(script)) else "")


def _go(folder: Path, _: Mapping[str, str]) -> Command | None:
    return Command("go test -failfast ./...", tool="go") if (folder / "go.mod").exists() else None


def _cargo(folder: Path, _: Mapping[str, str]) -> Command | None:
    return Command("cargo test --quiet") if (folder / "Cargo.toml").exists() else None


def _jvm(folder: Path, _: Mapping[str, str]) -> Command | None:
    def launcher(wrapper: str, tool: str) -> str:
        return os.path.join(".", wrapper) if (folder / wrapper).exists() else tool

    # The outermost build, since a module alone cannot find its siblings.
    if (folder / "pom.xml").exists() and not any((outer / "pom.xml").exists() for outer in _above(folder)):
        return Command(f"{launcher('mvnw', 'mvn')} -B -q test")
    if any(folder.glob("settings.gradle*")) or (any(folder.glob("build.gradle*")) and not _is_in_gradle_build(folder)):
        return Command(f"{launcher('gradlew', 'gradle')} --quiet test")
    return None


def _is_in_gradle_build(folder: Path) -> bool:
    return any(any(outer.glob("settings.gradle*")) for outer in _above(folder))


def _above(folder: Path) -> Iterator[Path]:
    """The folders around one, up to the root of its repository."""
    while not (folder / ".git").exists() and folder != folder.parent:
        folder = folder.parent
        yield folder


_DETECTORS = (
    ((".py",), _python_project),
    (SCRIPTS, _npm),
    ((".go",), _go),
    ((".rs",), _cargo),
    ((".java", ".kt"), _jvm),
)
