"""The code that `improve` is pointed at: files, named functions, or what a commit touched."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from boyscout.changes import selection
from boyscout.changes.file_filter import FileFilter, is_generated
from boyscout.changes.load import load
from boyscout.changes.scope import build_scope
from boyscout.config import folder_reader
from boyscout.git import Repo
from boyscout.languages import language_of
from boyscout.records.cache import Cache
from boyscout.syntax.excerpts import Excerpt, view_of
from boyscout.syntax.outline import Origin
from boyscout.syntax.test_files import has_test_path
from boyscout.values import BoyscoutError, Source

MAX_FILES = 20
MAX_CHARACTERS = 60_000
_STEM_LENGTH = 5
_NAME_WEIGHT = 3


class Finder(NamedTuple):
    repo: Repo
    file_filter: FileFilter
    cache: Cache

    def named(self, targets: Iterable[str]) -> list[Origin]:
        """The code at each target, which is a path or `path::name`."""
        found = []
        for target in targets:
            path, _, name = target.partition("::")
            origins, why_skipped = self._origins(selection.named_files(self.repo, [path]))
            if not origins:
                raise BoyscoutError(f"cannot improve {target}: {why_skipped or 'it holds no code'}")
            matching = [origin for origin in origins if _is_named(origin.unit.name, name)]
            if not matching:
                raise BoyscoutError(f"cannot improve {target}: nothing there is called {name}")
            found += matching
        return found

    def of_commit(self, revision: str) -> list[Origin]:
        """The code that a commit touched, as it stands in the working tree."""
        scope = build_scope(load(self.repo, selection.of_commit(self.repo, revision), self.file_filter), self.cache)
        touched: set[tuple[str, str]] = set()
        for edit in scope.judged:
            if (self.repo.root / edit.path).exists():
                touched.update((edit.path, unit.name) for unit in edit.touched)
        origins, _ = self._origins(frozenset(path for path, _ in touched))
        return [origin for origin in origins if (origin.outline.path, origin.unit.name) in touched]

    def pages(self, targets: Sequence[str], revision: str | None) -> tuple[list[Source], list[str]]:
        """Return the files of a scope that is about how a page looks, and the paths of the code that it holds too.

        A scope is about the page if it holds a style sheet or template, or nothing but whole components.
        """
        if any("::" in target for target in targets) or not self.file_filter.rubrics.has_pages:
            return [], []
        paths = set(selection.named_files(self.repo, targets))
        if revision:
            paths |= selection.of_commit(self.repo, revision).paths
        read = folder_reader(self.repo.root)
        sources, code = [], []
        for path in sorted(paths):
            if self.file_filter.makes_a_page(path):
                sources.append(Source(path, read(path) or b""))
            elif not self.file_filter.reason_to_skip(path) and not has_test_path(path):
                code.append(path)
        sources = [source for source in sources if source.data and not is_generated(source)]
        if code and all(language_of(source.path) for source in sources):
            return [], []
        return sources, code

    def by_relevance(self, words: str) -> list[tuple[int, Origin]]:
        """Every function outside the tests. Those that use more of these words in their names and code come first."""
        wanted = _stems(words)
        origins, _ = self._origins(None)
        ranked = []
        for origin in origins:
            outline, unit = origin.outline, origin.unit
            if outline.is_test or (outline.language and unit.kind != "function"):
                continue
            in_name = len(wanted & _stems(f"{outline.path} {unit.name}"))
            in_code = len(wanted & _stems(outline.text_of(unit)))
            ranked.append((_NAME_WEIGHT * in_name + in_code, origin))
        return sorted(ranked, key=lambda pair: -pair[0])

    def _origins(self, names: selection.Names) -> tuple[list[Origin], str]:
        """The code of these working files, and the reason for the first file that was skipped."""
        scope = build_scope(load(self.repo, selection.as_they_stand(self.repo, names), self.file_filter), self.cache)
        origins = []
        for edit in scope.judged:
            if edit.after:
                origins += [Origin(edit.after, unit) for unit in edit.after.units]
        return origins, next((f"{skip.path}: {skip.reason}" for skip in scope.skipped), "")


def _is_named(qualified: str, name: str) -> bool:
    return not name or f".{name.replace('::', '.')}." in f".{qualified}."


def _stems(text: str) -> set[str]:
    return {word.lower().rstrip("s")[:_STEM_LENGTH] for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text)}


def reviewable(units: Sequence[Origin]) -> tuple[Excerpt, ...]:
    view = view_of(units)
    size = sum(excerpt.size for excerpt in view)
    if not view:
        raise BoyscoutError("that scope holds no code to improve: name a path, or `path::name`")
    if len(view) > MAX_FILES or size > MAX_CHARACTERS:
        raise BoyscoutError(
            f"this scope has {size:,} characters in {len(view):,} files, and nobody could review its refactoring: "
            f"the limits are {MAX_CHARACTERS:,} and {MAX_FILES}. Take one file or `path::name` at a time; "
            "`check --all-files` lists the worst first"
        )
    return view
