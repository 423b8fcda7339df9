"""Add boyscout to .pre-commit-config.yaml, and install the git hook."""

from __future__ import annotations

import argparse
from pathlib import Path

from boyscout import shell
from boyscout.commands.init import installing
from boyscout.git import Repo


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="URL", help="boyscout's git URL; default: where this copy came from")
    parser.add_argument("--rev", metavar="REV", help="its tag or commit; default: this copy's, or the URL's HEAD")


def run(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    entry = installing.entry(args.repo, args.rev)
    added = installing.add_to_config(repo.root, entry)
    print(f"boyscout: {'added to' if added else 'already in'} {installing.CONFIG}")
    if added and not installing.is_shared(entry):
        print("That entry works only on this machine. For a team, put boyscout's git URL in it.")
    installing.install_hook(repo)
    print("The hook runs on each `git commit`. Stage the config, and see what it would have said so far:")
    print(f"  {shell.git(repo.root, 'add', installing.CONFIG)}\n  {shell.own('replay')}")
    return 0
