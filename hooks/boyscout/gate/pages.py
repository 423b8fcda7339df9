"""The verdict on how a change looks. As for code, a drop needs a suspect, and both orders against the change."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from boyscout.changes.load import ChangeSet
from boyscout.gate.page_lines import added_allowances, changed_lines, placed
from boyscout.llm.budget import Exhausted
from boyscout.llm.progress import progress
from boyscout.llm.requests import ModelFailure, Request
from boyscout.rubric import Rubric, scores, shipped
from boyscout.values import (
    BoyscoutError,
    Change,
    FileScore,
    Issue,
    Renderer,
    RenderFailure,
    Result,
    Screenshot,
    ScreenshotPair,
    Skipped,
    Source,
    digest,
)

if TYPE_CHECKING:
    from boyscout.gate import Gate
    from boyscout.judges.model import ModelJudge
    from boyscout.judges.model.screenshots import Comparing, Scoring


class _Group(NamedTuple):
    """A few changed screenshots, and what is asked about them. New pages have no earlier version to compare with."""

    after: Scoring
    before: Scoring | None = None
    comparing: Comparing | None = None


def reason_not_to_judge(gate: Gate) -> str:
    if not gate.settings.render_command:
        return "no `render_command` is set"
    if not gate.model:
        return "only a model can judge screenshots"
    if not gate.renderer:
        return "`render_command` runs only where tests may: on `git commit`, and not in CI"
    return ""


def required_tools(gate: Gate) -> tuple[ModelJudge, Renderer]:
    if gate.model and gate.renderer and gate.settings.render_command:
        return gate.model, gate.renderer
    raise BoyscoutError(f"the page cannot be judged, since {reason_not_to_judge(gate)}")


def rubric_of(gate: Gate, paths: Iterable[str]) -> Rubric:
    return next(filter(None, map(gate.rubrics.for_page, paths)), shipped("ui"))


def changed(before: Sequence[Screenshot], after: Sequence[Screenshot]) -> list[ScreenshotPair]:
    earlier = {screenshot.name: screenshot for screenshot in before}
    pairs = [ScreenshotPair(earlier.get(screenshot.name), screenshot) for screenshot in after]
    return [pair for pair in pairs if not pair.before or pair.before.png != pair.after.png]


def accept(gate: Gate, changes: ChangeSet) -> None:
    gate.cache.put(_accepted_key(gate, changes), True)


def _accepted_key(gate: Gate, changes: ChangeSet) -> str:
    return digest("accepted pages", gate.fingerprint, changes.base, changes.pages_digest)


class PageRound:
    """Renders both sides and sends every request at once, so that the model judges them while it judges the code."""

    def __init__(self, gate: Gate, changes: ChangeSet) -> None:
        self._gate, self._changes = gate, changes
        self._paths = [change.path for change in changes.pages]
        self._rubric = rubric_of(gate, self._paths)
        self.pairs: list[ScreenshotPair] = []
        self._gone: list[str] = []
        self._groups: list[_Group] = []
        self.requests: list[Request[Any]] = []
        self.failure = ""
        self.not_judged = reason_not_to_judge(gate)
        self._is_accepted = bool(gate.cache.get(_accepted_key(gate, changes)))
        if gate.model and gate.renderer and not self.not_judged and not self._is_accepted:
            try:
                self._render(gate.renderer)
                self._prepare(gate.model)
            except (RenderFailure, Exhausted) as error:
                self.failure = str(error)

    def start(self) -> None:
        if not self._gate.model:
            return
        for request in self.requests:
            self._gate.model.model.submit(request)
        for group in self._groups:
            if group.comparing:
                group.comparing.start()

    def added_to(self, result: Result) -> Result:
        """The result for the code, with that for the pages."""
        if self.not_judged:
            return self._skipped(result, f"its page was not judged, since {self.not_judged}", named=True)
        if self._is_accepted:
            return self._skipped(result, "its page was judged when it was repaired")
        if self._gone:
            notice = f"The change takes away the screenshots {', '.join(self._gone)}, which were not judged."
            result = replace(result, notices=(*result.notices, notice))
        if not self.pairs and not self.failure:
            return self._skipped(result, "its screenshots are identical")
        result = replace(result, screenshots=tuple(self.pairs))
        if not self.failure:
            try:
                with progress("judging the screenshots"):
                    return self._judged(result)
            except (ModelFailure, Exhausted) as error:
                self.failure = str(error)
        # No other judge can stand in. Even a drop of the code would become a pass, once it is repaired or overruled.
        notice = f"The page could not be judged: {self.failure.rstrip('.')}."
        result = replace(result, verdict="unjudged", notices=(notice, *result.notices))
        return self._skipped(result, "its page could not be judged", named=True)

    def _skipped(self, result: Result, reason: str, named: bool = False) -> Result:
        own = [Skipped(path, reason, named) for path in self._paths]
        return replace(result, skipped=(*self._other_skips(result), *own))

    def _other_skips(self, result: Result) -> tuple[Skipped, ...]:
        """That a style sheet is not code is no news once its page has been dealt with."""
        return tuple(skip for skip in result.skipped if skip.path not in self._paths or skip.named)

    def _render(self, renderer: Renderer) -> None:
        after = renderer(self._changes.tip, {})
        try:
            before = renderer(self._changes.base, {})
        except RenderFailure as error:
            advice = "Only the earlier version fails. If this change mends that, commit it unjudged"
            raise RenderFailure(f"{str(error).rstrip('.')}. {advice}") from error
        self.pairs = changed(before, after)
        self._gone = sorted({each.name for each in before} - {each.name for each in after})

    def _prepare(self, judge: ModelJudge) -> None:
        from boyscout.judges.model.screenshots import Scoring, comparisons, groups

        for comparing in comparisons(judge, self._rubric, self.pairs):
            after, before = (Scoring(judge.model, self._rubric, side) for side in (comparing.after, comparing.before))
            self._groups.append(_Group(after, before, comparing))
            self.requests += [after.request, before.request, *comparing.requests]
        for new_pages in groups([pair.after for pair in self.pairs if not pair.before]):
            after = Scoring(judge.model, self._rubric, new_pages)
            self._groups.append(_Group(after))
            self.requests.append(after.request)

    def _judged(self, result: Result) -> Result:
        lines = changed_lines(self._changes.pages)
        allowances = added_allowances(self._changes.pages, lines, self._rubric)
        allowed = {allowance.criterion for allowance in allowances}
        before: list[Issue] = []
        after: list[Issue] = []
        checklist: list[Issue] = []
        for group in self._groups:
            issues = [issue for issue in group.after.issues() if issue.criterion not in allowed]
            items = [replace(item, new=True) for item in self._items(group, issues) if item.criterion not in allowed]
            listed = {item.criterion for item in items}
            before += group.before.issues() if group.before else []
            after += placed([*items, *(issue for issue in issues if issue.criterion not in listed)], lines)
            checklist += placed(items, lines)
        is_new = not any(group.before for group in self._groups)
        criteria = self._rubric.criteria
        score = FileScore(lines[0].path, None if is_new else scores(before, criteria), scores(after, criteria))
        sources = {change.path: change.after for change in self._changes.pages if change.after}
        return replace(
            result,
            verdict="drop" if checklist and result.verdict == "pass" else result.verdict,
            files=_with_score(result.files, score),
            issues=(*result.issues, *after),
            skipped=self._other_skips(result),
            checklist=(*result.checklist, *checklist),
            allowances=tuple(dict.fromkeys((*result.allowances, *allowances))),
            sources={**sources, **result.sources},
        )

    def _items(self, group: _Group, issues: list[Issue]) -> list[Issue]:
        suspects = self._gate.blocking_issues(issues)
        if not suspects or not group.comparing or not group.comparing.prefers_earlier():
            return []
        objections = group.comparing.objections()
        return self._gate.blocking_issues(objections) if objections else suspects


def _with_score(files: Sequence[FileScore], page: FileScore) -> tuple[FileScore, ...]:
    """A component has scores as code too."""
    code = next((file for file in files if file.path == page.path), None)
    if code:
        before = {**(code.before or {}), **(page.before or {})}
        page = FileScore(page.path, before or None, {**code.after, **page.after})
    return (*(file for file in files if file is not code), page)


def score(gate: Gate, sources: Sequence[Source], shown: Sequence[Screenshot]) -> list[Issue]:
    """What the model says of some pages as they stand."""
    from boyscout.judges.model import screenshots

    judge, _ = required_tools(gate)
    issues = screenshots.assess(judge.model, rubric_of(gate, (source.path for source in sources)), shown)
    return placed(issues, changed_lines([Change(None, source) for source in sources]))


def recheck(gate: Gate, changes: ChangeSet, items: Sequence[Issue], files: Mapping[str, bytes]) -> list[Issue]:
    """The items that `files` do not mend. A page that looks exactly as it did before the change needs no call."""
    from boyscout.judges.model import screenshots

    judge, renderer = required_tools(gate)
    committed, staged, repaired = renderer(changes.base, {}), renderer(changes.tip, {}), renderer(changes.tip, files)
    if not changed(committed, repaired):
        return []
    faulted = {pair.after.name for pair in changed(committed, staged)}
    shown = [screenshot for screenshot in repaired if screenshot.name in faulted]
    rubric = rubric_of(gate, (item.path for item in items))
    return screenshots.recheck(judge, rubric, items, shown, changed(staged, repaired))
