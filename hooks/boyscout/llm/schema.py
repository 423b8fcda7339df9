"""Turns a pydantic model into the strict JSON schema that endpoints accept."""

from __future__ import annotations

import json
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import BaseModel

Schema = dict[str, Any]

_DROPPED = frozenset({"title", "default", "$defs", "discriminator"})
_HOLD_SCHEMAS = frozenset({"items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties"})


@cache
def strict_schema(reply: type[BaseModel]) -> Schema:
    """Every field required and no others allowed. References are inlined, so the model must not be recursive."""
    schema = reply.model_json_schema()
    return _strict_node(schema, schema.get("$defs", {}))


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _strict(value: Any, definitions: Schema) -> Any:
    if isinstance(value, list):
        return [_strict(item, definitions) for item in value]
    return _strict_node(value, definitions) if isinstance(value, dict) else value


def _strict_node(node: Schema, definitions: Schema) -> Schema:
    kept = {key: value for key, value in node.items() if key not in _DROPPED}
    if reference := kept.pop("$ref", None):
        return _strict_node(definitions[reference.rpartition("/")[2]] | kept, definitions)
    for key in _HOLD_SCHEMAS.intersection(kept):
        kept[key] = _strict(kept[key], definitions)
    if "properties" in kept:
        fields = {name: _strict(field, definitions) for name, field in kept["properties"].items()}
        kept.update(properties=fields, required=list(fields), additionalProperties=False)
    return kept
