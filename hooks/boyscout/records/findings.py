"""The findings file: suspected bugs as a checklist that people tick and annotate."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Iterable
from pathlib import Path

from boyscout.git import Repo
from boyscout.records.files import ignored_folder, locked, replace
from boyscout.redact import mask
from boyscout.templating import render
from boyscout.values import Finding


def record(repo: Repo, findings: Iterable[Finding]) -> tuple[Path, list[Finding]]:
    """Add the findings that the file lacks, and return them. What it held is kept byte for byte."""
    file = ignored_folder(repo.main_worktree()) / "findings.md"
    with locked(file):
        held = file.read_bytes() if file.exists() else b""
        if b"\0" in held:
            raise OSError(f"{file} is not UTF-8: save it as UTF-8")
        new = _unlisted(repo, held.decode("utf-8", "replace"), findings)
        if new:
            replace(file, held + _addition(held, new))
    return file, new


def _unlisted(repo: Repo, held: str, findings: Iterable[Finding]) -> list[Finding]:
    known = set(re.findall(r"\b[0-9a-f]{8}\b", held))
    paths = set(re.findall(r"`[0-9a-f]{8}` `([^`\n]+):\d+`", held))
    gone = [path for path in paths if not os.path.exists(repo.root / path)]

    def was_renamed(finding: Finding) -> bool:
        """A path that this branch never had is another branch's file, with a bug of its own."""
        earlier = (path for path in gone if dataclasses.replace(finding, path=path).id in known)
        return any(repo.run("rev-list", "-1", "HEAD", "--", f":(literal){path}", ok=(0, 128)) for path in earlier)

    return list({each.id: each for each in findings if each.id not in known and not was_renamed(each)}.values())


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
