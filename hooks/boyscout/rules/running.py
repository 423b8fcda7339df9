"""Runs the checks on the units of a file that are asked for, and remembers what they found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any
from warnings import warn

from boyscout import rules
from boyscout.assets import version_of
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics
from boyscout.rules.base import Match, Rule, Site
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import digest

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading

# Each file in these stands alone: it is meant to be read by itself, or must never change again.
_SAMPLE_FOLDERS = frozenset(("examples", "migrations", "migrate"))

Found = list[tuple[str, Match]]
"""Matches, each with the id of its check."""


class CheckedFiles:
    """The files of one judgment, each checked at most once."""

    def __init__(self, rubrics: Rubrics, cache: Cache) -> None:
        self.rubrics, self.cache = rubrics, cache
        self._files: dict[Outline, CheckedFile] = {}

    def of(self, outline: Outline) -> CheckedFile:
        if outline not in self._files:
            self._files[outline] = CheckedFile(outline, self.rubrics, self.cache)
        return self._files[outline]


class CheckedFile:
    """One version of a file. It is parsed only if the cache lacks a unit that is asked for."""

    def __init__(self, outline: Outline, rubrics: Rubrics, cache: Cache) -> None:
        self.outline, self.rubric, self.rubrics, self.cache = outline, rubrics.for_path(outline.path), rubrics, cache
        self._is_sample = not _SAMPLE_FOLDERS.isdisjoint(outline.path.lower().split("/")[:-1])
        self.key = digest("matches", outline.key, _rules_version())

    @cached_property
    def reading(self) -> FileReading:
        from boyscout.syntax.analysis import Analyser

        return self.outline.reading or Analyser().read(self.outline.source)

    @cached_property
    def _found(self) -> dict[int, Found]:
        stored: list[Any] = self.cache.get(self.key) or []
        return {start: [(check, Match(*match)) for check, match in found] for start, found in stored}

    def matches(self, units: Iterable[Unit]) -> dict[Unit, Found]:
        wanted = list(units)
        missing = [unit for unit in wanted if unit.start not in self._found]
        for unit in missing:
            self._found[unit.start] = self._check(unit)
        if missing:
            self.cache.put(self.key, list(self._found.items()))
        return {unit: self._found[unit.start] for unit in wanted}

    def applies(self, rule: Rule) -> bool:
        """Whether a check is on for this file, by its place and by the settings."""
        if self._is_sample and not (rule.in_tests or rule.bulk or rule.is_bug):
            return False
        is_judged = rule.is_bug or rule.criterion in self.rubric.criteria
        return is_judged and rule.id not in (*self.rubric.ignore, *self.rubrics.ignore)

    def logic(self, units: Iterable[Unit]) -> list[Site]:
        """Those of the units in which copies count. Tests repeat themselves so that each can be read alone."""
        if self.outline.is_test or self._is_sample:
            return []
        facts = self.outline.facts
        return [Site(self, unit) for unit in units if facts[unit].shape and not facts[unit].test]

    def _check(self, unit: Unit) -> Found:
        facts = self.outline.facts[unit]
        if not facts.sound:
            return []
        file = self.reading
        code = file.units[unit]
        found: Found = []
        implied = {"": True, "function": code.span.function, "comment": code.comments, "heading": unit.kind == "class"}
        for role, group in _rules_by_need(self.outline.is_test or facts.test).items():
            if not implied.get(role) and not code.marks.get(role):
                continue
            for rule in group:
                assert rule.find
                try:
                    for match in rule.find(code, file):
                        found.append((rule.id, match))
                except (LookupError, ValueError, RecursionError) as error:
                    # Syntax that one check does not expect must neither stop a commit nor silence the other checks.
                    warn(f"`{rule.id}` could not read {self.outline.path}:{unit.start} ({error!r})", stacklevel=1)
        return found


@cache
def _rules_version() -> str:
    return digest(version_of("rules", "judges/builtin"))


@cache
def _rules_by_need(in_test: bool) -> dict[str, list[Rule]]:
    groups = defaultdict(list)
    for rule in rules.RULES.values():
        if rule.find and (rule.in_tests or not in_test):
            groups[rule.needs].append(rule)
    return groups
