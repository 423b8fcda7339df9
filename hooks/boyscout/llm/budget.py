"""The money, tokens and time that one run may spend."""

from __future__ import annotations

import threading
import time

from boyscout.values import Usage

NOTHING = Usage()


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

    `spent` and `elapsed` are what earlier processes of the same run used.
    """

    def __init__(self, usd: float, tokens: int, seconds: float, spent: Usage = NOTHING, elapsed: float = 0) -> None:
        self._usd = usd
        self._tokens = tokens
        self._seconds = seconds
        self._spent = spent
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

    def check_deadline(self) -> None:
        if not self.remaining():
            raise self.overdue()

    def overdue(self) -> Exhausted:
        return Exhausted(f"the deadline of {self._seconds:g} s ran out; raise `deadline`")

    def reserve(self, estimate: Usage) -> None:
        """Set a call's likely cost aside until it is settled, or refuse the call."""
        self.check_deadline()
        with self._lock:
            self._check(total(self._spent, self.usage, estimate))
            self._in_flight.append(estimate)

    def settle(self, estimate: Usage, used: Usage) -> None:
        with self._lock:
            self._in_flight.remove(estimate)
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
