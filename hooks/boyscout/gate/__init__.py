"""The only place where a verdict is made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from boyscout.changes.file_filter import FileFilter
from boyscout.changes.load import ChangeSet, load
from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope, build_scope
from boyscout.changes.selection import Comparison
from boyscout.config import Settings
from boyscout.gate import allow_comments, overrides, results, retries
from boyscout.judges.base import Judge, Review
from boyscout.judges.builtin import prepare
from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure, Request
from boyscout.records import Records
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics
from boyscout.rules import CRITERIA
from boyscout.values import Finding, Issue, Judgment, Renderer, Result, digest

if TYPE_CHECKING:
    from boyscout.gate.pages import PageRound
    from boyscout.judges.model import ModelJudge
    from boyscout.judges.model.views import View

_TRIAL = 'This change would have been stopped, but `block_on` is "never".'


class Decision(NamedTuple):
    result: Result
    scope: Scope
    by_judges: Result
    """The result before people's overrides and `block_on = "never"` had their say."""
    failure: str = ""
    """Why the model could not judge, where it was meant to."""


@dataclass(frozen=True, eq=False, repr=False)
class Gate:
    """The judges in force, with the settings and records that bear on their verdict."""

    settings: Settings
    rubrics: Rubrics
    records: Records
    builtin: Judge
    model: ModelJudge | None = None
    renderer: Renderer | None = None
    """Given only where the repository's code may run."""

    def decide(self, changes: ChangeSet, comparison: Comparison | None = None) -> Decision:
        """Give the comparison where somebody waits to commit or push.

        A merge then answers only for its own part, earlier attempts count, and `block_on = "never"` lets all pass.
        """
        *_, decision = self.decisions(changes, comparison)
        return decision

    def decisions(self, changes: ChangeSet, comparison: Comparison | None = None) -> Iterator[Decision]:
        """The decision as soon as it is certain, and then, if its scores were still pending, again with them."""
        scope = build_scope(changes, self.cache, partial(prepare, self.rubrics, self.cache, changes.whole))
        pages = self.page_round(changes)
        if pages:
            pages.start()
        is_merge = bool(comparison and comparison.other_parents)
        needs_scores = is_merge or bool(pages and pages.requests)
        for result, failure in self._judge(scope, self._retries(scope, comparison)):
            if result.pending and needs_scores:
                continue
            if pages:
                result = pages.added_to(result)
            # A merge answers only for what it holds against every one of its parents.
            for other in self._against_other_parents(changes, comparison):
                result = results.in_common(result, self.decide(other).by_judges)
            yield Decision(self._overruled(result, scope, comparison), scope, result, failure)

    def _overruled(self, result: Result, scope: Scope, comparison: Comparison | None) -> Result:
        final = overrides.applied(self.records, scope, result)
        if comparison and final.is_drop and self.settings.block_on == "never":
            return replace(final, verdict="pass", notices=(*final.notices, _TRIAL))
        return final

    def recheck(self, changes: ChangeSet, checklist: Sequence[Issue], earlier: ChangeSet | None = None) -> list[Issue]:
        """What is still open after an attempt to mend a checklist. Raises ModelFailure or Exhausted.

        `earlier` is the change as it was before the attempt. With it, the attempt also answers for debt of its own.
        """
        if not self.model:
            left = self.decide(changes).result.checklist
            listed = {(item.path, item.check) for item in checklist}
            return [item for item in left if (item.path, item.check) in listed or not item.changes_behaviour]
        from boyscout.judges.model.recheck import recheck

        still_open = recheck(self.model, changes, checklist, earlier)
        if earlier:
            builtin = self.without_model()
            left = builtin.decide(changes).result.checklist
            known = {(issue.path, issue.check) for issue in builtin.decide(earlier).result.issues}
            still_open += [item for item in left if (item.path, item.check) not in known]
        return still_open

    def accept(self, changes: ChangeSet, comparison: Comparison | None = None) -> None:
        """Let this change pass at once when it is committed, alone or on top of other accepted ones.

        What it took from another of the comparison's parents was never judged, and is not accepted.
        """
        steps = retries.steps(build_scope(changes, self.cache))
        for other in self._against_other_parents(changes, comparison):
            steps &= retries.steps(build_scope(other, self.cache))
        retries.accept(self.cache, self.fingerprint, steps)
        if changes.pages and self.renderer:
            from boyscout.gate import pages

            pages.accept(self, changes)

    def page_round(self, changes: ChangeSet) -> PageRound | None:
        """The questions about how a change looks, if it touches a page. This renders it, and sends nothing."""
        if not changes.pages:
            return None
        from boyscout.gate.pages import PageRound

        return PageRound(self, changes)

    def score(self, view: View, base: str) -> Judgment:
        """What the judges say of some code as it stands. `base` is the tree that holds the rest of the project."""
        edits = tuple(Edit(excerpt.outline, excerpt.outline) for excerpt in view)
        issues: list[Issue] = []
        findings: list[Finding] = []
        units = {excerpt.path: excerpt.units for excerpt in view}
        for review in self.builtin.score(Scope(edits, edits, base, whole=True)):
            lines = {line for unit in units[review.edit.path] for line in range(unit.start, unit.end + 1)}
            issues += [issue for issue in review.after.issues if issue.line in lines]
            findings += [finding for finding in review.after.findings if finding.line in lines]
        judgment = Judgment(tuple(issues), tuple(findings))
        if self.model:
            from boyscout.judges.model.scoring import assess

            judgment = results.both(assess(self.model, view), judgment)
        for excerpt in view:
            judgment = judgment._replace(issues=allow_comments.not_allowed(judgment.issues, excerpt.outline))
        return judgment

    def requests(self, changes: ChangeSet) -> list[Request[Any]]:
        """All that `decide` would send to the model about the code."""
        if not self.model:
            return []
        from boyscout.gate.with_model import Round

        scope = build_scope(changes, self.cache)
        return Round(self, self.model, scope, self._suspects(self._by_builtin(scope)), retries.Retries(scope)).requests

    def without_model(self) -> Gate:
        return replace(self, model=None)

    @property
    def cache(self) -> Cache:
        return self.records.cache

    @property
    def file_filter(self) -> FileFilter:
        return FileFilter(self.settings.exclude, self.rubrics, bool(self.model))

    @property
    def judge_name(self) -> str:
        return self.model.model.name if self.model else "built-in"

    @property
    def fingerprint(self) -> str:
        """Names the settings and judges. The conventions are left out, since they change along with the code."""
        model = (self.judge_name, self.model.model.location, self.model.briefing.examples) if self.model else None
        return digest(repr((self.settings._replace(deadline=None), self.rubrics, model)))

    def criteria(self, path: str) -> list[str]:
        """Those that a judge in force has evidence for: a team's own criteria need a model."""
        return [name for name in self.rubrics.for_path(path).criteria if self.model or name in CRITERIA]

    def blocking_issues(self, issues: Iterable[Issue]) -> list[Issue]:
        severities = ("major",) if self.settings.block_on == "major" else ("major", "minor")
        return [issue for issue in issues if issue.severity in severities]

    def _retries(self, scope: Scope, comparison: Comparison | None) -> retries.Retries:
        if not comparison or scope.whole:
            return retries.Retries(scope)
        # The built-in judge always says the same of the same code, and needs no memory of its attempts.
        has_attempts = self.model and comparison.kind == "staged"
        commit = digest(str(self.records.repo.git_dir), comparison.before) if has_attempts else ""
        return retries.Retries(scope, self.cache, self.fingerprint, commit)

    def _against_other_parents(self, changes: ChangeSet, comparison: Comparison | None) -> Iterator[ChangeSet]:
        if not comparison:
            return
        repo = self.records.repo
        for parent in comparison.other_parents:
            yield load(repo, comparison.against(repo, parent, changes.selected), self.file_filter)

    def _judge(self, scope: Scope, memory: retries.Retries) -> Iterator[tuple[Result, str]]:
        """Each result comes with the reason why the model failed, if it did."""
        reviews = self._by_builtin(scope)
        suspects = self._suspects(reviews)
        if self.model and scope.judged:
            yield from self._with_model(self.model, scope, reviews, suspects, memory)
        else:
            yield results.build(self, scope, reviews, self._confirmed(scope, suspects, memory)), ""

    def _by_builtin(self, scope: Scope) -> list[Review]:
        return allow_comments.applied(self.builtin.score(scope))

    def _suspects(self, reviews: list[Review]) -> list[Issue]:
        return self.blocking_issues(issue for review in reviews for issue in review.after.issues if issue.new)

    def _confirmed(self, scope: Scope, suspects: list[Issue], memory: retries.Retries) -> list[Issue]:
        suspects = [suspect for suspect in suspects if not memory.is_accepted(suspect)]
        return self.builtin.confirm(scope, suspects) if suspects else []

    def _with_model(
        self, judge: ModelJudge, scope: Scope, builtin: list[Review], suspects: list[Issue], memory: retries.Retries
    ) -> Iterator[tuple[Result, str]]:
        from boyscout.gate.with_model import Round

        asked = Round(self, judge, scope, suspects, memory)
        try:
            checklist = asked.checklist()
        except (ModelFailure, Exhausted) as error:
            asked.wait()
            result = results.build(self.without_model(), scope, builtin, self._confirmed(scope, suspects, memory))
            yield results.after_failure(result, error, "The built-in judge decided alone."), str(error)
            return
        if not asked.is_done():
            yield replace(results.build(self, scope, builtin, checklist), files=(), pending=len(scope.judged)), ""
        asked.wait()
        try:
            yield results.build(self, scope, results.merged(asked.reviews(), builtin), checklist), ""
        except (ModelFailure, Exhausted) as error:
            unscored = results.build(self, scope, builtin, checklist)
            yield results.after_failure(unscored, error, "Its verdict stands, without its scores."), str(error)
