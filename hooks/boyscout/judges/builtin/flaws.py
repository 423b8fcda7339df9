"""Signs, weighed against the limits in force."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from boyscout.rubric import Rubric
from boyscout.rules.table import RULES, SUSPECTED_BUGS, Rule
from boyscout.syntax.facts import Facts, RuleMatch, grams
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Finding, Issue, Place, Severity

_RUN = 3
_USUAL_IN_TESTS = ("self-comparison", "logged-secret")


class Site(NamedTuple):
    outline: Outline
    unit: Unit

    @property
    def facts(self) -> Facts:
        facts: Facts = self.outline.facts[self.unit]
        return facts

    @property
    def text(self) -> str:
        return self.outline.text_of(self.unit)

    @property
    def short_name(self) -> str:
        return self.unit.name.replace("::", ".").rpartition(".")[2]

    @property
    def pattern(self) -> Counter[str]:
        """The short runs of its shape. Each token that an edit adds brings about one new run."""
        return Counter(grams(self.facts.shape, _RUN))

    def quote(self, sign: RuleMatch) -> str:
        return self.outline.source.excerpt(self.unit.start + sign.line, self.unit.start + sign.end)

    def size_of(self, check: str, detail: str) -> int:
        return max((sign.size for sign in self.facts.signs if sign.check == check and sign.detail == detail), default=0)


class Flaw(NamedTuple):
    site: Site
    sign: RuleMatch
    rubric: Rubric
    related: tuple[Place, ...] = ()
    is_plain: bool = False
    """Whether it is past doubt whatever its size, as the copy of a whole function is."""

    @property
    def rule(self) -> Rule:
        return RULES[self.sign.check]

    @property
    def line(self) -> int:
        return self.site.unit.start + self.sign.line

    @property
    def limit(self) -> float:
        return self.rubric.limits.get(self.rule.measure or self.rule.above, 0)

    def limit_named(self, suffix: str) -> float:
        return self.rubric.limits[f"{self.rule.measure}_{suffix}"]

    @property
    def is_raised(self) -> bool:
        return self.is_plain or self.sign.size > self.limit

    @property
    def is_noted(self) -> bool:
        """Whether it is at least a nit."""
        return self.is_raised or self.sign.size > self.rubric.limits.get(f"{self.rule.measure}_nit", self.limit)

    @property
    def debt(self) -> float:
        if not self.is_raised:
            return 0
        if not self.rule.measure:
            return self.rule.weight
        return max(float(self.is_plain), (self.sign.size - self.limit) / self.limit_named("step"))

    @property
    def severity(self) -> Severity:
        if not self.debt:
            return "nit"
        return "major" if self.rule.measure and self.sign.size > self.limit_named("major") else "minor"

    def issue(self, new: bool) -> Issue:
        rule, sign, unit = self.rule, self.sign, self.site.unit
        problem = rule.problem.format(
            subject=self._subject(), detail=sign.detail, size=sign.size, limit=f"{self.limit:g}"
        )
        return Issue(
            self.site.outline.path,
            self.line,
            rule.criterion,
            self.severity,
            problem[0].upper() + problem[1:],
            rule.suggestion,
            quote=self.site.quote(sign),
            unit=unit.name,
            check=sign.check,
            new=new,
            related=self.related,
            debt=self.debt,
        )

    def _subject(self) -> str:
        unit = self.site.unit
        subject = "the top-level code" if unit.name.startswith("(") else f"`{unit.name}`"
        is_inner = self.rule.measure and self.sign.detail and "{detail}" not in self.rule.problem
        inner = self.sign.detail if " " in self.sign.detail else f"`{self.sign.detail}`"
        return f"{inner} in {subject}" if is_inner else subject


def flaws_in(site: Site, rubric: Rubric, in_test: bool) -> list[Flaw]:
    """Measures within their limits are kept too, since a later version is judged by how far they rose."""
    facts = site.facts
    is_test = in_test or facts.test
    known = (sign for sign in facts.signs if sign.check in RULES and RULES[sign.check].criterion in rubric.criteria)
    return [Flaw(site, sign, rubric) for sign in known if not is_test or RULES[sign.check].in_tests]


def raised(flaws: Iterable[Flaw]) -> list[Flaw]:
    return [flaw for flaw in noted(flaws) if flaw.is_raised]


def noted(flaws: Iterable[Flaw]) -> list[Flaw]:
    """Those worth an issue, each problem once."""
    found: dict[object, Flaw] = {}
    for flaw in flaws:
        if flaw.is_noted:
            found.setdefault((flaw.site.outline, flaw.sign.check, flaw.sign.detail) if flaw.rule.once else flaw, flaw)
    return list(found.values())


def findings_in(site: Site, in_test: bool) -> Iterator[Finding]:
    """Tests compare things with themselves and log made-up secrets on purpose."""
    for sign in site.facts.signs:
        if sign.check in SUSPECTED_BUGS and not ((in_test or site.facts.test) and sign.check in _USUAL_IN_TESTS):
            problem = SUSPECTED_BUGS[sign.check].format(detail=sign.detail)
            line = site.unit.start + sign.line
            yield Finding(site.outline.path, line, problem, site.quote(sign), site.unit.name, check=sign.check)
