"""Turns the files of a change into the scope that judges see."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from boyscout.changes.load import ChangeSet
from boyscout.changes.matching import Edit, match
from boyscout.languages import language_of
from boyscout.records.cache import Cache
from boyscout.syntax.loading import Prepare, outline_all
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Skipped, Source, Unjudgeable, digest

_UNITS_NAMED = 3

Pair = tuple[Outline | None, Outline | None]


class Scope(NamedTuple):
    edits: tuple[Edit, ...]
    """Every file of the change, deleted ones too, since code may have moved out of any of them."""
    judged: tuple[Edit, ...]
    """The edits to pass judgment on. Each has an after side."""
    base: str
    """The git tree of the before side, which also holds the files that the change left alone."""
    whole: bool = False
    """Whether to score all of each judged file. An unchanged file then has the same outline on both sides."""
    skipped: tuple[Skipped, ...] = ()
    lost: tuple[str, ...] = ()
    """The paths that could be judged before the change and cannot be after it."""
    pages_digest: str = ""
    """Names what the change did to the files that are judged by how they look."""

    @property
    def fingerprint(self) -> str:
        """Names what the change did to the judged files, however it is formatted."""
        parts = [part for edit in self.judged for part in (edit.path, *_digests(edit))]
        return digest(*parts, self.pages_digest) if self.pages_digest else digest(*parts)


def _digests(edit: Edit) -> list[str]:
    return [*(unit.digest for unit in edit.gone), "to", *(unit.digest for unit in edit.touched)]


def build_scope(changes: ChangeSet, cache: Cache, prepare: Prepare | None = None) -> Scope:
    found = outline_all((side for change in changes.changes for side in change if side), cache, prepare)
    pairs, unread, lost = _paired(changes, found)
    edits = tuple(match([pair for pair in pairs if any(pair)]))
    selected = [edit for edit in edits if edit.after and edit.path in changes.selected]
    judged = tuple(edit for edit in selected if edit.touched or changes.whole)
    lost += [edit.path for edit in judged if _stopped_parsing(edit)]
    skips = (*_idle(selected, judged), *_partly_read(judged, changes.whole), *unread)
    skipped = {skip.path: skip for skip in skips if skip.path in changes.selected}
    return Scope(
        edits,
        judged,
        changes.base,
        changes.whole,
        (*changes.skipped, *skipped.values()),
        tuple(path for path in lost if path in changes.selected or path in changes.oversized),
        changes.pages_digest,
    )


def _paired(
    changes: ChangeSet, found: Mapping[Source, Outline | Unjudgeable]
) -> tuple[list[Pair], list[Skipped], list[str]]:
    """Return the readable versions of each file, the files to name as unread, and those that were readable before."""
    pairs: list[Pair] = []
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
    return pairs, unread, lost


def _readable(outline: Outline | Unjudgeable | None) -> Outline | None:
    return outline if isinstance(outline, Outline) else None


def _partly_read(judged: tuple[Edit, ...], whole: bool) -> Iterator[Skipped]:
    for edit in judged:
        if edit.after and (units := edit.after.unread(edit.after.units if whole else edit.touched)):
            named = ", ".join(map(_described, units[:_UNITS_NAMED]))
            more = f" and {len(units) - _UNITS_NAMED} more" if len(units) > _UNITS_NAMED else ""
            cause = " as UTF-8, which it is not," if "\ufffd" in edit.after.text_of(units[0]) else ""
            yield Skipped(edit.path, f"does not parse{cause} in {named}{more}; the rest was judged", named=True)


def _described(unit: Unit) -> str:
    lines = f"line {unit.start}" if unit.start == unit.end else f"lines {unit.start}-{unit.end}"
    return f"`{unit.name}` ({lines})" if unit.kind == "function" else lines


def _stopped_parsing(edit: Edit) -> bool:
    """Tell whether a change brought a real syntax error, as opposed to valid code that defeats the grammar."""
    language = language_of(edit.path)
    if not edit.before or not edit.after or not language or not language.is_invalid:
        return False
    has_more_unread = len(edit.after.unread(edit.touched)) > len(edit.before.unread(edit.gone))
    return has_more_unread and language.is_invalid(edit.after.source.text)


def _idle(selected: list[Edit], judged: tuple[Edit, ...]) -> list[Skipped]:
    busy = set(judged)
    return [Skipped(edit.path, "code was only moved, removed or reformatted") for edit in selected if edit not in busy]
