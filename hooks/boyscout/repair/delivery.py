"""Hands a refactor to the author: always as a saved patch, and in the working tree where that loses nothing."""

from __future__ import annotations

import os
import stat
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from boyscout.changes.hunks import hunks
from boyscout.git import diff_paths
from boyscout.languages import language_of
from boyscout.records import Records
from boyscout.records.files import ignored_folder, replace
from boyscout.redact import mask
from boyscout.repair.sandbox.reporting import short_name
from boyscout.repair.task import Draft, Files
from boyscout.repair.text_edits import carry_over
from boyscout.syntax.secrets import masked_diff
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Source, digest

_DIFF_LINES = 40
_TESTS_NAMED = 3


def save_patch(records: Records, judged: Files, files: Files) -> Path:
    """A patch has to apply, so it cannot be masked. Only its owner may read it."""
    patch = _diff(judged, files, {path: _mode(records.repo.root / path) for path in files})
    folder = records.folder / "patches"
    folder.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
    folder.chmod(stat.S_IRWXU)
    file = folder / f"{digest(patch)[:8]}.patch"
    replace(file, patch, mode=stat.S_IRUSR | stat.S_IWUSR)
    return file


def short_diff(judged: Files, files: Files) -> str:
    """Return the start of the diff, with its secrets masked. New files, such as tests, come last."""
    sources = [Source(path, side[path]) for side in (judged, files) for path in files if path in side]
    lines = []
    for path in sorted(files, key=lambda path: (path not in judged, path)):
        patch = Source("", _diff(judged, {path: files[path]}, {}, context=1)).text
        lines += masked_diff(patch[patch.find("\n--- ") + 1 :].rstrip("\n"), sources).split("\n")
    if len(lines) > _DIFF_LINES:
        lines[_DIFF_LINES:] = [f"... and {len(lines) - _DIFF_LINES} more lines"]
    return "\n".join(lines)


def _diff(judged: Files, files: Files, modes: Mapping[str, int | None], context: int = 3) -> bytes:
    with tempfile.TemporaryDirectory(prefix="boyscout-") as folder:
        for side, version in (("a", judged), ("b", files)):
            Path(folder, side).mkdir()
            for path in files.keys() & version.keys():
                replace(Path(folder, side, path), version[path], mode=modes.get(path))
        return diff_paths(Path(folder), "a", "b", context=context)


def changed_lines(judged: Files, files: Files) -> int:
    pairs = ((Source(path, judged.get(path, b"")), Source(path, data)) for path, data in files.items())
    return sum(len(hunk.old) + len(hunk.new) for old, new in pairs for hunk in hunks(old.lines, new.lines))


def proof(draft: Draft, judged: Files) -> str:
    """Say which tests proved a refactor, and which were left out."""
    if draft.is_restyled:
        tests = f"{_named(draft.tests)} stayed green" if draft.tests else "No tests were found"
        return f"The page was rendered and judged again, and keeps its text and controls. {tests}."
    if not any(map(language_of, draft.files)):
        return "No test can prove that prose kept its meaning."
    sentences = [f"Proved by {_named(draft.tests)}, green before and after."]
    if written := [path for path in draft.files if path not in judged and has_test_path(path)]:
        sentences.append(f"The model wrote {' and '.join(written)} for the branches that no test took.")
    if draft.left_out:
        sentences.append(f"Left out, as red without the repair and not reaching this code: {_named(draft.left_out)}.")
    return " ".join(sentences)


def _named(tests: Sequence[str]) -> str:
    names = ", ".join(mask(short_name(test)) for test in tests[:_TESTS_NAMED])
    return f"{names} and {len(tests) - _TESTS_NAMED} more" if len(tests) > _TESTS_NAMED else names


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
            _copy_owner(target, staged[target])
            target.parent.mkdir(parents=True, exist_ok=True)
        for target, file in staged.items():
            file.replace(target)


def _copy_owner(original: Path, replacement: Path) -> None:
    """A hook that runs as root in a container must leave the author a file that they can edit."""
    if sys.platform != "win32" and original.exists():
        with suppress(OSError):
            os.chown(replacement, original.stat().st_uid, original.stat().st_gid)
