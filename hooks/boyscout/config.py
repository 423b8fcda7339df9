"""Settings, from `.boyscout.toml` or `[tool.boyscout]` in `pyproject.toml`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from boyscout.git import Repo
from boyscout.rubric import parse_toml
from boyscout.validation import Memory, validated
from boyscout.values import BoyscoutError

if TYPE_CHECKING:
    from boyscout.schemas import Count, Dollars, OneOrMore, Positive, RequestSize, Score, Text

OWN_FILE = ".boyscout.toml"
PROJECT_FILE = "pyproject.toml"
HOOK_SECONDS = 90
COMMAND_SECONDS = 1800

Reader = Callable[[str], bytes | None]
"""Reads a file of the repository from wherever settings come from; None if there is none."""


class Settings(NamedTuple):
    """The annotations are the schema. Only `schemas` evaluates them, so a run with no settings needs no pydantic."""

    model: Text | None = None
    endpoint: Text | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "default"] = "low"
    test_command: Text | None = None
    refactor_command: Text | None = None
    render_command: Text | None = None
    refactor: bool = True
    wait: bool = False
    exclude: OneOrMore = ()
    ignore: OneOrMore = ()
    base: Text | None = None
    floor: Score | None = None
    block_on: Literal["minor", "major", "never"] = "minor"
    rubric: OneOrMore = ()
    conventions: Text | None = None
    budget_usd: Dollars = 1.0
    budget_tokens: Count = 500_000
    deadline: Positive | None = None
    request_size: RequestSize = 24_000

    @property
    def seconds(self) -> float:
        return self.deadline or (HOOK_SECONDS if in_hook() and not in_ci() else COMMAND_SECONDS)


def in_ci() -> bool:
    # Azure Pipelines and TeamCity do not set CI.
    names = ("CI", "TF_BUILD", "TEAMCITY_VERSION")
    return any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in names)


def under_runner() -> bool:
    """Whether pre-commit or prek started this process."""
    return "PRE_COMMIT" in os.environ


def in_hook() -> bool:
    return under_runner() or "GIT_INDEX_FILE" in os.environ


def folder_reader(root: Path) -> Reader:
    def read(path: str) -> bytes | None:
        # A repository must not get a file from elsewhere on the machine into a prompt.
        file = (root / path).resolve()
        return file.read_bytes() if file.is_relative_to(root) and file.is_file() else None

    return read


def tree_reader(repo: Repo, tree: str) -> Reader:
    return lambda path: repo.blobs([f"{tree}:{path}"]).get(f"{tree}:{path}")


def load(read: Reader, memory: Memory | None = None) -> Settings:
    tables = {file: table for file, table in _tables(read) if table}
    if len(tables) > 1:
        raise BoyscoutError(f"both {OWN_FILE} and [tool.boyscout] in {PROJECT_FILE} hold settings: keep one")
    settings = Settings(**_validated(*tables.popitem(), memory)) if tables else Settings()
    return settings._replace(exclude=(*_marked_as_foreign(read(".gitattributes") or b""), *settings.exclude))


def _tables(read: Reader) -> Iterable[tuple[str, Any]]:
    if own := read(OWN_FILE):
        yield OWN_FILE, parse_toml(own, OWN_FILE)
    project = read(PROJECT_FILE) or b""
    # Most projects have no such table, and their commits should not wait for this file to be parsed.
    if b"boyscout" in project or b"\0" in project:
        tools = parse_toml(project, PROJECT_FILE).get("tool")
        yield PROJECT_FILE, tools.get("boyscout") if isinstance(tools, dict) else None


def _validated(file: str, table: Any, memory: Memory | None) -> dict[str, Any]:
    if file == OWN_FILE and table.keys() & {"tool", "boyscout"}:
        raise BoyscoutError(f"{file}: settings stand at its top level, with no [tool.boyscout] heading")
    values = validated(Settings, table, file, memory)
    if "model" in values and "endpoint" not in values:
        raise BoyscoutError(
            f"{file}: `model` needs the `endpoint` that it is meant for, such as "
            '"https://api.openai.com/v1". To name a model for yourself alone, set BOYSCOUT_MODEL'
        )
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def _marked_as_foreign(attributes: bytes) -> list[str]:
    """The patterns that .gitattributes marks as generated or vendored."""
    if b"linguist-" not in attributes:
        return []
    rule = r"^([^#\s]\S*)[ \t](?:.*[ \t])?(-?)linguist-(?:generated|vendored)(=false)?"
    marks = re.findall(rule, attributes.decode("utf-8-sig", "replace"), re.MULTILINE)
    return [f"!{pattern}" if unset or false else pattern for pattern, unset, false in marks]
