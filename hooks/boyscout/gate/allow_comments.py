"""`boyscout: allow CRITERION -- reason` comments, by which an author disagrees in the code itself."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.judges.base import Review
from boyscout.rubric import Rubrics
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import ALLOW_MARK, Allowance, Issue

_FILES_REMEMBERED = 16
# Prose that merely mentions the syntax has words or a backtick before it.
_LEAD = r"(?:^[^\w`]*|(?:#|//|--)\s*)"
_COMMENT = r"boyscout:\s*allow\b[ \t]*([\w, \t]*)(?:(?:--|\u2014|\u2013)(?!>)(.*))?"


@lru_cache(_FILES_REMEMBERED)
def allowances(outline: Outline) -> list[Allowance]:
    """One for each criterion that a comment names. One that gives no reason has an empty one, and no effect."""
    if ALLOW_MARK not in outline.source.text:
        return []
    # Most runs find their outlines in the cache, and need no parser.
    from boyscout.syntax.parse import comments

    texts = comments(outline.source) if outline.language else enumerate(outline.source.lines, 1)
    found = []
    for first, text in texts:
        for line, words in enumerate(text.split("\n"), first):
            if ALLOW_MARK in words:
                found += _in_line(outline.path, line, words)
    return found


def _in_line(path: str, line: int, words: str) -> list[Allowance]:
    if not (comment := re.search(_LEAD + _COMMENT, words)):
        return []
    reason = re.sub(r"(\*/|-->)\s*$", "", comment[2] or "").strip()
    return [Allowance(path, line, name.strip(), reason) for name in comment[1].split(",")]


@lru_cache(_FILES_REMEMBERED)
def _by_unit(outline: Outline) -> dict[Unit | None, list[Allowance]]:
    """A comment belongs to the function or block that it stands in or above."""
    found = defaultdict(list)
    for allowance in allowances(outline):
        found[outline.unit_from(allowance.line)].append(allowance)
    return dict(found)


def added(scope: Scope) -> list[Allowance]:
    """Those that the change brought. One that was copied, or moved to another function, is new too."""
    return [found for edit in scope.judged for unit in edit.touched for found in _added_to(edit, unit)]


def _added_to(edit: Edit, unit: Unit) -> Iterator[Allowance]:
    held = _by_unit(edit.after).get(unit, []) if edit.after else []
    origin = edit.origins.get(unit) if held else None
    inherited = _by_unit(origin.outline).get(origin.unit, []) if origin else []
    earlier = Counter((old.criterion, old.reason) for old in inherited)
    for allowance in held:
        earlier[allowance.criterion, allowance.reason] -= 1
        if earlier[allowance.criterion, allowance.reason] < 0:
            yield allowance


def applied(reviews: Iterable[Review]) -> list[Review]:
    """The reviews without the issues that comments allow."""
    found = []
    for edit, before, after in reviews:
        if before is not None:
            before = before._replace(issues=not_allowed(before.issues, edit.before))
        found.append(Review(edit, before, after._replace(issues=not_allowed(after.issues, edit.after))))
    return found


def not_allowed(issues: Iterable[Issue], outline: Outline | None) -> tuple[Issue, ...]:
    if not outline or not (covered := _covered(outline)):
        return tuple(issues)
    return tuple(
        issue
        for issue in issues
        if issue.path != outline.path or (issue.criterion, outline.unit_at(issue.line)) not in covered
    )


@lru_cache(_FILES_REMEMBERED)
def _covered(outline: Outline) -> set[tuple[str, Unit]]:
    covered: set[tuple[str, Unit]] = set()
    for unit, held in _by_unit(outline).items():
        criteria = [allowance.criterion for allowance in held if allowance.reason]
        if unit:
            covered.update(product(criteria, _reach(outline, unit)))
    return covered


def _reach(outline: Outline, unit: Unit) -> list[Unit]:
    """A comment that is a block of its own covers the unit below it as well."""
    alone = unit.start == unit.end and not re.search(r"\w", outline.text_of(unit).partition(ALLOW_MARK)[0])
    below = outline.unit_from(unit.end + 1) if alone else None
    return [unit, below] if below else [unit]


def mistakes(found: Iterable[Allowance], rubrics: Rubrics) -> list[str]:
    notices = []
    for path, line, criterion, reason in found:
        page = rubrics.for_page(path)
        criteria = {**rubrics.for_path(path).criteria, **(page.criteria if page else {})}
        if not reason or criterion not in criteria:
            form = f"`{ALLOW_MARK} allow CRITERION -- reason`, with one of {', '.join(criteria)}"
            notices.append(f"The allow comment at {path}:{line} has no effect. Write {form}.")
    return notices
