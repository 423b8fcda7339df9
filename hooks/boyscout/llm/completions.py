"""Reads an endpoint's HTTP response, which may be anything."""

from __future__ import annotations

import json
import re
from http import HTTPStatus
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

# Not every server or gateway calls a parameter that it does not support a 400.
_BAD_REQUEST = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.UNPROCESSABLE_ENTITY,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.INTERNAL_SERVER_ERROR,
    HTTPStatus.NOT_IMPLEMENTED,
)


class Completion(NamedTuple):
    text: str
    finish_reason: str
    input_tokens: int
    """Zero where the endpoint does not say; the same goes for `output_tokens`."""
    output_tokens: int


class Rejection(Exception):
    """A call brought no completion. `status` is None if it brought no response at all."""

    def __init__(self, status: int | None, body: str, retry_after: float | None = None) -> None:
        super().__init__(body)
        self.status = status
        self.body = body
        self.retry_after = retry_after

    @property
    def blames_request(self) -> bool:
        """Whether a simpler request might be taken."""
        return self.status in _BAD_REQUEST

    @property
    def reason(self) -> str:
        if re.match(r"(?i)\s*<(?:!doctype|html|head|body)", self.body):
            return "a web page, not an API's reply"
        return str(_error_in(self.body).get("message") or self.body.strip() or "an empty body")


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Message(_Part):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(part.get("text", "")) for part in self.content if part.get("type") == "text")
        # vLLM classes the whole answer as reasoning if the model never closes its think tag.
        candidates = (self.content, self.refusal, self.reasoning_content, self.reasoning)
        return next((text for text in candidates if isinstance(text, str) and text.strip()), "")


class _Choice(_Part):
    message: _Message
    finish_reason: str | None = None


class _Tokens(_Part):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None


class _Response(_Part):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None


def read_completion(body: str) -> Completion:
    try:
        response = _Response.model_validate_json(body)
    except ValidationError:
        # OpenRouter sends its 200 before the provider has answered, and the real status in the body.
        code = _error_in(body).get("code")
        raise Rejection(code if isinstance(code, int) else HTTPStatus.OK.value, body) from None
    choice, tokens = response.choices[0], response.usage or _Tokens()
    sent = tokens.prompt_tokens or 0
    # Gemini bills for reasoning, but counts it only in the total.
    received = max(tokens.completion_tokens or 0, (tokens.total_tokens or 0) - sent)
    finish_reason = "refusal" if choice.message.refusal else choice.finish_reason or "stop"
    return Completion(choice.message.text(), finish_reason, sent, received)


def _error_in(body: str) -> dict[str, Any]:
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    # Gemini wraps its error in an array.
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error
    return error if isinstance(error, dict) else {"message": error}
