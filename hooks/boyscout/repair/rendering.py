"""Runs `render_command` in a scratch copy, and reads the screenshots that it saves."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from boyscout.llm.progress import progress
from boyscout.repair.sandbox import environments, processes, suites
from boyscout.repair.sandbox.scratch import Scratch, Snapshot, scratch_copy
from boyscout.session import RunContext
from boyscout.values import RenderFailure, Screenshot, digest

MAX_SCREENSHOTS = 40
# Hosted models refuse larger pictures.
MAX_BYTES = 5_000_000
MAX_PIXELS_A_SIDE = 8000
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# A picture may say when and where it was taken. That is no difference, and would tell the judge which is newer.
_METADATA = (b"tEXt", b"zTXt", b"iTXt", b"tIME", b"eXIf")
_CHUNK_FRAME = 12


def with_renderer(context: RunContext, paths: Iterable[str], with_working_files: bool = False) -> RunContext:
    """Lets the gate run `render_command`. That is the repository's code, so call this only where tests may run."""
    renderer = ScratchRenderer(context, tuple(paths), with_working_files)
    return replace(context, gate=replace(context.gate, renderer=renderer))


class ScratchRenderer:
    """Each version is rendered once, in a fresh copy, so that nothing built for another can show in it."""

    def __init__(self, context: RunContext, paths: tuple[str, ...], with_working_files: bool) -> None:
        self._context, self._paths, self._with_working_files = context, paths, with_working_files
        self._rendered: dict[str, tuple[Screenshot, ...]] = {}

    def __call__(self, tree: str | None, files: Mapping[str, bytes]) -> tuple[Screenshot, ...]:
        key = digest(tree or "", *(part for file in sorted(files.items()) for part in file))
        if key not in self._rendered:
            self._rendered[key] = self._render(tree, files)
        return self._rendered[key]

    def _render(self, tree: str | None, files: Mapping[str, bytes]) -> tuple[Screenshot, ...]:
        repo = self._context.repo
        if tree and not repo.entries(tree):
            return ()
        snapshot = Snapshot(repo, files, tree, self._with_working_files)
        with progress("rendering"), scratch_copy(snapshot, self._context.budget) as scratch:
            try:
                return _screenshots(self._run(scratch))
            except RenderFailure as error:
                version = f" at commit {tree[:10]}" if tree else ""
                raise RenderFailure(f"`render_command`{version} {error}") from None

    def _run(self, scratch: Scratch) -> Path:
        folder = scratch.root.with_name(f"{scratch.root.name}.shots")
        folder.mkdir()
        env = environments.without_model_keys(environments.of_project(scratch.real, self._paths))
        env = environments.in_copy(env, scratch.real, scratch.root, self._paths)
        command, seconds = self._context.settings.render_command or "", self._context.budget.remaining()
        finished = processes.run(command, scratch.root, {**env, "BOYSCOUT_SHOTS": str(folder)}, seconds)
        if finished.code is None:
            raise RenderFailure(f"was still running at the deadline, after {finished.seconds:.0f} s: raise `deadline`")
        if finished.code:
            raise RenderFailure(f"failed with exit code {finished.code}: {suites.gist(finished)}")
        return folder


def _screenshots(folder: Path) -> tuple[Screenshot, ...]:
    files = sorted(file for file in folder.rglob("*") if file.suffix.lower() == ".png" and file.is_file())
    if not files:
        raise RenderFailure("saved no .png file in the folder $BOYSCOUT_SHOTS")
    if len(files) > MAX_SCREENSHOTS:
        raise RenderFailure(f"saved {len(files):,} screenshots, and the limit is {MAX_SCREENSHOTS}")
    return tuple(_read(file, file.relative_to(folder).as_posix()) for file in files)


def _read(file: Path, name: str) -> Screenshot:
    if file.stat().st_size > MAX_BYTES:
        raise RenderFailure(
            f"saved {name}, which is past the limit of {MAX_BYTES // 1_000_000} MB: take a smaller part"
        )
    png = _without_metadata(file.read_bytes())
    if not png:
        raise RenderFailure(f"saved {name}, which is not a whole PNG picture")
    width, height = struct.unpack_from(">II", png, png.index(b"IHDR") + 4)
    if max(width, height) > MAX_PIXELS_A_SIDE:
        limit = f"the limit is {MAX_PIXELS_A_SIDE:,} a side"
        raise RenderFailure(f"saved {name} with {width:,} by {height:,} pixels, and {limit}: take a smaller part")
    content = file.with_suffix(".txt")
    text = content.read_text(encoding="utf-8", errors="replace") if content.is_file() else ""
    return Screenshot(name, png, width, height, text)


def _without_metadata(data: bytes) -> bytes | None:
    """None unless the data is a PNG picture, from its header to its last chunk."""
    if not data.startswith(_SIGNATURE + b"\0\0\0\x0dIHDR"):
        return None
    kept, start = [_SIGNATURE], len(_SIGNATURE)
    while start + _CHUNK_FRAME <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        end = start + length + _CHUNK_FRAME
        if kind not in _METADATA:
            kept.append(data[start:end])
        if kind == b"IEND":
            return b"".join(kept)
        start = end
    return None
