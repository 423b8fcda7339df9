"""The hook's goal: undo the debt that a change brought, with the smallest diff."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from boyscout.changes.load import ChangeSet
from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope, build_scope
from boyscout.gate import Decision
from boyscout.repair.guards.code import Code, code_of
from boyscout.repair.guards.definitions import loose_parameters
from boyscout.repair.loop import Outcome
from boyscout.repair.refactoring import refactor
from boyscout.repair.sandbox.reporting import name_of_test
from boyscout.repair.sandbox.scratch import Snapshot
from boyscout.repair.task import Draft, Evaluation, Files, Task
from boyscout.session import RunContext
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Issue, Place

_ROUNDS = 2


def restore(context: RunContext, changes: ChangeSet, decision: Decision, items: tuple[Issue, ...]) -> Outcome:
    """Mend those items of a drop's checklist that need no change of behaviour: first the code, then the page."""
    about_code = tuple(item for item in items if not item.screenshot)
    about_page = tuple(item for item in items if item.screenshot)
    code = _restore_code(context, changes, decision, about_code) if about_code else None
    if code and not (about_page and code.best.done):
        return code
    from boyscout.repair.restyle import restore_page

    page = restore_page(context, changes, about_page, code.best.draft if code else Draft({}), _ROUNDS)
    return page._replace(rounds=code.rounds + page.rounds, findings=code.findings) if code else page


def _restore_code(context: RunContext, changes: ChangeSet, decision: Decision, items: tuple[Issue, ...]) -> Outcome:
    scope = decision.scope
    unsettled = [name for edit in scope.judged for name in _brought(edit)]
    loose = _loose_parameters(scope, items)
    view = _editable(scope, items, [*unsettled, *loose])
    judge, related = context.gate.model, sorted({place for item in items for place in item.related})
    task = Task(
        "restore",
        items,
        view,
        files={},
        findings=decision.result.findings,
        context=tuple(judge.excerpts(scope, related)) if judge else (),
        unsettled=tuple(unsettled),
        loose_parameters=loose,
        touched_tests=tuple(touched_tests(scope)),
        earlier={edit.path: edit.before.source for edit in scope.judged if edit.before},
    )
    old_units = {(edit.path, unit.name) for edit in scope.judged if edit.after for unit in edit.after.units}

    def review(task: Task, files: Files) -> Evaluation:
        repaired = changes.with_files(files)
        # A re-check rewords an item's remedy.
        refused = {(item.path, item.line, item.problem) for item in task.declined}
        declined = tuple(item for item in items if (item.path, item.line, item.problem) in refused)
        wanted = [item for item in items if item not in declined] or list(items)
        left = tuple(context.gate.recheck(repaired, wanted, earlier=changes))
        mended = max(0, len(wanted) - len(left))
        view = _after(build_scope(repaired, context.records.cache), task.view, old_units)
        return Evaluation(
            Draft(files),
            task._replace(items=left, view=view, files=files, follows_up=True),
            rank=(not left, mended),
            summary=f"{mended} of {len(items)} items mended",
            done=not left,
            for_the_author=tuple(item for item in declined if item not in wanted),
        )

    judged = {excerpt.path: excerpt.outline.source.data for excerpt in view}
    return refactor(context, Snapshot(context.repo, judged), Evaluation(Draft({}), task, (0, 0), ""), review, _ROUNDS)


def _brought(edit: Edit) -> list[str]:
    """Return the names of the functions, classes and constants that are new with the change."""
    if not edit.after or not edit.after.language or edit.after.is_test:
        return []
    earlier = code_of(edit.before) if edit.before else []
    known = {name for code in earlier for name in _own_names(code)}
    names: list[str] = []
    for code in code_of(edit.after):
        origin = edit.origins.get(code.unit)
        has_only_moved = origin and origin.unit.short_name == code.unit.short_name
        if code.unit in edit.touched and not code.is_import and not has_only_moved:
            names += _own_names(code)
    return [name for name in dict.fromkeys(names) if name not in known]


def _own_names(code: Code) -> tuple[str, ...]:
    return (code.unit.name,) if code.unit.kind in ("function", "class") else code.defines


def _loose_parameters(scope: Scope, items: Sequence[Issue]) -> dict[str, tuple[str, ...]]:
    listed = {(item.path, item.unit) for item in items}
    found = {}
    for edit in scope.judged:
        if edit.before and edit.after and edit.before.language:
            loose = loose_parameters(edit.before, edit.after)
            found.update({name: loose[name] for name in loose if (edit.path, name) in listed})
    return found


def _editable(scope: Scope, items: Sequence[Issue], unsettled: Sequence[str]) -> tuple[Excerpt, ...]:
    """Return the touched code of the files on the checklist, the originals of copies, and the callers of new code."""
    called = {item.unit.rpartition(".")[2] for item in items if item.unit in unsettled}
    view = []
    for edit in scope.judged:
        if not edit.after:
            continue
        if places := _places_in(edit.after, items):
            view.append(Excerpt.of(edit.after, [*edit.touched, *_units_at(edit.after.units, places)]))
        elif callers := _users_of(called, edit.after, edit.touched):
            view.append(Excerpt.of(edit.after, callers))
    return tuple(view)


def _places_in(outline: Outline, items: Sequence[Issue]) -> list[Place]:
    """A test is not opened to a refactorer just because it holds the original of a copy."""
    own = [Place(item.path, item.line, item.line) for item in items if item.path == outline.path]
    if not own and outline.is_test:
        return []
    return own + [place for item in items for place in item.related if place.path == outline.path]


def _users_of(names: set[str], outline: Outline, units: Sequence[Unit]) -> list[Unit]:
    return [code.unit for code in code_of(outline) if code.unit in units and not names.isdisjoint(code.names)]


def _units_at(units: Sequence[Unit], places: Sequence[Place]) -> list[Unit]:
    return [unit for unit in units if any(unit.start <= end and start <= unit.end for _, start, end in places)]


def _after(scope: Scope, view: Sequence[Excerpt], old_units: set[tuple[str, str]]) -> tuple[Excerpt, ...]:
    """Return the same code after a draft: the units of the same names, and those that were added."""
    names = {excerpt.path: {unit.name for unit in excerpt.units} for excerpt in view}
    excerpts = []
    for edit in scope.edits:
        if edit.after and edit.path in names:
            units = [u for u in edit.after.units if u.name in names[edit.path] or (edit.path, u.name) not in old_units]
            excerpts.append(Excerpt.of(edit.after, units))
    return tuple(excerpts)


def touched_tests(scope: Scope) -> Iterator[str]:
    for edit in scope.edits:
        if edit.after and edit.after.is_test:
            yield from (name_of_test(edit.path, unit.name) for unit in edit.touched)
