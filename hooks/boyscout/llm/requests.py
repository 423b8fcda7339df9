"""What is asked of a model, what comes back, and the protocol that joins the two."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from boyscout.redact import mask
from boyscout.values import Usage

if TYPE_CHECKING:
    from pydantic import BaseModel

OPENAI = "https://api.openai.com/v1"
CLI_PREFIX = "cli:"
_LONGEST_CAUSE = 400
_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_IMAGE = 1500
_DROPPED = frozenset({"title", "default", "$defs", "discriminator"})
_HOLD_SCHEMAS = frozenset({"items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties"})

Message = dict[str, str]
Schema = dict[str, Any]
T = TypeVar("T", bound="BaseModel")


@dataclass(frozen=True)
class Request(Generic[T]):
    """One conversation to send, and the form that its reply must have."""

    messages: tuple[Message, ...]
    reply: type[T]
    output_tokens: int = 1500
    """The expected size of the reply, for estimates."""
    images: tuple[bytes, ...] = field(default=(), repr=False)
    """PNG pictures, shown in this order after the text of the first user message. They cannot be masked."""

    @property
    def schema(self) -> str:
        """The reply's strict JSON schema, as compact text."""
        return json.dumps(strict_schema(self.reply), separators=(",", ":"))

    @property
    def input_tokens(self) -> int:
        """The likely size of the request. Hosted services bill for the schema too."""
        text = "".join(message["content"] for message in self.messages)
        return likely_tokens(text + self.schema) + len(self.images) * _TOKENS_PER_IMAGE


class Completion(NamedTuple):
    text: str
    finish_reason: str = "stop"
    input_tokens: int = 0
    """Zero where the backend does not say. The same goes for the other counts."""
    output_tokens: int = 0
    cached_tokens: int = 0
    """The part of the input that the provider had cached, and bills at a lower rate."""


class Backend(Protocol):
    """A way to reach a model. Threads share it, and it charges its calls to the budget that it was given."""

    location: str
    """Where requests go, for messages and for the cache's keys."""
    concurrent_calls: int

    def estimate(self, request: Request[Any]) -> Usage:
        """The likely cost of a request. Nothing is sent."""

    def complete(self, request: Request[Any], schema_ignored: bool = False) -> Completion:
        """Raises ModelFailure or Exhausted. `schema_ignored` says that the previous reply did not fit the schema."""

    def close(self) -> None:
        """End whatever would outlive this process."""


class ModelFailure(Exception):
    """The model gave no usable reply. The message is one printable line, free of secrets."""

    def __init__(self, cause: str) -> None:
        line = " ".join(mask(cause).split())
        shown = "".join(filter(str.isprintable, line[:_LONGEST_CAUSE]))
        super().__init__(shown + "..." if len(line) > _LONGEST_CAUSE else shown)


def endpoint() -> str:
    return os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") or OPENAI


def is_cli(model: str) -> bool:
    """Whether a model's name stands for a coding agent's command line."""
    return model.startswith(CLI_PREFIX)


def likely_tokens(text: str) -> int:
    return len(text) // _CHARACTERS_PER_TOKEN


def masked(message: Message) -> Message:
    """The message as it may be sent: no secrets, and none of the lone surrogates that undecodable paths bring."""
    return message | {"content": mask(message["content"]).encode("utf-8", "replace").decode()}


@cache
def strict_schema(reply: type[BaseModel]) -> Schema:
    """Every field required and no others allowed. References are inlined, so the model must not be recursive."""
    schema = reply.model_json_schema()
    return _strict_node(schema, schema.get("$defs", {}))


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
