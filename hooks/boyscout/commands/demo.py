"""Show the whole hook, through real commits under pre-commit in a throw-away repository. It needs no key."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from boyscout import shell
from boyscout.assets import TEMPLATES
from boyscout.commands.init import runners
from boyscout.config import OWN_FILE
from boyscout.git import Repo, git, neutral_environment
from boyscout.rubric import parse_toml

_AMBIENT = ("BOYSCOUT_", "PRE_COMMIT", "SKIP", "CI")
_SHOP = "shop.py"


def arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    script = parse_toml((TEMPLATES / "demo.toml").read_bytes(), "demo.toml")
    with tempfile.TemporaryDirectory(prefix="boyscout-demo-", ignore_cleanup_errors=True) as folder:
        repo = _repository(Path(folder).resolve(), script["files"])
        went_to_plan = [_play(repo, number, scene) for number, scene in enumerate(script["scenes"], 1)]
    print(f"That repository is gone. To set up the hook in one of yours, run there:\n  {shell.own('init')}")
    return 0 if all(went_to_plan) else 1


def _repository(folder: Path, files: dict[str, str]) -> Repo:
    root = folder / "shop"
    root.mkdir()
    env = {name: value for name, value in neutral_environment().items() if not name.startswith(_AMBIENT)}
    env.update(PRE_COMMIT_HOME=str(folder / "pre-commit"), PWD=str(root))
    git(root, "init", "-q", "--template=", env=env)
    repo = Repo.find(root, env)
    tests = json.dumps(shell.line([sys.executable, "-m", "unittest"]), ensure_ascii=False)
    _append(root, {**files, OWN_FILE: f"test_command = {tests}\n"})
    runners.add_entry(runners.config_file(root), runners.local_entry())
    repo.run("add", "--all")
    repo.run("commit", "-q", "-m", "Open the shop")
    runners.install_hook(repo, env=env)
    return repo


def _append(root: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        with (root / path).open("ab") as file:
            file.write(text.encode())


def _play(repo: Repo, number: int, scene: dict[str, Any]) -> bool:
    print(f"=== {number}. {scene['title']} ===\n")
    shop = repo.root / _SHOP
    for old, new in scene.get("replace", {}).items():
        shop.write_bytes(shop.read_bytes().replace(old.encode(), new.encode()))
    _append(repo.root, scene.get("append", {}))
    repo.run("add", "--all")
    diff = repo.run("diff-index", "--cached", "--patch", "--unified=1", "HEAD", "--", _SHOP).decode()
    print(textwrap.indent(diff[diff.index("@@") :], "  "))
    codes = [_show(repo, words) for words in scene["commands"]]
    repo.run("reset", "-q", "--hard")
    return codes == list(scene["exit_codes"])


def _show(repo: Repo, words: list[str]) -> int:
    print(f"$ {shell.line(words)}", flush=True)
    done = subprocess.run(words, cwd=repo.root, env=repo.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(done.stdout.decode("utf-8", "replace").strip("\n"), end="\n\n" if done.stdout else "")
    return done.returncode
