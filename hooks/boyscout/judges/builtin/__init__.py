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
from boyscout.rules.copies import COPY, PASTED_BLOCK, Index, copies_among
from boyscout.rules.running import CheckedFile, CheckedFiles
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import Issue, Judgment, digest


class BuiltinJudge:
    def __init__(self, rubrics: Rubrics, cache: Cache, repo: Repo) -> None:
        rules.validate(rubrics)
        self._rubrics, self._library = rubrics, Library(repo, cache)
        self._ledgers: dict[tuple[Edit, ...], Ledger] = {}

    def score(self, scope: Scope) -> list[Review]:
        reviewer = _Reviewer(self._ledger(scope), scope.whole)
        reviews = [reviewer.review(edit, edit.after) for edit in scope.judged if edit.after and edit.after.language]
        return self._without_names_in_use(reviews, scope)

    def _without_names_in_use(self, reviews: list[Review], scope: Scope) -> list[Review]:
        """Drop the issues about functions that seem unused in their own file, but that another one mentions."""
        doubtful = {}
        for review in reviews:
            for issue in (*review.after.issues, *(review.before.issues if review.before else ())):
                if rules.RULES[issue.check].unless_named_elsewhere:
                    doubtful[issue] = (issue.path, issue.unit.rpartition(".")[2])
        if not doubtful:
            return reviews
        in_use = self._library.named_elsewhere(set(doubtful.values()), scope)

        def kept(side: Judgment) -> Judgment:
            return side._replace(issues=tuple(issue for issue in side.issues if doubtful.get(issue) not in in_use))

        return [Review(edit, before and kept(before), kept(after)) for edit, before, after in reviews]

    def confirm(self, scope: Scope, suspects: Sequence[Issue]) -> list[Issue]:
        ledger = self._ledger(scope)
        accused = {(issue.path, issue.line, issue.check) for issue in suspects}
        by_file: defaultdict[str, list[Growth]] = defaultdict(list)
        for flaw, growth in ledger.added.items():
            if (flaw.site.outline.path, flaw.line, flaw.check) in accused:
                by_file[flaw.site.outline.path].append(growth)
        edits = {edit.path: edit for edit in scope.edits}
        written = {file.outline.path: tokens for file, tokens in ledger.written.items()}
        excesses = {path: _excess(edits[path], growths, written[path]) for path, growths in by_file.items()}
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


def _excess(edit: Edit, growths: list[Growth], tokens: int) -> float:
    """How much of a file's added debt is more than well-kept code of that size would bring."""
    file = growths[0].flaw.site.file
    limits = file.rubric.limits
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

    def review(self, edit: Edit, after: Outline) -> Review:
        file = self._files.of(after)
        if edit.before is after:
            judgment = _unchanged(file)
            return Review(edit, Judgment(judgment.issues), judgment)
        findings = findings_in(file, after.units if self._whole else edit.touched)
        judgment = Judgment(self._issues(self._in_file(file, edit.touched)), tuple(findings))
        if not _has_before(edit, after):
            return Review(edit, None, judgment)
        return Review(edit, Judgment(self._issues(self._earlier(edit, file))), judgment)

    def _earlier(self, edit: Edit, file: CheckedFile) -> list[Flaw]:
        """The flaws that the touched code had, in whichever file it stood."""
        old = self._files.of(edit.before) if edit.before and edit.before.language else None
        if self._whole and old:
            return self._in_file(old, edit.gone)
        origins = self._ledger.origins
        earlier = [origins[site] for unit in edit.touched if (site := Site(file, unit)) in origins]
        if old:
            earlier += [site for unit in edit.gone if (site := Site(old, unit)) not in self._moved_away]
        return [flaw for site in earlier for flaw in self._flaws.get(site, ())]

    def _in_file(self, file: CheckedFile, changed: Sequence[Unit]) -> list[Flaw]:
        """What the change touched is weighed as it would be alone, so that the verdict is the same."""
        flaws = [flaw for unit in changed for flaw in self._flaws.get(Site(file, unit), ())]
        if self._whole:
            touched = set(changed)
            flaws += _standing(file, [unit for unit in file.outline.units if unit not in touched])
        return flaws

    def _issues(self, flaws: list[Flaw]) -> tuple[Issue, ...]:
        added = self._ledger.added
        return _in_order(added[flaw].issue() if flaw in added else flaw.issue() for flaw in noted(flaws))


def _in_order(issues: Iterable[Issue]) -> tuple[Issue, ...]:
    return tuple(sorted(issues, key=lambda issue: (issue.path, issue.line)))


def _standing(file: CheckedFile, units: Sequence[Unit]) -> list[Flaw]:
    """The flaws of code that no change touched. It is compared for copies only within its file."""
    return flaws_in(file, units) + flaws_from(COPY, copies_among(file.logic(units), Index()))


def _unchanged(file: CheckedFile) -> Judgment:
    """The judgment of a whole file as it stands. Findings quote code unmasked, so only their lines are stored."""
    units, rubric = file.outline.units, file.rubric
    key = digest(file.key, repr((rubric.limits, list(rubric.criteria), rubric.ignore, file.rubrics.ignore)))
    if stored := file.cache.get(key):
        rows, lines = stored
        issues = [Issue.from_json(row) for row in rows]
        suspected = dict.fromkeys(filter(None, map(file.outline.unit_at, lines)))
        return Judgment(tuple(issues), tuple(findings_in(file, suspected)))
    judgment = Judgment(
        _in_order(flaw.issue() for flaw in noted(_standing(file, units))), tuple(findings_in(file, units))
    )
    file.cache.put(key, [list(map(vars, judgment.issues)), [finding.line for finding in judgment.findings]])
    return judgment


def prepare(rubrics: Rubrics, cache: Cache, whole: bool, outline: Outline, changed: Sequence[Unit]) -> None:
    """Check a file while its syntax is at hand, so that `score` finds the results in the cache."""
    file = CheckedFile(outline, rubrics, cache)
    if whole:
        _unchanged(file)
    else:
        file.matches(changed)
