"""What is asked of a model, and where."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, TypeVar

from boyscout.redact import mask

if TYPE_CHECKING:
    from pydantic import BaseModel

OPENAI = "https://api.openai.com/v1"
_LONGEST_CAUSE = 400

Message = dict[str, str]
T = TypeVar("T", bound="BaseModel")


@dataclass(frozen=True)
class Request(Generic[T]):
    messages: tuple[Message, ...]
    reply: type[T]
    output_tokens: int = 1500
    """The expected size of the reply, for estimates."""
    images: tuple[bytes, ...] = field(default=(), repr=False)
    """PNG pictures, shown in this order after the text of the first user message. They cannot be masked."""


class ModelFailure(Exception):
    """The model gave no usable reply. The message is one printable line, free of secrets."""

    def __init__(self, cause: str) -> None:
        line = " ".join(mask(cause).split())
        shown = "".join(filter(str.isprintable, line[:_LONGEST_CAUSE]))
        super().__init__(shown + "..." if len(line) > _LONGEST_CAUSE else shown)


def endpoint() -> str:
    return os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") or OPENAI


def masked(message: Message) -> Message:
    """The message as it may be sent: no secrets, and none of the lone surrogates that undecodable paths bring."""
    return message | {"content": mask(message["content"]).encode("utf-8", "replace").decode()}
