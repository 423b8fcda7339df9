"""The shapes of a model's replies."""

from __future__ import annotations

from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from boyscout.values import Severity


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


class Assessment(Reply):
    rationale: Any
    issues: list[Remark]
    bugs: list[Bug]


class Preference(Reply):
    differences: str
    better: Literal["A", "B", "tie"]


class Comparison(Preference):
    issues: list[Remark]


class Tick(Reply):
    evidence: str
    done: bool
    instruction: str


class Names(Reply):
    names: list[str]


class Requirements(Reply):
    requirements: list[str]


@cache
def _remarks(criteria: tuple[str, ...]) -> Any:
    one_of: Any = Literal
    many: Any = list
    return many[create_model("Remark", __base__=Remark, criterion=(one_of[criteria], ...))]


def _keyed(name: str, keys: tuple[str, ...], value: type) -> type[Reply]:
    """An object with one required field for each key, so that a model cannot pass over one."""
    fields: dict[str, Any] = {f"field_{index}": (value, Field(alias=key)) for index, key in enumerate(keys)}
    return create_model(name, __base__=Reply, **fields)


@cache
def assessment(criteria: tuple[str, ...]) -> type[Assessment]:
    rationale = _keyed("Rationale", criteria, str)
    return create_model("Assessment", __base__=Assessment, rationale=(rationale, ...), issues=(_remarks(criteria), ...))


@cache
def comparison(criteria: tuple[str, ...]) -> type[Comparison]:
    return create_model("Comparison", __base__=Comparison, issues=(_remarks(criteria), ...))


@cache
def ticks(count: int) -> type[Reply]:
    """One tick for each item of a list, which leaves no room to add an item."""
    return _keyed("Ticks", tuple(f"item_{number}" for number in range(1, count + 1)), Tick)
