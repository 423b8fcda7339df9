"""Turns the files of a change into the scope that judges see."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from boyscout.records.cache import Cache
from boyscout.scope.changes import ChangeSet
from boyscout.scope.languages import language_of
from boyscout.scope.matching import match
from boyscout.scope.outline import outlines
from boyscout.scope.plain import plain_outline
from boyscout.scope.values import Edit, Outline, Scope
from boyscout.values import Skipped, Source, Unjudgeable, digest


class Survey(NamedTuple):
    scope: Scope
    skipped: tuple[Skipped, ...]
    lost: tuple[str, ...]
    """The paths that could be judged before the change and cannot be after it."""

    @property
    def fingerprint(self) -> str:
        """Names what the change did to the judged files, however it is formatted."""
        judged = self.scope.judged
        return digest(*(part for edit in judged for part in (edit.path, *_digests(edit))))


def _digests(edit: Edit) -> list[str]:
    return [*(unit.digest for unit in edit.gone), "to", *(unit.digest for unit in edit.touched)]


def outline_all(sources: Iterable[Source], cache: Cache) -> dict[Source, Outline | Unjudgeable]:
    found = {source: _without_parsing(source) for source in sources}
    pending = [source for source, outline in found.items() if not outline]
    parsed = dict(zip(pending, outlines(pending, cache), strict=True))
    return {source: outline or parsed[source] for source, outline in found.items()}


def _without_parsing(source: Source) -> Outline | Unjudgeable | None:
    if source.data.startswith(b"version https://git-lfs."):
        return Unjudgeable("is a Git LFS pointer")
    if source.data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in source.data:
        return Unjudgeable("is binary or UTF-16, not UTF-8")
    return None if language_of(source.path) else plain_outline(source)


def survey(changes: ChangeSet, cache: Cache) -> Survey:
    found = outline_all((side for change in changes.changes for side in change if side), cache)
    pairs: list[tuple[Outline | None, Outline | None]] = []
    unread, lost = [], []
    for change in changes.changes:
        before, after = (found[side] if side else None for side in change)
        if isinstance(after, Unjudgeable):
            unread.append(Skipped(change.path, str(after), named=True))
        elif isinstance(before, Unjudgeable) and after:
            unread.append(Skipped(change.path, f"cannot be compared: its earlier version {before}", named=True))
            before = after
        if isinstance(before, Outline) and (isinstance(after, Unjudgeable) or change.path in changes.oversized):
            lost.append(change.path)
        pairs.append((_readable(before), _readable(after)))
    edits = tuple(match([pair for pair in pairs if any(pair)]))
    selected = [edit for edit in edits if edit.after and edit.path in changes.selected]
    judged = tuple(edit for edit in selected if edit.touched or changes.whole)
    skipped = {skip.path: skip for skip in (*_idle(selected, judged), *unread) if skip.path in changes.selected}
    return Survey(
        Scope(edits, judged, changes.base, changes.whole),
        (*changes.skipped, *skipped.values()),
        tuple(path for path in lost if path in changes.selected or path in changes.oversized),
    )


def _readable(outline: Outline | Unjudgeable | None) -> Outline | None:
    return outline if isinstance(outline, Outline) else None


def _idle(selected: list[Edit], judged: tuple[Edit, ...]) -> list[Skipped]:
    busy = set(judged)
    return [Skipped(edit.path, "code was only moved, removed or reformatted") for edit in selected if edit not in busy]
