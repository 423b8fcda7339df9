"""The shapes of the settings and rubrics that people write, and the words for their mistakes."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from boyscout.values import BoyscoutError

Text = Annotated[str, Field(pattern=r"\S")]
OneOrMore = Annotated[list[Text], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class SettingsTable(Table):
    model: Text | None = None
    endpoint: Text | None = None
    test_command: Text | None = None
    refactor_command: Text | None = None
    refactor: bool | None = None
    exclude: OneOrMore | None = None
    base: Text | None = None
    floor: Annotated[int, Field(ge=1, le=10)] | None = None
    block_on: Literal["minor", "major", "never"] | None = None
    rubric: OneOrMore | None = None
    conventions: Text | None = None
    budget_usd: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    budget_tokens: Annotated[int, Field(ge=0)] | None = None
    deadline: Positive | None = None
    request_size: Annotated[int, Field(ge=1000)] | None = None


class RubricTable(Table):
    extends: Literal["code", "docs"] = "code"
    paths: OneOrMore | None = None
    remove: OneOrMore = []
    criteria: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], Text] = {}
    severities: dict[Literal["major", "minor", "nit"], Text] = {}
    limits: dict[str, Positive] = {}


def unknown(name: str, known: Iterable[str]) -> str:
    choices = list(known)
    close = difflib.get_close_matches(name, choices, n=1)
    return f"unknown `{name}`; " + (f"did you mean `{close[0]}`?" if close else f"choose from {', '.join(choices)}")


def validate(schema: type[Table], table: object, file: str) -> dict[str, Any]:
    try:
        return schema.model_validate(table).model_dump(exclude_none=True)
    except ValidationError as error:
        problems = []
        for detail in error.errors():
            name = ".".join(map(str, detail["loc"]))
            mistyped = detail["type"] == "extra_forbidden"
            problems.append(unknown(name, schema.model_fields) if mistyped else f"`{name}`: {detail['msg']}")
        raise BoyscoutError(f"{file}: {'; '.join(problems)}") from error
