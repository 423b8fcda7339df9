"""How much worse each flaw is on one side of a change than on the other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from boyscout.judges.builtin.flaws import Flaw, noted
from boyscout.rules.base import Site
from boyscout.rules.copies import COPY
from boyscout.values import Issue, squeeze

_MOSTLY = 2 / 3
_LONGEST_QUOTE = 500

# The earlier form of a flaw is the same lines in the same function, or anywhere, or else the same kind there.
_LIKENESSES: tuple[Callable[[Flaw, Site | None], Hashable], ...] = (
    lambda flaw, home: (home, flaw.check, flaw.match.detail, _lines(flaw)),
    lambda flaw, home: flaw if flaw.rule.is_measure else (flaw.check, flaw.match.detail, _lines(flaw)),
    lambda flaw, home: (home, flaw.check, flaw.match.detail),
    lambda flaw, home: (home, flaw.check),
)


class Growth(NamedTuple):
    """A flaw that is past its limit after a change, and what the change did to it."""

    flaw: Flaw
    earlier: Flaw | None
    debt: float | None
    """What the change added. None if that is too little to count."""
    is_inexcusable: bool = False
    """Whether it counts however much good code comes with it."""
    recent_low: int | None = None
    """Its size some commits ago, if it has used up its allowance since."""
    signs: int = 0
    """How many kinds of sign of haste came into its file, if it counts as one of them."""

    def issue(self) -> Issue:
        """The issue, with what the measure was before, what will pass, and how to get there."""
        flaw, rule, issue = self.flaw, self.flaw.rule, self.flaw.issue()
        if self.signs and not flaw.debt:
            company = f"Alone this is a nit, but the change brings {self.signs} kinds of shortcut into this file."
            return replace(issue, problem=f"{issue.problem} {company}", severity="minor", debt=self.debt or 0, new=True)
        is_graded = rule.is_measure and rule is not COPY
        passing = int(flaw.limits.minor)
        problem, steps = [issue.problem], [rule.fix]
        if is_graded and self.earlier:
            passing = max(passing, self.earlier.match.size)
            problem.append(f"It was {self.earlier.match.size} before this change.")
        if self.recent_low is not None:
            problem.append(f"It has crept up from {self.recent_low} in recent commits, and has no allowance left.")
        if rule.advise and flaw.debt and (advice := rule.advise(flaw.site, flaw.match, passing)):
            steps = [advice] if is_graded else [rule.fix, advice]
        if is_graded and passing > flaw.limits.minor:
            steps.append(f"It passes at {passing}: the older debt need not be paid.")
        elif is_graded:
            steps.append(f"It passes at {passing}.")
        return replace(issue, problem=" ".join(problem), suggestion=" ".join(steps), new=True)


def growths(earlier: Sequence[Flaw], later: Sequence[Flaw], origins: Mapping[Site, Site]) -> Iterator[Growth]:
    raised = [flaw for flaw in noted(later) if flaw.is_raised]
    pairs = paired(earlier, later, origins) if raised else {}
    for flaw in raised:
        yield Growth(flaw, pairs.get(flaw), _added_debt(flaw, pairs.get(flaw), origins.get(flaw.site)))


def paired(earlier: Sequence[Flaw], later: Sequence[Flaw], origins: Mapping[Site, Site]) -> dict[Flaw, Flaw]:
    pairs: dict[Flaw, Flaw] = {}
    for likeness in _LIKENESSES:
        waiting = defaultdict(list)
        for flaw in sorted(set(earlier) - set(pairs.values()), key=_order):
            waiting[likeness(flaw, flaw.site)].append(flaw)
        for flaw in sorted(set(later) - pairs.keys(), key=_order, reverse=True):
            if rivals := waiting.get(likeness(flaw, origins.get(flaw.site))):
                pairs[flaw] = rivals.pop()
    return pairs


def _lines(flaw: Flaw) -> str:
    return "" if flaw.rule.is_measure else squeeze(flaw.site.quote(flaw.match)[:_LONGEST_QUOTE])


def _order(flaw: Flaw) -> tuple[int, str, int, str, str]:
    return flaw.match.size, flaw.site.outline.path, -flaw.line, flaw.check, flaw.match.detail


def _added_debt(flaw: Flaw, earlier: Flaw | None, origin: Site | None) -> float | None:
    if flaw.rule is COPY and origin:
        return _pasted(flaw, earlier, origin)
    if earlier is None:
        return flaw.debt
    if not flaw.limits.growth:
        return None if earlier.is_raised else flaw.debt
    if flaw.match.size - earlier.match.size < flaw.limits.growth or _is_small_fix(flaw, earlier):
        return None
    return flaw.debt - earlier.debt


def _pasted(flaw: Flaw, earlier: Flaw | None, origin: Site) -> float | None:
    """Only what was written counts: a small edit that makes two old relatives more alike has pasted nothing."""
    was = earlier.match.size if earlier and earlier.is_raised else 0
    size = min(flaw.match.size - was, (flaw.site.pattern - origin.pattern).total())
    is_plain = flaw.match.is_plain and not was and size >= _MOSTLY * flaw.match.size
    return flaw._replace(match=flaw.match._replace(size=size, is_plain=is_plain)).debt or None


def _is_small_fix(flaw: Flaw, earlier: Flaw) -> bool:
    most = flaw.site.file.rubric.limits["small_fix_in_debt" if earlier.is_raised else "small_fix"]
    return 0 < flaw.match.decisions - earlier.match.decisions <= most
