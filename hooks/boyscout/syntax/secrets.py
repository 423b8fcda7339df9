"""Masks the secrets in source files, and in any text that may quote those files."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from boyscout.redact import mask, mask_diff
from boyscout.values import Source

_FILES_REMEMBERED = 256


@lru_cache(_FILES_REMEMBERED)
def masked_text(source: Source) -> str:
    """Return the file's text with each secret masked. Lines keep their numbers."""
    return mask(source.text)


def masked_quote(text: str, sources: Iterable[Source]) -> str:
    """Mask text that may repeat parts of these files, such as a message or the output of tests."""
    return mask(_with_masked_lines(text, sources))


def masked_diff(diff: str, sources: Iterable[Source]) -> str:
    """Mask a diff, given both versions of its files."""
    return mask_diff(_with_masked_lines(diff, sources))


def _with_masked_lines(text: str, sources: Iterable[Source]) -> str:
    for source in sources:
        for line, masked in zip(source.lines, masked_text(source).split("\n"), strict=True):
            if line != masked:
                text = text.replace(line.strip(), masked.strip())
    return text
