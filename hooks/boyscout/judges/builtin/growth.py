"""How much worse each flaw is on one side of a change than on the other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from boyscout.judges.builtin.flaws import Flaw, Site, raised
from boyscout.rules.table import COPY, DECISIONS
from boyscout.values import squeeze

_FLOW = ("complexity", "deep-nesting")
_MOSTLY = 2 / 3
_LONGEST_QUOTE = 500

# The earlier form of a flaw is the same lines in the same function, or anywhere, or else the same kind there.
_LIKENESSES: tuple[Callable[[Flaw, Site | None], Hashable], ...] = (
    lambda flaw, home: (home, flaw.sign.check, flaw.sign.detail, _lines(flaw)),
    lambda flaw, home: flaw if flaw.rule.measure else (flaw.sign.check, flaw.sign.detail, _lines(flaw)),
    lambda flaw, home: (home, flaw.sign.check, flaw.sign.detail),
    lambda flaw, home: (home, flaw.sign.check),
)


def gains(earlier: Sequence[Flaw], later: Sequence[Flaw], origins: Mapping[Site, Site]) -> Iterator[tuple[Flaw, float]]:
    """The later flaws that are new or worse, with the debt that each adds."""
    worst = raised(later)
    pairs = _pair(earlier, later, origins) if worst else {}
    for flaw in worst:
        gain = _gain(flaw, pairs.get(flaw), origins.get(flaw.site))
        if gain is not None:
            yield flaw, gain


def _pair(earlier: Sequence[Flaw], later: Sequence[Flaw], origins: Mapping[Site, Site]) -> dict[Flaw, Flaw]:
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
    return "" if flaw.rule.measure else squeeze(flaw.site.quote(flaw.sign)[:_LONGEST_QUOTE])


def _order(flaw: Flaw) -> tuple[int, str, int, str, str]:
    return flaw.sign.size, flaw.site.outline.path, -flaw.line, flaw.sign.check, flaw.sign.detail


def _gain(flaw: Flaw, earlier: Flaw | None, origin: Site | None) -> float | None:
    if flaw.sign.check == COPY and origin:
        return _pasted(flaw, earlier, origin)
    if earlier is None:
        return flaw.debt
    if not flaw.rule.measure:
        return None if earlier.is_raised else flaw.debt
    if flaw.sign.size - earlier.sign.size < flaw.limit_named("growth") or _is_small_fix(flaw, earlier):
        return None
    return flaw.debt - earlier.debt


def _pasted(flaw: Flaw, earlier: Flaw | None, origin: Site) -> float | None:
    """Only what was written counts: a small edit that makes two old relatives more alike has pasted nothing."""
    was = earlier.sign.size if earlier and earlier.is_raised else 0
    size = min(flaw.sign.size - was, (flaw.site.pattern - origin.pattern).total())
    is_plain = flaw.is_plain and not was and size >= _MOSTLY * flaw.sign.size
    return flaw._replace(sign=flaw.sign._replace(size=size), is_plain=is_plain).debt or None


def _is_small_fix(flaw: Flaw, earlier: Flaw) -> bool:
    decisions = flaw.site.size_of(DECISIONS, flaw.sign.detail) - earlier.site.size_of(DECISIONS, earlier.sign.detail)
    most = flaw.rubric.limits["small_fix_in_debt" if earlier.is_raised else "small_fix"]
    return flaw.sign.check in _FLOW and 0 < decisions <= most
