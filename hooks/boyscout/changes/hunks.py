"""Which lines differ between two texts."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from unidiff.patch import PatchSet

from boyscout.git import diff_paths


class Hunk(NamedTuple):
    """The indexes, from 0, of the old lines that were removed and of the new ones that replaced them."""

    old: range
    new: range


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    # Each distinct line becomes a number, because unidiff trips over form feeds, lone CRs and odd file names.
    numbers: dict[str, int] = {}
    with tempfile.TemporaryDirectory(prefix="boyscout-") as folder:
        for name, lines in (("a", old), ("b", new)):
            text = "".join(f"{numbers.setdefault(line, len(numbers))}\n" for line in lines)
            Path(folder, name).write_bytes(text.encode())
        patch = PatchSet(os.fsdecode(diff_paths(Path(folder), "a", "b", context=0)))
    found = []
    for file in patch:
        for hunk in file:
            old_lines = _span(hunk.source_start, hunk.source_length)
            found.append(Hunk(old_lines, _span(hunk.target_start, hunk.target_length)))
    return found


def _span(start: int, length: int) -> range:
    # An empty side of a hunk is numbered by the line above it.
    first = start - 1 if length else start
    return range(first, first + length)
