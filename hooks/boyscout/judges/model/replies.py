"""The shapes of a model's replies, and the way from what they quote to real lines."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, create_model

from boyscout.judges.model.views import View
from boyscout.syntax.outline import Outline
from boyscout.values import ALLOW_MARK, Finding, Issue, Severity


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Bug(Reply):
    file: str
    quote: str
    problem: str


class Remark(Reply):
    file: str
    quote: str
    problem: str
    suggestion: str
    criterion: str
    severity: Severity


class Objection(Remark):
    changes_behaviour: bool


class Assessment(Reply):
    issues: list[Remark]
    bugs: list[Bug]


class Preference(Reply):
    differences: str
    better: Literal["A", "B", "tie"]


class Comparison(Preference):
    issues: list[Objection]


class Tick(Reply):
    evidence: str
    done: bool
    instruction: str


class Names(Reply):
    names: list[str]


class Requirements(Reply):
    requirements: list[str]


def _list_of(remark: type[Remark], criteria: tuple[str, ...]) -> Any:
    one_of: Any = Literal
    many: Any = list
    return many[create_model(remark.__name__, __base__=remark, criterion=(one_of[criteria], ...))]


@cache
def assessment(criteria: tuple[str, ...]) -> type[Assessment]:
    return create_model("Assessment", __base__=Assessment, issues=(_list_of(Remark, criteria), ...))


@cache
def comparison(criteria: tuple[str, ...]) -> type[Comparison]:
    return create_model("Comparison", __base__=Comparison, issues=(_list_of(Objection, criteria), ...))


@cache
def ticks(count: int) -> type[Reply]:
    """One required tick for each item of a list, so that a model can neither pass over an item nor add one."""
    fields: dict[str, Any] = {f"item_{number}": (Tick, ...) for number in range(1, count + 1)}
    return create_model("Ticks", __base__=Reply, **fields)


def issues(view: View, remarks: Iterable[Remark]) -> tuple[Issue, ...]:
    """A remark that quotes code which was not shown is discarded."""
    found = []
    for remark in remarks:
        about_an_allowance = remark.criterion == "documentation" and ALLOW_MARK in remark.quote
        if not about_an_allowance and (place := _locate(view, remark.file, remark.quote)):
            outline, line = place
            found.append(Issue(outline.path, line, unit=outline.name_at(line), **remark.model_dump(exclude={"file"})))
    return tuple(dict.fromkeys(found))


def findings(view: View, bugs: Iterable[Bug]) -> tuple[Finding, ...]:
    found = []
    for bug in bugs:
        if place := _locate(view, bug.file, bug.quote):
            outline, line = place
            length = bug.quote.strip().count("\n") + 1
            found.append(replace(outline.finding(line, bug.problem), length=length))
    return tuple(found)


def _locate(view: View, file: str, quote: str) -> tuple[Outline, int] | None:
    for excerpt in sorted(view, key=lambda excerpt: excerpt.path != file):
        if line := excerpt.locate(quote):
            return excerpt.outline, line
    return None
