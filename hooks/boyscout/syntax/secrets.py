"""Masks the secrets in source files, and in any text that may quote those files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from boyscout.redact import HINTS, MASK, mask, mask_diff
from boyscout.values import Source

_FILES_REMEMBERED = 256
_LONG_LITERAL = rb"""(?<=["'`])[^"'`\n]{7,200}(?=["'`])"""
_MAYBE_RANDOM = r"[A-Za-z0-9+/]{16}|(?=\S{0,9}\d)[\w!@#$%^&*?~+/=-]{8}"
# A shorter or plainer secret, such as "admin", is masked only in quotes, since prose uses the same word.
_DISTINCTIVE = r"(?=.*[^A-Za-z]).{6,}|.{12,}"


@lru_cache(_FILES_REMEMBERED)
def masked_text(source: Source) -> str:
    """Return the file's text with each secret masked. Lines keep their numbers."""
    text = mask(_without(source.text.encode(), _spans(source)))
    return _numbered(source.lines, text.split("\n")) if MASK in text else text


def masked_quote(text: str, sources: Iterable[Source]) -> str:
    """Mask text that may repeat parts of these files, such as a message or a quoted line."""
    return mask(_without_secrets_of(text, sources))


def without_secrets(quote: str, source: Source) -> str:
    """Mask only what it takes the file to recognise. `redact.mask` does the rest, when the quote is shown or sent.

    This runs for every issue, so it spares the parse where no literal in the quote can be a secret.
    """
    has_literal = re.search(r"""["'`]|0x\w\w,""", quote)
    if re.search(_MAYBE_RANDOM, quote) or (has_literal and _mentions_secrets(source)):
        return _without_secrets_of(quote, [source])
    return quote


def masked_output(text: str, sources: Iterable[Source] = ()) -> str:
    """Mask what a program printed, which may also hold lines of files that are not at hand."""
    return masked_text(Source("", _without_secrets_of(text, sources).encode(errors="replace")))


def masked_diff(diff: str, sources: Iterable[Source]) -> str:
    """Mask a diff, given both versions of its files."""
    masked: dict[str, str] = {}
    for source in sources:
        masked |= _masked_lines(source)
    return mask_diff("\n".join(line[:1] + masked.get(line[1:], line[1:]) for line in diff.split("\n")))


@lru_cache(_FILES_REMEMBERED)
def _mentions_secrets(source: Source) -> bool:
    text = source.text.lower()
    return any(word in text for word in HINTS)


@lru_cache(_FILES_REMEMBERED)
def _spans(source: Source) -> list[tuple[int, int]]:
    # This loads the parser, which a run that is answered from the cache does not need.
    from boyscout.syntax.secret_literals import in_file

    merged: list[tuple[int, int]] = []
    for start, end in sorted(_with_repeats(source.text.encode(), in_file(source))):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _with_repeats(data: bytes, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Add the other literals of a file that spell one of its secrets."""
    secrets = {data[start:end] for start, end in spans}
    literals = re.finditer(_LONG_LITERAL, data) if secrets else ()
    return spans + [literal.span() for literal in literals if literal[0] in secrets]


def _without(data: bytes, spans: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [data[position:start], re.sub(rb"\S.*", MASK.encode(), data[start:end])]
        position = end
    return b"".join([*pieces, data[position:]]).decode(errors="replace")


def _numbered(lines: list[str], masked: list[str]) -> str:
    """Number the masks of lines that differ only in their secrets, so that a refactorer cannot mix those lines up."""
    originals: dict[str, dict[str, int]] = defaultdict(dict)
    result = []
    for line, shown in zip(lines, masked, strict=True):
        twins = originals[shown.strip()]
        number = twins.setdefault(line.strip(), len(twins) + 1)
        result.append(shown.replace(MASK, f"{MASK}~{number}", 1) if number > 1 else shown)
    return "\n".join(result)


def _masked_lines(source: Source) -> dict[str, str]:
    pairs = zip(source.lines, masked_text(source).split("\n"), strict=True)
    return {line: masked for line, masked in pairs if line != masked}


def _without_secrets_of(text: str, sources: Iterable[Source]) -> str:
    for source in sources:
        for value in _values(source):
            if value in text:
                bounds = "" if re.fullmatch(_DISTINCTIVE, value) else "[\"'`]"
                text = re.sub(f"({bounds}){re.escape(value)}(?={bounds})", rf"\1{MASK}", text)
    return text


@lru_cache(_FILES_REMEMBERED)
def _values(source: Source) -> list[str]:
    """Longest first, in case one holds another."""
    data = source.text.encode()
    values: set[str] = set()
    for start, end in _spans(source):
        values.update(line.strip() for line in data[start:end].decode(errors="replace").split("\n"))
    return sorted(values - {""}, key=lambda value: (-len(value), value))
