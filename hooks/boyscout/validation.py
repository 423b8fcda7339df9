"""Validates a table that people wrote, once: importing pydantic takes as long as judging a small commit."""

from __future__ import annotations

from typing import Any, Protocol

from boyscout.assets import PACKAGE
from boyscout.values import digest


class Memory(Protocol):
    def get(self, key: str) -> Any: ...

    def put(self, key: str, value: object) -> None: ...


def validated(declaration: type, table: object, file: str, memory: Memory | None) -> dict[str, Any]:
    key = digest("valid", repr(declaration.__annotations__), repr(table), (PACKAGE / "schemas.py").read_bytes())
    values: dict[str, Any] | None = memory.get(key) if memory else None
    if values is None:
        from boyscout import schemas

        values = schemas.validate(declaration, table, file)
        if memory:
            memory.put(key, values)
    return values
