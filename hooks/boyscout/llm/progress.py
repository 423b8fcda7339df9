"""One line of progress, written straight to the terminal: pre-commit holds back a hook's output until it ends."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_TERMINAL = "CONOUT$" if os.name == "nt" else "/dev/tty"
# A line that wraps cannot be erased with a carriage return.
_WIDTH = 78

_open_lines: list[str] = []


@contextmanager
def progress(text: str) -> Iterator[Callable[[str], None]]:
    """Show "boyscout: TEXT ..." until the block ends. Yields a function that changes the text. Blocks may nest."""

    def update(text: str) -> None:
        _open_lines[-1] = f"boyscout: {text} ..."
        _draw()

    _open_lines.append("")
    try:
        update(text)
        yield update
    finally:
        _open_lines.pop()
        _draw()


def _draw() -> None:
    line = _open_lines[-1][:_WIDTH] if _open_lines else ""
    with suppress(OSError), open(_TERMINAL, "w", encoding="ascii", errors="replace") as terminal:
        terminal.write(f"\r{'':{_WIDTH}}\r{line}")
