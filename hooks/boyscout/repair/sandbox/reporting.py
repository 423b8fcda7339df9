"""Tells each known test runner which tests to run, and reads its result for each test."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar, NamedTuple

from boyscout import shell
from boyscout.assets import TEMPLATES
from boyscout.repair.sandbox.runners import Command


class Selection(NamedTuple):
    """Which tests to run. A test is named `path::name`. Runners that cannot pick single tests run whole files."""

    files: Sequence[str]
    first: Sequence[str] = ()
    only_first: bool = False
    done: Sequence[str] = ()
    """The tests that need not run again."""
    interrupted: Sequence[str] = ()
    """The tests that an earlier run had no time to finish, which go last."""
    seconds: float | None = None
    """How long the tests may run once they are loaded, where the runner can stop early."""
    with_commands: bool = True
    """Whether to also run the commands that cannot be given files."""


class TestResult(NamedTuple):
    test: str
    passed: bool | None
    """None if the time ran out."""
    seconds: float = 0
    cause: str = ""


class Reporter:
    """Runs a command as it is. It counts as one test, which its exit code decides."""

    test_files: ClassVar[str] = "(?!)"
    picks_tests: ClassVar[bool] = False
    needs_files: ClassVar[bool] = False

    def __init__(self, command: Command, root: Path, folder: Path) -> None:
        self.command = command
        self.root = root
        self.folder = folder
        """An empty folder for the files that the runner is given, and those that it writes."""
        self.results_file = folder / "results"

    def launch(self, selection: Selection, env: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        return self.command.line, env

    def read(self, output: str) -> Iterable[TestResult]:
        return ()

    def _arguments(self, files: Iterable[str]) -> list[str]:
        return [f"./{PurePosixPath(path).relative_to(self.command.folder)}" for path in files]

    def _written(self) -> str:
        return self.results_file.read_text(encoding="utf-8", errors="replace") if self.results_file.exists() else ""


def name_of_test(path: str, function: str) -> str:
    return f"{path}::{function.replace('.', '::')}"


def is_command(test: str) -> bool:
    """A command that runs whole counts as one test, whose name is its line in backticks."""
    return test.startswith("`")


def short_name(test: str) -> str:
    return test.removesuffix("::").removeprefix(".::")


def from_root(test: str, root: Path) -> str:
    """JavaScript runners name a test's file by its full path."""
    path, separator, name = test.partition("::")
    file = Path(path.removeprefix("file://"))
    return f"{file.relative_to(root).as_posix()}{separator}{name}" if file.is_relative_to(root) else test


def _json_lines(text: str) -> Iterator[dict[str, Any]]:
    for line in text.split("\n"):
        # A runner that was stopped may leave half a line.
        with suppress(ValueError):
            if line.startswith("{"):
                yield json.loads(line)


class _Python(Reporter):
    test_files = r"(.*/)?(test[^/]*|[^/]*_tests?)\.py"
    picks_tests = needs_files = True

    def launch(self, selection: Selection, env: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        shutil.copy(TEMPLATES / "probes/boyscout_recorder.py", self.folder)
        plan = {**selection._asdict(), "root": str(self.root), "results": str(self.results_file)}
        (self.folder / "plan.json").write_text(json.dumps(plan), encoding="utf-8")
        path = os.pathsep.join(filter(None, (env.get("PYTHONPATH"), str(self.folder))))
        arguments = {
            "pytest": "pytest -q --tb=short --maxfail=0 --continue-on-collection-errors -p boyscout_recorder",
            "unittest": "boyscout_recorder unittest",
            "django": "boyscout_recorder manage.py test --noinput",
        }
        return f"{self.command.line.split()[0]} -m {arguments[self.command.tool]}", {**env, "PYTHONPATH": path}

    def read(self, output: str) -> Iterator[TestResult]:
        entries = list(_json_lines(self._written()))
        skipped = {entry["skipped"] for entry in entries if "skipped" in entry}
        for entry in entries:
            # A test is noted as it starts, with no result, and again as it ends.
            if "test" in entry and (entry["passed"] is not None or entry["test"] not in skipped):
                yield TestResult(**entry)


class _Pytest(_Python):
    # pytest decides by its own settings which of these hold tests, doctests included.
    test_files = r".*\.py"


class _Jest(Reporter):
    test_files = r".*[._-](test|spec)\.[cm]?[jt]sx?|(.*/)?(__tests__|tests?)/.*\.[cm]?[jt]sx?|(.*/)?test\.[cm]?[jt]sx?"
    needs_files = True
    options: ClassVar[str] = "--json --coverage=false --bail=0 --watchAll=false --passWithNoTests --runTestsByPath"

    def launch(self, selection: Selection, env: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        arguments = [f"--outputFile={self.results_file}", *self.options.split(), *self._arguments(selection.files)]
        line = re.sub(r" --(run|coverage|watch|watchAll|bail)(?!\S)", "", self.command.tool_line)
        return f"{line} {shell.line(arguments)}", env

    def read(self, output: str) -> Iterator[TestResult]:
        for report in _json_lines(self._written()):
            for file in report["testResults"]:
                yield from self._in_file(file, from_root(file["name"], self.root))

    def _in_file(self, file: dict[str, Any], path: str) -> Iterator[TestResult]:
        ended = [test for test in file["assertionResults"] if test["status"] in ("passed", "failed")]
        if file["status"] == "failed" and all(test["status"] == "passed" for test in ended):
            yield TestResult(f"{path}::", False, cause=file.get("message") or "")
        for test in ended:
            name = " ".join(filter(None, (*test["ancestorTitles"], test["title"]))).replace("\n", " ")
            cause = "\n".join(test.get("failureMessages") or ()).partition("\n    at ")[0]
            yield TestResult(f"{path}::{name}", test["status"] == "passed", (test.get("duration") or 0) / 1000, cause)


class _Vitest(_Jest):
    options = "--run --reporter=json --coverage.enabled=false --bail=0 --passWithNoTests"


class _Node(Reporter):
    test_files = _Jest.test_files
    needs_files = True

    def launch(self, selection: Selection, env: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        recorder = TEMPLATES / "probes/node_recorder.cjs"
        own = [f"--require={recorder}", f"--test-reporter={recorder.as_uri()}"]
        own += [f"--test-reporter-destination={self.results_file}", *self._arguments(selection.files)]
        start, _, rest = f"{self.command.tool_line} ".partition(" --test ")
        # The script's own files and reporters give way to these.
        options = re.findall(r"(?<!\S)(?:(?:--import|--require|--loader|-r) \S+|--(?!test-reporter)\S+)", rest)
        return " ".join([start, "--test", *options, shell.line(own)]), env

    def read(self, output: str) -> Iterator[TestResult]:
        for entry in _json_lines(self._written()):
            yield TestResult(**{**entry, "test": from_root(entry["test"], self.root)})


class _Mocha(Reporter):
    """Its own settings add files to any that it is given, so it runs them all."""

    def launch(self, selection: Selection, env: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        line = re.sub(r" (?:(?:--reporter|-R)[ =]\S+|--bail|-b)(?!\S)", "", self.command.tool_line)
        arguments = ["--no-bail", "--reporter=json", f"--reporter-option=output={self.results_file}"]
        if selection.only_first:
            titles = [re.sub(r"\W", ".", test.partition("::")[2]) for test in selection.first]
            arguments.append(f"--grep=^({'|'.join(titles)})$")
        return f"{line} {shell.line(arguments)}", env

    def read(self, output: str) -> Iterator[TestResult]:
        report = json.loads(self._written() or "{}")
        for test in (*report.get("passes", ()), *report.get("failures", ())):
            name = from_root(f"{test.get('file', '')}::{test['fullTitle']}", self.root)
            yield TestResult(name, not test["err"], test.get("duration", 0) / 1000, str(test["err"].get("message", "")))


class _Go(Reporter):
    """Go reports tests by package, so a test's path is that of its folder."""

    test_files = r".*_test\.go"
    needs_files = True

    def launch(self, selection: Selection, env: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        packages = sorted({path.rpartition("/")[0] for path in self._arguments(selection.files)})
        names = sorted({test.partition("::")[2] for test in selection.first})
        only = [f"-run=^({'|'.join(names)})$"] if selection.only_first and all(names) else []
        return f"{self.command.tool_line} {shell.line(['-json', '-count=1', '-vet=off', *only, *packages])}", env

    def read(self, output: str) -> Iterator[TestResult]:
        manifest = (self.root / self.command.folder / "go.mod").read_text(encoding="utf-8", errors="replace")
        module = "".join(re.findall(r'(?m)^module\s+"?([^\s"]+)', manifest))
        printed: dict[str, str] = {}
        with_failures = set()
        for event in _json_lines(output):
            package = PurePosixPath(self.command.folder, event.get("Package", "").removeprefix(module).lstrip("/"))
            name, _, subtest = event.get("Test", "").partition("/")
            test = f"{package}::{name}"
            if not re.match(r"\s*(===|---) ", event.get("Output", "")):
                printed[test] = printed.get(test, "") + event.get("Output", "")
            if name and not subtest and event["Action"] in ("pass", "fail"):
                yield TestResult(test, event["Action"] == "pass", event.get("Elapsed", 0), printed[test])
                with_failures.update([package] if event["Action"] == "fail" else [])
            elif not name and event["Action"] == "fail" and package not in with_failures:
                yield TestResult(
                    test, False, cause=printed.get(f"{PurePosixPath(self.command.folder)}::", "") or output
                )


class _Cargo(Reporter):
    def launch(self, selection: Selection, env: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        names = [test.partition("::")[2] for test in selection.first]
        only = ["--", "--exact", *names] if selection.only_first and not any(" " in name for name in names) else []
        return f"{self.command.tool_line} {shell.line(['--no-fail-fast', *only])}", env

    def read(self, output: str) -> Iterator[TestResult]:
        for name, outcome in re.findall(r"(?m)^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED)$", output):
            cause = re.search(rf"(?s)---- {re.escape(name)} stdout ----\s*(.*?)\n(?:note:|\n)", output)
            # A doctest is named by its line, which a patch may move.
            test = re.sub(r" \(line \d+\)", "", f"{self.command.folder}::{name}")
            yield TestResult(test, outcome == "ok", cause=cause[1] if cause else "")


REPORTERS: Mapping[str, type[Reporter]] = {
    "": Reporter,
    "pytest": _Pytest,
    "unittest": _Python,
    "django": _Python,
    "jest": _Jest,
    "vitest": _Vitest,
    "node": _Node,
    "mocha": _Mocha,
    "go": _Go,
    "cargo": _Cargo,
}
