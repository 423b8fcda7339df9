"""Finds a project's Python environment, and lends it to a scratch copy so that no install can change it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from boyscout import shell
from boyscout.git import Repo
from boyscout.repair.sandbox import copies, overlays

SCRIPTS = "Scripts" if os.name == "nt" else "bin"
_USUAL_NAMES = (".venv", "venv", "env")
# These tools keep the environment outside the project. Each is known by its lock file.
_PATH_QUERIES = {"poetry.lock": ("poetry", "env", "info", "--path"), "Pipfile.lock": ("pipenv", "--venv")}
_QUERY_SECONDS = 20
_MOST_FILES_COPIED = 30_000
_MOST_BYTES_COPIED = 500 * 1024 * 1024
# The project's own Python runs this, since the layer must be of its version.
_CREATE_LAYER = """\
import sys
del sys.path[0]  # The working folder, whose modules could hide these.
import json, os, site, sysconfig, venv
venv.create(sys.argv[1], symlinks=os.name != "nt")
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps([user + site.getsitepackages(), sysconfig.get_path("scripts")]))
"""


def is_virtualenv(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg")


def find(projects: Sequence[Path], env: Mapping[str, str]) -> Path | None:
    """The environment of the first of these folders that has one, else the one that is active."""
    for project in projects:
        if found := _of_project(project, env):
            return found
    for entry in env["PATH"].split(os.pathsep):
        if entry and is_virtualenv(Path(entry).parent):
            return Path(entry).parent
    return None


def _of_project(project: Path, env: Mapping[str, str]) -> Path | None:
    for name in (env.get("UV_PROJECT_ENVIRONMENT"), *_USUAL_NAMES):
        if name and is_virtualenv(project / name):
            return project / name
    for lock_file, query in _PATH_QUERIES.items():
        if (project / lock_file).exists():
            answer = _output_of(query, project, env)
            if answer and is_virtualenv(Path(answer)):
                return Path(answer)
    return None


def _output_of(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> str:
    """The last line that a program prints, or nothing if it is missing or fails."""
    program = shutil.which(command[0], path=env["PATH"])
    if not program:
        return ""
    try:
        output = subprocess.check_output(
            [program, *command[1:]],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_QUERY_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(output).strip().rpartition("\n")[2]


def lend(repo: Repo, copy: Path, virtualenv: Path, target: Path, env: Mapping[str, str]) -> None:
    """Make `target` stand for a real virtual environment in the commands of a copy."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if overlays.can_mount(virtualenv):
        overlays.add(copy, virtualenv, virtualenv)
        target.symlink_to(virtualenv)
        return
    libraries = _create_layer(str(virtualenv / SCRIPTS / "python"), target, copy, env)
    if not libraries:
        return
    _copy_scripts(virtualenv, target)
    if not overlays.are_available():
        overlays.add(copy, virtualenv, target)
        libraries = [_copied(repo, copy, library, virtualenv, target) for library in libraries]
    _import_from(libraries, target)


def lend_global(target: Path, copy: Path, env: Mapping[str, str]) -> None:
    """The same for a Python that is in no virtual environment, such as conda's or the system's."""
    libraries = _create_layer("python", target, copy, env) or _create_layer("python3", target, copy, env)
    _import_from(libraries, target)


def _create_layer(python: str, layer: Path, copy: Path, env: Mapping[str, str]) -> list[Path]:
    """A layer is an empty environment that takes all installs. Returns the folders of the real one's packages."""
    # It runs in the copy, where pyenv finds the project's version.
    answer = _output_of((python, "-E", "-B", "-c", _CREATE_LAYER, str(layer)), copy, env)
    if not answer:
        return []
    libraries, scripts = json.loads(answer)
    _write_pip(layer)
    for folder in (*libraries, scripts):
        if os.access(folder, os.W_OK) and overlays.are_available():
            overlays.add(copy, Path(folder), Path(folder))
    return list(dict.fromkeys(Path(library).resolve() for library in libraries))


def _copied(repo: Repo, copy: Path, library: Path, virtualenv: Path, layer: Path) -> Path:
    """Return a copy of a folder of packages, since some write beside their own code, or else the folder itself."""
    if not library.is_dir() or not library.is_relative_to(virtualenv.resolve()):
        return library
    if copies.is_larger(library, _MOST_FILES_COPIED, _MOST_BYTES_COPIED):
        return library
    # Packages that are installed as links would be cut off.
    if any(entry.is_symlink() for entry in copies.walk(library)):
        return library
    target = (layer / library.relative_to(virtualenv.resolve())).with_name(f"real-{library.name}").resolve()
    copies.reuse(repo, copy, library, target)
    copies.Copier(library, target).copy(".")
    return target


def _import_from(libraries: Sequence[Path], layer: Path) -> None:
    lines = [f"import site; site.addsitedir({str(library)!a})\n" for library in libraries]
    for packages in site_packages(layer):
        # Python reads these files in order of name, and what is installed in the layer must come first.
        (packages / "~real.pth").write_text("".join(lines), encoding="ascii")


def site_packages(virtualenv: Path) -> list[Path]:
    return [*virtualenv.glob("lib/*/site-packages"), *virtualenv.glob("Lib/site-packages")]


def _write_pip(layer: Path) -> None:
    """The real `pip` program names the real Python, and would install there."""
    line = shell.line([str(layer / SCRIPTS / "python"), "-m", "pip"])
    for name in ("pip", "pip3"):
        if os.name == "nt":
            (layer / SCRIPTS / f"{name}.bat").write_text(f"@{line} %*\n", encoding="oem")
        else:
            (layer / SCRIPTS / name).write_bytes(os.fsencode(f'#!/bin/sh\nexec {line} "$@"\n'))
            (layer / SCRIPTS / name).chmod(0o755)


def _copy_scripts(virtualenv: Path, layer: Path) -> None:
    taken = {script.stem for script in (layer / SCRIPTS).iterdir()}
    for script in (virtualenv / SCRIPTS).iterdir():
        target = layer / SCRIPTS / script.name
        if not script.is_file() or target.exists() or (os.name == "nt" and script.name.partition(".")[0] in taken):
            continue
        target.write_bytes(_with_python_of(layer, script.read_bytes(), virtualenv))
        shutil.copymode(script, target)


def _with_python_of(layer: Path, script: bytes, virtualenv: Path) -> bytes:
    if not script.startswith(b"#!"):
        return script
    first_line, _, body = script.partition(b"\n")
    if b"python" not in first_line:
        return script.replace(os.fsencode(virtualenv.resolve()), os.fsencode(layer))
    # The shell and Python both read this header, which unlike a plain #! line may hold a long path with spaces.
    python = shell.line([str(layer / SCRIPTS / "python")])
    return os.fsencode(f"#!/bin/sh\n'''exec' {python} \"$0\" \"$@\"\n' '''\n") + body
