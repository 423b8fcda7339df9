"""Makes calls within the budget, waits out passing errors, and gives up on an endpoint that is dead."""

from __future__ import annotations

import random
import re
from http import HTTPStatus
from time import sleep
from typing import Any

from boyscout.llm import token_counts
from boyscout.llm.budget import NOTHING, Budget
from boyscout.llm.completions import Completion, Rejection
from boyscout.llm.prices import Price
from boyscout.llm.requests import ModelFailure
from boyscout.llm.transport import Transport

_FIRST_PAUSE = 0.5
_RETRIES = 3
_RETRIES_UNREACHABLE = 1
_OUTAGES_UNTIL_DEAD = 2
_OUT_OF_CREDIT = r"insufficient_quota|credit balance"
# Gemini refuses a key with a 400.
_BAD_KEY = r"API key not valid|valid API key"
_TOO_LONG = r"(?i)context.(?:size|length|window)|too (?:long|large)|maximum number of tokens"
SHORTEN = "lower `request_size`, or give the model a longer context"
_HOPELESS: dict[int | None, str] = {
    HTTPStatus.UNAUTHORIZED: "check OPENAI_API_KEY",
    HTTPStatus.PAYMENT_REQUIRED: "check the account's credit",
    HTTPStatus.FORBIDDEN: "check OPENAI_API_KEY",
    HTTPStatus.NOT_FOUND: "check the model's name and OPENAI_BASE_URL",
    None: "check OPENAI_BASE_URL",
}


class Caller:
    def __init__(self, url: str, budget: Budget, price: Price) -> None:
        self._url = url
        self._budget = budget
        self._price = price
        self._transport = Transport(url)
        self._outages = 0
        self._cause_of_death = ""

    def call(self, body: dict[str, Any], output_tokens: int) -> Completion:
        """Raises Rejection for an error that waiting did not mend."""
        retries = 0
        while True:
            try:
                return self._call_once(body, output_tokens)
            except Rejection as rejection:
                self._budget.check_deadline()
                pause = _pause(rejection, retries)
                if pause is None or pause >= self._budget.remaining():
                    raise
            sleep(pause)
            retries += 1

    def give_up(self, rejection: Rejection) -> ModelFailure:
        """The failure to report. If other requests would fare no better, they get it too, unsent."""
        failure = ModelFailure(_describe(self._url, rejection))
        self._outages += _may_pass(rejection)
        if _is_hopeless(rejection) or self._outages >= _OUTAGES_UNTIL_DEAD:
            self._cause_of_death = str(failure)
        return failure

    def _call_once(self, body: dict[str, Any], output_tokens: int) -> Completion:
        if self._cause_of_death:
            raise ModelFailure(self._cause_of_death)
        estimate = self._price.of_call(token_counts.in_prompt(body), output_tokens)
        self._budget.reserve(estimate)
        try:
            completion = self._transport.post(body, self._budget.remaining())
        except Rejection:
            # A call that the deadline cut off may be billed all the same.
            self._budget.settle(estimate, NOTHING if self._budget.remaining() else estimate)
            raise
        sent = completion.input_tokens or estimate.input_tokens
        received = completion.output_tokens or token_counts.likely(completion.text)
        self._budget.settle(estimate, self._price.of_call(sent, received))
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
    advice = SHORTEN if re.search(_TOO_LONG, rejection.body) else _HOPELESS.get(rejection.status)
    if not advice and rejection.retry_after:
        advice = f"it asks to wait {rejection.retry_after:.0f} s"
    # The endpoint's own words come last, since a long message is cut.
    return f"{event} ({advice}): {rejection.reason}" if advice else f"{event}: {rejection.reason}"
