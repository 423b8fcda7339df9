"""Reaches a model through a coding agent's command line, on the user's own login."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from boyscout.llm.budget import NOTHING, Budget
from boyscout.llm.cli_programs import PROGRAMS, Call, Outcome, parse_events
from boyscout.llm.requests import CLI_PREFIX, Completion, ModelFailure, Request, likely_tokens
from boyscout.values import BoyscoutError, Usage

_NOT_LOGGED_IN = r"(?i)log ?in\b|logged in|unauthori[sz]ed|authenticat|invalid api key|\b401\b"
_RATE_LIMITED = r"(?i)rate.?limit|usage limit|hit your .*limit|limit reached|\b429\b"
_UNKNOWN_FLAG = r"(?i)unknown (?:option|feature)|unexpected argument|unrecognized argument"
# Claude Code has no effort below "low", and not every model of Codex has one.
_NEAREST_EFFORT = {"none": "low", "minimal": "low"}


class CliBackend:
    # Each call is a process of some hundreds of megabytes.
    concurrent_calls = 8

    def __init__(self, name: str, effort: str, budget: Budget) -> None:
        self._command, _, self._model = name.removeprefix(CLI_PREFIX).partition("/")
        if self._command not in PROGRAMS or self._model.startswith("-"):
            known = " or ".join(CLI_PREFIX + command for command in PROGRAMS)
            raise BoyscoutError(f"the model {name} is not known: name {known}, with an optional /MODEL")
        self.location = f"the {self._command} command"
        self._program = PROGRAMS[self._command]
        self._effort = _NEAREST_EFFORT.get(effort, effort)
        self._budget = budget
        self._running: dict[subprocess.Popen[bytes], Path] = {}
        self._lock = threading.Lock()
        self._fatal_error = ""

    def estimate(self, request: Request[Any]) -> Usage:
        return self._program.price.of_call(request.input_tokens, request.output_tokens)

    def complete(self, request: Request[Any], schema_ignored: bool = False) -> Completion:
        estimate = self.estimate(request)
        self._budget.reserve(estimate)
        used = NOTHING
        try:
            outcome = self._call(request)
            used = self._cost(outcome, estimate)
        except subprocess.TimeoutExpired:
            # A call that the deadline cut off may be billed all the same.
            used = estimate
            raise self._budget.overdue() from None
        except OSError as error:
            raise ModelFailure(f"cannot run {self._command}: {error}") from error
        finally:
            self._budget.settle(estimate, used)
        if outcome.error:
            raise self._give_up(outcome.error)
        return Completion(outcome.answer)

    def close(self) -> None:
        with self._lock:
            self._fatal_error = f"{self._command} was stopped, since the run is over"
            for process, folder in self._running.items():
                _kill_tree(process)
                shutil.rmtree(folder, ignore_errors=True)

    def _cost(self, outcome: Outcome, estimate: Usage) -> Usage:
        if outcome.error and not (outcome.input_tokens or outcome.usd):
            return NOTHING
        sent = outcome.input_tokens or estimate.input_tokens
        likely = self._program.price.of_call(sent, outcome.output_tokens or likely_tokens(outcome.answer))
        return likely if outcome.usd is None else likely._replace(usd=outcome.usd)

    def _call(self, request: Request[Any]) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="boyscout-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            call = Call(request, self._model, self._effort, self._budget.dollars_left(), folder)
            arguments, prompt = self._program.prepare(call)
            call.save("stdin", prompt.encode())
            code = self._run(arguments, folder)
            output = (folder / "stdout").read_text("utf-8", "replace")
            errors = (folder / "stderr").read_text("utf-8", "replace")
            try:
                outcome = self._program.read(call, parse_events(output))
            except (AttributeError, LookupError, TypeError, ValueError):
                return Outcome(error=f"its output has an unexpected form: {output}")
        if outcome.error or (code == 0 and outcome.answer):
            return outcome
        printed = outcome.answer or errors.strip() or output.strip()
        return outcome._replace(error=printed or f"it printed nothing, and exited with code {code}")

    def _run(self, arguments: list[str], folder: Path) -> int:
        process = self._start(arguments, folder)
        try:
            return process.wait(self._budget.remaining())
        finally:
            with self._lock:
                _kill_tree(process)
                del self._running[process]

    def _start(self, arguments: list[str], folder: Path) -> subprocess.Popen[bytes]:
        command = [_find_program(self._command), *arguments]
        empty = folder / "empty"
        empty.mkdir()
        # These are files because a stray child could hold a pipe open or fill it.
        with (
            self._lock,
            open(folder / "stdin", "rb") as stdin,
            open(folder / "stdout", "wb") as stdout,
            open(folder / "stderr", "wb") as stderr,
        ):
            if self._fatal_error:
                raise ModelFailure(self._fatal_error)
            env = _environment(empty)
            process = subprocess.Popen(command, cwd=empty, env=env, stdin=stdin, stdout=stdout, stderr=stderr)
            self._running[process] = folder
        return process

    def _give_up(self, error: str) -> ModelFailure:
        """The failure to report. If other requests would fare no better, they get it too, unsent."""
        causes = {
            _UNKNOWN_FLAG: "does not know a flag that boyscout needs (update it)",
            _RATE_LIMITED: "is rate-limited (try again later)",
            _NOT_LOGGED_IN: f"is not logged in (run `{self._program.login}`)",
        }
        for pattern, cause in causes.items():
            if re.search(pattern, error):
                self._fatal_error = f"{self._command} {cause}: {error}"
                return ModelFailure(self._fatal_error)
        return ModelFailure(f"{self._command} failed: {error}")


def _find_program(name: str) -> str:
    program = shutil.which(name)
    if not program:
        raise ModelFailure(f"{name} is not on PATH; install it, or name another model")
    return os.path.abspath(program)


def _environment(folder: Path) -> dict[str, str]:
    """The user's environment, without what would lead the program to the repository or to an enclosing session."""
    hidden = {"OLDPWD", "CLAUDECODE", "CLAUDE_PROJECT_DIR"}
    # Claude Code would bill a key that happens to be set in place of the subscription. A gateway does need its key.
    if not os.environ.get("ANTHROPIC_BASE_URL"):
        hidden.add("ANTHROPIC_API_KEY")
    env = {}
    for name, value in os.environ.items():
        if name not in hidden and not name.startswith("GIT_"):
            env[name] = value
    return env | {"PWD": str(folder)}


def _kill_tree(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:
        return
    import psutil

    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()
