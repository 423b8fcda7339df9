"""The money, tokens and time that one run may spend, and what tokens cost."""

from __future__ import annotations

import threading
import time
from datetime import date
from typing import NamedTuple

from boyscout.records.cache import Cache
from boyscout.values import Usage, digest

NOTHING = Usage()
# Small enough to fall in the first tier of a price that rises with the prompt's length.
_SAMPLE_TOKENS = 1000


class Exhausted(Exception):
    """A budget or the deadline ran out. The message names it, and the setting to raise."""


def total(*usages: Usage) -> Usage:
    """The sum, whose price is unknown if any part's is."""
    prices = [usage.usd for usage in usages if usage.usd is not None]
    return Usage(
        calls=sum(usage.calls for usage in usages),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        usd=sum(prices, 0.0) if len(prices) == len(usages) else None,
    )


class Budget:
    """Limits dollars where the price is known, and tokens where it is not. Threads may share it.

    `elapsed` is the time that the run has already taken.
    """

    def __init__(self, usd: float, tokens: int, seconds: float, elapsed: float = 0) -> None:
        self._usd = usd
        self._tokens = tokens
        self._seconds = seconds
        self._end = time.monotonic() + seconds - elapsed
        self._settled = NOTHING
        self._in_flight: list[Usage] = []
        self._lock = threading.RLock()

    @property
    def usage(self) -> Usage:
        """This process's calls. One still in flight counts at its estimate, since it may be billed if abandoned."""
        with self._lock:
            return total(self._settled, *self._in_flight)

    def remaining(self) -> float:
        """Seconds until the deadline."""
        return max(0.0, self._end - time.monotonic())

    def dollars_left(self) -> float:
        """What the finished calls have left of the budget."""
        with self._lock:
            return self._usd - (self._settled.usd or 0)

    def check_deadline(self) -> None:
        if not self.remaining():
            raise self.overdue()

    def overdue(self) -> Exhausted:
        return Exhausted(f"the deadline of {self._seconds:g} s ran out; raise `deadline`")

    def reserve(self, estimate: Usage) -> None:
        """Set a call's likely cost aside until it is settled, or refuse the call."""
        self.check_deadline()
        with self._lock:
            self._check(total(self.usage, estimate))
            self._in_flight.append(estimate)

    def settle(self, estimate: Usage, used: Usage) -> None:
        with self._lock:
            self._in_flight.remove(estimate)
            self._settled = total(self._settled, used)

    def add(self, used: Usage) -> None:
        """Count what another process spent for this one."""
        with self._lock:
            self._settled = total(self._settled, used)

    def _check(self, needed: Usage) -> None:
        tokens = needed.input_tokens + needed.output_tokens
        if needed.usd is None and tokens > self._tokens:
            raise Exhausted(
                f"the budget of {self._tokens:,} tokens ran out: the next call would bring the run to about "
                f"{tokens:,}; raise `budget_tokens`"
            )
        if needed.usd is not None and needed.usd > self._usd:
            raise Exhausted(
                f"the budget of ${self._usd:g} ran out: the next call would bring the run to about "
                f"${needed.usd:.3f}; raise `budget_usd`"
            )


class Price(NamedTuple):
    """Dollars for one token of each kind. A price of nothing is unknown, so that the token budget applies."""

    input: float = 0
    output: float = 0
    cached_input: float = 0

    def of_call(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> Usage:
        if not any(self):
            return Usage(1, input_tokens, output_tokens, None)
        cached = min(cached_tokens, input_tokens)
        usd = (input_tokens - cached) * self.input + cached * self.cached_input + output_tokens * self.output
        return Usage(1, input_tokens, output_tokens, usd)


def price(url: str, model: str, cache: Cache) -> Price:
    """The price at this endpoint: a private server does not cost what a hosted model of the same name does."""
    # Loading the list takes a third of a second, so it is read once a day, and only for what may be a hosted service.
    if not url.startswith("https://"):
        return Price()
    key = digest("price", url, model, date.today().isoformat(), *Price._fields)
    rates = cache.get(key)
    if rates is None:
        rates = _listed_price(url, model)
        cache.put(key, rates)
    return Price(*rates)


def _listed_price(url: str, model: str) -> Price:
    import genai_prices

    def rate(**tokens: int) -> float:
        listed = genai_prices.calc_price(genai_prices.Usage(**tokens), model, provider_api_url=url)
        return float(listed.total_price) / _SAMPLE_TOKENS

    try:
        cached = rate(input_tokens=_SAMPLE_TOKENS, cache_read_tokens=_SAMPLE_TOKENS)
        return Price(rate(input_tokens=_SAMPLE_TOKENS), rate(output_tokens=_SAMPLE_TOKENS), cached)
    except LookupError:
        return Price()
