"""The debt that a change adds, and the debt that it pays off."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache, cached_property

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.judges.builtin.flaws import Flaw, Site
from boyscout.judges.builtin.growth import gains
from boyscout.judges.builtin.library import Library
from boyscout.judges.builtin.losses import losses
from boyscout.judges.builtin.sides import Part, Side
from boyscout.rubric import Rubrics
from boyscout.rules.table import UNUSED
from boyscout.syntax.outline import Outline

_HABIT = 2


class Ledger:
    def __init__(self, scope: Scope, rubrics: Rubrics, library: Library) -> None:
        self._scope, self._rubrics, self._library = scope, rubrics, library
        edits = [edit for edit in scope.edits if edit.before is not edit.after]
        self._old = Side([Part(old, edit.gone) for edit in edits if (old := _parsed(edit.before))], rubrics)
        self._new = Side([Part(new, edit.touched) for edit in edits if (new := _parsed(edit.after))], rubrics)
        self._edits = {edit.after: edit for edit in edits}
        self._habits, self._unreadable = cache(_habits), cache(_unreadable)
        self.origins = {new: old for edit in edits for new, old in _origins(edit)}
        self._successors = {old: new for new, old in self.origins.items()}
        self._near = library.near(list(self._new.additions(self._old)), scope)
        self.before, self.after = self._weigh(self._near)

    @cached_property
    def added(self) -> dict[Flaw, float]:
        """The flaws that the change brought or made worse, with the debt that each adds."""
        return {flaw: gain for flaw, gain in gains(self.before, self.after, self.origins) if not self._is_excused(flaw)}

    def paid(self) -> float:
        """Looks for the originals of removed copies too, which only matters once a drop is in sight."""
        near = self._library.near(list(self._old.additions(self._new)), self._scope)
        known = {outline.path for outline in self._near}
        further = [outline for outline in near if outline.path not in known]
        before, after = self._weigh([*self._near, *further]) if further else (self.before, self.after)
        return sum(gain for _, gain in gains(after, before, self._successors))

    def _weigh(self, library: Sequence[Outline]) -> tuple[list[Flaw], list[Flaw]]:
        churn: dict[Site, int] = {}
        for pair in self.origins.items():
            churn.update(dict.fromkeys(pair, _churn(*pair)))
        return (
            [*self._old.flaws(library, churn), *losses(self._new.logic, self.origins, self._rubrics)],
            [*self._new.flaws(library, churn), *losses(self._old.logic, self._successors, self._rubrics)],
        )

    def _is_excused(self, flaw: Flaw) -> bool:
        """Code that the grammar did not understand before has no known debt to compare with."""
        if flaw.sign.check == UNUSED and self._is_named_elsewhere(flaw.site):
            return True
        if origin := self.origins.get(flaw.site):
            return not origin.facts.sound or self._follows_habit(flaw, origin.outline)
        edit = self._edits[flaw.site.outline]
        before = _parsed(edit.before)
        return before is not None and (
            flaw.site.short_name in self._unreadable(edit) or self._follows_habit(flaw, before)
        )

    def _is_named_elsewhere(self, site: Site) -> bool:
        return any(
            site.short_name in part.outline.source.text for part in self._new.parts if part.outline is not site.outline
        )

    def _follows_habit(self, flaw: Flaw, before: Outline) -> bool:
        if flaw.rule.once:
            return self._habits(before)[flaw.sign.check, flaw.sign.detail] > flaw.limit
        return flaw.rule.style and self._habits(before)[flaw.sign.check] >= _HABIT


def _parsed(outline: Outline | None) -> Outline | None:
    return outline if outline and outline.language else None


def _origins(edit: Edit) -> list[tuple[Site, Site]]:
    after = _parsed(edit.after)
    return [(Site(after, unit), Site(*old)) for unit, old in edit.origins.items() if after and _parsed(old.outline)]


def _churn(one: Site, other: Site) -> int:
    mine, theirs = one.pattern, other.pattern
    return (mine - theirs).total() + (theirs - mine).total()


def _unreadable(edit: Edit) -> str:
    before = _parsed(edit.before)
    return "".join(before.text_of(unit) for unit in edit.gone if before and not Site(before, unit).facts.sound)


def _habits(outline: Outline) -> Counter[Hashable]:
    """How often a file has each kind of sign, and the size of each sign with its detail."""
    signs = [sign for facts in outline.facts.values() for sign in facts.signs]
    sizes: dict[Hashable, int] = {(sign.check, sign.detail): sign.size for sign in signs}
    return Counter(sizes) + Counter(sign.check for sign in signs)
