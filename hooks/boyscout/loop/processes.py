"""Runs a project's commands: in its own environment, within a time limit, and leaving no process behind."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from boyscout.git import Repo, detached_environment

_TAG = "BOYSCOUT_JOB"
_KEPT_OUTPUT = 4 * 1024 * 1024
_SWEEPS = 5
_SCRIPTS = "Scripts" if os.name == "nt" else "bin"
_HOOK_ENVIRONMENT_MARKS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
_MODEL_PROVIDERS = ("OPENAI_", "AZURE_OPENAI_", "ANTHROPIC_", "CLAUDE_", "GEMINI_", "OPENROUTER_", "CODEX_")


class Finished(NamedTuple):
    code: int | None
    """None if it ran out of time."""
    output: str
    seconds: float


def project_environment(repo: Repo) -> dict[str, str]:
    """The user's environment, without what git and the hook's runner put into it."""
    env = {name: value for name, value in detached_environment().items() if not name.startswith(("PRE_COMMIT", "PREK"))}
    path = env.get("PATH", "").split(os.pathsep)
    if any(Path(sys.prefix, mark).exists() for mark in _HOOK_ENVIRONMENT_MARKS):
        path = [entry for entry in path if Path(entry).parent.resolve() != Path(sys.prefix).resolve()]
        env.pop("VIRTUAL_ENV", None)
    own = (root / name for root in (repo.root, repo.main_worktree()) for name in (".venv", "venv", "env"))
    active = (Path(entry).parent for entry in path if entry)
    if venv := next((folder for folder in (*own, *active) if (folder / "pyvenv.cfg").exists()), None):
        env["VIRTUAL_ENV"] = str(venv)
        path.insert(0, str(venv / _SCRIPTS))
    # Python would take a stale .pyc for an edit of the same size within the same second.
    return {**env, "PATH": os.pathsep.join(path), "PYTHONDONTWRITEBYTECODE": "1"}


def without_model_keys(env: Mapping[str, str]) -> dict[str, str]:
    key = env.get("OPENAI_API_KEY")
    hidden = (*_MODEL_PROVIDERS, "BOYSCOUT_")
    return {name: value for name, value in env.items() if not name.startswith(hidden) and value != key}


def run(command: str, folder: Path, env: Mapping[str, str], seconds: float, stdin: str = "") -> Finished:
    tag = os.urandom(8).hex()
    environment = {**env, _TAG: tag, "PWD": str(folder)}
    environment.pop("OLDPWD", None)
    started = time.monotonic()
    # Files and not pipes, which a stray child could hold open or fill.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)
        process = subprocess.Popen(
            command, shell=True, cwd=folder, env=environment, stdin=given, stdout=output, stderr=output
        )
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            _end_all(process, tag)
        output.seek(max(0, output.seek(0, os.SEEK_END) - _KEPT_OUTPUT))
        return Finished(code, output.read().decode("utf-8", "replace"), time.monotonic() - started)


def _end_all(process: subprocess.Popen[bytes], tag: str) -> None:
    """A daemon is no longer a descendant, but it still carries the tag in its environment."""
    doomed = []
    if process.poll() is None:
        with suppress(psutil.Error):
            doomed = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.wait()
    for _ in range(_SWEEPS):
        doomed += [other for other in psutil.process_iter() if _carries(other, tag)]
        if not doomed:
            return
        while doomed:
            with suppress(psutil.Error):
                doomed.pop().kill()


def _carries(process: psutil.Process, tag: str) -> bool:
    try:
        return process.environ().get(_TAG) == tag
    except (psutil.Error, OSError):
        return False
