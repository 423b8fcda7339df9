"""A named model, behind a cache and a budget."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Sequence
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from boyscout.llm import token_counts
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

CONCURRENT_CALLS = 24


class Model:
    """Threads may share a model. The same request, submitted twice, is sent once."""

    def __init__(self, name: str, budget: Budget, cache: Cache, reasoning_effort: str = "low") -> None:
        self.name = name
        self.reasoning_effort = reasoning_effort
        self._budget = budget
        self._cache = cache
        self._url = endpoint()
        self._dialect_key = digest("dialect", self._url, name, reasoning_effort, *Dialect._fields)
        self._dialect = Dialect(*cache.get(self._dialect_key) or (reasoning_effort,))
        self._in_flight: dict[str, Future[Any]] = {}
        self._seats = threading.Semaphore(CONCURRENT_CALLS)
        self._lock = threading.Lock()
        self._connecting = threading.Lock()

    def warm_up(self) -> None:
        """Start loading the client in the background, so that the first request finds it ready."""
        threading.Thread(target=importlib.import_module, args=("boyscout.llm.caller",), daemon=True).start()

    def submit(self, request: Request[T]) -> Future[T]:
        """Start a request and return at once. The future of a cached reply is already done."""
        key, request = self._keyed(request)
        future: Future[T] = Future()
        with self._lock:
            twin = self._in_flight.get(key)
            if twin and not twin.done():
                return twin
            cached = self._cached(key, request)
            if cached is not None:
                future.set_result(cached)
                return future
            self._in_flight[key] = future
        # ThreadPoolExecutor joins its threads at exit, so a slow server would hold the hook past any deadline.
        threading.Thread(target=self._fulfil, args=(future, key, request), daemon=True).start()
        return future

    def result(self, future: Future[T]) -> T:
        """Wait for a reply until the deadline. Raises ModelFailure or Exhausted."""
        try:
            return future.result(self._budget.remaining())
        except (futures.TimeoutError, futures.CancelledError):
            raise self._budget.overdue() from None

    def ask(self, request: Request[T]) -> T:
        """Raises ModelFailure or Exhausted."""
        (outcome,) = self.ask_all([request], f"asking {self.name}")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def ask_all(self, requests: Sequence[Request[T]], doing: str) -> list[T | ModelFailure | Exhausted]:
        """Each request's reply or failure, in order, by the deadline. `doing` is shown to whoever waits."""
        calls = [self.submit(request) for request in requests]
        if not all(call.done() for call in calls):
            self._wait(set(calls), doing)
        return [self._outcome(call) for call in calls]

    def estimate(self, requests: Sequence[Request[Any]]) -> Usage:
        """The likely cost of those requests that are not cached. Sends nothing."""
        costs = []
        for key, request in dict(map(self._keyed, requests)).items():
            if self._cached(key, request) is None:
                costs.append(self._likely_cost(request))
        return total(*costs)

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
        """The request's key in the cache, and the request as it may be sent."""
        safe = replace(request, messages=tuple(map(masked, request.messages)))
        question = compact([safe.messages, strict_schema(safe.reply)])
        return digest("reply", self._url, self.name, self.reasoning_effort, question, *safe.images), safe

    def _cached(self, key: str, request: Request[T]) -> T | None:
        if answer := self._cache.get(key):
            # A validator may depend on more than the schema shows.
            with suppress(InvalidReply):
                return validate(request.reply, answer)
        return None

    def _wait(self, calls: set[Future[T]], doing: str) -> None:
        with progress(f"{doing} 0/{len(calls)}") as show, suppress(futures.TimeoutError):
            for done, _ in enumerate(futures.as_completed(calls, self._budget.remaining()), 1):
                show(f"{doing} {done}/{len(calls)}")

    def _outcome(self, call: Future[T]) -> T | ModelFailure | Exhausted:
        try:
            return self.result(call)
        except (ModelFailure, Exhausted) as failure:
            return failure

    def _fulfil(self, future: Future[T], key: str, request: Request[T]) -> None:
        with self._seats:
            if not future.set_running_or_notify_cancel():
                return
            try:
                future.set_result(self._send(key, request))
            except Exception as error:
                future.set_exception(error)

    def _send(self, key: str, request: Request[T]) -> T:
        self._budget.check_deadline()
        with self._connecting:
            caller = self._caller
        from boyscout.llm.exchange import Exchange

        first = self._dialect
        exchange = Exchange(self.name, caller, first)
        reply, answer = exchange.answer(request)
        self._cache.put(key, answer)
        if exchange.dialect != first:
            self._dialect = exchange.dialect
            self._cache.put(self._dialect_key, exchange.dialect)
        return reply
