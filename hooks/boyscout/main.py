"""The command line. Each command is a module with `arguments(parser)` and `run(args)`, imported only when named."""

from __future__ import annotations

import argparse
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure
from boyscout.redact import mask
from boyscout.values import BoyscoutError

COMMANDS = {
    "check": "judge the staged change, a range or all files; this is the hook",
    "improve": "refactor some code until it scores 9 in every criterion",
    "choose": "route branches that solve one task: to a merge, a repair or a person",
    "log": "tell the story of past runs",
    "agree": "back a verdict",
    "override": "overrule a verdict on this machine",
    "replay": "show what the gate would have said of past commits",
    "init": "set up the hook in this repository",
    "doctor": "show and try the judge, refactorer and test command in force",
    "demo": "show the whole hook on a throw-away repository",
}
_BAD_USAGE = 2
_SIGNALLED = 128
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def main() -> NoReturn:
    _prepare_process()
    code = _run(sys.argv[1:])
    sys.stderr.flush()
    # Everything is closed by now, and taking the interpreter apart would add a tenth to a small run.
    os._exit(code)


def _run(argv: Sequence[str]) -> int:
    try:
        args = _parse(argv)
        code: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        return _BAD_USAGE
    except (BoyscoutError, ModelFailure, Exhausted, OSError) as error:
        print(f"boyscout: error: {mask(str(error))}", file=sys.stderr)
        return _BAD_USAGE
    except KeyboardInterrupt:
        return _SIGNALLED + signal.SIGINT
    return code


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    if not argv or argv[0] not in COMMANDS:
        _overview(argv)
    name = argv[0]
    command = importlib.import_module(f"boyscout.commands.{name}")
    parser = argparse.ArgumentParser(f"boyscout {name}", description=command.__doc__, allow_abbrev=False)
    command.arguments(parser)
    parser.set_defaults(run=command.run)
    # pre-commit puts no `--` before the file names that it passes.
    return parser.parse_args([f"./{word}" if word[:1] == "-" and os.path.isfile(word) else word for word in argv[1:]])


def _overview(argv: Sequence[str]) -> NoReturn:
    from importlib.metadata import version

    parser = argparse.ArgumentParser("boyscout", description="Keep a commit from leaving code worse than it found it.")
    parser.add_argument("--version", action="version", version=f"boyscout {version('boyscout')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(argv or ["--help"])
    parser.error("the command comes first")


def _prepare_process() -> None:
    # A run makes a great many objects and next to no cycles.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    # Exiting by an exception lets scratch copies and child processes be cleared away.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(_SIGNALLED + number))
