"""A disposable folder of JSON values, each stored under a digest of its complete input."""

from __future__ import annotations

import json
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from boyscout.records.files import replace

_DAY = 24 * 60 * 60
_KEEP_DAYS = 30


def _checksum(body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body)


class Cache(NamedTuple):
    """A damaged entry is a miss and a failed write is ignored: the cache can never fail a run."""

    folder: Path

    def get(self, key: str) -> Any:
        try:
            checksum, _, body = self._entry(key).read_bytes().partition(b"\n")
        except OSError:
            return None
        return json.loads(body) if body and checksum == _checksum(body) else None

    def put(self, key: str, value: object) -> None:
        body = json.dumps(value, separators=(",", ":")).encode()
        with suppress(OSError):
            replace(self._entry(key), _checksum(body) + b"\n" + body)

    def prune(self) -> None:
        """Remove old entries, looking for them at most once a day."""
        now = time.time()
        if now - (self.get("pruned") or 0) < _DAY:
            return
        self.put("pruned", now)
        for entry in self.folder.glob("*.entry"):
            with suppress(OSError):
                if now - entry.stat().st_mtime > _KEEP_DAYS * _DAY:
                    entry.unlink()

    def _entry(self, key: str) -> Path:
        return self.folder / f"{key}.entry"
