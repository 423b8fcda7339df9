"""Makes a second `git commit` converge, although a model never says quite the same thing twice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.records.cache import Cache
from boyscout.syntax.outline import Unit
from boyscout.values import Issue, digest


def steps(scope: Scope) -> set[tuple[str, str]]:
    """The earlier and the later version of each touched function."""
    return {(_origin(edit, unit), unit.digest) for edit in scope.judged for unit in edit.touched}


def accept(cache: Cache, gate: str, accepted: set[tuple[str, str]]) -> None:
    """Note, for each version of a function, every earlier one from which it was reached by accepted steps.

    The next commit may hold several such steps. It may also hold edits that came before them, which stay unjudged.
    """
    for origin, version in sorted(accepted):
        known = [*_reached_from(cache, gate, version), origin, *_reached_from(cache, gate, origin)]
        cache.put(digest("accepted", gate, version), sorted(set(known)))


def _origin(edit: Edit, unit: Unit) -> str:
    return edit.origins[unit].unit.digest if unit in edit.origins else f"new in {edit.path}"


def _reached_from(cache: Cache, gate: str, version: str) -> list[str]:
    return cache.get(digest("accepted", gate, version)) or []


class Retries:
    """What is known of the earlier attempts at a change. Without a cache, nothing is.

    `gate` names the settings and judges. `commit` names the commit being attempted, if its attempts are to be kept.
    """

    def __init__(self, scope: Scope, cache: Cache | None = None, gate: str = "", commit: str = "") -> None:
        self._scope, self._cache, self._gate = scope, cache, gate
        self._edits = {edit.path: edit for edit in scope.judged}
        self._key = digest("attempts", gate, commit) if commit else ""
        self._state = self._get(self._key) or {"seen": [], "items": []}
        self._seen = set(self._state["seen"])
        self._standing: list[Issue] = []
        self.doubts: list[Issue] = []
        """The earlier items whose code was edited since, and which the model has to look at again."""
        self._same = self._get(digest(self._key, scope.fingerprint)) if commit else None
        for stored in self._state["items"] if self._same is None else self._same:
            self._recall(stored)

    def is_accepted(self, issue: Issue) -> bool:
        unit = self._unit(issue)
        return unit is not None and self._is_accepted(self._edits[issue.path], unit)

    def needs_judging(self, edits: Sequence[Edit]) -> bool:
        if self._same is not None:
            return False
        for edit in edits:
            if any(doubt.path == edit.path for doubt in self.doubts):
                return True
            if any(unit.digest not in self._seen and not self._is_accepted(edit, unit) for unit in edit.touched):
                return True
        return False

    def conclude(self, confirmed: Sequence[Issue]) -> list[Issue]:
        """The checklist: earlier items that still hold, in their earlier words, and new ones only about new code."""
        topics = {issue.topic for issue in confirmed}
        checklist = [*self._standing, *(doubt for doubt in self.doubts if doubt.topic in topics)]
        listed = {item.topic for item in checklist}
        for issue in confirmed:
            if issue.topic not in listed and self._version(issue) not in self._seen and not self.is_accepted(issue):
                checklist.append(issue)
        if self._cache and self._key:
            self._remember(self._cache, checklist)
        return checklist

    def _get(self, key: str) -> Any:
        return self._cache.get(key) if self._cache and self._key else None

    def _is_accepted(self, edit: Edit, unit: Unit) -> bool:
        return self._cache is not None and _origin(edit, unit) in _reached_from(self._cache, self._gate, unit.digest)

    def _unit(self, issue: Issue) -> Unit | None:
        edit = self._edits.get(issue.path)
        return edit.after.unit_at(issue.line) if edit and edit.after else None

    def _version(self, issue: Issue) -> str:
        unit = self._unit(issue)
        return unit.digest if unit else ""

    def _recall(self, stored: dict[str, Any]) -> None:
        """Find a stored item in the code as it is now."""
        from boyscout.syntax.excerpts import Excerpt

        issue = Issue.from_json(stored["issue"])
        edit = self._edits.get(issue.path)
        if not edit or not edit.after:
            return
        unedited = tuple(unit for unit in edit.touched if unit.digest == stored["digest"])
        if stored["file"] != digest(edit.after.source.data):
            line = Excerpt(edit.after, unedited or edit.touched).locate(issue.quote)
            if not line and not unedited:
                return
            issue = replace(issue, line=line or unedited[0].start)
        if self.is_accepted(issue):
            return
        if unedited:
            self._seen.add(stored["digest"])
        # A copy can be mended at its original, so an unedited function proves nothing about duplication.
        stands = self._same is not None or (unedited and issue.criterion != "duplication")
        (self._standing if stands else self.doubts).append(issue)

    def _remember(self, cache: Cache, checklist: list[Issue]) -> None:
        files = {path: digest(edit.after.source.data) for path, edit in self._edits.items() if edit.after}
        items = [{"issue": asdict(item), "digest": self._version(item), "file": files[item.path]} for item in checklist]
        elsewhere = [item for item in self._state["items"] if item["issue"]["path"] not in files]
        touched = {unit.digest for edit in self._scope.judged for unit in edit.touched}
        # Faulted code is not done with: if its item is lost, as when it moves to another file, it is judged again.
        seen = {*self._state["seen"], *touched} - {item["digest"] for item in items}
        cache.put(digest(self._key, self._scope.fingerprint), items)
        cache.put(self._key, {"seen": sorted(seen), "items": elsewhere + items})
