"""Keeps what users and models wrote from acting on a terminal or a page."""

from __future__ import annotations

import re

# Control characters other than tabs, line separators, overrides of the writing direction, and undecodable bytes.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CODE_SPAN = re.compile("`([^`]+)`")


def visible(text: str) -> str:
    """One line, with each unprintable character spelled as its escape sequence."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def flowed(text: str) -> str:
    """Prose as one line."""
    return visible(" ".join(text.split()))


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def spans(prose: str) -> list[tuple[str, bool]]:
    """The pieces of some prose, each with whether it stood between backticks."""
    return [(piece, index % 2 == 1) for index, piece in enumerate(_CODE_SPAN.split(prose))]
