"""The judge that needs no model: deterministic, offline, and quick."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.git import Repo
from boyscout.judges.base import Review
from boyscout.judges.builtin.copies import Index
from boyscout.judges.builtin.excess import excess, has_before
from boyscout.judges.builtin.flaws import Flaw, Site, findings_in, noted
from boyscout.judges.builtin.ledger import Ledger
from boyscout.judges.builtin.library import Library
from boyscout.judges.builtin.sides import copies_among, flaws_of, logic_in
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics
from boyscout.rules.table import RULES
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Issue, Judgment

CRITERIA = frozenset(rule.criterion for rule in RULES.values())


class BuiltinJudge:
    def __init__(self, rubrics: Rubrics, cache: Cache, repo: Repo) -> None:
        self._rubrics, self._library = rubrics, Library(repo, cache)
        self._ledgers: dict[tuple[Edit, ...], Ledger] = {}

    def score(self, scope: Scope) -> list[Review]:
        ledger = self._ledger(scope)
        flaws: defaultdict[Site, list[Flaw]] = defaultdict(list)
        for flaw in (*ledger.before, *ledger.after):
            flaws[flaw.site].append(flaw)
        reviewer = _Reviewer(ledger, flaws, self._rubrics)
        review = reviewer.whole if scope.whole else reviewer.touched
        return [review(edit, edit.after) for edit in scope.judged if edit.after and edit.after.language]

    def confirm(self, scope: Scope, suspects: Sequence[Issue]) -> list[Issue]:
        ledger = self._ledger(scope)
        accused = {(issue.path, issue.line, issue.check) for issue in suspects}
        by_file: defaultdict[str, dict[Flaw, float]] = defaultdict(dict)
        for flaw, debt in ledger.added.items():
            if (flaw.site.outline.path, flaw.line, flaw.sign.check) in accused:
                by_file[flaw.site.outline.path][flaw] = debt
        edits = {edit.path: edit for edit in scope.edits}
        excesses = {path: excess(edits[path], debts) for path, debts in by_file.items()}
        guilty = {path for path, debt in excesses.items() if debt > 0}
        bar = min((self._rubrics.for_path(path).limits["debt"] for path in guilty), default=1)
        total = sum(excesses[path] for path in guilty)
        if total < bar or total - ledger.paid() < bar:
            return []
        return [issue for issue in suspects if issue.path in guilty]

    def _ledger(self, scope: Scope) -> Ledger:
        if scope.edits not in self._ledgers:
            self._ledgers = {scope.edits: Ledger(scope, self._rubrics, self._library)}
        return self._ledgers[scope.edits]


class _Reviewer:
    def __init__(self, ledger: Ledger, flaws: dict[Site, list[Flaw]], rubrics: Rubrics) -> None:
        self._ledger, self._flaws, self._rubrics = ledger, flaws, rubrics
        self._moved_away = {old for new, old in ledger.origins.items()}

    def touched(self, edit: Edit, after: Outline) -> Review:
        sites = [Site(after, unit) for unit in edit.touched]
        earlier = [self._ledger.origins[site] for site in sites if site in self._ledger.origins]
        if edit.before and edit.before.language:
            earlier += [site for unit in edit.gone if (site := Site(edit.before, unit)) not in self._moved_away]
        before = self._judgment(self._weighed(earlier)) if has_before(edit, after) else None
        return Review(edit, before, self._judgment(self._weighed(sites), sites))

    def whole(self, edit: Edit, after: Outline) -> Review:
        judgment = self._judgment(self._all(after, edit.touched), [Site(after, unit) for unit in after.units])
        if edit.before is after:
            return Review(edit, judgment._replace(findings=()), judgment)
        if edit.before and edit.before.language:
            return Review(edit, self._judgment(self._all(edit.before, edit.gone)), judgment)
        return self.touched(edit, after)._replace(after=judgment)

    def _weighed(self, sites: Iterable[Site]) -> list[Flaw]:
        return [flaw for site in sites for flaw in self._flaws.get(site, ())]

    def _all(self, outline: Outline, changed: Sequence[Unit]) -> list[Flaw]:
        """What the change touched is weighed as it would be alone, so that the verdict is the same."""
        skipped = set(changed)
        rest = [unit for unit in outline.units if unit not in skipped]
        copies = copies_among(logic_in(outline, rest), Index(), self._rubrics)
        return [
            *self._weighed(Site(outline, unit) for unit in changed),
            *flaws_of(outline, rest, self._rubrics),
            *copies,
        ]

    def _judgment(self, flaws: list[Flaw], sites: Sequence[Site] = ()) -> Judgment:
        issues = [flaw.issue(new=flaw in self._ledger.added) for flaw in noted(flaws)]
        in_test = bool(sites) and sites[0].outline.is_test
        findings = [finding for site in sites for finding in findings_in(site, in_test)]
        return Judgment(tuple(sorted(issues, key=lambda issue: (issue.path, issue.line))), tuple(findings))
