"""Turns edited text back into a file, with the line endings, encoding and masked values of the original."""

from __future__ import annotations

import codecs
import re
from collections import defaultdict

from boyscout.changes.hunks import hunks
from boyscout.redact import MASK
from boyscout.repair.task import Rejected
from boyscout.values import Source

_WORD = r"[^\x00-\x2f\x3a-\x40]+"


def is_utf8(data: bytes) -> bool:
    return data.decode("utf-8", "replace").encode() == data


def carry_over(original: Source, shown: str, edited: str) -> bytes:
    """`shown` is the original as its editor saw it, line for line. Lines left alone keep their bytes."""
    mark = codecs.BOM_UTF8 if original.data.startswith(codecs.BOM_UTF8) else b""
    raw = original.data.removeprefix(mark).split(b"\n")
    old, new = shown.split("\n"), edited.replace("\r\n", "\n").split("\n")
    ending = b"\r" if 2 * original.data.count(b"\r\n") > original.data.count(b"\n") else b""
    # The last line has no ending of its own, and needs one as soon as another follows it.
    raw[-1] += ending
    encode = _Encoder(original, old, raw)
    result, position = [], 0
    for hunk in hunks(old, new):
        result += raw[position : hunk.old.start]
        result += [encode(new[index]) + ending for index in hunk.new]
        position = hunk.old.stop
    return mark + b"\n".join(result + raw[position:]).removesuffix(ending)


class _Encoder:
    def __init__(self, original: Source, shown: list[str], raw: list[bytes]) -> None:
        self.path = original.path
        self.is_utf8 = is_utf8(original.data)
        self.known: dict[str, set[bytes]] = defaultdict(set)
        for line, data in zip(shown, raw, strict=True):
            self.known[line.lstrip(" \t")].add(data.lstrip(b" \t").removesuffix(b"\r"))
        self.words: dict[str, set[bytes]] = defaultdict(set)
        for word in () if self.is_utf8 else re.findall(_WORD.encode(), original.data):
            self.words[word.decode("utf-8", "replace")].add(word)

    def __call__(self, line: str) -> bytes:
        content = line.lstrip(" \t")
        if len(twins := self.known.get(content, set())) == 1:
            return line.removesuffix(content).encode() + next(iter(twins))
        if MASK in line:
            raise Rejected(f"it rewrites a line of {self.path} that holds a masked value; such lines may only move")
        if self.is_utf8:
            return line.encode("utf-8", "replace")
        return b"".join(map(self._spelt_as_before, re.split(f"({_WORD})", line)))

    def _spelt_as_before(self, word: str) -> bytes:
        """The file's encoding is unknown, so the only letters beyond ASCII are those of words that it holds."""
        if word.isascii():
            return word.encode()
        if len(spellings := self.words.get(word, set())) != 1:
            raise Rejected(f"{self.path} is not UTF-8, so words with other than ASCII may only move: {word}")
        return next(iter(spellings))
