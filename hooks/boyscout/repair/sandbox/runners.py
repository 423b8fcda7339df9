"""Tells a project's test command from its files."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_PYTHON_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "manage.py")
_PYTEST_SETTINGS = ("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py")
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_OTHER_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun)(?: run)? ([\w:.-]+)")
_SCRIPT_RUNNER = re.compile(
    r"(?:(?:cross-env|\w+=(?:'[^']*'|\"[^\"]*\"|\S*)) +)*(?:npx +)?"
    r"(?P<tool>vitest|jest|mocha|(?:node|tsx)(?= .*(?<!\S)--test(?!\S)))(?: [^|;&<>]*)?"
)
_CHECKERS = ("tsc", "vue-tsc", "svelte-check", "eslint", "oxlint", "biome", "prettier", "xo", "standard")

Tool = Literal["", "pytest", "unittest", "django", "vitest", "jest", "mocha", "node", "go", "cargo"]


class Command(NamedTuple):
    line: str
    """Runs all of the tests."""
    folder: str = "."
    tool: Tool = ""
    """The test runner, where it can be told which tests to run and can report on each."""
    tool_line: str = ""
    """Starts that runner alone, where `line` does more."""
    may_build: bool = False
    """Whether `line` first does something that the tests may need."""


def detect(root: Path, source: PurePosixPath, env: Mapping[str, str]) -> Command | None:
    """Return the command of the nearest project above a source file."""
    detector = next((detector for suffixes, detector in _DETECTORS if source.suffix in suffixes), None)
    if detector is None:
        return None
    for folder in source.parents:
        if found := detector(root / folder, env):
            return found._replace(folder=str(folder))
    return _python_tests(root, env) if source.suffix == ".py" else None


def _python_project(folder: Path, env: Mapping[str, str]) -> Command | None:
    return _python_tests(folder, env) if any((folder / name).exists() for name in _PYTHON_PROJECT) else None


def _python_tests(folder: Path, env: Mapping[str, str]) -> Command | None:
    tests = list(_python_test_files(folder))
    if not tests:
        return None
    python = "python" if shutil.which("python", path=env["PATH"]) else "python3"
    if (folder / "manage.py").exists() and not _uses_pytest_django(folder):
        return Command(f"{python} manage.py test --noinput", tool="django")
    is_collected = any(test.name != "tests.py" for test in tests) or _mentions(folder, b"python_files")
    needs_pytest = not any(b"unittest" in test.read_bytes() for test in tests)
    if is_collected and (needs_pytest or _has_pytest(env)):
        return Command(f"{python} -m pytest -x -q", tool="pytest")
    is_loose = (folder / "tests").is_dir() and not (folder / "tests/__init__.py").exists()
    return Command(f"{python} -m unittest{' discover -s tests' if is_loose else ''}", tool="unittest")


def _python_test_files(top: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in ("node_modules", "venv")]
        yield from (Path(folder, name) for name in files if re.fullmatch(r"(test_.*|.*_test|tests)\.py", name))


def _has_pytest(env: Mapping[str, str]) -> bool:
    python = shutil.which("python", path=env["PATH"]) or shutil.which("python3", path=env["PATH"]) or ""
    path = str(Path(python).parent) if env.get("VIRTUAL_ENV") else env["PATH"]
    return shutil.which("pytest", path=path) is not None


def _uses_pytest_django(folder: Path) -> bool:
    return _mentions(folder, b"DJANGO_SETTINGS_MODULE") or _mentions(folder, b"--ds")


def _mentions(folder: Path, setting: bytes) -> bool:
    return any((folder / name).is_file() and setting in (folder / name).read_bytes() for name in _PYTEST_SETTINGS)


def _package(folder: Path, env: Mapping[str, str]) -> Command | None:
    scripts = _manifest(folder).get("scripts")
    script = scripts.get("test") if isinstance(scripts, dict) else None
    if not isinstance(scripts, dict) or not isinstance(script, str) or "no test specified" in script:
        return None
    homes = [folder, *_above(folder)]
    manager = _package_manager(homes)
    if any((home / ".pnp.cjs").exists() for home in homes):
        # Yarn's map of the packages holds paths that start from the real folder.
        return Command("yarn install --immutable && yarn test")
    line = f"{manager} {'run ' if manager == 'bun' else ''}test"
    if not shutil.which(manager, path=env["PATH"]):
        line = " && ".join(filter(None, (scripts.get("pretest"), script)))
    steps = [*_steps(scripts, "pretest"), *_steps(scripts, "test")]
    tools: dict[str, Tool] = {"vitest": "vitest", "jest": "jest", "mocha": "mocha"}
    for place, step in enumerate(steps):
        if runner := _SCRIPT_RUNNER.fullmatch(step):
            may_build = not all(map(_only_checks, steps[:place]))
            return Command(line, tool=tools.get(runner["tool"], "node"), tool_line=step, may_build=may_build)
    return Command(line)


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / "package.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def _package_manager(homes: list[Path]) -> str:
    """A package of a workspace takes it from the folders above."""
    for home in homes:
        manifest = _manifest(home)
        declared = json.dumps([manifest.get("packageManager"), manifest.get("devEngines")])
        if named := re.search(r'"(pnpm|yarn|npm)["@]', declared):
            return named[1]
        for name, manager in _LOCK_FILES.items():
            if (home / name).exists():
                return manager
    return "npm"


def _steps(scripts: Mapping[str, Any], name: str) -> Iterator[str]:
    """The commands of a script, with those of the scripts that it calls."""
    others = {other: line for other, line in scripts.items() if other != name}
    for step in filter(None, map(str.strip, str(scripts.get(name, "")).split("&&"))):
        called = _OTHER_SCRIPT.fullmatch(step)
        if called and called[1] in others:
            yield from _steps(others, called[1])
        else:
            yield step


def _only_checks(step: str) -> bool:
    program, *options = step.split()
    return program in _CHECKERS and (program != "tsc" or "--noEmit" in options)


def _go(folder: Path, _: Mapping[str, str]) -> Command | None:
    return Command("go test -failfast ./...", tool="go", tool_line="go test") if (folder / "go.mod").exists() else None


def _cargo(folder: Path, _: Mapping[str, str]) -> Command | None:
    if not (folder / "Cargo.toml").exists():
        return None
    return Command("cargo test --quiet", tool="cargo", tool_line="cargo test")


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
    (SCRIPTS, _package),
    ((".go",), _go),
    ((".rs",), _cargo),
    ((".java", ".kt"), _jvm),
)
