"""Makes a second `git commit` converge, although a model never says quite the same thing twice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from boyscout.changes.scope import Scope
from boyscout.records.cache import Cache
from boyscout.syntax.excerpts import Excerpt
from boyscout.values import Issue, Place, digest

Confirm = Callable[[Sequence[Issue]], list[Issue]]


@dataclass(frozen=True)
class Retries:
    """The earlier attempts at one commit, under one set of settings."""

    cache: Cache
    key: str

    def confirm(self, scope: Scope, suspects: Sequence[Issue], confirm: Confirm) -> list[Issue]:
        if (same := self.cache.get(digest(self.key, scope.fingerprint))) is not None:
            return [issue for issue, _ in _relocated(scope, same)]
        state = self._state()
        earlier = [
            item for item in _relocated(scope, state["items"]) if _digest(scope, item[0]) not in state["accepted"]
        ]
        # A copy can be mended at its original, so an untouched function proves nothing about duplication.
        standing = [issue for issue, untouched in earlier if untouched and issue.criterion != "duplication"]
        doubts = [issue for issue, _ in earlier if issue not in standing]
        seen = {*state["seen"], *(_digest(scope, issue) for issue, untouched in earlier if untouched)}
        fresh = [suspect for suspect in suspects if _digest(scope, suspect) not in seen]
        confirmed = confirm([*doubts, *fresh])
        upheld = [doubt for doubt in doubts if any(_same_topic(doubt, issue) for issue in confirmed)]
        added = [issue for issue in confirmed if _digest(scope, issue) not in seen]
        checklist = [*standing, *upheld, *(issue for issue in added if not any(_same_topic(issue, u) for u in upheld))]
        self._remember(scope, checklist)
        return checklist

    def accept(self, scope: Scope) -> None:
        """Let a repair pass when it is committed."""
        state = self._state()
        self.cache.put(digest(self.key, scope.fingerprint), [])
        digests = _touched(scope)
        self.cache.put(self.key, {**state, "seen": state["seen"] + digests, "accepted": state["accepted"] + digests})

    def _state(self) -> dict[str, list[Any]]:
        return self.cache.get(self.key) or {"seen": [], "accepted": [], "items": []}

    def _remember(self, scope: Scope, checklist: list[Issue]) -> None:
        state = self._state()
        judged = _files(scope)
        items = [{"issue": asdict(i), "digest": _digest(scope, i), "file": judged[i.path]} for i in checklist]
        elsewhere = [item for item in state["items"] if item["issue"]["path"] not in judged]
        self.cache.put(digest(self.key, scope.fingerprint), items)
        # Faulted code is not done with: if its item is lost, as when it moves to another file, it is judged again.
        seen = sorted({*state["seen"], *_touched(scope)} - {item["digest"] for item in items})
        self.cache.put(self.key, {**state, "seen": seen, "items": elsewhere + items})


def _same_topic(one: Issue, other: Issue) -> bool:
    return (one.path, one.unit, one.criterion) == (other.path, other.unit, other.criterion)


def _files(scope: Scope) -> dict[str, str]:
    return {edit.path: digest(edit.after.source.data) for edit in scope.judged if edit.after}


def _touched(scope: Scope) -> list[str]:
    return [unit.digest for edit in scope.judged for unit in edit.touched]


def _digest(scope: Scope, issue: Issue) -> str:
    units = (edit.after.unit_at(issue.line) for edit in scope.judged if edit.after and edit.path == issue.path)
    return next((unit.digest for unit in units if unit), "")


def _relocated(scope: Scope, items: list[dict[str, Any]]) -> list[tuple[Issue, bool]]:
    """The stored issues whose code is still there, each with whether its function is as it was."""
    edits, files = {edit.path: edit for edit in scope.judged}, _files(scope)
    found = []
    for item in items:
        issue = Issue(**{**item["issue"], "related": tuple(Place(*place) for place in item["issue"]["related"])})
        edit = edits.get(issue.path)
        if not edit or not edit.after:
            continue
        if item["file"] == files[issue.path]:
            found.append((issue, True))
            continue
        same = tuple(unit for unit in edit.touched if unit.digest == item["digest"])
        if line := Excerpt(edit.after, same or edit.touched).locate(issue.quote) or (same[0].start if same else None):
            found.append((replace(issue, line=line), bool(same)))
    return found
