"""Reads both versions of the files that a comparison concerns."""

from __future__ import annotations

import stat
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from boyscout.changes.file_filter import FileFilter, is_generated
from boyscout.changes.selection import Comparison
from boyscout.git import FILE_MODES, Difference, Entry, Repo
from boyscout.values import BoyscoutError, Change, Skipped, Source, digest

MAX_FILE_BYTES = 2 * 1024 * 1024
MAX_FILES = 50_000
_TOO_LARGE = f"is past the limit of {MAX_FILE_BYTES >> 20} MiB"


class Shard(NamedTuple):
    number: int = 1
    total: int = 1

    def holds(self, path: str) -> bool:
        return self.total == 1 or int(digest(path), 16) % self.total == self.number - 1


class ChangeSet(NamedTuple):
    changes: tuple[Change, ...]
    """All readable code of the change. An unchanged file has the same source on both sides."""
    selected: frozenset[str]
    """The paths to pass judgment on."""
    base: str
    whole: bool = False
    skipped: tuple[Skipped, ...] = ()
    oversized: frozenset[str] = frozenset()
    """Paths whose after side is too large to read; `changes` holds their before side alone."""
    pages: tuple[Change, ...] = ()
    """The changed style sheets, templates and components that a `ui` rubric covers. Components are code as well."""
    tip: str | None = None
    """The tree of the after side. None for the index or the working files."""

    @property
    def pages_digest(self) -> str:
        parts = [digest(change.path, *(side.data if side else b"" for side in change)) for change in self.pages]
        return digest(*parts) if parts else ""

    def with_files(self, files: Mapping[str, bytes]) -> ChangeSet:
        """The same change, had it given these files this content."""
        befores = {change.path: change.before for change in self.changes}
        pages = []
        for change in self.pages:
            is_edited = change.path in files
            pages.append(Change(change.before, Source(change.path, files[change.path])) if is_edited else change)
        not_code = {change.path for change in pages} - befores.keys()
        files = {path: data for path, data in files.items() if path not in not_code}
        kept = (change for change in self.changes if change.path not in files)
        edited = (Change(befores.get(path), Source(path, data)) for path, data in files.items())
        changes = tuple(sorted((*kept, *edited), key=lambda change: change.path))
        return self._replace(changes=changes, selected=self.selected | set(files), pages=tuple(pages))


def load(repo: Repo, comparison: Comparison, file_filter: FileFilter, shard: Shard | None = None) -> ChangeSet:
    whole = comparison.kind == "working"
    differences = list(comparison.differences)
    if whole:
        differences += _unchanged(repo, comparison)
    selected = _selected(differences, comparison, shard or Shard())
    code, skipped = _split_off_code(differences, selected, file_filter)
    if len(code) > MAX_FILES:
        raise BoyscoutError(f"{len(code):,} files are past the limit of {MAX_FILES:,} a run: use --shard or `exclude`")
    loader = _Loader(repo, code, whole)
    changes = tuple(filter(None, (loader.change(pair, file_filter) for pair in code)))
    skipped = [skip for skip in (*skipped, *loader.skipped) if skip.path in selected]
    judged = frozenset(selected - {skip.path for skip in skipped})
    oversized = frozenset(loader.oversized & selected)
    pages = _pages(repo, comparison, selected, file_filter)
    if whole and file_filter.rubrics.has_pages:
        skipped = _with_pages_named(skipped, selected - {page.path for page in pages}, file_filter)
    return ChangeSet(changes, judged, comparison.before, whole, tuple(skipped), oversized, pages, comparison.after)


def _pages(repo: Repo, comparison: Comparison, selected: set[str], file_filter: FileFilter) -> tuple[Change, ...]:
    """A deleted style sheet changes a page too, although no runner names it."""
    differences = []
    for pair in comparison.differences:
        entry = pair.after or pair.before
        is_judged = entry and entry.mode in FILE_MODES and (entry.path in selected or not pair.after)
        if entry and is_judged and file_filter.makes_a_page(entry.path):
            differences.append(pair)
    loader = _Loader(repo, differences, from_disk=comparison.kind == "working")
    changes = (loader.change(pair, file_filter) for pair in differences)
    return tuple(change for change in changes if change and (change.before != change.after or not loader.from_disk))


def _with_pages_named(skipped: list[Skipped], unchanged: set[str], file_filter: FileFilter) -> list[Skipped]:
    """A scorecard must not seem to vouch for how the pages look."""
    paths = set(filter(file_filter.makes_a_page, unchanged))
    pages = [Skipped(path, "its page was not judged, since no commit is changing it", True) for path in sorted(paths)]
    return [skip for skip in skipped if skip.named or skip.path not in paths] + pages


def _selected(differences: Iterable[Difference], comparison: Comparison, shard: Shard) -> set[str]:
    present = {after.path for _, after in differences if after}
    if comparison.names is not None:
        present &= comparison.names
    return set(filter(shard.holds, present))


def _split_off_code(
    differences: Iterable[Difference], selected: set[str], file_filter: FileFilter
) -> tuple[list[Difference], list[Skipped]]:
    """Changed files are read even if they are not selected, since code may have moved out of them."""
    code, skipped = [], []
    for pair in differences:
        entry = pair.after or pair.before
        if not entry or (pair.before is pair.after and entry.path not in selected):
            continue
        if entry.mode not in FILE_MODES:
            skipped.append(Skipped(entry.path, "not a regular file"))
        elif reason := file_filter.reason_to_skip(entry.path):
            skipped.append(Skipped(entry.path, reason))
        else:
            code.append(pair)
    return code, skipped


def _unchanged(repo: Repo, comparison: Comparison) -> list[Difference]:
    """The tracked files that did not change, and as new files those that were named although git ignores them."""
    tracked = {entry.path: entry for entry in repo.entries(None)}
    changed = {entry.path for pair in comparison.differences for entry in pair if entry}
    differences = [Difference(entry, entry) for path, entry in tracked.items() if path not in changed]
    for path in sorted((comparison.names or set()) - tracked.keys() - comparison.paths):
        differences.append(Difference.untracked(path))
    return differences


class _Loader:
    def __init__(self, repo: Repo, differences: list[Difference], from_disk: bool) -> None:
        self.root = repo.root
        self.from_disk = from_disk
        self.skipped: list[Skipped] = []
        self.oversized: set[str] = set()
        wanted = []
        for before, after in differences:
            if before and before is not after:
                wanted.append(before.blob)
            if after and after.blob and not from_disk:
                wanted.append(after.blob)
        self.blobs = repo.blobs(blob for blob, size in repo.sizes(wanted).items() if size <= MAX_FILE_BYTES)

    def change(self, pair: Difference, file_filter: FileFilter) -> Change | None:
        before = self._before(pair, file_filter)
        after = self._after(pair.after) if pair.after else None
        if not after:
            return Change(before, None) if before else None
        if pair.before is pair.after or before == after:
            before = after
        # A change must not excuse itself by adding a generator's mark.
        if is_generated(after) and (not before or is_generated(before)):
            self.skipped.append(Skipped(after.path, "generated"))
            return None
        if not before and pair.before and pair.before.mode in FILE_MODES:
            self.skipped.append(Skipped(after.path, f"cannot be compared: its earlier version {_TOO_LARGE}", True))
            return None
        return Change(before, after)

    def _before(self, pair: Difference, file_filter: FileFilter) -> Source | None:
        entry = pair.before
        if not entry or entry.mode not in FILE_MODES or entry.blob not in self.blobs:
            return None
        # A file that was renamed into view is read as what it has become.
        path = pair.after.path if pair.after and file_filter.reason_to_skip(entry.path) else entry.path
        return Source(path, self.blobs[entry.blob])

    def _after(self, entry: Entry) -> Source | None:
        is_on_disk = self.from_disk or not entry.blob
        try:
            data = self._working_file(entry.path) if is_on_disk else self.blobs.get(entry.blob)
        except OSError as error:
            self.skipped.append(Skipped(entry.path, f"cannot be read from the working tree: {error.strerror or error}"))
            return None
        if data is None:
            self.skipped.append(Skipped(entry.path, _TOO_LARGE, True))
            self.oversized.add(entry.path)
            return None
        return Source(entry.path, data)

    def _working_file(self, path: str) -> bytes | None:
        status = (self.root / path).lstat()
        if not stat.S_ISREG(status.st_mode):
            raise OSError("not a regular file")
        return (self.root / path).read_bytes() if status.st_size <= MAX_FILE_BYTES else None
