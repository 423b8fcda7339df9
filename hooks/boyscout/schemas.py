"""The types of the values in settings and rubrics, and the words for their mistakes."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Annotated, Any, get_type_hints

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, create_model

from boyscout.values import BoyscoutError


def _as_tuple(value: object) -> object:
    if isinstance(value, str):
        return (value,)
    return tuple(value) if isinstance(value, list) else value


Text = Annotated[str, Field(pattern=r"\S")]
OneOrMore = Annotated[tuple[Text, ...], BeforeValidator(_as_tuple)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]
Score = Annotated[int, Field(ge=1, le=10)]
RequestSize = Annotated[int, Field(ge=1000)]
CriterionName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]


def unknown(name: str, known: Iterable[str]) -> str:
    choices = list(known)
    close = difflib.get_close_matches(name, choices, n=1)
    return f"unknown `{name}`; " + (f"did you mean `{close[0]}`?" if close else f"choose from {', '.join(choices)}")


def validate(declaration: Any, table: object, file: str) -> dict[str, Any]:
    """The values that a table sets, checked against the annotations of a NamedTuple."""
    fields: dict[str, Any] = {}
    for name, annotation in get_type_hints(declaration, localns=globals(), include_extras=True).items():
        fields[name] = (annotation, None)
    schema = create_model(declaration.__name__, __config__=ConfigDict(extra="forbid", strict=True), **fields)
    try:
        values: dict[str, Any] = schema.model_validate(table).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        problems = []
        for detail in error.errors():
            name = ".".join(map(str, detail["loc"]))
            mistyped = detail["type"] == "extra_forbidden"
            problems.append(unknown(name, schema.model_fields) if mistyped else f"`{name}`: {detail['msg']}")
        raise BoyscoutError(f"{file}: {'; '.join(problems)}") from error
    return values
