"""One side of a change. Both sides are weighed by the same code, so what one change adds its reverse removes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from boyscout.judges.builtin.copies import GRAM, Index
from boyscout.judges.builtin.flaws import Flaw, Site, flaws_in
from boyscout.judges.builtin.library import Addition
from boyscout.judges.builtin.rules import COPY, RULES
from boyscout.rubric import Rubrics
from boyscout.scope.languages import is_test
from boyscout.scope.values import Outline, Unit


class Part(NamedTuple):
    outline: Outline
    changed: Sequence[Unit]


def logic_in(outline: Outline, units: Iterable[Unit]) -> list[Site]:
    """The sites in which copies count. Tests repeat themselves so that each can be read alone."""
    sites = () if is_test(outline.path) else (Site(outline, unit) for unit in units)
    return [site for site in sites if site.facts.shape and not site.facts.test]


def flaws_of(outline: Outline, units: Iterable[Unit], rubrics: Rubrics) -> list[Flaw]:
    rubric, in_test = rubrics.for_path(outline.path), is_test(outline.path)
    return [flaw for unit in units for flaw in flaws_in(Site(outline, unit), rubric, in_test)]


def copies_among(sites: Iterable[Site], index: Index, rubrics: Rubrics) -> Iterator[Flaw]:
    for site in sites:
        rubric = rubrics.for_path(site.outline.path)
        copy = index.take(site)
        if copy and RULES[COPY].criterion in rubric.criteria:
            least = rubric.limits["helper_tokens" if copy.is_exact else "copied_tokens"]
            yield Flaw(site, copy.sign, rubric, (copy.original,), is_plain=copy.is_whole and copy.sign.size > least)


class Side:
    def __init__(self, parts: Sequence[Part], rubrics: Rubrics) -> None:
        self.parts, self.rubrics = parts, rubrics
        self.logic = [site for outline, changed in parts for site in logic_in(outline, changed)]

    @cached_property
    def _grams(self) -> set[str]:
        return {gram for site in self.logic for gram in _grams(site.facts.words)}

    @cached_property
    def _lines(self) -> set[str]:
        return {line.strip() for site in self.logic for line in site.outline.text_of(site.unit).split("\n")}

    def additions(self, other: Side) -> Iterator[Addition]:
        """The units with enough code that the other side lacks to hold a copy."""
        for site in self.logic:
            least = self.rubrics.for_path(site.outline.path).limits["copied_tokens"] + GRAM
            if sum(gram not in other._grams for gram in _grams(site.facts.words)) + GRAM > least:
                lines = site.outline.text_of(site.unit).split("\n")
                code = (
                    line
                    for line, row, end in zip(lines, site.facts.rows, [*site.facts.rows[1:], -1], strict=True)
                    if row != end
                )
                yield Addition(site, [line for line in code if line.strip() not in other._lines])

    def flaws(self, library: Sequence[Outline], churn: Mapping[Site, int]) -> list[Flaw]:
        """A copy is charged to the one of two units that changed more, and before all to one that is new."""
        found = [flaw for outline, changed in self.parts for flaw in flaws_of(outline, changed, self.rubrics)]
        if self.logic:
            changed = set(self.logic)
            everything = [*(part.outline for part in self.parts), *library]
            index = Index(site for each in everything for site in logic_in(each, each.units) if site not in changed)
            found += copies_among(sorted(self.logic, key=lambda site: churn.get(site, inf)), index, self.rubrics)
        return found


def _grams(words: str) -> list[str]:
    return [words[start : start + GRAM] for start in range(len(words) - GRAM + 1)]
