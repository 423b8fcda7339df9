"""Runs jobs on threads that the process does not wait for.

ThreadPoolExecutor joins its threads at exit, so a server that trickles bytes would hold the hook past any deadline.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

R = TypeVar("R")


@contextmanager
def running(jobs: Sequence[Callable[[], R]], workers: int) -> Iterator[list[Future[R]]]:
    """Start the jobs, so many at a time. On leaving, waiting jobs are cancelled and running ones abandoned."""
    futures: list[Future[R]] = [Future() for _ in jobs]
    waiting = deque(zip(jobs, futures, strict=True))
    try:
        for _ in range(min(workers, len(jobs))):
            threading.Thread(target=_work, args=(waiting,), daemon=True).start()
        yield futures
    finally:
        for future in futures:
            future.cancel()


def _work(waiting: deque[tuple[Callable[[], R], Future[R]]]) -> None:
    while True:
        try:
            job, future = waiting.popleft()
        except IndexError:
            return
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)
