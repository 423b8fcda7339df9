"""The debt that a change adds, and the debt that it pays off.

Both sides are weighed by the same code, so what one change adds its reverse removes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import product
from math import inf

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.judges.builtin.flaws import Flaw, flaws_from, flaws_in
from boyscout.judges.builtin.growth import Growth, growths
from boyscout.judges.builtin.haste import hurried, new_signs
from boyscout.judges.builtin.history import History
from boyscout.judges.builtin.library import Addition, Library
from boyscout.rules import RULES
from boyscout.rules.base import Rewriting, Site
from boyscout.rules.copies import COPY, PASTED_BLOCK, PASTED_SIZE, Index, copies_among
from boyscout.rules.running import CheckedFile, CheckedFiles
from boyscout.rules.token_runs import GRAM
from boyscout.syntax.outline import Outline, Unit, grams

_HABIT = 2


class Side:
    """The units that a change touched, in the earlier or in the later version of its files."""

    def __init__(self, changed: Mapping[CheckedFile, Sequence[Unit]]) -> None:
        self.changed = changed
        self.logic = [site for file, units in changed.items() for site in file.logic(units)]

    def additions(self, other: Side) -> Iterator[Addition]:
        """The units with enough code that the other side lacks to hold a copy."""
        known = {gram for site in other.logic for gram in grams(site.facts.words, GRAM)}
        known_lines = {line.strip() for site in other.logic for line in site.text.split("\n")}
        for site in self.logic:
            fresh = sum(gram not in known for gram in grams(site.facts.words, GRAM))
            if fresh > PASTED_SIZE.under(site.file.rubric).minor and site.file.applies(COPY):
                yield Addition(site, [line for line in _code_lines(site) if line.strip() not in known_lines])

    def flaws(self, other: Side, origins: Mapping[Site, Site]) -> list[Flaw]:
        """All but the copies. `origins` has the version on the other side of each unit that has one."""
        found = [flaw for file, units in self.changed.items() for flaw in flaws_in(file, units)]
        edited = {origins[site]: site for site in self.logic if site in origins}
        kept = set(origins.values())
        removed = [site for site in other.logic if site not in kept and site.unit.kind == "function"]
        tests = {old: new for new, old in origins.items() if _is_readable_test(old) and _is_readable_test(new)}
        change = Rewriting(edited, removed, [site for site in self.logic if site not in origins], tests)
        for rule in RULES.values():
            if rule.compare:
                found += flaws_from(rule, rule.compare(change))
        return found

    def copies(self, library: Sequence[CheckedFile], churn: Mapping[Site, int]) -> list[Flaw]:
        """A copy is charged to the one of two units that changed more, and before all to one that is new."""
        if not self.logic:
            return []
        changed = set(self.logic)
        everything = [site for file in (*self.changed, *library) for site in file.logic(file.outline.units)]
        index = Index(site for site in everything if site not in changed)
        return flaws_from(COPY, copies_among(sorted(self.logic, key=lambda site: churn.get(site, inf)), index))


def _is_readable_test(site: Site) -> bool:
    return site.facts.sound and (site.outline.is_test or site.facts.test)


def _code_lines(site: Site) -> list[str]:
    rows = site.facts.rows
    return [line for line, row, end in zip(site.text.split("\n"), rows, [*rows[1:], -1], strict=True) if row != end]


class Ledger:
    def __init__(self, scope: Scope, files: CheckedFiles, library: Library) -> None:
        self.files, self._scope, self._library = files, scope, library
        edits = [edit for edit in scope.edits if edit.before is not edit.after]
        self._old = Side({files.of(old): edit.gone for edit in edits if (old := _parsed(edit.before))})
        self._new = Side({files.of(new): edit.touched for edit in edits if (new := _parsed(edit.after))})
        self._edits = {edit.after: edit for edit in edits}
        self.written = {files.of(new): _written(edit, new) for edit in edits if (new := _parsed(edit.after))}
        """How many tokens each file gained."""
        self._habits, self._unreadable = cache(_habits), cache(_unreadable)
        self.origins = {new: old for edit in edits for new, old in self._origins(edit)}
        self._successors = {old: new for new, old in self.origins.items()}
        self._near = library.near(list(self._new.additions(self._old)), scope)
        self.before, self.after = self._weigh(self._near)

    @cached_property
    def added(self) -> dict[Flaw, Growth]:
        """The flaws that the change brought or made worse."""
        history = History(self._library.repo, self._scope.base)
        added = {}
        for found in growths(self.before, self.after, self.origins):
            growth = history.with_creep(found)
            if growth.debt is not None and not self._is_excused(growth.flaw):
                added[growth.flaw] = growth._replace(is_inexcusable=growth.is_inexcusable or _is_glaring(growth.flaw))
        added = _each_copy_once(added, self.origins)
        stopped = {flaw.site.file for flaw, growth in added.items() if growth.is_inexcusable and growth.debt}
        signs = [sign for sign in self._signs(added) if sign.flaw.site.file not in stopped]
        return added | {growth.flaw: growth for growth in hurried(signs, self.written)}

    def _signs(self, added: Mapping[Flaw, Growth]) -> Iterator[Growth]:
        """A sign that follows the habit of its file says nothing about this change."""
        for flaw in new_signs(self.before, self.after, self.origins):
            before = _parsed(self._edits[flaw.site.outline].before)
            is_habit = before and not flaw.rule.is_measure and self._habits(self.files.of(before))[flaw.check] >= _HABIT
            if not is_habit and not self._is_excused(flaw) and (flaw in added or not flaw.debt):
                yield added.get(flaw) or Growth(flaw, None, 0)

    def paid(self) -> float:
        """Looks for the originals of removed copies too, which only matters once a drop is in sight."""
        near = self._library.near(list(self._old.additions(self._new)), self._scope)
        known = {outline.path for outline in self._near}
        further = [outline for outline in near if outline.path not in known]
        before, after = self._weigh([*self._near, *further]) if further else (self.before, self.after)
        # Debt in code that can no longer be read is hidden, and not paid.
        hidden = {old for old, new in self._successors.items() if not new.facts.sound}
        before = [flaw for flaw in before if flaw.site not in hidden]
        undone = {each.flaw: each for each in growths(after, before, self._successors) if each.debt}
        return sum(growth.debt or 0 for growth in _each_copy_once(undone, self._successors).values())

    def _weigh(self, near: Sequence[Outline]) -> tuple[list[Flaw], list[Flaw]]:
        library = [self.files.of(outline) for outline in near]
        churn: dict[Site, int] = {}
        for pair in self.origins.items():
            churn.update(dict.fromkeys(pair, _churn(*pair)))
        before = self._old.flaws(self._new, self._successors) + self._old.copies(library, churn)
        after = self._new.flaws(self._old, self.origins) + self._new.copies(library, churn)
        return before, after

    def _origins(self, edit: Edit) -> Iterator[tuple[Site, Site]]:
        after = _parsed(edit.after)
        for unit, old in edit.origins.items():
            if after and _parsed(old.outline):
                yield Site(self.files.of(after), unit), Site(self.files.of(old.outline), old.unit)

    def _is_excused(self, flaw: Flaw) -> bool:
        """Code that the grammar did not understand before has no known debt to compare with."""
        if origin := self.origins.get(flaw.site):
            return not origin.facts.sound or self._follows_habit(flaw, origin.file)
        edit = self._edits[flaw.site.outline]
        before = _parsed(edit.before)
        if before is None:
            return False
        return flaw.site.short_name in self._unreadable(edit) or self._follows_habit(flaw, self.files.of(before))

    def _follows_habit(self, flaw: Flaw, before: CheckedFile) -> bool:
        if not flaw.debt:
            return False
        if flaw.rule.once:
            return self._habits(before)[flaw.check, flaw.match.detail] > flaw.limits.minor
        return flaw.rule.style and self._habits(before)[flaw.check] >= _HABIT


def _written(edit: Edit, after: Outline) -> int:
    replaced = sum(old.outline.facts[old.unit].size for old in edit.origins.values() if old.outline.language)
    return max(0, sum(after.facts[unit].size for unit in edit.touched) - replaced)


def _is_glaring(flaw: Flaw) -> bool:
    """A major issue has no excuse. Nor has a block pasted in one go, or a whole function pasted from another file."""
    related = flaw.match.related
    is_from_afar = flaw.match.is_plain and related is not None and related.path != flaw.site.outline.path
    return flaw.severity == "major" or flaw.rule is PASTED_BLOCK or is_from_afar


def _each_copy_once(added: dict[Flaw, Growth], origins: Mapping[Site, Site]) -> dict[Flaw, Growth]:
    """Both checks for copies may see one block. In an old function the copy may be mostly old, so the block stands."""
    copies = [flaw for flaw in added if flaw.rule is COPY]
    blocks = [flaw for flaw in added if flaw.rule is PASTED_BLOCK]
    kept = dict(added)
    for copy, block in product(copies, blocks):
        if copy.site != block.site and not (_is_mirrored(copy, block) and _is_mirrored(block, copy)):
            continue
        if copy.site in origins:
            kept.pop(copy, None)
        else:
            kept[copy] = added[copy]._replace(debt=max(1, added[copy].debt or 0), is_inexcusable=True)
            kept.pop(block, None)
    return kept


def _is_mirrored(one: Flaw, other: Flaw) -> bool:
    """Whether the original of one copy lies in the function that is charged with the other."""
    place, site = one.match.related, other.site
    return place is not None and place.path == site.outline.path and site.unit.start <= place.start <= site.unit.end


def _parsed(outline: Outline | None) -> Outline | None:
    return outline if outline and outline.language else None


def _churn(one: Site, other: Site) -> int:
    mine, theirs = one.pattern, other.pattern
    return (mine - theirs).total() + (theirs - mine).total()


def _unreadable(edit: Edit) -> str:
    before = _parsed(edit.before)
    return "".join(before.text_of(unit) for unit in edit.gone if before and not before.facts[unit].sound)


def _habits(file: CheckedFile) -> Counter[Hashable]:
    """How often a file fails each check, and the size of each match with its detail."""
    habits: Counter[Hashable] = Counter()
    for found in file.matches(file.outline.units).values():
        for check, match in found:
            habits[check] += 1
            habits[check, match.detail] = match.size
    return habits
