"""How much of the chat API an endpoint takes, learnt from its errors and never from a model's name."""

from __future__ import annotations

import base64
import json
import re
from typing import Any, NamedTuple

from boyscout.llm.requests import Message, Request
from boyscout.templating import render

# Reasoning is paid from the same allowance as the answer. The cap is only there to stop a runaway.
_LEAST_ALLOWANCE = 16_000
_ALLOWANCE_FACTOR = 3
_LOW_EFFORTS = ("none", "minimal", "low")
_BOTH_CAPS = "max_completion_tokens max_tokens"
_EFFORT_FIELDS = {"openrouter.ai": "reasoning", "api.anthropic.com": "thinking"}


class _Fallback(NamedTuple):
    field: str
    complaint: str
    """Matches an error that is about this part of a request."""
    next_value: dict[str, str]


_FALLBACKS = (
    _Fallback(
        "caps",
        r"(?i)max_?(?:completion|output|new)?_?tokens|in the (?:completion|output)|output tokens",
        {_BOTH_CAPS: "max_completion_tokens", "max_completion_tokens": "max_tokens", "max_tokens": ""},
    ),
    _Fallback(
        "format",
        r"(?i)response.?(?:format|mime)|schema|json.?(?:object|mode)|structured.output|grammar|guided",
        {"json_schema": "json_object", "json_object": "text"},
    ),
    # This comes last, since an error about another parameter may speak of a reasoning model.
    _Fallback(
        "effort",
        r"(?i)reasoning|thinking",
        {"none": "minimal", "minimal": "low", "xhigh": "high", **dict.fromkeys(("low", "medium", "high"), "default")},
    ),
)


class Dialect(NamedTuple):
    effort: str
    effort_field: str
    caps: str
    """The parameters that carry the limit on output tokens, with spaces between them."""
    format: str = "json_schema"
    schema_in_prompt: bool = False

    def without_refused(self, error: str) -> Dialect | None:
        """The dialect one step down in what an error complains of, or None if there is no such step."""
        values = self._asdict()
        for field, complaint, next_value in _FALLBACKS:
            if values[field] in next_value and re.search(complaint, error):
                values[field] = next_value[values[field]]
                return Dialect(**values)
        return None

    def body(self, model: str, request: Request[Any], cap: int) -> dict[str, Any]:
        body: dict[str, Any] = {"model": model, "messages": self._messages(request)}
        for name in self.caps.split():
            body[name] = cap
        if self.effort != "default":
            body[self.effort_field] = self._effort_value()
        if self.format != "text":
            body["response_format"] = self._response_format(request)
        return body

    def _effort_value(self) -> str | dict[str, str]:
        if self.effort_field == "reasoning":
            return {"effort": self.effort}
        if self.effort_field == "thinking":
            return {"type": "disabled" if self.effort in _LOW_EFFORTS else "adaptive"}
        return self.effort

    def _messages(self, request: Request[Any]) -> list[dict[str, Any]]:
        *earlier, last = request.messages
        if self.schema_in_prompt or self.format != "json_schema":
            # Many chat templates reject two turns in a row by one role, so the schema joins the last turn.
            last = last | {"content": render("llm/schema.md", message=last["content"], schema=request.schema)}
        messages: list[dict[str, Any]] = [*earlier, last]
        if request.images:
            first = [message["role"] for message in messages].index("user")
            messages[first] = _with_images(messages[first], request.images)
        return messages

    def _response_format(self, request: Request[Any]) -> dict[str, Any]:
        if self.format == "json_object":
            return {"type": self.format}
        name = re.sub(r"[^A-Za-z0-9_-]", "_", request.reply.__name__)
        schema = {"name": name, "strict": True, "schema": json.loads(request.schema)}
        return {"type": self.format, "json_schema": schema}


def first_dialect(url: str, effort: str) -> Dialect:
    """What to try on an endpoint that has refused nothing yet."""
    scheme, _, rest = url.partition("://")
    host = rest.partition("/")[0]
    # Ollama heeds only the older name of the cap, while hosted services refuse a request that has both.
    caps = "max_completion_tokens" if scheme == "https" else _BOTH_CAPS
    return Dialect(effort, _EFFORT_FIELDS.get(host, "reasoning_effort"), caps)


def _with_images(message: Message, images: tuple[bytes, ...]) -> dict[str, Any]:
    parts: list[dict[str, Any]] = [{"type": "text", "text": message["content"]}]
    for image in images:
        url = "data:image/png;base64," + base64.b64encode(image).decode()
        parts.append({"type": "image_url", "image_url": {"url": url}})
    return message | {"content": parts}


def allowance(request: Request[Any]) -> int:
    """The most output tokens that a reply may take."""
    return max(_LEAST_ALLOWANCE, _ALLOWANCE_FACTOR * request.output_tokens)
