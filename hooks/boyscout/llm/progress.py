"""One line of progress, written straight to the terminal: pre-commit holds back a hook's output until it ends."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_TERMINAL = "CONOUT$" if os.name == "nt" else "/dev/tty"
# A line that wraps cannot be erased with a carriage return.
_WIDTH = 78

_showing = ContextVar("showing", default="")


@contextmanager
def progress(text: str) -> Iterator[Callable[[str], None]]:
    """Show "boyscout: TEXT ..." until the block ends. Yields a function that changes the text. Blocks may nest."""
    outer = _showing.get()
    try:
        _show(text)
        yield _show
    finally:
        _show(outer)


def _show(text: str) -> None:
    _showing.set(text)
    line = f"boyscout: {text} ..."[:_WIDTH] if text else ""
    to_terminal(line)


def to_terminal(text: str) -> None:
    """Write over the line of progress, if there is a terminal."""
    with suppress(OSError), open(_TERMINAL, "w", errors="replace") as terminal:
        terminal.write(f"\r{'':{_WIDTH}}\r{text}")
