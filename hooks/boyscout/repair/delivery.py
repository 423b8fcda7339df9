"""Hands a refactor to the author: always as a saved patch, and in the working tree where that loses nothing."""

from __future__ import annotations

import os
import stat
import tempfile
from pathlib import Path

from boyscout.changes.hunks import hunks
from boyscout.git import diff_paths
from boyscout.languages import language_of
from boyscout.records import Records
from boyscout.records.files import ignored_folder, replace
from boyscout.repair.lines import carry_over
from boyscout.repair.task import Files
from boyscout.values import Source, digest


def save_patch(records: Records, judged: Files, files: Files) -> Path:
    with tempfile.TemporaryDirectory(prefix="boyscout-") as folder:
        for side, version in (("a", judged), ("b", files)):
            for path in files.keys() & version.keys():
                replace(Path(folder, side, path), version[path], mode=_mode(records.repo.root / path))
            Path(folder, side).mkdir(exist_ok=True)
        patch = diff_paths(Path(folder), "a", "b")
    file = records.folder / "patches" / f"{digest(patch)[:8]}.patch"
    replace(file, patch)
    return file


def changed_lines(judged: Files, files: Files) -> int:
    pairs = ((Source(path, judged.get(path, b"")), Source(path, data)) for path, data in files.items())
    return sum(len(hunk.old) + len(hunk.new) for old, new in pairs for hunk in hunks(old.lines, new.lines))


def proof(files: Files) -> str:
    """How a delivered refactor was checked, to end a sentence."""
    has_code = any(map(language_of, files))
    return "with the tests green before and after" if has_code else "but no test can prove that prose kept its meaning"


def obstacle(root: Path, judged: Files, files: Files) -> str:
    """What writing the files would lose, if anything."""
    for path in files:
        target = root / path
        if target.resolve() != target:
            return f"{path} is behind a symbolic link"
        if path not in judged and os.path.lexists(target):
            return f"{path} exists already"
        if path in judged and not (target.is_file() and _lf(target.read_bytes()) == _lf(judged[path])):
            return f"{path} has edits that were not judged"
    return ""


def write(root: Path, judged: Files, files: Files) -> str:
    """Write all of the files, or none. Returns what stood in the way, if anything did."""
    if found := obstacle(root, judged, files):
        return found
    _write_all({root / path: _fitted(root, path, judged, data) for path, data in files.items()}, ignored_folder(root))
    return ""


def _fitted(root: Path, path: str, judged: Files, data: bytes) -> bytes:
    """With core.autocrlf the working file has other line endings than the judged one."""
    if path not in judged or (held := (root / path).read_bytes()) == judged[path]:
        return data
    working = Source(path, held)
    return carry_over(working, working.text, Source(path, data).text)


def _lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def _mode(file: Path) -> int | None:
    return stat.S_IMODE(file.stat().st_mode) if file.is_file() else None


def _write_all(contents: dict[Path, bytes], staging: Path) -> None:
    """All that can fail on a full disk comes first; what is left is one rename a file."""
    with tempfile.TemporaryDirectory(dir=staging) as folder:
        staged = {target: Path(folder, str(number)) for number, target in enumerate(contents)}
        for target, data in contents.items():
            replace(staged[target], data, mode=_mode(target))
            target.parent.mkdir(parents=True, exist_ok=True)
        for target, file in staged.items():
            file.replace(target)
