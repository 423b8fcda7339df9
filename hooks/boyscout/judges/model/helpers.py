"""Finds existing functions, in any file, that new code seems to write again. The model decides whether it does."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.judges.builtin.library import Library
from boyscout.languages import kindred_suffixes
from boyscout.rules.names import words_of
from boyscout.syntax.outline import Outline, Unit
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Place

# What a rewrite tends to keep: the names of what it calls or reaches, and its strings.
_TRAIT = r"(?<=[.>:])[A-Za-z_]\w{2,}|\b[A-Za-z_]\w{2,}(?=\()|(?<=[\"'])[\w ,.:%/-]{4,40}(?=[\"'])"
_SHORTEST_KEYWORD = 5
_LEAST_TRAITS = 3
_LEAST_LIKENESS = 0.7
_CLUES_A_FUNCTION = 4
_MOST_FUNCTIONS = 12
_MOST_FILES = 6
_MOST_HELPERS = 3
_LONGEST_HELPER = 40


class _Addition(NamedTuple):
    """What a change added to one function."""

    path: str
    name: str
    """Empty unless the whole function is new."""
    traits: frozenset[str]


def find_helpers(library: Library, scope: Scope) -> dict[str, list[Place]]:
    """The likeliest few, under the path of the code that resembles them."""
    additions = [addition for edit in scope.judged for addition in _additions(edit)]
    additions = sorted(additions, key=lambda addition: -len(addition.traits))[:_MOST_FUNCTIONS]
    ranked = []
    for outline, unit in _candidates(library, scope, additions) if additions else []:
        traits = _traits(outline.text_of(unit)) - {unit.short_name}
        likeness, path = max((_likeness(addition, unit, traits), addition.path) for addition in additions)
        if likeness >= _LEAST_LIKENESS:
            ranked.append((-likeness, Place(outline.path, unit.start, unit.end), path))
    found = defaultdict(list)
    for _, place, path in sorted(ranked)[:_MOST_HELPERS]:
        found[path].append(place)
    return found


def _additions(edit: Edit) -> list[_Addition]:
    if not edit.after or not edit.after.language or edit.after.is_test:
        return []
    additions = []
    for unit in edit.touched:
        origin = edit.origins.get(unit)
        earlier = origin.outline.text_of(origin.unit).split("\n") if origin else []
        old = {line.strip() for line in earlier}
        added = "\n".join(line for line in edit.after.text_of(unit).split("\n") if line.strip() not in old)
        if unit.kind in ("function", "block") and added:
            is_new = unit.kind == "function" and not origin
            additions.append(_Addition(edit.path, unit.name if is_new else "", _traits(added)))
    return additions


def _traits(code: str) -> frozenset[str]:
    return frozenset(re.findall(_TRAIT, code, re.ASCII))


def _words(name: str) -> set[str]:
    return {word for word in words_of(name.rpartition(".")[2]) if word.isalpha()}


def _keyword(name: str) -> str:
    """The longest word of a name tends to be what it is about, as in `getInitials` and `initials_of`."""
    longest = max(sorted(_words(name)), key=len, default="")
    return longest if len(longest) >= _SHORTEST_KEYWORD else ""


def _likeness(addition: _Addition, unit: Unit, traits: frozenset[str]) -> float:
    shared = len(traits & addition.traits)
    share = shared / max(len(traits), _LEAST_TRAITS)
    # Methods share names because they implement one interface, and that says nothing.
    are_methods = "." in addition.name and "." in unit.name
    if addition.name and not are_methods:
        if _words(addition.name) == _words(unit.name):
            return 1 + share
        if _keyword(addition.name) in _words(unit.name):
            return 0.4 + share
    return share if shared >= _LEAST_TRAITS else 0


def _candidates(library: Library, scope: Scope, additions: list[_Addition]) -> list[tuple[Outline, Unit]]:
    """The small functions that the change left alone, in its own files and in those that hold the rarest clues."""
    changed = {side.path for edit in scope.edits for side in (edit.before, edit.after) if side}
    paths = [path for path in _likely_files(library, scope.base, additions) if path not in changed]
    outlines = [edit.after for edit in scope.edits if edit.after and edit.before]
    outlines += library.outlines(scope.base, paths[:_MOST_FILES])
    touched = {(edit.path, unit) for edit in scope.edits for unit in edit.touched}
    found = []
    for outline in outlines:
        for unit in outline.units:
            is_small_function = unit.kind == "function" and unit.end - unit.start < _LONGEST_HELPER
            if is_small_function and not outline.is_test and (outline.path, unit) not in touched:
                found.append((outline, unit))
    return found


def _likely_files(library: Library, base: str, additions: list[_Addition]) -> list[str]:
    clues: set[str] = set()
    for addition in additions:
        clues.update(sorted(addition.traits, key=lambda trait: (-len(trait), trait))[:_CLUES_A_FUNCTION])
        if addition.name:
            keyword = _keyword(addition.name)
            clues.update({addition.name.rpartition(".")[2], keyword, keyword.capitalize()} - {""})
    suffixes = kindred_suffixes(addition.path for addition in additions)
    hits = library.search(base, sorted(clues), suffixes) if clues else {}
    files_with = Counter(clue for found in hits.values() for clue in found)
    weights = {path: sum(1 / files_with[clue] for clue in found) for path, found in hits.items()}
    return sorted((path for path in hits if not has_test_path(path)), key=lambda path: (-weights[path], path))
