"""Reaches a model on an OpenAI-compatible endpoint: waits out passing errors, and steps down where it refuses."""

from __future__ import annotations

import random
import re
import threading
from dataclasses import replace
from functools import cached_property
from http import HTTPStatus
from time import sleep
from typing import Any

from boyscout.llm.budget import NOTHING, Budget, Price, price
from boyscout.llm.dialect import Dialect, allowance, first_dialect
from boyscout.llm.requests import Completion, ModelFailure, Request, endpoint, likely_tokens
from boyscout.llm.transport import Rejection, Transport
from boyscout.records.cache import Cache
from boyscout.templating import render
from boyscout.values import Usage, digest

_FIRST_PAUSE = 0.5
_RETRIES = 3
_RETRIES_UNREACHABLE = 1
_OUTAGES_UNTIL_DEAD = 2
_OUT_OF_CREDIT = r"insufficient_quota|credit balance"
# Gemini refuses a key with a 400.
_BAD_KEY = r"API key not valid|valid API key"
_TOO_LONG = r"(?i)context.(?:size|length|window)|too (?:long|large)|maximum number of tokens"
_SHORTEN = "lower `request_size`, or give the model a longer context"
_HOPELESS: dict[int | None, str] = {
    HTTPStatus.UNAUTHORIZED: "check OPENAI_API_KEY",
    HTTPStatus.PAYMENT_REQUIRED: "check the account's credit",
    HTTPStatus.FORBIDDEN: "check OPENAI_API_KEY",
    HTTPStatus.NOT_FOUND: "check the model's name and OPENAI_BASE_URL",
    None: "check OPENAI_BASE_URL",
}
_ABOUT_IMAGES = r"(?i)image|vision|multi.?modal|content.{0,40}string"
# Tokenizers do not merge words, line breaks and free-standing operators with one another.
_PIECE = r"[^\W_]+|\n\s*|(?<= )[^\w\s]+(?= )"
_SAFETY_MARGIN = 0.9
_CONTEXT_STEP = 1024


class EndpointBackend:
    concurrent_calls = 24

    def __init__(self, model: str, effort: str, budget: Budget, cache: Cache) -> None:
        self.location = endpoint()
        self._model = model
        self._budget = budget
        self._cache = cache
        self._dialect_key = digest("dialect", self.location, model, effort, *Dialect._fields)
        self._dialect = Dialect(*cache.get(self._dialect_key) or first_dialect(self.location, effort))
        self._transport: Transport | None = None
        self._connecting = threading.Lock()
        self._outages = 0
        self._fatal_error = ""

    def estimate(self, request: Request[Any]) -> Usage:
        return self._price.of_call(request.input_tokens, request.output_tokens)

    def complete(self, request: Request[Any], schema_ignored: bool = False) -> Completion:
        # An endpoint that takes a schema and ignores it has never shown it to the model.
        if schema_ignored:
            self._remember(self._dialect._replace(schema_in_prompt=True))
        completion = self._negotiate(request)
        if self._was_cut(request, completion.input_tokens):
            raise ModelFailure(f"the endpoint cut the prompt short at {completion.input_tokens:,} tokens; {_SHORTEN}")
        return completion

    def close(self) -> None:
        """Connections end with the process."""

    @cached_property
    def _price(self) -> Price:
        return price(self.location, self._model, self._cache)

    def _connect(self) -> Transport:
        with self._connecting:
            if self._transport is None:
                self._transport = Transport(self.location)
            return self._transport

    def _remember(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._cache.put(self._dialect_key, dialect)

    def _was_cut(self, request: Request[Any], counted: int) -> bool:
        """Ollama cuts a prompt that is longer than its context, and answers as if nothing had happened."""
        if 0 < counted < _fewest_tokens(request):
            return True
        # A small cut shows only as a count that fills the context exactly. Unlike a coincidence, that cannot grow.
        return _is_context_size(counted) and self._negotiate(_lengthened(request)).input_tokens == counted

    def _negotiate(self, request: Request[Any]) -> Completion:
        first = dialect = self._dialect
        cap = allowance(request)
        while True:
            try:
                completion = self._call(dialect.body(self._model, request, cap), request)
                break
            except Rejection as rejection:
                affordable = _affordable_tokens(rejection)
                if request.output_tokens <= affordable < cap:
                    cap = affordable
                else:
                    dialect = self._step_down(dialect, request, rejection)
        if dialect != first:
            self._remember(dialect)
        return completion

    def _step_down(self, dialect: Dialect, request: Request[Any], rejection: Rejection) -> Dialect:
        if not rejection.blames_request:
            raise self._give_up(rejection)
        if request.images and re.search(_ABOUT_IMAGES, rejection.body):
            raise ModelFailure(f"{self._model} takes no images (name a model that can see): {rejection.reason}")
        simpler = dialect.without_refused(rejection.body)
        if simpler is None:
            raise self._give_up(rejection)
        return simpler

    def _give_up(self, rejection: Rejection) -> ModelFailure:
        """The failure to report. If other requests would fare no better, they get it too, unsent."""
        failure = ModelFailure(_describe(self.location, rejection))
        if _may_pass(rejection):
            self._outages += 1
        if _is_hopeless(rejection) or self._outages >= _OUTAGES_UNTIL_DEAD:
            self._fatal_error = str(failure)
        return failure

    def _call(self, body: dict[str, Any], request: Request[Any]) -> Completion:
        """Raises Rejection for an error that waiting did not mend."""
        retries = 0
        while True:
            try:
                return self._call_once(body, request)
            except Rejection as rejection:
                self._budget.check_deadline()
                pause = _pause(rejection, retries)
                if pause is None or pause >= self._budget.remaining():
                    raise
            sleep(pause)
            retries += 1

    def _call_once(self, body: dict[str, Any], request: Request[Any]) -> Completion:
        transport = self._connect()
        if self._fatal_error:
            raise ModelFailure(self._fatal_error)
        estimate = self.estimate(request)
        self._budget.reserve(estimate)
        try:
            completion = transport.post(body, self._budget.remaining())
        except Rejection:
            # A call that the deadline cut off may be billed all the same.
            self._budget.settle(estimate, NOTHING if self._budget.remaining() else estimate)
            raise
        sent = completion.input_tokens or estimate.input_tokens
        received = completion.output_tokens or likely_tokens(completion.text)
        self._budget.settle(estimate, self._price.of_call(sent, received, completion.cached_tokens))
        self._outages = 0
        return completion


def _is_hopeless(rejection: Rejection) -> bool:
    return rejection.status in _HOPELESS or bool(re.search(f"{_BAD_KEY}|{_OUT_OF_CREDIT}", rejection.body))


def _may_pass(rejection: Rejection) -> bool:
    if rejection.status is None:
        return True
    busy = rejection.status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
    return (busy or rejection.status >= HTTPStatus.INTERNAL_SERVER_ERROR) and not _is_hopeless(rejection)


def _pause(rejection: Rejection, retries: int) -> float | None:
    """Seconds to wait before trying again; None if that is of no use."""
    if not _may_pass(rejection) or retries >= (_RETRIES if rejection.status else _RETRIES_UNREACHABLE):
        return None
    if rejection.retry_after is not None:
        return rejection.retry_after
    # Jitter keeps concurrent calls from all coming back at once.
    return _FIRST_PAUSE * 2.0**retries * random.uniform(0.75, 1.0)


def _describe(url: str, rejection: Rejection) -> str:
    event = f"{url} answered {rejection.status}" if rejection.status else f"cannot reach {url}"
    advice = _SHORTEN if re.search(_TOO_LONG, rejection.body) else _HOPELESS.get(rejection.status)
    if not advice and rejection.retry_after:
        advice = f"it asks to wait {rejection.retry_after:.0f} s"
    # The endpoint's own words come last, since a long message is cut.
    return f"{event} ({advice}): {rejection.reason}" if advice else f"{event}: {rejection.reason}"


def _affordable_tokens(rejection: Rejection) -> int:
    """OpenRouter refuses a cap that the account could not pay in full, and names the one that it could."""
    offer = re.search(r"can only afford (\d+)", rejection.body)
    return int(offer[1]) if offer else 0


def _fewest_tokens(request: Request[Any]) -> int:
    """A server that counts fewer prompt tokens than this did not read the whole prompt."""
    text = "".join(message["content"] for message in request.messages)
    # Some gateways estimate from the length, as `likely_tokens` does.
    return int(_SAFETY_MARGIN * min(len(re.findall(_PIECE, text)), likely_tokens(text)))


def _is_context_size(count: int) -> bool:
    """Whether a count is a usual size of context, or one short of it, to leave room for a reply."""
    return count > _CONTEXT_STEP and (count + 1) % _CONTEXT_STEP <= 1


def _lengthened(request: Request[Any]) -> Request[Any]:
    *earlier, last = request.messages
    longer = last | {"content": render("llm/longer.md", message=last["content"])}
    return replace(request, messages=(*earlier, longer))
