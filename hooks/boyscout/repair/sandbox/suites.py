"""Finds a project's tests, and runs them in a scratch copy."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from boyscout import shell
from boyscout.git import Repo
from boyscout.repair.sandbox import environments, processes
from boyscout.repair.sandbox.processes import Finished
from boyscout.repair.sandbox.runners import SCRIPTS, Command, detect
from boyscout.syntax.secrets import masked_output

_SHOWN_OUTPUT = 3000
_NAMES_A_FAILURE = re.compile(
    r"(?m)^\s*(?:FAILED |ERROR |--- FAIL|FAIL[ \t]+\S|not ok |\[ERROR\] |error(?:\[\w+\])?: ).*"
)
_TEST_FILES = {"pytest": r"(.*/)?(test_[^/]*|[^/]*_test)\.py", "npm": r".*\.[cm]?[jt]sx?"}


class Suite(NamedTuple):
    commands: tuple[Command, ...]
    env: Mapping[str, str]
    sources: tuple[str, ...]

    @property
    def text(self) -> str:
        return " and ".join(f"`{command.line}`" for command in self.commands)

    def run(self, root: Path, seconds: float) -> Finished:
        spent = Finished(0, "", 0)
        for command in self.commands:
            code, output, took = processes.run(command.line, root / command.folder, self.env, seconds - spent.seconds)
            spent = Finished(code, spent.output + output.replace(str(root), "."), spent.seconds + took)
            if code != 0:
                break
        return spent

    def narrowed(self, tests: Sequence[str]) -> Suite | None:
        """Only the given test files, or the Go packages of the sources; None where the runner cannot be told so."""
        commands = []
        for command in self.commands:
            targets = map(PurePosixPath, self._targets(command.tool, tests))
            inside = [path.relative_to(command.folder) for path in targets if path.is_relative_to(command.folder)]
            if not inside:
                return None
            line = command.line.removesuffix(" ./...") + (" --" if command.line == "npm test" else "")
            commands.append(command._replace(line=f"{line} {shell.line(sorted({f'./{path}' for path in inside}))}"))
        return self._replace(commands=tuple(commands))

    def _targets(self, tool: str, tests: Sequence[str]) -> list[str]:
        if tool == "go":
            return [str(PurePosixPath(path).parent) for path in self.sources if path.endswith(".go")]
        return [path for path in tests if tool and re.fullmatch(_TEST_FILES[tool], path)]


def find(repo: Repo, root: Path, sources: Iterable[str], configured: str | None) -> Suite | None:
    """The configured command, or that of the nearest project above each source in the tree at `root`."""
    paths = tuple(sources)
    env = environments.without_model_keys(environments.of_project(repo, paths))
    env = environments.in_copy(env, repo.root, root, paths)
    if any(path.endswith(SCRIPTS) for path in paths):
        # Elsewhere, vitest and react-scripts watch for changes and never end.
        env["CI"] = "true"
    if configured:
        return Suite((Command(configured),), env, paths)
    samples = sorted({PurePosixPath(path).with_stem("sample") for path in paths})
    commands = tuple(dict.fromkeys(filter(None, (detect(root, sample, env) for sample in samples))))
    return Suite(commands, env, paths) if commands else None


def _masked_tail(finished: Finished) -> str:
    return masked_output(finished.output[-10 * _SHOWN_OUTPUT :])


def ending(finished: Finished) -> str:
    """The end of a command's output, fit to be shown or sent."""
    return _masked_tail(finished)[-_SHOWN_OUTPUT:].strip()


def gist(finished: Finished) -> str:
    """The one line of a failed command's output that says most."""
    named = _NAMES_A_FAILURE.search(_masked_tail(finished))
    return (named[0] if named else ending(finished).rpartition("\n")[2]).strip() or f"exit code {finished.code}"
