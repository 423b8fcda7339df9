"""The code that `improve` is pointed at: files, named functions, or what a commit touched."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from boyscout.changes import selection
from boyscout.changes.file_filter import FileFilter
from boyscout.changes.load import load
from boyscout.changes.scope import build_scope
from boyscout.git import Repo
from boyscout.records.cache import Cache
from boyscout.syntax.excerpts import Excerpt, view_of
from boyscout.syntax.outline import Origin, Outline
from boyscout.values import BoyscoutError

MAX_FILES = 20
MAX_CHARACTERS = 60_000
_STEM = 5
_NAME_WEIGHT = 3


class Finder(NamedTuple):
    repo: Repo
    file_filter: FileFilter
    cache: Cache

    def named(self, targets: Iterable[str]) -> list[Origin]:
        """A target is a path, or `path::name`."""
        found = []
        for target in targets:
            path, _, name = target.partition("::")
            outlines, why_not = self._outlines(selection.named_files(self.repo, [path]))
            units = [Origin(each, unit) for each in outlines for unit in each.units if _is_named(unit.name, name)]
            if not units:
                cause = f"nothing there is called {name}" if outlines else why_not or "it holds no code"
                raise BoyscoutError(f"cannot improve {target}: {cause}")
            found += units
        return found

    def of_commit(self, revision: str) -> list[Origin]:
        """What a commit touched, as it stands in the working tree."""
        scope = build_scope(load(self.repo, selection.of_commit(self.repo, revision), self.file_filter), self.cache)
        touched = {(edit.path, unit.name) for edit in scope.judged for unit in edit.touched}
        outlines, _ = self._outlines(frozenset(path for path, _ in touched if (self.repo.root / path).exists()))
        return [Origin(each, unit) for each in outlines for unit in each.units if (each.path, unit.name) in touched]

    def by_relevance(self, words: str) -> list[tuple[int, Origin]]:
        """Every function outside the tests, first those that use more of these words in their names and code."""
        wanted = _stems(words)

        def relevance(outline: Outline, text: str, name: str) -> int:
            return _NAME_WEIGHT * len(wanted & _stems(f"{outline.path} {name}")) + len(wanted & _stems(text))

        outlines = (outline for outline in self._outlines(None)[0] if not outline.is_test)
        functions = (Origin(o, unit) for o in outlines for unit in o.units if unit.kind == "function" or not o.language)
        ranked = ((relevance(o, o.text_of(unit), unit.name), Origin(o, unit)) for o, unit in functions)
        return sorted(ranked, key=lambda pair: -pair[0])

    def _outlines(self, names: frozenset[str] | None) -> tuple[list[Outline], str]:
        found = build_scope(load(self.repo, selection.as_they_stand(self.repo, names), self.file_filter), self.cache)
        why_not = next((f"{skip.path}: {skip.reason}" for skip in found.skipped), "")
        return [edit.after for edit in found.judged if edit.after], why_not


def _is_named(qualified: str, name: str) -> bool:
    return not name or f".{name.replace('::', '.')}." in f".{qualified}."


def _stems(text: str) -> set[str]:
    return {word.lower().rstrip("s")[:_STEM] for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text)}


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
