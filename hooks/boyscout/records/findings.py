"""The findings file: suspected bugs as a checklist that people tick and annotate."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from boyscout.records.files import ignored_folder, locked, replace
from boyscout.redact import mask
from boyscout.templating import render
from boyscout.values import Finding


def record(worktree: Path, findings: Iterable[Finding]) -> tuple[Path, list[Finding]]:
    """Add the findings that the file lacks, and return them. What it held is kept byte for byte."""
    file = ignored_folder(worktree) / "findings.md"
    with locked(file):
        held = file.read_bytes() if file.exists() else b""
        if b"\0" in held:
            raise OSError(f"{file} is not UTF-8: save it as UTF-8")
        known = set(re.findall(rb"\b[0-9a-f]{8}\b", held))
        new = list({finding.id: finding for finding in findings if finding.id.encode() not in known}.values())
        if new:
            replace(file, held + _addition(held, new))
    return file, new


def _addition(held: bytes, findings: list[Finding]) -> bytes:
    text = render("findings.md", findings=findings, heading=not held.strip(), code=_code, plain=_plain)
    if held and not held.endswith(b"\n"):
        text = "\n" + text
    return text.replace("\n", "\r\n" if b"\r\n" in held else "\n").encode("utf-8", "backslashreplace")


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(mask(text).split())))


def _plain(text: str) -> str:
    return re.sub(r"([\\<\[\]])", r"\\\1", _one_line(text))


def _code(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    ticks, padding = "`" * (longest + 1), " " if longest else ""
    return f"{ticks}{padding}{_one_line(text)}{padding}{ticks}"
