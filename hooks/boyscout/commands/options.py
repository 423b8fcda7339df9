"""The options that several commands share."""

from __future__ import annotations

import argparse
import math
from pathlib import Path

from boyscout.git import Repo
from boyscout.records import Records


def add_deadline(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--deadline", type=seconds, metavar="SECONDS", help="for the whole run; overrides the setting")


def add_format(parser: argparse.ArgumentParser, choices: tuple[str, ...] = ("text", "json")) -> None:
    parser.add_argument("--format", choices=choices, default=choices[0], help="default: %(default)s")


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--run", dest="run_id", metavar="ID", help="as printed; default: the latest")


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a number above 0")
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def records_here() -> Records:
    return Records(Repo.find(Path.cwd()))
