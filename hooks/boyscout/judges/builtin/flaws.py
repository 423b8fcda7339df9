"""What the checks found, weighed against the limits in force."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from boyscout.rubric import Rubric
from boyscout.rules import RULES
from boyscout.rules.base import Limits, Match, Rule, Site
from boyscout.rules.running import CheckedFile
from boyscout.syntax.outline import Unit
from boyscout.syntax.secrets import without_secrets
from boyscout.values import Finding, Issue, Severity

_NO_LIMITS = Limits("", 0)
_LITERAL_OR_COMMENT = r"""["'#%]|//|/\*|<<|\d, *\d|0x|`"""


class Flaw(NamedTuple):
    site: Site
    check: str
    match: Match

    @property
    def rule(self) -> Rule:
        return RULES[self.check]

    @property
    def line(self) -> int:
        return self.site.unit.start + self.match.line

    @property
    def limits(self) -> Limits:
        return _limits(self.check, self.site.file.rubric)

    @property
    def is_raised(self) -> bool:
        return self.match.is_plain or self.match.size > self.limits.minor

    @property
    def is_noted(self) -> bool:
        """Whether it is at least a nit."""
        nit = self.limits.nit
        return self.is_raised or (nit is not None and self.match.size > nit)

    @property
    def debt(self) -> float:
        if not self.is_raised:
            return 0
        limits = self.limits
        if not limits.step:
            return self.rule.weight
        return self.rule.weight * max(float(self.match.is_plain), (self.match.size - limits.minor) / limits.step)

    @property
    def severity(self) -> Severity:
        if not self.debt:
            return "nit"
        major = self.limits.major
        return "major" if major and self.match.size > major else "minor"

    def issue(self) -> Issue:
        rule, match, outline = self.rule, self.match, self.site.outline
        problem = rule.problem.format(
            subject=self._subject(), detail=self._detail(), size=match.size, limit=self._limit()
        )
        return Issue(
            outline.path,
            self.line,
            rule.criterion,
            self.severity,
            problem[0].upper() + problem[1:],
            rule.fix,
            quote=self._quote(),
            unit=self.site.unit.name,
            check=self.check,
            related=(match.related,) if match.related else (),
            changes_behaviour=rule.changes_behaviour,
            debt=self.debt,
        )

    def _limit(self) -> str:
        limit = self.limits.minor
        return f"the limit is {limit:g}" if self.is_raised else f"that is high, though within the limit of {limit:g}"

    def _quote(self) -> str:
        """A copy is quoted by its first line, and a nit in code only up to anything that might be a secret."""
        match = self.match._replace(end=self.match.line) if self.match.related else self.match
        quote = self.site.quote(match)
        if self.debt or self.rule.needs == "comment":
            return self._masked(quote)
        return re.split(_LITERAL_OR_COMMENT, quote, maxsplit=1)[0]

    def _detail(self) -> str:
        """That of a copy only names the other place."""
        return self.match.detail if self.match.related else self._masked(self.match.detail)

    def _masked(self, text: str) -> str:
        """Finding a file's secrets takes longer than checking it, and a line of only names and operators holds none."""
        if self.rule.needs != "comment" and not re.search(_LITERAL_OR_COMMENT, text):
            return text
        return without_secrets(text, self.site.outline.source)

    def _subject(self) -> str:
        name, inner = self.site.unit.name, self.match.detail
        subject = "the top-level code" if name.startswith("(") else f"`{name}`"
        if not inner or not self.rule.is_measure or "{detail}" in self.rule.problem:
            return subject
        return f"{inner} in {subject}" if " " in inner else f"`{inner}` in {subject}"


@lru_cache(maxsize=1024)
def _limits(check: str, rubric: Rubric) -> Limits:
    limits = RULES[check].limits
    return limits.under(rubric) if limits else _NO_LIMITS


def flaws_in(file: CheckedFile, units: Iterable[Unit]) -> list[Flaw]:
    """Measures within their limits are kept too, since a later version is judged by how far they rose."""
    wanted = {check for check, rule in RULES.items() if file.applies(rule) and not rule.is_bug}
    flaws = []
    for unit, found in file.matches(units).items():
        flaws += [Flaw(Site(file, unit), check, match) for check, match in found if check in wanted]
    return flaws


def flaws_from(rule: Rule, found: Iterable[tuple[Site, Match]]) -> list[Flaw]:
    return [Flaw(site, rule.id, match) for site, match in found if site.file.applies(rule)]


def noted(flaws: Iterable[Flaw]) -> list[Flaw]:
    """Those worth an issue, each problem once."""
    found: dict[object, Flaw] = {}
    for flaw in flaws:
        if flaw.is_noted:
            key = (flaw.site.file, flaw.check, flaw.match.detail) if flaw.rule.once else flaw
            found.setdefault(key, flaw)
    return list(found.values())


def findings_in(file: CheckedFile, units: Iterable[Unit]) -> Iterator[Finding]:
    for unit, found in file.matches(units).items():
        for check, match in found:
            rule = RULES[check]
            if rule.is_bug and file.applies(rule):
                finding = file.outline.finding(unit.start + match.line, rule.problem.format(detail=match.detail))
                yield replace(finding, check=check)
