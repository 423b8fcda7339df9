"""The blind model judge."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.judges.base import Review
from boyscout.judges.model import quotes, replies, views
from boyscout.judges.model.briefing import Briefing
from boyscout.judges.model.views import Pair, View
from boyscout.llm import prompts
from boyscout.llm.client import Model
from boyscout.llm.requests import Request
from boyscout.rubric import Rubric, Rubrics
from boyscout.values import Issue, Judgment, Place, Source, squeeze

_DENSE_MINORS = 5
_LINES_PER_MINOR = 15


@dataclass(frozen=True)
class ModelJudge:
    model: Model
    rubrics: Rubrics
    briefing: Briefing
    request_size: int
    read_related: Callable[[Scope, str], Source | None]
    """Reads a file that a suspect refers to, unless it must not be sent."""

    def score(self, scope: Scope) -> list[Review]:
        batches = self._batches(scope)
        judgments = iter(self.assess([view for batch in batches for view in views.sides(batch, scope.whole)]))
        reviews = []
        for batch in batches:
            before, after = next(judgments), next(judgments)
            reviews += [_review(edit, scope.whole, before, after) for edit in batch]
        return reviews

    def first_requests(self, scope: Scope) -> list[Request[replies.Assessment]]:
        """What `score` would send."""
        sides = (view for batch in self._batches(scope) for view in views.sides(batch, scope.whole))
        return [self._assessment(part) for view in sides for part in views.split(view, self.request_size)]

    def assess(self, wanted: Sequence[View], second_opinion: bool = False) -> list[Judgment]:
        parts = [(index, part) for index, view in enumerate(wanted) for part in views.split(view, self.request_size)]
        requests = [self._assessment(part, second_opinion) for _, part in parts]
        judgments = [Judgment() for _ in wanted]
        for (index, part), reply in zip(parts, prompts.answered(self.model.ask_all(requests, "judging")), strict=True):
            issues, findings = judgments[index]
            issues += quotes.issues(part, reply.issues)
            judgments[index] = Judgment(issues, findings + quotes.findings(part, reply.bugs))
        return judgments

    def assess_together(self, view: View) -> Judgment:
        by_rubric: dict[Rubric, View] = defaultdict(tuple)
        for excerpt in view:
            by_rubric[self.rubrics.for_path(excerpt.path)] += (excerpt,)
        issues, findings = zip(*self.assess(list(by_rubric.values())), strict=True)
        return Judgment(sum(issues, ()), sum(findings, ()))

    def confirm(self, scope: Scope, suspects: Sequence[Issue]) -> list[Issue]:
        by_path = defaultdict(list)
        for suspect in suspects:
            by_path[suspect.path].append(suspect)
        doubted = [edit for edit in scope.judged if edit.path in by_path]
        new_files = [edit for edit in doubted if not edit.before and not edit.origins]
        groups = dict.fromkeys(tuple(views.linked(scope, edit)) for edit in doubted if edit not in new_files)
        cases = []
        for group in groups:
            doubts = [suspect for edit in group for suspect in by_path.get(edit.path, ())]
            cases += [(pair, doubts) for pair in views.comparisons(group, doubts, 2 * self.request_size)]
        confirmed = self._compare(scope, cases) + self._seconded({edit: by_path[edit.path] for edit in new_files})
        return list(dict.fromkeys(confirmed))

    def _batches(self, scope: Scope) -> list[list[Edit]]:
        if scope.whole:
            # A request for each file keeps its cached reply valid whatever happens to the others.
            return [[edit] for edit in scope.judged]
        by_rubric: dict[Rubric, list[Edit]] = defaultdict(list)
        for edit in scope.judged:
            by_rubric[self.rubrics.for_path(edit.path)].append(edit)
        return [batch for edits in by_rubric.values() for batch in views.batches(edits, self.request_size)]

    def _assessment(self, view: View, second_opinion: bool = False) -> Request[replies.Assessment]:
        rubric = self.rubrics.for_path(view[0].path)
        # An identical request would be answered from the cache, so a second judge gets the criteria in reverse.
        names = tuple(reversed(list(rubric.criteria)) if second_opinion else rubric.criteria)
        values = {"rubric": rubric, "names": names, "briefing": self.briefing, "second_opinion": second_opinion}
        return prompts.request("assess", replies.assessment(names), view=view, **values)

    def _compare(self, scope: Scope, cases: list[tuple[Pair, list[Issue]]]) -> list[Issue]:
        requests = []
        for pair, doubts in cases:
            rubric = self.rubrics.for_path(doubts[0].path)
            names = tuple(rubric.criteria)
            related = self._related(scope, pair, doubts)
            values = {"rubric": rubric, "names": names, "briefing": self.briefing, "related": related}
            for a, b in (pair, reversed(pair)):
                requests.append(prompts.request("compare", replies.comparison(names), a=a, b=b, **values))
        answers = iter(prompts.answered(self.model.ask_all(requests, "confirming")))
        confirmed = []
        for (pair, doubts), forward, backward in zip(cases, answers, answers, strict=True):
            if (forward.better, backward.better) == ("A", "B"):
                confirmed += _checklist(scope, pair, doubts, (forward, backward))
        return confirmed

    def _related(self, scope: Scope, pair: Pair, doubts: Iterable[Issue]) -> list[tuple[str, str]]:
        shown = [Place(o.path, unit.start, unit.end) for o, unit in views.units_of(pair.after)]
        related = []
        for path, start, end in sorted({place for doubt in doubts for place in doubt.related}):
            hidden = not any(path == place.path and place.start <= start <= place.end for place in shown)
            if source := hidden and self.read_related(scope, path):
                related.append((path, source.excerpt(start, end)))
        return related

    def _seconded(self, new_files: dict[Edit, list[Issue]]) -> list[Issue]:
        """A new file has nothing to be compared with: two judges must each find it poor."""
        poor = [edit for edit, doubts in new_files.items() if _is_poor(edit, doubts)]
        opinions = self.assess([views.sides([edit]).after for edit in poor], second_opinion=True)
        agreed = (edit for edit, opinion in zip(poor, opinions, strict=True) if _is_poor(edit, opinion.issues))
        return [doubt for edit in agreed for doubt in new_files[edit]]


def _is_poor(edit: Edit, issues: Sequence[Issue]) -> bool:
    severities = [issue.severity for issue in issues]
    lines = sum(unit.end - unit.start + 1 for unit in edit.touched)
    return "major" in severities or severities.count("minor") >= max(_DENSE_MINORS, lines / _LINES_PER_MINOR)


def _checklist(scope: Scope, pair: Pair, doubts: list[Issue], answers: Iterable[replies.Comparison]) -> list[Issue]:
    """Only a judge that saw both versions can tell what the change brought from what was there."""
    touched = {(edit.path, unit.name) for edit in scope.judged for unit in edit.touched}
    for answer in answers:
        named = [issue for issue in quotes.issues(pair.after, answer.issues) if issue.severity != "nit"]
        if brought := [replace(issue, new=True) for issue in named if (issue.path, issue.unit) in touched]:
            return brought
    names = {unit.name for _, unit in views.units_of(pair.after)}
    shown = [doubt for doubt in doubts if doubt.unit in names]
    return [doubt for doubt in shown if doubt.new] or [replace(doubt, new=True) for doubt in shown]


def _review(edit: Edit, whole: bool, before: Judgment, after: Judgment) -> Review:
    """One edit's share of the judgments of its batch."""
    earlier = {(outline.path, unit.name) for outline, unit in views.units_of(views.sides([edit], whole).before)}
    old_issues = tuple(issue for issue in before.issues if (issue.path, issue.unit) in earlier)
    own = [issue for issue in after.issues if issue.path == edit.path]
    return Review(
        edit,
        Judgment(old_issues) if edit.before or edit.origins else None,
        Judgment(
            tuple(replace(issue, new=_is_new(edit, issue)) for issue in own),
            tuple(finding for finding in after.findings if finding.path == edit.path),
        ),
    )


def _is_new(edit: Edit, issue: Issue) -> bool:
    unit = edit.after.unit_at(issue.line) if edit.after else None
    if not unit or not edit.after or unit not in edit.touched:
        return False
    if not (origin := edit.origins.get(unit)):
        return True
    earlier = set(map(squeeze, origin.outline.text_of(origin.unit).split("\n")))
    quoted = edit.after.source.excerpt(issue.line, issue.line + issue.quote.strip().count("\n"))
    return not earlier.issuperset(map(squeeze, quoted.split("\n")))
