"""Makes one HTTP call through the openai client, and reads the response, which may be anything."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from boyscout.llm.requests import OPENAI, Completion, ModelFailure

_CONNECT_SECONDS = 5
# The client refuses an empty key, though local servers need none.
_NO_KEY = "none"
# Not every server or gateway calls a parameter that it does not support a 400.
_BAD_REQUEST = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.UNPROCESSABLE_ENTITY,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.INTERNAL_SERVER_ERROR,
    HTTPStatus.NOT_IMPLEMENTED,
)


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


class Transport:
    def __init__(self, url: str) -> None:
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not key and url == OPENAI:
            raise ModelFailure("OPENAI_API_KEY is not set; set it, or set OPENAI_BASE_URL to another endpoint")
        if not (key.isascii() and key.isprintable()):
            raise ModelFailure("OPENAI_API_KEY holds characters that no key has")
        if not url.lower().startswith(("http://", "https://")):
            raise ModelFailure(f"OPENAI_BASE_URL must start with http:// or https://, but is {url}")
        # This import is most of a run's start-up, which a run with cached replies is spared.
        import openai

        try:
            self._client = openai.OpenAI(base_url=url, api_key=key or _NO_KEY, max_retries=0)
        except Exception as error:
            # A bad URL, proxy or certificate setting raises whatever the HTTP library underneath likes.
            raise ModelFailure(f"cannot use {url}: {error}") from error

    def post(self, body: Mapping[str, Any], seconds: float) -> Completion:
        """Raises Rejection. `seconds` limits each read, and so is no deadline."""
        import openai

        timeout = openai.Timeout(seconds, connect=_CONNECT_SECONDS)
        try:
            # The typed `chat.completions` is slower to load, and trusts the response's shape.
            text = self._client.post("/chat/completions", cast_to=str, body=body, options={"timeout": timeout})
        except openai.APIStatusError as error:
            text = error.response.text
            raise Rejection(error.status_code, text, _retry_after(error.response.headers, text)) from error
        except (openai.OpenAIError, UnicodeError, OverflowError) as error:
            raise Rejection(None, str(error.__cause__ or error)) from error
        return read_completion(text)


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    from email.utils import parsedate_to_datetime

    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    # Gemini gives the delay in the body.
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body)
    return float(delay[1]) if delay else None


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
        for text in (self.content, self.refusal, self.reasoning_content, self.reasoning):
            if isinstance(text, str) and text.strip():
                return text
        return ""


class _Choice(_Part):
    message: _Message
    finish_reason: str | None = None


class _PromptDetails(_Part):
    cached_tokens: NonNegativeInt | None = None


class _Tokens(_Part):
    prompt_tokens_details: _PromptDetails | None = None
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
    details = tokens.prompt_tokens_details or _PromptDetails()
    return Completion(choice.message.text(), finish_reason, sent, received, details.cached_tokens or 0)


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
