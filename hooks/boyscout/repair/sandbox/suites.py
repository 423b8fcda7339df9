"""Finds a project's tests, and runs them in a scratch copy."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from boyscout.git import Repo
from boyscout.repair.sandbox import environments, processes
from boyscout.repair.sandbox.processes import Finished
from boyscout.repair.sandbox.reporting import REPORTERS, Selection, TestResult
from boyscout.repair.sandbox.runners import SCRIPTS, Command, detect
from boyscout.syntax.secrets import masked_output

_SHOWN_OUTPUT = 3000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NAMES_A_FAILURE = re.compile(
    r"(?m)^\s*(?:FAILED |ERROR:? |--- FAIL|FAIL:?[ \t]+\S|not ok |\[ERROR\] |error(?:\[\w+\])?: ).*"
)
_NAMES_A_CAUSE = re.compile(r"(?m)^(?:E +|\s*)(\w[\w.]*(?:Error|Exception)\b(?: \[\w+\])?: .*|assert .*)|^E +(.*)")


class Report(NamedTuple):
    results: Mapping[str, TestResult]
    finished: Finished

    @property
    def failures(self) -> list[TestResult]:
        return [result for result in self.results.values() if result.passed is False]


class Suite(NamedTuple):
    commands: tuple[Command, ...]
    env: Mapping[str, str]

    @property
    def text(self) -> str:
        return " and ".join(f"`{command.line}`" for command in self.commands)

    @property
    def picks_tests(self) -> bool:
        return all(REPORTERS[command.tool].picks_tests for command in self.commands)

    def as_a_whole(self) -> Suite:
        return self._replace(commands=tuple(command._replace(tool="") for command in self.commands))

    def test_files(self, paths: Iterable[str]) -> list[str]:
        """Return those of the paths that a runner can be told to run."""
        return [path for path in paths if any(_takes(command, path) for command in self.commands)]

    def run(self, root: Path, seconds: float) -> Finished:
        """Run all of the tests."""
        return self.as_a_whole().report(root, Selection(()), seconds).finished

    def report(self, root: Path, selection: Selection, seconds: float) -> Report:
        results: dict[str, TestResult] = {}
        total = Finished(0, "", 0)
        for command in self.commands:
            own = selection._replace(files=[path for path in selection.files if _takes(command, path)])
            if not (own.files if REPORTERS[command.tool].needs_files else selection.with_commands):
                continue
            found, (code, output, took) = self._run(command, root, own, seconds - total.seconds)
            # Tests may share a name, and a test that passed may fail when it is cleaned up.
            for result in sorted(found, key=lambda result: result.passed is False):
                results[result.test] = result
            total = Finished(total.code if code == 0 else code, total.output + output, total.seconds + took)
            if code is None:
                break
        return Report(results, total)

    def _run(
        self, command: Command, root: Path, selection: Selection, seconds: float
    ) -> tuple[list[TestResult], Finished]:
        with tempfile.TemporaryDirectory(prefix="boyscout-", ignore_cleanup_errors=True) as folder:
            reporter = REPORTERS[command.tool](command, root, Path(folder))
            line, env = reporter.launch(selection, self.env)
            code, output, took = processes.run(line, root / command.folder, env, seconds)
            finished = Finished(code, _plain(output, root), took)
            results = [each._replace(cause=_plain(each.cause, root)) for each in reporter.read(finished.output)]
        if not command.tool:
            passed = None if code is None else code == 0
            results = [TestResult(f"`{command.line}`", passed, took, gist(finished) if code else "")]
        return results, finished


def _takes(command: Command, path: str) -> bool:
    is_inside = PurePosixPath(path).is_relative_to(command.folder)
    return is_inside and re.fullmatch(REPORTERS[command.tool].test_files, path) is not None


def _plain(output: str, root: Path) -> str:
    """vitest colours its output even when it is piped."""
    return _COLOUR.sub("", output).replace(str(root), ".")


def find(repo: Repo, root: Path, sources: Iterable[str], configured: str | None) -> Suite | None:
    """The configured command, or that of the nearest project above each source in the tree at `root`."""
    paths = tuple(sources)
    real_env = environments.without_model_keys(environments.of_project(repo, paths))
    env = environments.in_copy(real_env, repo, root, paths)
    if any(path.endswith(SCRIPTS) for path in paths):
        # Elsewhere, vitest and react-scripts watch for changes and never end.
        env["CI"] = "true"
        folders = {root / folder / "node_modules/.bin" for path in paths for folder in PurePosixPath(path).parents}
        env["PATH"] = os.pathsep.join([*map(str, sorted(folders, key=lambda path: -len(path.parts))), env["PATH"]])
    if configured:
        return Suite((Command(configured),), env)
    samples = sorted({PurePosixPath(path).with_stem("sample") for path in paths})
    commands = tuple(dict.fromkeys(filter(None, (detect(root, sample, real_env) for sample in samples))))
    return Suite(commands, env) if commands else None


def _masked_tail(finished: Finished) -> str:
    return masked_output(finished.output[-10 * _SHOWN_OUTPUT :])


def ending(finished: Finished) -> str:
    """The end of a command's output, fit to be shown or sent."""
    return _masked_tail(finished)[-_SHOWN_OUTPUT:].strip()


def gist(finished: Finished) -> str:
    """Return one line that says which test of a failed command failed, and why."""
    output = _masked_tail(finished)
    failure, cause = _NAMES_A_FAILURE.search(output), _NAMES_A_CAUSE.search(output)
    parts = [failure[0].strip()] if failure else []
    if cause and (why := (cause[1] or cause[2]).strip()) not in "".join(parts):
        parts.append(why)
    return ": ".join(parts) or output.strip().rpartition("\n")[2].strip() or f"exit code {finished.code}"
