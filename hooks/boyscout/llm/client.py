"""A named model on the user's endpoint, behind a cache and a budget."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent import futures
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from boyscout.llm import pool, token_counts
from boyscout.llm.budget import Budget, Exhausted, total
from boyscout.llm.dialect import Dialect
from boyscout.llm.prices import Price, price
from boyscout.llm.progress import progress
from boyscout.llm.replies import InvalidReply, validate
from boyscout.llm.requests import ModelFailure, Request, T, endpoint, masked
from boyscout.llm.schema import compact, strict_schema
from boyscout.records.cache import Cache
from boyscout.values import Usage, digest

if TYPE_CHECKING:
    from boyscout.llm.caller import Caller

CONCURRENT_CALLS = 8


class Model:
    def __init__(self, name: str, budget: Budget, cache: Cache) -> None:
        self.name = name
        self._budget = budget
        self._cache = cache
        self._url = endpoint()
        self._dialect_key = digest("dialect", self._url, name, *Dialect._fields)
        self._dialect = Dialect(*cache.get(self._dialect_key) or ())

    def ask(self, request: Request[T]) -> T:
        """Raises ModelFailure or Exhausted."""
        (outcome,) = self.ask_all([request], f"asking {self.name}")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def ask_all(self, requests: Sequence[Request[T]], doing: str) -> list[T | ModelFailure | Exhausted]:
        """Each request's reply or failure, in order, by the deadline. `doing` is shown to whoever waits."""
        keyed = [self._keyed(request) for request in requests]
        unique = dict(keyed)
        cached = self._cached(unique)
        missing = {key: request for key, request in unique.items() if key not in cached}
        outcomes = {**cached, **self._send_all(missing, doing)} if missing else cached
        return [outcomes[key] for key, _ in keyed]

    def estimate(self, requests: Sequence[Request[Any]]) -> Usage:
        """The likely cost of those requests that are not cached. Sends nothing."""
        unique = dict(map(self._keyed, requests))
        cached = self._cached(unique)
        return total(*(self._likely_cost(request) for key, request in unique.items() if key not in cached))

    @cached_property
    def _price(self) -> Price:
        return price(self._url, self.name, self._cache)

    @cached_property
    def _caller(self) -> Caller:
        # Importing openai takes most of a second, which a run with cached replies is spared.
        from boyscout.llm.caller import Caller

        return Caller(self._url, self._budget, self._price)

    def _likely_cost(self, request: Request[Any]) -> Usage:
        return self._price.of_call(
            token_counts.in_prompt(self._dialect.body(self.name, request)), request.output_tokens
        )

    def _keyed(self, request: Request[T]) -> tuple[str, Request[T]]:
        """The request as it may be sent, and its key in the cache."""
        safe = replace(request, messages=tuple(map(masked, request.messages)))
        return digest("reply", self._url, self.name, compact([safe.messages, strict_schema(safe.reply)])), safe

    def _cached(self, requests: Mapping[str, Request[T]]) -> dict[str, T]:
        replies = {}
        for key, request in requests.items():
            if answer := self._cache.get(key):
                # A validator may depend on more than the schema shows.
                with suppress(InvalidReply):
                    replies[key] = validate(request.reply, answer)
        return replies

    def _send_all(self, requests: Mapping[str, Request[T]], doing: str) -> Mapping[str, T | ModelFailure | Exhausted]:
        with progress(doing) as show:
            try:
                self._budget.check_deadline()
                jobs = [partial(self._send, self._caller, *item) for item in requests.items()]
            except (ModelFailure, Exhausted) as failure:
                return dict.fromkeys(requests, failure)
            with pool.running(jobs, CONCURRENT_CALLS) as calls, suppress(futures.TimeoutError):
                show(f"{doing} 0/{len(calls)}")
                for done, _ in enumerate(futures.as_completed(calls, self._budget.remaining()), 1):
                    show(f"{doing} {done}/{len(calls)}")
        return dict(zip(requests, map(self._outcome, calls), strict=True))

    def _outcome(self, call: futures.Future[T]) -> T | ModelFailure | Exhausted:
        try:
            return call.result(timeout=0)
        except (futures.TimeoutError, futures.CancelledError):
            return self._budget.overdue()
        except (ModelFailure, Exhausted) as failure:
            return failure

    def _send(self, caller: Caller, key: str, request: Request[T]) -> T:
        from boyscout.llm.exchange import Exchange

        first = self._dialect
        exchange = Exchange(self.name, caller, first)
        reply, answer = exchange.answer(request)
        self._cache.put(key, answer)
        if exchange.dialect != first:
            self._dialect = exchange.dialect
            self._cache.put(self._dialect_key, exchange.dialect)
        return reply
