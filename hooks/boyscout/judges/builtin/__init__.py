"""The judge that needs no model: deterministic, offline, and quick."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from boyscout import rules
from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.git import Repo
from boyscout.judges.base import Review
from boyscout.judges.builtin.flaws import Flaw, findings_in, flaws_from, flaws_in, noted
from boyscout.judges.builtin.growth import Growth
from boyscout.judges.builtin.ledger import Ledger
from boyscout.judges.builtin.library import Library
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics
from boyscout.rules.base import Site
from boyscout.rules.copies import COPY, PASTED_BLOCK
from boyscout.rules.running import CheckedFile, CheckedFiles
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Issue, Judgment


class BuiltinJudge:
    def __init__(self, rubrics: Rubrics, cache: Cache, repo: Repo) -> None:
        rules.validate(rubrics)
        self._rubrics, self._library = rubrics, Library(repo, cache)
        self._ledgers: dict[tuple[Edit, ...], Ledger] = {}

    def score(self, scope: Scope) -> list[Review]:
        reviewer = _Reviewer(self._ledger(scope), scope.whole)
        sides = [
            (edit, *reviewer.sides(edit, edit.after)) for edit in scope.judged if edit.after and edit.after.language
        ]
        doubtful = [
            flaw for _, before, after in sides for flaw in (*(before or ()), *after) if flaw.rule.unless_named_elsewhere
        ]
        reviewer.dropped = self._library.named_elsewhere({flaw.site for flaw in doubtful}, scope)
        return [reviewer.review(*each) for each in sides]

    def confirm(self, scope: Scope, suspects: Sequence[Issue]) -> list[Issue]:
        ledger = self._ledger(scope)
        accused = {(issue.path, issue.line, issue.check) for issue in suspects}
        by_file: defaultdict[str, list[Growth]] = defaultdict(list)
        for flaw, growth in ledger.added.items():
            if (flaw.site.outline.path, flaw.line, flaw.check) in accused:
                by_file[flaw.site.outline.path].append(growth)
        edits = {edit.path: edit for edit in scope.edits}
        excesses = {path: _excess(edits[path], growths) for path, growths in by_file.items()}
        guilty = {path for path, debt in excesses.items() if debt > 0}
        bar = min((self._rubrics.for_path(path).limits["debt"] for path in guilty), default=1)
        total = sum(excesses[path] for path in guilty)
        if total < bar or total - ledger.paid() < bar:
            return []
        return [issue for issue in suspects if issue.path in guilty]

    def _ledger(self, scope: Scope) -> Ledger:
        if scope.edits not in self._ledgers:
            files = CheckedFiles(self._rubrics, self._library.cache)
            self._ledgers = {scope.edits: Ledger(scope, files, self._library)}
        return self._ledgers[scope.edits]


def _excess(edit: Edit, growths: list[Growth]) -> float:
    """How much of a file's added debt is more than well-kept code of that size would bring."""
    file = growths[0].flaw.site.file
    limits = file.rubric.limits
    written = sum(file.outline.facts[unit].size for unit in edit.touched)
    replaced = sum(old.outline.facts[old.unit].size for old in edit.origins.values() if old.outline.language)
    tokens = max(0, written - replaced)
    total = _debt(growths)
    inexcusable = _debt(each for each in growths if each.is_inexcusable)
    if not _has_before(edit, file.outline):
        # Careful authors have a weakness or two; careless code is weak in many ways at once.
        kinds = len({each.flaw.check for each in growths})
        return total if total * kinds * limits["tokens_per_debt_in_new_file"] >= tokens else inexcusable
    bulk = _debt(each for each in growths if each.flaw.rule.bulk and not each.flaw.match.is_plain)
    excused = min(bulk, tokens / limits["tokens_per_bulk_debt"], limits["bulk_debt"])
    return max(inexcusable, total - excused - tokens // limits["tokens_per_debt"])


def _debt(growths: Iterable[Growth]) -> float:
    return sum(growth.debt or 0 for growth in growths)


def _has_before(edit: Edit, after: Outline) -> bool:
    """An import or a brace that another file lost does not make a new file a moved one."""
    fresh = set(edit.touched) - edit.origins.keys()
    return edit.before is not None or any(unit.kind == "function" and unit not in fresh for unit in after.units)


class _Reviewer:
    def __init__(self, ledger: Ledger, whole: bool) -> None:
        self._ledger, self._files, self._whole = ledger, ledger.files, whole
        self._moved_away = set(ledger.origins.values())
        self._flaws: defaultdict[Site, list[Flaw]] = defaultdict(list)
        for flaw in (*ledger.before, *ledger.after):
            if flaw.rule is not PASTED_BLOCK or flaw in ledger.added:
                self._flaws[flaw.site].append(flaw)
        self.dropped: set[Site] = set()
        """The functions that seem unused in their own file, but that another one mentions."""

    def sides(self, edit: Edit, after: Outline) -> tuple[list[Flaw] | None, list[Flaw]]:
        """The flaws of a file before and after the change. A new file has no earlier side."""
        file = self._files.of(after)
        old = self._files.of(edit.before) if edit.before and edit.before.language else None
        later = self._in_whole_file(file, edit.touched) if self._whole else self._in_touched(file, edit.touched)
        if self._whole and old:
            return (later if old is file else self._in_whole_file(old, edit.gone)), later
        if not _has_before(edit, after):
            return None, later
        origins = self._ledger.origins
        earlier = [origins[site] for unit in edit.touched if (site := Site(file, unit)) in origins]
        if old:
            earlier += [site for unit in edit.gone if (site := Site(old, unit)) not in self._moved_away]
        return [flaw for site in earlier for flaw in self._flaws.get(site, ())], later

    def review(self, edit: Edit, before: list[Flaw] | None, after: list[Flaw]) -> Review:
        assert edit.after
        findings = findings_in(self._files.of(edit.after), edit.after.units if self._whole else edit.touched)
        judgment = Judgment(self._issues(after), tuple(findings))
        if before is None:
            return Review(edit, None, judgment)
        return Review(edit, Judgment(judgment.issues if before is after else self._issues(before)), judgment)

    def _in_touched(self, file: CheckedFile, units: Sequence[Unit]) -> list[Flaw]:
        return [flaw for unit in units for flaw in self._flaws.get(Site(file, unit), ())]

    def _in_whole_file(self, file: CheckedFile, changed: Sequence[Unit]) -> list[Flaw]:
        """What the change touched is weighed as it would be alone, so that the verdict is the same."""
        skipped = set(changed)
        rest = [unit for unit in file.outline.units if unit not in skipped]
        return [*self._in_touched(file, changed), *flaws_in(file, rest), *flaws_from(COPY, file.inner_copies(rest))]

    def _issues(self, flaws: list[Flaw]) -> tuple[Issue, ...]:
        issues, added = [], self._ledger.added
        for flaw in noted(flaws):
            if not (flaw.rule.unless_named_elsewhere and flaw.site in self.dropped):
                issues.append(added[flaw].issue() if flaw in added else flaw.issue())
        return tuple(sorted(issues, key=lambda issue: (issue.path, issue.line)))
