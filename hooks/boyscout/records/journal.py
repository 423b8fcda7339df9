"""The journal: append-only JSON lines, one a decision."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from boyscout.records.files import locked
from boyscout.values import BoyscoutError

FORMAT = 1
_ALWAYS_THERE = frozenset({"format", "run", "when", "who", "kind", "verdict", "reason"})

Entry = dict[str, Any]


class Journal(NamedTuple):
    file: Path

    def append(self, entry: Entry) -> None:
        stamp = {"format": FORMAT, "when": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}
        line = json.dumps({**stamp, **entry}).encode() + b"\n"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self._turn(), self.file.open("a+b") as stream:
            if stream.tell():
                stream.seek(-1, os.SEEK_END)
                # A line that a kill or a full disk tore must not swallow this one.
                line = line if stream.read(1) == b"\n" else b"\n" + line
            stream.write(line)

    def entries(self, mentioning: str = "") -> Iterator[Entry]:
        """The whole entries, oldest first; only those that hold a given id, if there is one."""
        wanted = mentioning.encode()
        with suppress(FileNotFoundError), self.file.open("rb") as stream:
            yield from filter(None, (self._parse(line) for line in stream if wanted in line))

    def _parse(self, line: bytes) -> Entry | None:
        try:
            entry = json.loads(line)
        except ValueError:
            return None
        if not isinstance(entry, dict) or not entry.keys() >= _ALWAYS_THERE:
            return None
        if entry["format"] != FORMAT:
            raise BoyscoutError(f"{self.file} has entries of format {entry['format']}: upgrade boyscout to read them")
        return entry

    def _turn(self) -> AbstractContextManager[object]:
        # Appending is atomic everywhere but on Windows, and importing a lock would slow every commit.
        return locked(self.file) if os.name == "nt" else nullcontext()
