"""One side of a change. Both sides are weighed by the same code, so what one change adds its reverse removes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from boyscout.judges.builtin.copies import Copy, Index
from boyscout.judges.builtin.flaws import Flaw, Site, flaws_in
from boyscout.judges.builtin.library import Addition
from boyscout.judges.builtin.runs import GRAM
from boyscout.rubric import Rubrics
from boyscout.rules.table import COPY, RULES
from boyscout.syntax.facts import grams
from boyscout.syntax.outline import Outline, Unit


class Part(NamedTuple):
    outline: Outline
    changed: Sequence[Unit]


def logic_in(outline: Outline, units: Iterable[Unit]) -> list[Site]:
    """The sites in which copies count. Tests repeat themselves so that each can be read alone."""
    sites = () if outline.is_test else (Site(outline, unit) for unit in units)
    return [site for site in sites if site.facts.shape and not site.facts.test]


def flaws_of(outline: Outline, units: Iterable[Unit], rubrics: Rubrics) -> list[Flaw]:
    rubric, in_test = rubrics.for_path(outline.path), outline.is_test
    return [flaw for unit in units for flaw in flaws_in(Site(outline, unit), rubric, in_test)]


def copies_among(sites: Iterable[Site], index: Index, rubrics: Rubrics) -> Iterator[Flaw]:
    for site in sites:
        rubric = rubrics.for_path(site.outline.path)
        copy = index.take(site)
        if copy and RULES[COPY].criterion in rubric.criteria:
            yield Flaw(site, copy.sign, rubric, (copy.original,), _is_plain(copy, rubric.limits))


def _is_plain(copy: Copy, limits: Mapping[str, float]) -> bool:
    size = copy.sign.size
    return (copy.is_call and size > limits["helper_tokens"]) or (copy.is_whole and size > limits["copied_tokens"])


class Side:
    def __init__(self, parts: Sequence[Part], rubrics: Rubrics) -> None:
        self.parts, self.rubrics = parts, rubrics
        self.logic = [site for outline, changed in parts for site in logic_in(outline, changed)]

    @cached_property
    def _grams(self) -> set[str]:
        return {gram for site in self.logic for gram in grams(site.facts.words, GRAM)}

    @cached_property
    def _lines(self) -> set[str]:
        return {line.strip() for site in self.logic for line in site.outline.text_of(site.unit).split("\n")}

    def additions(self, other: Side) -> Iterator[Addition]:
        """The units with enough code that the other side lacks to hold a copy."""
        for site in self.logic:
            fresh = sum(gram not in other._grams for gram in grams(site.facts.words, GRAM))
            if fresh > self.rubrics.for_path(site.outline.path).limits["copied_tokens"]:
                yield Addition(site, [line for line in _code_lines(site) if line.strip() not in other._lines])

    def flaws(self, library: Sequence[Outline], churn: Mapping[Site, int]) -> list[Flaw]:
        """A copy is charged to the one of two units that changed more, and before all to one that is new."""
        found = [flaw for outline, changed in self.parts for flaw in flaws_of(outline, changed, self.rubrics)]
        if self.logic:
            changed = set(self.logic)
            everything = [*(part.outline for part in self.parts), *library]
            index = Index(site for each in everything for site in logic_in(each, each.units) if site not in changed)
            found += copies_among(sorted(self.logic, key=lambda site: churn.get(site, inf)), index, self.rubrics)
        return found


def _code_lines(site: Site) -> list[str]:
    rows = site.facts.rows
    return [line for line, row, end in zip(site.text.split("\n"), rows, [*rows[1:], -1], strict=True) if row != end]
