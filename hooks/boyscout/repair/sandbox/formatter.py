"""Runs the formatters of a project's pre-commit config on a patch, so that the next commit does not fail on them."""

from __future__ import annotations

import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from boyscout import shell
from boyscout.git import git, neutral_environment
from boyscout.languages import word_set
from boyscout.repair.sandbox import environments, processes
from boyscout.repair.sandbox.scratch import Scratch
from boyscout.repair.task import Files

_CONFIG_NAMES = (".pre-commit-config.yaml", ".pre-commit-config.yml")
_FORMATTERS = word_set("autopep8 black dprint gofmt gofumpt goimports isort oxfmt prettier pyink rustfmt scalafmt yapf")
_FORMATTING_WORDS = word_set("fmt format formatter")


def formatted(scratch: Scratch, files: Files, seconds: float) -> Files:
    """The files with their changed lines formatted. A formatter that fails or runs out of time changes nothing."""
    config = _formatters_config(scratch)
    if not config or not files:
        return files
    deadline = time.monotonic() + seconds
    patched = _run(scratch, config, files, deadline)
    changed = [path for path in files if patched[path] != files[path]]
    originals = {path: data for path in changed if (data := scratch.original(path)) is not None}
    tidied = _run(scratch, config, originals, deadline) if originals else {}
    if time.monotonic() > deadline:
        return files
    for path, original in originals.items():
        if tidied[path] != original:
            patched[path] = _without_other_changes(patched[path], tidied[path], original)
    return patched


def _formatters_config(scratch: Scratch) -> str | None:
    """The project's config with only the hooks that format."""
    data = scratch.original(_CONFIG_NAMES[0]) or scratch.original(_CONFIG_NAMES[1])
    if not data:
        return None
    import yaml

    try:
        config = yaml.safe_load(data)
        repos = [{**repo, "hooks": list(filter(_is_formatter, repo["hooks"]))} for repo in config["repos"]]
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        # The runner tells the user of a broken config, and a patch is of use without formatting.
        return None
    repos = [repo for repo in repos if repo["hooks"]]
    return yaml.safe_dump({**config, "repos": repos, "fail_fast": False}) if repos else None


def _is_formatter(hook: dict[str, Any]) -> bool:
    """pre-commit has no mark for a formatter, so this goes by the words of the hook's id and command."""
    words = {*hook["id"].replace("_", "-").split("-"), *(Path(word).name for word in hook.get("entry", "").split()[:4])}
    return not words.isdisjoint(_FORMATTERS | _FORMATTING_WORDS)


def _run(scratch: Scratch, config: str, files: Files, deadline: float) -> dict[str, bytes]:
    scratch.show(files)
    config_file = scratch.root.with_name(f"{scratch.root.name}.formatters.yaml")
    config_file.write_text(config, encoding="utf-8")
    env = environments.without_model_keys(environments.of_project(scratch.real, files))
    env = environments.in_copy(env, scratch.real, scratch.root, files)
    if store := os.environ.get("PRE_COMMIT_HOME"):
        env["PRE_COMMIT_HOME"] = store
    # With -I, a module of the project cannot stand in for one of pre-commit's.
    command = [sys.executable, "-I", "-m", "pre_commit", "run", "--config", str(config_file), "--files"]
    command += [f"./{path}" for path in files]
    processes.run(shell.line(command), scratch.root, env, deadline - time.monotonic())
    results = dict(files)
    for path in files:
        if (scratch.root / path).is_file():
            results[path] = (scratch.root / path).read_bytes()
    return results


def _without_other_changes(patched: bytes, tidied: bytes, original: bytes) -> bytes:
    """Undo what the formatter would have done to the file without the patch."""
    with tempfile.TemporaryDirectory(prefix="boyscout-") as folder:
        for name, data in (("patched", patched), ("tidied", tidied), ("original", original)):
            Path(folder, name).write_bytes(data)
        merge = ("merge-file", "--stdout", "--ours", "patched", "tidied", "original")
        return git(Path(folder), *merge, env=neutral_environment())
