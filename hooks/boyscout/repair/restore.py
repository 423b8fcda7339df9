"""The hook's goal: undo the debt that a change brought, with the smallest diff."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from boyscout.changes.load import ChangeSet
from boyscout.changes.scope import Scope
from boyscout.gate import Decision
from boyscout.repair.loop import Outcome
from boyscout.repair.refactoring import refactor
from boyscout.repair.sandbox.scratch import Snapshot
from boyscout.repair.task import Draft, Evaluation, Stopped, Task
from boyscout.session import RunContext
from boyscout.syntax.excerpts import Excerpt
from boyscout.values import Issue, Place

_ABOUT_THE_INTERFACE = ("long-parameters", "naming-style", "needless-split")


def restore(context: RunContext, changes: ChangeSet, decision: Decision) -> Outcome:
    goal = _Restore(context, changes, decision)
    judged = {excerpt.path: excerpt.outline.source.data for excerpt in goal.start.task.view}
    return refactor(context, Snapshot(context.records.repo, judged), goal, goal.start)


class _Restore:
    rounds = 2

    def __init__(self, context: RunContext, changes: ChangeSet, decision: Decision) -> None:
        self._gate = context.gate
        self._changes = changes
        self._checklist = decision.result.checklist
        scope = decision.scope
        self._old_units = {(edit.path, unit.name) for edit in scope.judged if edit.after for unit in edit.after.units}
        view = _editable(scope, self._checklist)
        task = Task("restore", self._checklist, view, {}, decision.result.findings, self._originals(scope))
        task = task._replace(unsettled=_unsettled(scope, self._checklist))
        self.start = Evaluation(Draft({}), task, (0, 0, 0), "")

    def _originals(self, scope: Scope) -> tuple[tuple[str, str], ...]:
        read = self._gate.model.read_related if self._gate.model else lambda *_: None
        places = sorted({place for item in self._checklist for place in item.related})
        sources = ((read(scope, place.path), place) for place in places)
        return tuple((path, source.excerpt(start, end)) for source, (path, start, end) in sources if source)

    def review(self, draft: Draft, previous: Evaluation) -> Evaluation:
        changes = self._changes.with_files(draft.files)
        builtin = replace(self._gate, model=None).decide(changes)
        view = self._now(builtin.scope, previous.task.view)
        left = [*self._still_raised(builtin.result.issues), *self._unticked(builtin.scope, view)]
        ticked = max(0, len(self._checklist) - len(left))
        summary = f"{ticked} of {len(self._checklist)} items ticked"
        done = False
        if not left:
            decision = self._gate.decide(changes) if self._gate.model else builtin
            if decision.failure:
                raise Stopped(decision.failure)
            left, done = list(decision.result.checklist), decision.result.verdict == "pass"
            summary += ", and the gate passes it" if done else ", but the gate still finds a drop"
        task = previous.task._replace(items=tuple(left), view=view, files=draft.files)
        return Evaluation(draft, task, (done, ticked, not draft.unproved and ticked > 0), summary, done)

    def _still_raised(self, issues: Iterable[Issue]) -> list[Issue]:
        """The built-in items that remain, where they were or in a function that the refactorer made."""
        listed = {(item.path, item.check, item.unit) for item in self._checklist}
        checks = {(item.path, item.check) for item in self._checklist}

        def remains(issue: Issue) -> bool:
            moved = (issue.path, issue.check) in checks and (issue.path, issue.unit) not in self._old_units
            return moved or (issue.path, issue.check, issue.unit) in listed

        return [issue for issue in issues if issue.new and issue.severity != "nit" and remains(issue)]

    def _unticked(self, scope: Scope, view: Sequence[Excerpt]) -> list[Issue]:
        if not (judge := self._gate.model):
            return []
        from boyscout.judges.model.recheck import unticked

        items = [item for item in self._checklist if not item.check]
        return unticked(judge.model, "recheck", items, view=view)

    def _now(self, scope: Scope, earlier: Sequence[Excerpt]) -> tuple[Excerpt, ...]:
        """The same code after a draft: the units of the same names, and whatever was added to hold their parts."""
        names = {excerpt.path: {unit.name for unit in excerpt.units} for excerpt in earlier}
        outlines = (edit.after for edit in scope.edits if edit.after and edit.path in names)
        return tuple(
            Excerpt.of(o, (u for u in o.units if u.name in names[o.path] or (o.path, u.name) not in self._old_units))
            for o in outlines
        )


def _unsettled(scope: Scope, checklist: Sequence[Issue]) -> tuple[str, ...]:
    born = {(edit.path, unit.name) for edit in scope.judged for unit in edit.touched if unit not in edit.origins}
    return tuple(
        item.unit for item in checklist if item.check in _ABOUT_THE_INTERFACE and (item.path, item.unit) in born
    )


def _editable(scope: Scope, checklist: Sequence[Issue]) -> tuple[Excerpt, ...]:
    """The touched code of the files on the checklist and, within the change's files, the originals of copies."""
    places = [place for item in checklist for place in (Place(item.path, item.line, item.line), *item.related)]
    listed = {item.path for item in checklist}
    view = []
    for edit in scope.judged:
        own = [place for place in places if place.path == edit.path]
        if edit.after and own and (edit.path in listed or not edit.after.is_test):
            named = (u for u in edit.after.units if any(u.start <= end and start <= u.end for _, start, end in own))
            view.append(Excerpt.of(edit.after, (*edit.touched, *named)))
    return tuple(view)
