"""Stops hurried work. Careful code has a nit or two, but seldom nits of several kinds within a few new lines."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from boyscout.judges.builtin.flaws import Flaw
from boyscout.judges.builtin.growth import Growth, paired
from boyscout.rules.base import Site
from boyscout.rules.running import CheckedFile


def new_signs(before: Sequence[Flaw], after: Sequence[Flaw], origins: Mapping[Site, Site]) -> Iterator[Flaw]:
    """Find the signs of haste that a change brought. One that only moved or was reworded leaves its count as it was."""
    earlier, later = _signs(before), _signs(after)
    risen = Counter(flaw.check for flaw in later) - Counter(flaw.check for flaw in earlier)
    pairs = paired(earlier, later, origins) if risen else {}
    return (flaw for flaw in later if flaw.check in risen and flaw not in pairs)


def _signs(flaws: Sequence[Flaw]) -> list[Flaw]:
    return [flaw for flaw in flaws if flaw.rule.haste and flaw.is_noted]


def hurried(signs: Iterable[Growth], written: Mapping[CheckedFile, int]) -> Iterator[Growth]:
    """Give debt to one sign of each kind, in each file where they are too many for the tokens that were written."""
    by_file: defaultdict[CheckedFile, dict[str, Growth]] = defaultdict(dict)
    for sign in signs:
        by_file[sign.flaw.site.file].setdefault(sign.flaw.check, sign)
    for file, kinds in by_file.items():
        limits = file.rubric.limits
        needed = limits["haste"] + written[file] // limits["tokens_per_haste"]
        if _points([sign.flaw for sign in kinds.values()]) >= needed:
            # Where some signs carry debt of their own, those are what to mend, and the nits can stay nits.
            for sign in [each for each in kinds.values() if each.debt] or kinds.values():
                yield sign._replace(debt=max(1, sign.debt or 0), is_inexcusable=True, signs=len(kinds))


def _points(signs: list[Flaw]) -> int:
    """What linters own counts as one kind, so that it never blocks by itself, and not on the line of another sign."""
    own = [sign for sign in signs if not sign.rule.is_linted]
    lines = {sign.line for sign in own}
    linted = max((sign.rule.haste for sign in signs if sign.rule.is_linted and sign.line not in lines), default=0)
    return linted + sum(sign.rule.haste for sign in own)
