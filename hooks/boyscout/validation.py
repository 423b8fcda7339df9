"""Validates a table that people wrote, once: importing pydantic takes as long as judging a small commit."""

from __future__ import annotations

from typing import Any, Literal, Protocol

from boyscout.assets import PACKAGE
from boyscout.values import digest


class Memory(Protocol):
    def get(self, key: str) -> Any: ...

    def put(self, key: str, value: object) -> None: ...


def validated(schema: Literal["settings", "rubric"], table: object, file: str, memory: Memory | None) -> dict[str, Any]:
    key = digest("valid", schema, repr(table), (PACKAGE / "schemas.py").read_bytes())
    values: dict[str, Any] | None = memory.get(key) if memory else None
    if values is None:
        from boyscout import schemas

        model = schemas.SettingsTable if schema == "settings" else schemas.RubricTable
        values = schemas.validate(model, table, file)
        if memory:
            memory.put(key, values)
    return values
