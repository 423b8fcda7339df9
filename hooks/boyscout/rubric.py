"""The criteria in force for each path, and the scores that issues lead to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import tomli

from boyscout.assets import RUBRICS
from boyscout.validation import Memory, validated
from boyscout.values import BoyscoutError, Issue, Scores, Severity

if TYPE_CHECKING:
    from boyscout.schemas import CriterionName, OneOrMore, Positive, Text

SHIPPED = ("code", "docs", "ui")
TARGET_SCORE = 9
_MANY_MINORS = 3


class RubricFile(NamedTuple):
    """What a team's rubric may set. As with the settings, the annotations are the schema."""

    extends: Literal["code", "docs", "ui"] = "code"
    paths: OneOrMore = ()
    remove: OneOrMore = ()
    ignore: OneOrMore = ()
    criteria: Mapping[CriterionName, Text] = {}
    severities: Mapping[Severity, Text] = {}
    limits: Mapping[str, Positive] = {}


@dataclass(frozen=True, eq=False)
class Rubric:
    """The criteria and limits for some paths."""

    subject: str
    """What it judges: "code", "prose" or "ui"."""
    paths: tuple[str, ...]
    criteria: Mapping[str, str]
    severities: Mapping[Severity, str]
    limits: Mapping[str, float]
    """The general limits, and those of single checks that differ from their defaults."""
    ignore: tuple[str, ...] = ()
    """The ids of the built-in checks that are turned off."""
    file: str = ""

    def covers(self, path: str) -> bool:
        return not self.paths or matches(self.paths, path)


@dataclass(frozen=True)
class Rubrics:
    """Of those that cover a path, the last one wins."""

    layers: tuple[Rubric, ...] = ()
    ignore: tuple[str, ...] = ()
    """The checks that the settings turn off for every path."""

    def for_path(self, path: str) -> Rubric:
        subject = "prose" if path.lower().endswith((".md", ".markdown", ".mdx", ".rst", ".txt")) else "code"
        fitting = (rubric for rubric in reversed(self.layers) if rubric.subject == subject and rubric.covers(path))
        return next(fitting, shipped("code"))

    @property
    def has_pages(self) -> bool:
        return any(rubric.subject == "ui" for rubric in self.layers)

    def for_page(self, path: str) -> Rubric | None:
        """The rubric for the page that a style sheet, template or component makes, if one is in force."""
        fitting = (rubric for rubric in reversed(self.layers) if rubric.subject == "ui" and rubric.covers(path))
        return next(fitting, None)


def matches(patterns: tuple[str, ...], path: str) -> bool:
    """Whether a path matches patterns written as in .gitignore."""
    return bool(patterns) and _matcher(patterns)(path)


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    # Most runs have no patterns, and should not pay for this import.
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise BoyscoutError(f"bad path pattern in the settings or rubric: {error}") from error


def parse_toml(data: bytes, file: str) -> dict[str, Any]:
    try:
        return tomli.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise BoyscoutError(f"{file} is not UTF-8, as TOML must be: save it as UTF-8") from error
    except tomli.TOMLDecodeError as error:
        raise BoyscoutError(f"{file} is not valid TOML: {error}") from error


@cache
def _shipped_table(name: str) -> dict[str, Any]:
    return parse_toml((RUBRICS / f"{name}.toml").read_bytes(), name)


@cache
def shipped(name: str) -> Rubric:
    table = _shipped_table(name)
    paths = tuple(table.get("paths", ()))
    return Rubric(table["subject"], paths, table["criteria"], table["severities"], _shipped_table("limits"))


def load(names: Sequence[str], read: Callable[[str], bytes | None], memory: Memory | None = None) -> Rubrics:
    return Rubrics(tuple(shipped(name) if name in SHIPPED else _custom(name, read(name), memory) for name in names))


def _custom(file: str, data: bytes | None, memory: Memory | None) -> Rubric:
    if data is None:
        raise BoyscoutError(f"`rubric` names {file}, which is neither a file of the repository nor one of {SHIPPED}")
    table = RubricFile(**validated(RubricFile, parse_toml(data, file), file, memory))
    parent = shipped(table.extends)
    if strays := [name for name in table.remove if name not in parent.criteria]:
        from boyscout.schemas import unknown

        raise BoyscoutError(f"{file}: `remove`: {unknown(strays[0], parent.criteria)}")
    offered = {**parent.criteria, **table.criteria}
    if not (criteria := {name: text for name, text in offered.items() if name not in table.remove}):
        raise BoyscoutError(f"{file} removes every criterion: use the setting `exclude` to leave files unjudged")
    return replace(
        parent,
        paths=tuple(table.paths or parent.paths),
        ignore=tuple(table.ignore),
        file=file,
        criteria=criteria,
        severities={**parent.severities, **table.severities},
        limits={**parent.limits, **table.limits},
    )


def score(majors: int, minors: int, nits: int) -> int:
    crowded = minors >= _MANY_MINORS
    if majors > 1:
        return max(1, 6 - majors)
    if majors:
        return 5 if crowded else 6
    if minors:
        return 7 if crowded else 8
    return 9 if nits else 10


def scores(issues: Iterable[Issue], criteria: Iterable[str]) -> dict[str, int]:
    count = Counter((issue.criterion, issue.severity) for issue in issues)
    return {name: score(count[name, "major"], count[name, "minor"], count[name, "nit"]) for name in criteria}


def lowest(files: Iterable[Scores]) -> dict[str, int]:
    """Each criterion's lowest score in any of the files."""
    least: dict[str, int] = {}
    for name, value in (item for file in files for item in file.items()):
        least[name] = min(value, least.get(name, value))
    return least
