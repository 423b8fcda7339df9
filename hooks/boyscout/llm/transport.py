"""One HTTP call through the openai client. Importing that is most of a run's start-up, so import this late."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import openai

from boyscout.llm.completions import Completion, Rejection, read_completion
from boyscout.llm.requests import OPENAI, ModelFailure

_CONNECT_SECONDS = 5
# The client refuses an empty key, though local servers need none.
_NO_KEY = "none"


class Transport:
    def __init__(self, url: str) -> None:
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not key and url == OPENAI:
            raise ModelFailure("OPENAI_API_KEY is not set; set it, or set OPENAI_BASE_URL to another endpoint")
        if not (key.isascii() and key.isprintable()):
            raise ModelFailure("OPENAI_API_KEY holds characters that no key has")
        if not url.lower().startswith(("http://", "https://")):
            raise ModelFailure(f"OPENAI_BASE_URL must start with http:// or https://, but is {url}")
        try:
            self._client = openai.OpenAI(base_url=url, api_key=key or _NO_KEY, max_retries=0)
        except Exception as error:
            # A bad URL, proxy or certificate setting raises whatever the HTTP library underneath likes.
            raise ModelFailure(f"cannot use {url}: {error}") from error

    def post(self, body: Mapping[str, Any], seconds: float) -> Completion:
        """Raises Rejection. `seconds` limits each read, and so is no deadline."""
        timeout = openai.Timeout(seconds, connect=_CONNECT_SECONDS)
        try:
            # The typed `chat.completions` is slower to load, and trusts the response's shape.
            text = self._client.post("/chat/completions", cast_to=str, body=body, options={"timeout": timeout})
        except openai.APIStatusError as error:
            raise Rejection(error.status_code, error.response.text, _retry_after(error.response.headers)) from error
        except (openai.OpenAIError, UnicodeError, OverflowError) as error:
            raise Rejection(None, str(error.__cause__ or error)) from error
        return read_completion(text)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
