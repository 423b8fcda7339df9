"""Searches the files that a change left alone, for the originals of copies and for uses of a name."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boyscout.changes.file_filter import FileFilter, is_generated
from boyscout.changes.scope import Scope
from boyscout.git import Repo
from boyscout.languages import kindred_suffixes
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics
from boyscout.rules.base import Site
from boyscout.syntax.loading import outlines
from boyscout.syntax.outline import Outline
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Source, digest

# What survives the renaming of variables: the names of what is called or reached, and strings.
_CLUE = r"[.>:][A-Za-z_]\w{2,}\(?|\b[A-Za-z_]\w{3,}\(|\"[\w ,.:%/-]{4,40}\"|'[\w ,.:%/-]{4,40}'"
_CLUES_A_UNIT = 5
_LEAST_SHARE = 0.6
_MOST_UNITS = 12
_FILES_A_UNIT = 2
_TEXTS_A_PATTERN = 200
_LARGEST_FILE = 300_000
_GREP_OPTIONS = ("-E", "-z", "-I", "--no-color", "--no-column", "--no-recurse-submodules", "--no-textconv")

Hits = dict[str, dict[str, list[int]]]
"""The lines on which each file has each clue."""


class Addition(NamedTuple):
    site: Site
    lines: list[str]
    """Those of its lines that the other side of the change does not have."""


class Library(NamedTuple):
    repo: Repo
    cache: Cache

    def near(self, additions: Sequence[Addition], scope: Scope) -> list[Outline]:
        largest = sorted(additions, key=lambda addition: -addition.site.facts.size)[:_MOST_UNITS]
        wanted = [(addition, clues) for addition in largest if (clues := _clues(addition))]
        if not wanted:
            return []
        changed = _changed_paths(scope)
        suffixes = kindred_suffixes(addition.site.outline.path for addition in largest)
        hits = self.search(scope.base, sorted({clue for _, clues in wanted for clue in clues}), suffixes)
        file_filter = FileFilter((), Rubrics(), has_model=False)
        hits = {
            path: found
            for path, found in hits.items()
            if path not in changed and not has_test_path(path) and not file_filter.reason_to_skip(path)
        }
        paths = {path for addition, clues in wanted for path in _likeliest(hits, clues, addition)}
        return self.outlines(scope.base, sorted(paths))

    def named_elsewhere(self, functions: set[tuple[str, str]], scope: Scope) -> set[tuple[str, str]]:
        """Those of the functions, each a path and a name, that another file mentions or that cannot be searched for."""
        names = sorted({name for _, name in functions})
        if self._lacks_files(scope.base):
            return functions
        changed = _changed_paths(scope)
        users: defaultdict[str, set[str]] = defaultdict(set)
        for path, name in self._mentions(scope.base, names):
            if path not in changed:
                users[name].add(path)
        for edit in scope.edits:
            if edit.after and edit.path in changed:
                for name in set(re.findall(r"\w+", edit.after.source.text)).intersection(names):
                    users[name].add(edit.path)
        return {(path, name) for path, name in functions if users[name] - {path}}

    def _mentions(self, base: str, names: list[str]) -> list[tuple[str, str]]:
        key = digest("mentions", base, *names)
        found: list[tuple[str, str]] | None = self.cache.get(key)
        if found is None:
            options = (*_GREP_OPTIONS, "--word-regexp", "--only-matching", "--no-line-number", "-f", "-")
            output = self.repo.run("grep", *options, base, stdin=_any_of(names), ok=(0, 1))
            pairs = set(re.findall(r"([^\0]*)\0(.*)\n", os.fsdecode(output)))
            found = [(name[len(base) + 1 :], word) for name, word in pairs]
            self.cache.put(key, found)
        return found

    def search(self, base: str, clues: list[str], suffixes: list[str]) -> Hits:
        key = digest("clues", base, *clues, *suffixes)
        hits: Hits | None = self.cache.get(key)
        if hits is None:
            if self._lacks_files(base):
                return {}
            hits = self._grep(base, clues, suffixes)
            self.cache.put(key, hits)
        return hits

    def _lacks_files(self, base: str) -> bool:
        """Searching a partial clone would download whatever it lacks."""
        if not self.repo.is_partial():
            return False
        return b"\n?" in self.repo.run(
            "rev-list", "--objects", "--no-object-names", "--missing=print", f"{base}^{{tree}}"
        )

    def _grep(self, base: str, clues: list[str], suffixes: list[str]) -> Hits:
        command = ("--no-literal-pathspecs", "grep", *_GREP_OPTIONS, "-n", "-f", "-", base)
        output = self.repo.run(*command, "--", *(f"*{each}" for each in suffixes), stdin=_any_of(clues), ok=(0, 1))
        hits: Hits = defaultdict(dict)
        for name, number, line in re.findall(r"([^\0]*)\0(\d+)\0(.*)\n", os.fsdecode(output.replace(b"\r", b""))):
            for clue in filter(line.__contains__, clues):
                hits[name[len(base) + 1 :]].setdefault(clue, []).append(int(number))
        return hits

    def outlines(self, base: str, paths: list[str]) -> list[Outline]:
        blobs = self.repo.blobs(f"{base}:{path}" for path in paths if "\n" not in path)
        sources = [Source(name[len(base) + 1 :], data) for name, data in blobs.items() if len(data) <= _LARGEST_FILE]
        found = outlines([source for source in sources if not is_generated(source)], self.cache)
        return [outline for outline in found if isinstance(outline, Outline)]


def _any_of(texts: list[str]) -> bytes:
    """Patterns for `git grep -E`, one a line. git reads a file once for each, so a few long ones are quickest."""
    escaped = [re.sub(r"[.(){\[*+?|^$\\]", r"\\\g<0>", text) for text in texts]
    starts = range(0, len(escaped), _TEXTS_A_PATTERN)
    return "\n".join("|".join(escaped[start : start + _TEXTS_A_PATTERN]) for start in starts).encode()


def _changed_paths(scope: Scope) -> set[str]:
    edits = [edit for edit in scope.edits if edit.before is not edit.after]
    return {side.path for edit in edits for side in (edit.before, edit.after) if side}


def _clues(addition: Addition) -> list[str]:
    """The longest, which tend to be the rarest. The function's own name is none: a copy is often renamed."""
    own = addition.site.unit.short_name + "("
    found = set(re.findall(_CLUE, "\n".join(addition.lines), re.ASCII)) - {own}
    return sorted(found, key=lambda clue: (-len(clue), clue))[:_CLUES_A_UNIT]


def _likeliest(hits: Hits, clues: list[str], addition: Addition) -> Iterator[str]:
    reach = addition.site.unit.end - addition.site.unit.start + 1
    known = [clue for clue in clues if any(clue in found for found in hits.values())]
    least = max(_LEAST_SHARE * len(known), min(2, len(clues)))
    counts = {path: _together([found[clue] for clue in known if clue in found], reach) for path, found in hits.items()}
    ranked = sorted((path for path, count in counts.items() if count >= least), key=lambda path: (-counts[path], path))
    yield from ranked[:_FILES_A_UNIT]


def _together(lines: list[list[int]], reach: int) -> int:
    """The most clues that stand within reach of one place."""
    zones: defaultdict[int, set[int]] = defaultdict(set)
    for clue, numbers in enumerate(lines):
        for number in numbers:
            zones[number // reach].add(clue)
            zones[number // reach + 1].add(clue)
    return max(map(len, zones.values()), default=0)
