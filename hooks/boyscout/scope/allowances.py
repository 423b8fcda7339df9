"""`boyscout: allow CRITERION -- reason` comments, by which an author disagrees in the code itself."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from boyscout.rubric import Rubrics
from boyscout.scope.parse import comments
from boyscout.scope.values import Outline, Scope
from boyscout.values import Allowance, Issue

MARK = "boyscout:"
_COMMENT = r"boyscout:\s*allow\b[ \t]*([\w, \t]*)(?:(?:--|\u2014|\u2013)(?!>)(.*))?"


def allowances(outline: Outline) -> list[Allowance]:
    """One for each criterion that a comment names. One that gives no reason has an empty one, and no effect."""
    if MARK not in outline.source.text:
        return []
    texts = comments(outline.source) if outline.language else enumerate(outline.source.lines, 1)
    found = []
    for first, text in texts:
        for line, words in enumerate(text.split("\n"), first):
            # Prose that merely mentions the syntax has words or a backtick before it.
            lead = r"(?:^[^\w`]*|(?:#|//|--)\s*)"
            if comment := MARK in words and re.search(lead + _COMMENT, words):
                reason = re.sub(r"(\*/|-->)\s*$", "", comment[2] or "").strip()
                found += [Allowance(outline.path, line, name.strip(), reason) for name in comment[1].split(",")]
    return found


def added(scope: Scope) -> list[Allowance]:
    """Those that the change brought. One that was copied, or moved to another function, is new too."""
    found = []
    for edit in scope.judged:
        if not edit.after or not edit.touched:
            continue
        earlier: Counter[tuple[object, ...]] = Counter()
        for allowance in allowances(edit.after):
            unit = edit.after.unit_at(allowance.line)
            origin = edit.origins.get(unit) if unit else None
            key = (unit, allowance.criterion, allowance.reason)
            if origin and key not in earlier:
                held = (old for old in allowances(origin.outline) if origin.unit.start <= old.line <= origin.unit.end)
                earlier[key] = sum(old[2:] == allowance[2:] for old in held)
            earlier[key] -= 1
            if earlier[key] < 0 and (unit is None or unit in edit.touched):
                found.append(allowance)
    return found


def not_allowed(issues: Iterable[Issue], outline: Outline | None) -> tuple[Issue, ...]:
    """A comment covers the function or block that it stands in or above."""
    if not outline:
        return tuple(issues)
    covered = set()
    for allowance in allowances(outline):
        unit = next((unit for unit in outline.units if unit.end >= allowance.line), None)
        if unit and allowance.reason:
            covered |= {(allowance.criterion, line) for line in range(unit.start, _reach(outline, unit.end) + 1)}
    return tuple(
        issue for issue in issues if issue.path != outline.path or (issue.criterion, issue.line) not in covered
    )


def _reach(outline: Outline, end: int) -> int:
    """A comment that is a block of its own covers the unit below it as well."""
    unit = outline.unit_at(end)
    alone = unit and unit.start == end and not re.search(r"\w", outline.source.lines[end - 1].partition(MARK)[0])
    return next((below.end for below in outline.units if below.start > end), end) if alone else end


def mistakes(found: Iterable[Allowance], rubrics: Rubrics) -> list[str]:
    notices = []
    for path, line, criterion, reason in found:
        criteria = rubrics.for_path(path).criteria
        if not reason or criterion not in criteria:
            form = f"`{MARK} allow CRITERION -- reason`, with one of {', '.join(criteria)}"
            notices.append(f"The allow comment at {path}:{line} has no effect. Write {form}.")
    return notices
