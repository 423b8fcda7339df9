"""Finds a project's tests, and runs them in a scratch copy."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from shlex import join as posix_join
from typing import NamedTuple

from boyscout.git import Repo
from boyscout.loop import processes
from boyscout.loop.processes import Finished
from boyscout.redact import mask
from boyscout.scope.languages import is_test

_PYTHON_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
_SHOWN_OUTPUT = 3000

shell_line: Callable[[Sequence[str]], str] = subprocess.list2cmdline if os.name == "nt" else posix_join


class Command(NamedTuple):
    line: str
    folder: str = "."
    tool: str = ""
    """Set where the command was detected, and so is known well enough to be narrowed."""


class Suite(NamedTuple):
    commands: tuple[Command, ...]
    env: Mapping[str, str]
    sources: tuple[str, ...]

    @property
    def text(self) -> str:
        return " and ".join(f"`{command.line}`" for command in self.commands)

    def run(self, root: Path, seconds: float) -> Finished:
        # An editable install points at the real tree; whatever is on PYTHONPATH comes before it.
        leading = [*_import_roots(root, self.sources), *filter(None, [self.env.get("PYTHONPATH")])]
        env = {**self.env, "PYTHONPATH": os.pathsep.join(leading)}
        spent = Finished(0, "", 0)
        for command in self.commands:
            code, output, took = processes.run(command.line, root / command.folder, env, seconds - spent.seconds)
            spent = Finished(code, spent.output + output.replace(str(root), "."), spent.seconds + took)
            if code != 0:
                break
        return spent

    def narrowed(self, tests: Sequence[str]) -> Suite | None:
        """Only the given test files, or the Go packages of the sources; None where the runner is not one of those."""
        commands = []
        for command in self.commands:
            if command.tool == "pytest":
                targets = [path for path in tests if path.endswith(".py")]
            else:
                targets = [str(PurePosixPath(path).parent) for path in self.sources if command.tool == "go"]
            inside = [PurePosixPath(path) for path in targets if PurePosixPath(path).is_relative_to(command.folder)]
            if not inside:
                return None
            names = sorted({f"./{path.relative_to(command.folder)}" for path in inside})
            commands.append(command._replace(line=f"{command.line.removesuffix(' ./...')} {shell_line(names)}"))
        return self._replace(commands=tuple(commands))


def find(repo: Repo, root: Path, sources: Iterable[str], configured: str | None) -> Suite | None:
    """The configured command, or that of the nearest project above each source in the tree at `root`."""
    paths = tuple(sources)
    env = processes.without_model_keys(processes.project_environment(repo))
    samples = sorted({PurePosixPath(path).with_stem("sample") for path in paths})
    detected = [Command(configured)] if configured else [_detect(root, sample, env) for sample in samples]
    commands = tuple(dict.fromkeys(filter(None, detected)))
    return Suite(commands, env, paths) if commands else None


def ending(finished: Finished) -> str:
    """The end of a command's output, fit to be shown or sent."""
    return mask(finished.output[-10 * _SHOWN_OUTPUT :])[-_SHOWN_OUTPUT:].strip()


def _import_roots(root: Path, sources: Iterable[str]) -> list[str]:
    roots = []
    for source in (path for path in sources if path.endswith(".py") and not is_test(path)):
        folders = [root / folder for folder in PurePosixPath(source).parents]
        packages = [folder for folder in folders if (folder / "__init__.py").exists() and folder != root]
        roots += [packages[-1].parent] if packages else []
        roots += [folder for folder in folders if folder.name == "src"]
    return [str(folder) for folder in dict.fromkeys([*roots, root / "src", root]) if folder.is_dir()]


def _detect(root: Path, source: PurePosixPath, env: Mapping[str, str]) -> Command | None:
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
    return None if "no test specified" in str(script) else Command("npm test")


def _go(folder: Path, _: Mapping[str, str]) -> Command | None:
    return Command("go test -failfast ./...", tool="go") if (folder / "go.mod").exists() else None


def _cargo(folder: Path, _: Mapping[str, str]) -> Command | None:
    return Command("cargo test --quiet") if (folder / "Cargo.toml").exists() else None


def _jvm(folder: Path, _: Mapping[str, str]) -> Command | None:
    def launcher(wrapper: str, tool: str) -> str:
        return os.path.join(".", wrapper) if (folder / wrapper).exists() else tool

    # The outermost build, since a module alone cannot find its siblings.
    if (folder / "pom.xml").exists() and not (folder.parent / "pom.xml").exists():
        return Command(f"{launcher('mvnw', 'mvn')} -B -q test")
    if any(folder.glob("settings.gradle*")) or (any(folder.glob("build.gradle*")) and (folder / ".git").exists()):
        return Command(f"{launcher('gradlew', 'gradle')} --quiet test")
    return None


_DETECTORS = (
    ((".py",), _python_project),
    ((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), _npm),
    ((".go",), _go),
    ((".rs",), _cargo),
    ((".java", ".kt"), _jvm),
)
