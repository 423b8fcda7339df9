"""Sets up the hook in a repository."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import textwrap
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import yaml

from boyscout import shell
from boyscout.git import Repo, detached_environment, git
from boyscout.records.files import replace
from boyscout.values import BoyscoutError

CONFIG = ".pre-commit-config.yaml"
_RUNNER_MARKS = (b"pre-commit.com", b"prek")

HookEntry = dict[str, Any]


def entry(url: str | None, revision: str | None) -> HookEntry:
    url, installed = (url, None) if url else _origin()
    if not url:
        return local_entry()
    if os.path.exists(url):
        url = os.path.abspath(url)
    revision = revision or installed or _head_of(url)
    return {"repo": url, "rev": revision, "hooks": [{"id": "boyscout"}]}


def local_entry() -> HookEntry:
    """Runs this very copy, which needs no clone and no second environment."""
    command = shell.line([Path(sys.executable).as_posix(), "-m", "boyscout", "check"])
    hook = {"id": "boyscout", "name": "boyscout", "entry": command, "language": "system", "types": ["text"]}
    stages = ["pre-commit", "pre-push", "manual"]
    return {"repo": "local", "hooks": [{**hook, "require_serial": True, "verbose": True, "stages": stages}]}


def is_shared(hook: HookEntry) -> bool:
    return hook["repo"] != "local" and not os.path.exists(hook["repo"])


def _origin() -> tuple[str | None, str | None]:
    """The git repository that this copy was installed from, as its installer recorded it (PEP 610)."""
    record = json.loads(distribution("boyscout").read_text("direct_url.json") or "{}")
    if "vcs_info" in record:
        return record["url"], record["vcs_info"]["commit_id"]
    folder = Path(url2pathname(urlparse(record.get("url", "")).path))
    return str(folder) if "dir_info" in record and (folder / ".git").exists() else None, None


def _head_of(url: str) -> str:
    listing = git(Path.cwd(), "ls-remote", "--", url, "HEAD", env=detached_environment()).split()
    if not listing:
        raise BoyscoutError(f"{url} has no HEAD: name a tag or commit with --rev")
    return listing[0].decode()


def add_to_config(root: Path, hook: HookEntry) -> bool:
    """Add it last, so that it judges what formatters leave. All else in the file keeps its place and comments."""
    file = (root / CONFIG).resolve()
    snippet = yaml.safe_dump([hook], sort_keys=False, width=sys.maxsize, allow_unicode=True)
    try:
        held = file.read_bytes().decode() if file.exists() else ""
        config = yaml.safe_load(held) or {}
        repos = config.get("repos") or []
        if any(each["id"] == "boyscout" for repo in repos for each in repo["hooks"]):
            return False
        edited = _with_snippet(held, snippet)
        if yaml.safe_load(edited) != {**config, "repos": [*repos, hook]}:
            raise ValueError("its `repos` is not a plain list")
    except (yaml.YAMLError, ValueError, TypeError, AttributeError, KeyError) as error:
        raise BoyscoutError(f"cannot edit {CONFIG}: {error}\nAdd this under `repos:` yourself:\n{snippet}") from error
    replace(file, edited.encode())
    return True


def _with_snippet(held: str, snippet: str) -> str:
    ending = "\r\n" if "\r\n" in held else "\n"
    text = held if not held or held.endswith("\n") else held + ending
    pairs = root.value if (root := yaml.compose(text)) else []
    key, repos = next(((key, value) for key, value in pairs if key.value == "repos"), (None, None))
    if not key or not repos:
        return text + f"repos:\n{textwrap.indent(snippet, '  ')}".replace("\n", ending)
    if not repos.value:
        start, end, lines = key.end_mark.index, repos.end_mark.index, f":\n{textwrap.indent(snippet, '  ').rstrip()}"
    else:
        start = end = repos.end_mark.index
        lines = textwrap.indent(snippet, " " * _indent(text, repos.value[0].start_mark.index))
    return text[:start] + lines.replace("\n", ending) + text[end:]


def _indent(text: str, first_item: int) -> int:
    dash = text.rfind("-", 0, first_item)
    return dash - text.rfind("\n", 0, dash) - 1


def has_hook(repo: Repo) -> bool:
    script = repo.root / repo.line("rev-parse", "--git-path", "hooks/pre-commit")
    return script.is_file() and any(mark in script.read_bytes() for mark in _RUNNER_MARKS)


def install_hook(repo: Repo, env: Mapping[str, str] | None = None) -> None:
    if has_hook(repo):
        return
    command = [sys.executable, "-m", "pre_commit", "install"]
    done = subprocess.run(command, cwd=repo.root, env=env, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise BoyscoutError(f"`pre-commit install` failed:\n{done.stdout}{done.stderr}".strip())
