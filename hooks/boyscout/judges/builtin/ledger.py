"""The debt that a change adds, and the debt that it pays off."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

from boyscout.judges.builtin.flaws import Flaw, Site, raised
from boyscout.judges.builtin.library import Library
from boyscout.judges.builtin.rules import DECISIONS
from boyscout.judges.builtin.sides import Part, Side
from boyscout.rubric import Rubrics
from boyscout.scope.values import Edit, Outline, Scope
from boyscout.values import squeeze

_HABIT = 2
_FLOW = ("complexity", "deep-nesting")


def _readable(outline: Outline | None) -> bool:
    return outline is not None and outline.language is not None


class Ledger:
    def __init__(self, scope: Scope, rubrics: Rubrics, library: Library) -> None:
        self._scope, self._library = scope, library
        edits = [edit for edit in scope.edits if edit.before is not edit.after]
        self._old = Side(
            [Part(each.before, each.gone) for each in edits if each.before and _readable(each.before)], rubrics
        )
        self._new = Side(
            [Part(each.after, each.touched) for each in edits if each.after and _readable(each.after)], rubrics
        )
        self._edits = {edit.after: edit for edit in edits}
        self._known_habits: dict[Outline, Counter[Hashable]] = {}
        self.origins = {
            Site(edit.after, unit): Site(*origin)
            for edit in edits
            for unit, origin in edit.origins.items()
            if edit.after and _readable(edit.after) and _readable(origin.outline)
        }
        self._established = {*self.origins, *self.origins.values()}
        self._near = library.near(list(self._new.additions(self._old)), scope)
        self.before = self._old.flaws(self._near, self._established)
        self.after = self._new.flaws(self._near, self._established)

    @cached_property
    def added(self) -> dict[Flaw, float]:
        """The flaws that the change brought or made worse, with the debt that each adds."""
        earlier = self._pair(self.before)
        gains = {flaw: self._gain(flaw, earlier.get(flaw)) for flaw in raised(self.after)}
        return {flaw: gain for flaw, gain in gains.items() if gain is not None}

    def paid(self) -> float:
        """Looks for the originals of removed copies too, which only matters once a drop is in sight."""
        near = self._library.near(list(self._old.additions(self._new)), self._scope)
        known = {outline.path for outline in self._near}
        further = [outline for outline in near if outline.path not in known]
        before = self._old.flaws([*self._near, *further], self._established) if further else self.before
        later = {old: new for new, old in self._pair(before).items()}
        return sum(max(0, flaw.debt - (later[flaw].debt if flaw in later else 0)) for flaw in raised(before))

    def _pair(self, before: Sequence[Flaw]) -> dict[Flaw, Flaw]:
        """The earlier form of each flaw: the same lines in the same function, or anywhere, or the same kind there."""
        stages: tuple[Callable[[Flaw, Site | None], Hashable], ...] = (
            lambda flaw, home: (home, flaw.sign.check, flaw.sign.detail, _lines(flaw)),
            lambda flaw, home: (flaw.sign.check, flaw.sign.detail, _lines(flaw)) if not flaw.rule.measure else flaw,
            lambda flaw, home: (home, flaw.sign.check, flaw.sign.detail),
            lambda flaw, home: (home, flaw.sign.check) if not flaw.rule.once else flaw,
        )
        pairs: dict[Flaw, Flaw] = {}
        for key in stages:
            taken, waiting = set(pairs.values()), defaultdict(list)
            for flaw in sorted(set(before) - taken, key=_order):
                waiting[key(flaw, flaw.site)].append(flaw)
            for flaw in sorted(set(self.after) - pairs.keys(), key=_order, reverse=True):
                if rivals := waiting.get(key(flaw, self.origins.get(flaw.site))):
                    pairs[flaw] = rivals.pop()
        return pairs

    def _gain(self, flaw: Flaw, earlier: Flaw | None) -> float | None:
        """None where the change did not bring the flaw."""
        origin = self.origins.get(flaw.site)
        if self._was_unreadable(flaw.site, origin):
            return None
        if flaw.rule.measure:
            return self._growth(flaw, earlier, origin)
        if (earlier and earlier.is_raised) or self._follows_habit(flaw, origin):
            return None
        return flaw.debt

    def _was_unreadable(self, site: Site, origin: Site | None) -> bool:
        """Code that the grammar did not understand before has no known debt to compare with."""
        if origin:
            return not origin.facts.sound
        edit = self._edits[site.outline]
        name = site.unit.name.rpartition(".")[2]
        return any(name in text for text in self._unreadable_texts[edit])

    @cached_property
    def _unreadable_texts(self) -> dict[Edit, list[str]]:
        texts: dict[Edit, list[str]] = defaultdict(list)
        for edit in self._edits.values():
            if edit.before and _readable(edit.before):
                texts[edit] = [
                    edit.before.text_of(unit) for unit in edit.gone if not Site(edit.before, unit).facts.sound
                ]
        return texts

    def _growth(self, flaw: Flaw, earlier: Flaw | None, origin: Site | None) -> float | None:
        growth = flaw.sign.size - (earlier.sign.size if earlier else 0)
        if growth < flaw.limit_named("growth"):
            return None
        if origin and earlier and flaw.sign.check in _FLOW:
            decisions = flaw.site.size_of(DECISIONS, flaw.sign.detail) - origin.size_of(DECISIONS, earlier.sign.detail)
            if 0 < decisions <= flaw.rubric.limits["small_fix"]:
                return None
        return flaw.debt - (earlier.debt if earlier else 0)

    def _follows_habit(self, flaw: Flaw, origin: Site | None) -> bool:
        before = origin.outline if origin else self._edits[flaw.site.outline].before
        if before is None or not _readable(before):
            return False
        habits = self._habits(before)
        if flaw.rule.once:
            return habits[flaw.sign.check, flaw.sign.detail] > flaw.limit
        return flaw.rule.style and habits[flaw.sign.check] >= _HABIT

    def _habits(self, outline: Outline) -> Counter[Hashable]:
        if outline not in self._known_habits:
            signs = [sign for facts in outline.facts.values() for sign in facts.signs]
            sizes: dict[Hashable, int] = {(sign.check, sign.detail): sign.size for sign in signs}
            self._known_habits[outline] = Counter(sizes) + Counter(sign.check for sign in signs)
        return self._known_habits[outline]


def _lines(flaw: Flaw) -> str:
    return "" if flaw.rule.measure else squeeze(flaw.site.quote(flaw.sign)[:500])


def _order(flaw: Flaw) -> tuple[int, str, int, str, str]:
    return flaw.sign.size, flaw.site.outline.path, -flaw.line, flaw.sign.check, flaw.sign.detail
