"""The command line. Each command is a module with `arguments(parser)` and `run(args)`, imported only when named."""

from __future__ import annotations

import argparse
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

_FAILED = 2
_SIGNALLED = 128
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


class Command(NamedTuple):
    summary: str
    failure_code: int = _FAILED
    """The exit code for bad usage, and for any error of boyscout's own."""


COMMANDS = {
    "check": Command("judge the staged change, a range or all files; this is the hook"),
    "improve": Command("refactor some code until it scores 9 in every criterion"),
    "choose": Command("route branches that solve one task: to a merge, a repair or a person"),
    "explain": Command("tell what a built-in check looks for, and why"),
    "findings": Command("list the suspected bugs that are open"),
    "log": Command("tell the story of past runs"),
    "agree": Command("back a verdict"),
    "override": Command("overrule a verdict on this machine"),
    "replay": Command("show what the gate would have said of past commits"),
    "init": Command("set up the hook in this repository"),
    "doctor": Command("show and try the judge, refactorer and test command in force"),
    "demo": Command("show the whole hook on a throw-away repository"),
    # Coding agents read exit code 2 as an order to go back to work.
    "agent-hook": Command("judge a coding agent's turn; this is what its hooks run", failure_code=1),
}


def main() -> NoReturn:
    _prepare_process()
    code = _run(sys.argv[1:])
    sys.stderr.flush()
    # Everything is closed by now, and taking the interpreter apart would add a tenth to a small run.
    os._exit(code)


def _run(argv: Sequence[str]) -> int:
    from boyscout.llm.budget import Exhausted
    from boyscout.llm.requests import ModelFailure
    from boyscout.redact import mask
    from boyscout.values import BoyscoutError

    if not argv or argv[0] not in COMMANDS:
        _overview(argv)
    name, *words = argv
    try:
        args = _parse(name, words)
        code: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        return COMMANDS[name].failure_code
    except (BoyscoutError, ModelFailure, Exhausted, OSError) as error:
        print(f"boyscout: error: {mask(str(error))}", file=sys.stderr)
        return COMMANDS[name].failure_code
    except KeyboardInterrupt:
        return _SIGNALLED + signal.SIGINT
    return code


def _parse(name: str, words: Sequence[str]) -> argparse.Namespace:
    module = importlib.import_module(f"boyscout.commands.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(f"boyscout {name}", description=module.__doc__, allow_abbrev=False)
    module.arguments(parser)
    parser.set_defaults(run=module.run)
    try:
        return parser.parse_args([_not_an_option(word) for word in words])
    except SystemExit as stop:
        sys.exit(COMMANDS[name].failure_code if stop.code else 0)


def _not_an_option(word: str) -> str:
    """pre-commit puts no `--` before the file names that it passes, and a name may start with a dash."""
    if word.startswith("-") and os.path.isfile(word):
        return f"./{word}"
    return word


def _overview(argv: Sequence[str]) -> NoReturn:
    from importlib.metadata import version

    parser = argparse.ArgumentParser("boyscout", description="Keep a commit from leaving code worse than it found it.")
    parser.add_argument("--version", action="version", version=f"boyscout {version('boyscout')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.summary)
    parser.parse_args(argv or ["--help"])
    parser.error("the command comes first")


def _prepare_process() -> None:
    # A run makes a great many objects and next to no cycles. Imports make many too, so they come after this.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from boyscout.reports.escaping import escape_standard_streams

    escape_standard_streams()
    # Exiting by an exception lets scratch copies and child processes be cleared away.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(_SIGNALLED + number))
