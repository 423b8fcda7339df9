"""Runs a command in a scratch copy, within a time limit, and leaves no process or temporary file behind."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from boyscout.repair.sandbox import overlays

_TAG = "BOYSCOUT_JOB"
_KEPT_OUTPUT = 4 * 1024 * 1024
_SWEEPS = 20
_PAUSE_SECONDS = 0.02


class Finished(NamedTuple):
    code: int | None
    """None if it ran out of time."""
    output: str
    seconds: float


def run(command: str, folder: Path, env: Mapping[str, str], seconds: float, stdin: str = "") -> Finished:
    """`folder` must be in a scratch copy: whatever starts there while the command runs is ended with it."""
    started = time.monotonic()
    # Files and not pipes, which a stray child could hold open or fill.
    with (
        tempfile.TemporaryDirectory(prefix="boyscout-", ignore_cleanup_errors=True) as temporary,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as output,
    ):
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)
        job = _Job(temporary, folder, frozenset(psutil.pids()))
        program = overlays.prepared(command, folder, temporary)
        process = subprocess.Popen(
            program,
            shell=isinstance(program, str),
            cwd=folder,
            env=job.marked(env),
            stdin=given,
            stdout=output,
            stderr=output,
        )
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            _end(process)
            job.end_strays()
        output.seek(max(0, output.seek(0, os.SEEK_END) - _KEPT_OUTPUT))
        return Finished(code, output.read().decode("utf-8", "replace"), time.monotonic() - started)


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        descendants = []
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.wait()
        _kill(descendants)


def _kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


class _Job(NamedTuple):
    temporary: str
    folder: Path
    earlier: frozenset[int]
    """The processes that were there before it."""

    def marked(self, env: Mapping[str, str]) -> dict[str, str]:
        own = {**dict.fromkeys((_TAG, "TMPDIR", "TEMP", "TMP"), self.temporary), "PWD": str(self.folder)}
        return {name: value for name, value in {**env, **own}.items() if name != "OLDPWD"}

    def end_strays(self) -> None:
        for _ in range(_SWEEPS):
            strays = self._strays()
            if not strays:
                return
            _kill(strays)
            time.sleep(_PAUSE_SECONDS)

    def _strays(self) -> list[psutil.Process]:
        strays: list[psutil.Process] = []
        for pid in set(psutil.pids()) - self.earlier:
            # One that has ended, or that is another user's, cannot be read and need not be.
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied, OSError):
                strays += filter(self._owns, [psutil.Process(pid)])
        return strays

    def _owns(self, process: psutil.Process) -> bool:
        """A daemon is nobody's descendant, but it keeps the tag in its environment, or the folder that it works in."""
        return process.environ().get(_TAG) == self.temporary or Path(process.cwd()).is_relative_to(self.folder)
