"""Counts tokens without the model's tokenizer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from boyscout.llm.requests import Message
from boyscout.llm.schema import compact

_CHARACTERS_PER_TOKEN = 4
# Tokenizers do not merge words, line breaks and free-standing operators with one another.
_PIECE = r"[^\W_]+|\n\s*|(?<= )[^\w\s]+(?= )"
_TOKENS_PER_IMAGE = 1500
_SAFETY_MARGIN = 0.9
_CONTEXT_STEP = 1024


def likely(text: str) -> int:
    return len(text) // _CHARACTERS_PER_TOKEN


def in_prompt(body: Mapping[str, Any]) -> int:
    """The likely input tokens of a call. Hosted services bill for the schema too."""
    text, images = compact(body.get("response_format", {})), 0
    for message in body["messages"]:
        if isinstance(message["content"], str):
            text += message["content"]
        else:
            text += message["content"][0]["text"]
            images += len(message["content"]) - 1
    return likely(text) + images * _TOKENS_PER_IMAGE


def fewest(messages: Iterable[Message]) -> int:
    """A server that counts fewer prompt tokens than this did not read the whole prompt."""
    text = "".join(message["content"] for message in messages)
    # Some gateways estimate from the length, as `likely` does.
    return int(_SAFETY_MARGIN * min(len(re.findall(_PIECE, text)), likely(text)))


def is_context_size(count: int) -> bool:
    """Whether a count is a usual size of context, or one short of it, to leave room for a reply."""
    return count > _CONTEXT_STEP and (count + 1) % _CONTEXT_STEP <= 1
