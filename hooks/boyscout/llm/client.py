"""A named model, behind a cache and a budget."""

from __future__ import annotations

import json
import threading
from collections.abc import Sequence
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any

from boyscout.llm.budget import Budget, Exhausted, total
from boyscout.llm.cli_backend import CliBackend
from boyscout.llm.endpoint_backend import EndpointBackend
from boyscout.llm.progress import progress
from boyscout.llm.replies import InvalidReply, valid_answer, validate
from boyscout.llm.requests import Backend, ModelFailure, Request, T, is_cli, masked
from boyscout.records.cache import Cache
from boyscout.values import Usage, digest


def _backend(name: str, effort: str, budget: Budget, cache: Cache) -> Backend:
    if is_cli(name):
        return CliBackend(name, effort, budget)
    return EndpointBackend(name, effort, budget, cache)


class Model:
    """Threads may share a model. The same request, submitted twice, is sent once."""

    def __init__(self, name: str, budget: Budget, cache: Cache, reasoning_effort: str = "low") -> None:
        self.name = name
        self.reasoning_effort = reasoning_effort
        self._budget = budget
        self._cache = cache
        self._backend = _backend(name, reasoning_effort, budget, cache)
        self._in_flight: dict[str, Future[Any]] = {}
        self._seats = threading.Semaphore(self._backend.concurrent_calls)
        self._lock = threading.Lock()

    @property
    def location(self) -> str:
        """Where requests go: an endpoint's URL, or words such as "the claude command"."""
        return self._backend.location

    def close(self) -> None:
        """End the programs that are still answering. Nothing else does, so call this when a run ends."""
        self._backend.close()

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
        self.wait(calls, doing)
        return [self._outcome(call) for call in calls]

    def estimate(self, requests: Sequence[Request[Any]]) -> Usage:
        """The likely cost of those requests that are not cached. Sends nothing."""
        costs = []
        for key, request in dict(map(self._keyed, requests)).items():
            if self._cached(key, request) is None:
                costs.append(self._backend.estimate(request))
        return total(*costs)

    def _keyed(self, request: Request[T]) -> tuple[str, Request[T]]:
        """The request's key in the cache, and the request as it may be sent."""
        safe = replace(request, messages=tuple(map(masked, request.messages)))
        question = json.dumps([safe.messages, safe.schema])
        return digest("reply", self.location, self.name, self.reasoning_effort, question, *safe.images), safe

    def _cached(self, key: str, request: Request[T]) -> T | None:
        if answer := self._cache.get(key):
            # A validator may depend on more than the schema shows.
            with suppress(InvalidReply):
                return validate(request.reply, answer)
        return None

    def wait(self, submitted: Sequence[Future[T]], doing: str) -> None:
        """Until each of these has its reply or has failed, or the deadline has passed."""
        calls = set(submitted)
        if all(call.done() for call in calls):
            return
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
        try:
            reply, answer = valid_answer(self._backend, request)
        except InvalidReply as problem:
            raise ModelFailure(f"{self.name} gave an unusable reply twice: {problem}") from problem
        self._cache.put(key, answer)
        return reply
