"""Ties what a model says to real lines. Whatever quotes code that was not shown is discarded."""

from __future__ import annotations

from collections.abc import Iterable

from boyscout.judges.model.replies import Bug, Remark
from boyscout.judges.model.views import View
from boyscout.syntax.outline import Outline
from boyscout.values import ALLOW_MARK, Finding, Issue


def locate(view: View, file: str, quote: str) -> tuple[Outline, int] | None:
    for excerpt in sorted(view, key=lambda excerpt: excerpt.path != file):
        if line := excerpt.locate(quote):
            return excerpt.outline, line
    return None


def issues(view: View, remarks: Iterable[Remark]) -> tuple[Issue, ...]:
    found = []
    for remark in remarks:
        about_an_allowance = remark.criterion == "documentation" and ALLOW_MARK in remark.quote
        if not about_an_allowance and (place := locate(view, remark.file, remark.quote)):
            outline, line = place
            words = remark.model_dump(exclude={"file"})
            found.append(Issue(outline.path, line, unit=outline.name_at(line), **words))
    return tuple(dict.fromkeys(found))


def findings(view: View, bugs: Iterable[Bug]) -> tuple[Finding, ...]:
    places = ((locate(view, bug.file, bug.quote), bug) for bug in bugs)
    return tuple(place[0].finding(place[1], bug.problem) for place, bug in places if place)
