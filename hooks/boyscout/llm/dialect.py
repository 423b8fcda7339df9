"""How much of the chat API an endpoint takes, learnt from its errors and never from a model's name."""

from __future__ import annotations

import base64
import re
from typing import Any, NamedTuple

from boyscout.llm.requests import Message, Request, T
from boyscout.llm.schema import compact, strict_schema
from boyscout.templating import render

# Reasoning is paid from the same allowance as the answer. The cap is only there to stop a runaway.
_LEAST_ALLOWANCE = 16_000
_ALLOWANCE_FACTOR = 3
_NEXT_FORMAT = {"json_schema": "json_object", "json_object": "text"}
_ABOUT_CAP = r"(?i)max_?(?:completion|output|new)?_?tokens|in the (?:completion|output)|output tokens"
_ABOUT_FORMAT = r"(?i)response.?(?:format|mime)|schema|json.?(?:object|mode)|structured.output|grammar|guided"


class Dialect(NamedTuple):
    effort: str = "default"
    format: str = "json_schema"
    schema_in_prompt: bool = False
    capped: bool = True

    def without_refused(self, error: str) -> Dialect | None:
        """The dialect without what an error complains of; None if that is nothing that can be left out."""
        if self.effort != "default" and re.search(r"(?i)reasoning|thinking", error):
            return self._replace(effort="default")
        if self.capped and re.search(_ABOUT_CAP, error):
            return self._replace(capped=False)
        if self.format in _NEXT_FORMAT and re.search(_ABOUT_FORMAT, error):
            return self._replace(format=_NEXT_FORMAT[self.format], schema_in_prompt=True)
        return None

    def body(self, model: str, request: Request[Any]) -> dict[str, Any]:
        body: dict[str, Any] = {"model": model, "messages": self._messages(request)}
        if self.effort != "default":
            body["reasoning_effort"] = self.effort
        if self.capped:
            body["max_completion_tokens"] = allowance(request)
        if self.format != "text":
            body["response_format"] = self._response_format(request)
        return body

    def _messages(self, request: Request[T]) -> list[dict[str, Any]]:
        *earlier, last = request.messages
        if self.schema_in_prompt:
            # Many chat templates reject two turns in a row by one role, so the schema joins the last turn.
            schema = compact(strict_schema(request.reply))
            last = last | {"content": render("llm/schema.md", message=last["content"], schema=schema)}
        messages: list[dict[str, Any]] = [*earlier, last]
        if request.images:
            first = [message["role"] for message in messages].index("user")
            messages[first] = _with_images(messages[first], request.images)
        return messages

    def _response_format(self, request: Request[T]) -> dict[str, Any]:
        if self.format == "json_object":
            return {"type": self.format}
        name = re.sub(r"[^A-Za-z0-9_-]", "_", request.reply.__name__)
        schema = {"name": name, "strict": True, "schema": strict_schema(request.reply)}
        return {"type": self.format, "json_schema": schema}


def _with_images(message: Message, images: tuple[bytes, ...]) -> dict[str, Any]:
    parts: list[dict[str, Any]] = [{"type": "text", "text": message["content"]}]
    for image in images:
        url = "data:image/png;base64," + base64.b64encode(image).decode()
        parts.append({"type": "image_url", "image_url": {"url": url}})
    return message | {"content": parts}


def allowance(request: Request[Any]) -> int:
    """The most output tokens that a reply may take."""
    return max(_LEAST_ALLOWANCE, _ALLOWANCE_FACTOR * request.output_tokens)
