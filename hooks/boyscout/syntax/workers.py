"""Spreads work over processes. It is a module of its own because small runs should not pay for these imports."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Answer = TypeVar("Answer")

_MOST_WORKERS_ON_WINDOWS = 61
_CHUNKS_A_WORKER = 32


def spread(work: Callable[[Job], Answer], jobs: Sequence[Job], workers: int) -> list[Answer]:
    with ProcessPoolExecutor(min(workers, _MOST_WORKERS_ON_WINDOWS), initializer=_follow_parent) as pool:
        return list(pool.map(work, jobs, chunksize=1 + len(jobs) // (workers * _CHUNKS_A_WORKER)))


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it: the workers of a killed pool would otherwise wait for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after_parent, daemon=True).start()


def _exit_after_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
