"""Finds what git runs for a hook, and adds boyscout where husky, lefthook or `core.hooksPath` is in charge."""

from __future__ import annotations

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from boyscout.changes.callers import read_runner_config, runs_check
from boyscout.commands.init import editing, runners
from boyscout.git import Repo
from boyscout.values import BoyscoutError

_BIN_SETTING = "boyscout.bin"
# These files are committed, so they must not hold one machine's path.
_WITH_BIN = f'PATH="$PATH:$(git config {_BIN_SETTING})"'
_COMMENT = "# `boyscout init` records in git's config where boyscout is installed on this machine."
_LEFTHOOK_NAMES = ("lefthook", ".lefthook", ".config/lefthook")
_LEFTHOOK_SUFFIXES = (".yml", ".yaml", ".toml", ".json")
_EXECUTABLE = 0o755
_UNKNOWN_SUBCOMMAND = 129


class Step(NamedTuple):
    """A file that takes part in a hook, and the commands that it holds for it."""

    file: Path
    script: str


class Hook(NamedTuple):
    repo: Repo
    file: Path
    """The file that git runs."""

    @classmethod
    def find(cls, repo: Repo, name: str = "pre-commit") -> Hook:
        return cls(repo, repo.root / repo.line("rev-parse", "--git-path", "hooks") / name)

    def steps(self) -> list[Step]:
        """Whatever really runs when git calls this hook."""
        return [*self._configured_steps(), *self._file_steps()]

    def _configured_steps(self) -> list[Step]:
        """Since version 2.54 git also runs hooks from its config, and prek installs itself there."""
        steps = []
        for name in self.repo.line("hook", "list", self.file.name, ok=(0, 1, _UNKNOWN_SUBCOMMAND)).splitlines():
            command = self.repo.line("config", "--", f"hook.{name}.command", ok=(0, 1))
            steps.append(Step(self.repo.common_dir / "config", command))
        return steps

    def _file_steps(self) -> list[Step]:
        if not _is_executable(self.file):
            return []
        script = _text(self.file)
        steps = [Step(self.file, script)]
        # A runner moves the hook that it finds aside, and goes on calling it.
        legacy = self.file.with_suffix(".legacy")
        if runners.called_by(script) and _is_executable(legacy):
            steps.append(Step(legacy, _text(legacy)))
        if self._is_huskys() and (husky := self.husky_script()):
            steps.append(Step(husky, _text(husky)))
        if any("lefthook" in step.script for step in steps) and (lefthook := self.lefthook()):
            steps.append(lefthook)
        return steps

    def runner_config(self) -> Path | None:
        """The config of pre-commit or prek, if the hook starts one of them."""
        for step in self.steps():
            if runners.called_by(step.script) and not self._is_off_here(step):
                return runners.config_file(self.repo.root, step.script)
        return None

    def file_with_boyscout(self) -> Path | None:
        """The file through which this hook runs boyscout, if it does."""
        for step in self.steps():
            if runs_check(step.script) and not self._is_off_here(step):
                return step.file
        config = self.runner_config()
        return config if config and runners.has_entry(config) else None

    def _is_off_here(self, step: Step) -> bool:
        """Whether our line in the step still waits for `init` to be run in this clone."""
        if _BIN_SETTING not in step.script or self.repo.line("config", _BIN_SETTING, ok=(0, 1)):
            return False
        return self.is_shared() or not shutil.which("boyscout")

    def is_shared(self) -> bool:
        """Whether other repositories may use this hook too, as with a global `core.hooksPath`."""
        folder = self.file.parent.resolve()
        homes = (self.repo.root, self.repo.main_worktree(), self.repo.common_dir)
        return self.is_redirected() and not any(folder.is_relative_to(home) for home in homes)

    def is_redirected(self) -> bool:
        return bool(self.repo.line("config", "core.hooksPath", ok=(0, 1)))

    def is_managed(self) -> bool:
        return bool(self.is_redirected() or self.husky_script() or self.lefthook())

    def _is_huskys(self) -> bool:
        """husky points git at a generated folder `_`, whose scripts call those of the folder above."""
        return self.file.parent.name == "_"

    def husky_script(self) -> Path | None:
        if self._is_huskys():
            return self.file.parent.parent / self.file.name
        folder = self.repo.root / ".husky"
        return folder / self.file.name if folder.is_dir() and not self.is_redirected() else None

    def lefthook(self) -> Step | None:
        for name, suffix in product(_LEFTHOOK_NAMES, _LEFTHOOK_SUFFIXES):
            file = self.repo.root / f"{name}{suffix}"
            if file.is_file():
                return Step(file, "\n".join(_commands(read_runner_config(file).get(self.file.name))))
        return None

    def add(self, command: str) -> list[Path]:
        """Have the hook run a command, and return the files that this changed."""
        changed = []
        line = f"{_WITH_BIN} {command}"
        husky = self.husky_script()
        lefthook = None if self._is_huskys() else self.lefthook()
        if lefthook and not _runs_boyscout(lefthook.script):
            editing.add(lefthook.file, [self.file.name, "commands"], {"boyscout": {"run": line}})
            changed.append(lefthook.file)
        elif husky and not lefthook and not _runs_boyscout(_text(husky)):
            _insert(husky, f"{line} || exit")
            changed.append(husky)
        if self.file_with_boyscout():
            return changed
        # Either there is no manager, or it has yet to be installed in this clone and will then take over.
        if self.file.exists() and not _is_executable(self.file):
            raise BoyscoutError(f"git does not run {self.file}. Make it executable or remove it, and run `init` again")
        guard = f"! git config --local {_BIN_SETTING} >/dev/null || " if self.is_shared() else ""
        _insert(self.file, f"{guard}{line} || exit")
        # husky will generate its own file again.
        return changed if self._is_huskys() else [*changed, self.file]


def record_location(repo: Repo) -> None:
    """Note where boyscout and pre-commit are, so that a hook finds them while their environment is not active."""
    script = Path(sys.argv[0]).resolve()
    folder = script.parent if script.stem == "boyscout" else Path(sysconfig.get_path("scripts"))
    # The shell that runs hooks on Windows writes C:/x as /C/x in its PATH.
    repo.run("config", "--local", _BIN_SETTING, re.sub(r"^(\w):", r"/\1", folder.as_posix()))


def _runs_boyscout(script: str) -> bool:
    return runs_check(script) or bool(runners.called_by(script))


def _commands(node: Any) -> Iterator[str]:
    """Every `run` in a part of lefthook's config, however its jobs are grouped."""
    if isinstance(node, dict):
        if "run" in node:
            yield str(node["run"])
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _commands(child)


def _is_executable(file: Path) -> bool:
    return file.is_file() and os.access(file, os.X_OK)


def _text(file: Path) -> str:
    return file.read_bytes().decode("utf-8", "surrogateescape") if file.is_file() else ""


def _insert(file: Path, line: str) -> None:
    """Add a line before a script's first command. At its end, it could follow an `exit` or hide a failure."""
    if file.parent.exists() and not file.parent.is_dir():
        raise BoyscoutError(f"git's hooks are turned off: `core.hooksPath` is {file.parent}, which is not a folder")
    script = _text(file) or "#!/bin/sh\n"
    if "\0" in script or (script.startswith("#!") and not re.match(r"#!.*\b(?:ba|da|k|z)?sh\b", script)):
        raise BoyscoutError(f"{file} is not a shell script. Have it run `boyscout check`, and fail if that fails")
    ending = "\r\n" if "\r\n" in script else "\n"
    if not script.endswith("\n"):
        script += ending
    # Up to version 8, husky's scripts begin by loading husky.sh, which runs them a second time.
    heading = re.match(r"(?s:.*?husky\.sh.*?\n)|#!.*\n|", script)
    position = heading.end() if heading else 0
    editing.write(file, f"{script[:position]}{_COMMENT}{ending}{line}{ending}{script[position:]}", _EXECUTABLE)
