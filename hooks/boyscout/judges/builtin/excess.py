"""How much of a file's added debt is more than well-kept code of that size would bring."""

from __future__ import annotations

from collections.abc import Mapping

from boyscout.changes.matching import Edit
from boyscout.judges.builtin.flaws import Flaw, Site
from boyscout.syntax.outline import Outline


def excess(edit: Edit, debts: Mapping[Flaw, float]) -> float:
    """A major issue has no excuse, and nor has a whole function that was pasted from another file."""
    first = next(iter(debts))
    after, limits = first.site.outline, first.rubric.limits
    written = sum(Site(after, unit).facts.size for unit in edit.touched)
    replaced = sum(Site(*origin).facts.size for origin in edit.origins.values() if origin.outline.language)
    weigh = _in_an_edit if has_before(edit, after) else _in_a_new_file
    major = sum(debt for flaw, debt in debts.items() if flaw.severity == "major" or _is_pasted(flaw))
    return max(major, weigh(debts, max(0, written - replaced), limits))


def _is_pasted(flaw: Flaw) -> bool:
    return flaw.is_plain and any(place.path != flaw.site.outline.path for place in flaw.related)


def has_before(edit: Edit, after: Outline) -> bool:
    """An import or a brace that another file lost does not make a new file a moved one."""
    fresh = set(edit.touched) - edit.origins.keys()
    return edit.before is not None or any(unit.kind == "function" and unit not in fresh for unit in after.units)


def _in_an_edit(debts: Mapping[Flaw, float], tokens: int, limits: Mapping[str, float]) -> float:
    bulk = sum(debt for flaw, debt in debts.items() if flaw.rule.bulk and not flaw.is_plain)
    excused = min(bulk, tokens / limits["tokens_per_bulk_debt"], limits["bulk_debt"])
    return sum(debts.values()) - excused - tokens // limits["tokens_per_debt"]


def _in_a_new_file(debts: Mapping[Flaw, float], tokens: int, limits: Mapping[str, float]) -> float:
    """Careful authors have a weakness or two; careless code is weak in many ways at once."""
    total, kinds = sum(debts.values()), {flaw.sign.check for flaw in debts}
    return total if total * len(kinds) * limits["tokens_per_debt_in_new_file"] >= tokens else 0
