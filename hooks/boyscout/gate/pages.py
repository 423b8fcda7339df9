"""The verdict on how a change looks. As for code, a drop needs a suspect, and both orders against the change."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from boyscout.changes.hunks import hunks
from boyscout.changes.load import ChangeSet
from boyscout.gate import allow_comments
from boyscout.llm.budget import Exhausted
from boyscout.llm.progress import progress
from boyscout.llm.requests import ModelFailure, Request
from boyscout.rubric import Rubric, scores, shipped
from boyscout.syntax.plain import plain_outline
from boyscout.syntax.secrets import masked_text
from boyscout.values import (
    Allowance,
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
    squeeze,
)

if TYPE_CHECKING:
    from boyscout.gate import Gate
    from boyscout.judges.model.screenshots import Comparing, Scoring
    from boyscout.llm.client import Model


class _Line(NamedTuple):
    path: str
    number: int
    text: str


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
        return "`render_command` runs only where tests may, as on `git commit`"
    return ""


def required_tools(gate: Gate) -> tuple[Model, Renderer]:
    if gate.model and gate.renderer and gate.settings.render_command:
        return gate.model.model, gate.renderer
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
                self._prepare(gate.model.model)
            except (RenderFailure, Exhausted) as error:
                self.failure = str(error)

    def start(self) -> None:
        if self._gate.model:
            for request in self.requests:
                self._gate.model.model.submit(request)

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
        # No other judge can stand in, so a pass would let the page through unseen.
        notice = f"The page could not be judged: {self.failure.rstrip('.')}."
        verdict = result.verdict if result.is_drop else "unjudged"
        result = replace(result, verdict=verdict, notices=(notice, *result.notices))
        return self._skipped(result, "its page could not be judged", named=True)

    def _skipped(self, result: Result, reason: str, named: bool = False) -> Result:
        own = [Skipped(path, reason, named) for path in self._paths]
        return replace(result, skipped=(*self._other_skips(result), *own))

    def _other_skips(self, result: Result) -> tuple[Skipped, ...]:
        """That a style sheet is not code is no news once its page has been dealt with."""
        return tuple(skip for skip in result.skipped if skip.path not in self._paths or skip.named)

    def _render(self, renderer: Renderer) -> None:
        after = renderer(self._changes.tip, {})
        before = renderer(self._changes.base, {})
        self.pairs = changed(before, after)
        self._gone = sorted({each.name for each in before} - {each.name for each in after})

    def _prepare(self, model: Model) -> None:
        from boyscout.judges.model.screenshots import Comparing, Scoring, groups, requests_of

        earlier = {pair.after.name: pair.before for pair in self.pairs if pair.before}
        for after in groups([pair.after for pair in self.pairs if pair.before]):
            before = [earlier[screenshot.name] for screenshot in after]
            comparing = Comparing(model, self._rubric, before, after, brief=False)
            scorings = Scoring(model, self._rubric, after), Scoring(model, self._rubric, before)
            self._groups.append(_Group(*scorings, comparing))
        for after in groups([pair.after for pair in self.pairs if not pair.before]):
            self._groups.append(_Group(Scoring(model, self._rubric, after)))
        self.requests = requests_of(asker for group in self._groups for asker in group if asker)

    def _judged(self, result: Result) -> Result:
        lines = changed_lines(self._changes.pages)
        allowances = _added_allowances(self._changes.pages, lines, self._rubric)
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


def changed_lines(changes: Sequence[Change]) -> list[_Line]:
    """The masked lines that a change wrote. Where it only removed some, the line below them stands in."""
    lines = []
    for change in changes:
        old = change.before.lines if change.before else []
        new = change.after.lines if change.after else [""]
        shown = masked_text(change.after).split("\n") if change.after else new
        for hunk in hunks(old, new):
            for index in hunk.new or [min(hunk.new.start, len(new) - 1)]:
                lines.append(_Line(change.path, index + 1, shown[index].strip()))
    lines.sort(key=lambda line: not line.text)
    return lines or [_Line(changes[0].path, 1, "")]


def placed(issues: Iterable[Issue], lines: Sequence[_Line]) -> list[Issue]:
    """The judge saw no code. An issue goes to the line that holds the words it quotes, or else to the first."""
    found = []
    for issue in issues:
        words = squeeze(issue.quote)
        line = next((line for line in lines if words and words in squeeze(line.text)), lines[0])
        found.append(replace(issue, path=line.path, line=line.number, quote=line.text))
    return found


def _added_allowances(changes: Iterable[Change], lines: Sequence[_Line], rubric: Rubric) -> list[Allowance]:
    """An issue has no certain place, so a comment counts for the whole change that adds it, and for no later one."""
    written = {(line.path, line.number) for line in lines}
    found = []
    for change in changes:
        for allowance in allow_comments.allowances(plain_outline(change.after or Source(change.path, b""))):
            if allowance[:2] in written and allowance.reason and allowance.criterion in rubric.criteria:
                found.append(allowance)
    return found


def _with_score(files: Sequence[FileScore], page: FileScore) -> tuple[FileScore, ...]:
    """A component has scores as code too."""
    code = next((file for file in files if file.path == page.path), None)
    if code:
        before = {**(code.before or {}), **(page.before or {})}
        page = FileScore(page.path, before or None, {**code.after, **page.after})
    return (*(file for file in files if file is not code), page)


def score(gate: Gate, sources: Sequence[Source], shown: Sequence[Screenshot]) -> list[Issue]:
    """What the model says of some pages as they stand."""
    from boyscout.judges.model.screenshots import Scoring, groups, requests_of

    model, _ = required_tools(gate)
    rubric = rubric_of(gate, (source.path for source in sources))
    scorings = [Scoring(model, rubric, group) for group in groups(shown)]
    model.ask_all(requests_of(scorings), "scoring the screenshots")
    lines = changed_lines([Change(None, source) for source in sources])
    return placed([issue for scoring in scorings for issue in scoring.issues()], lines)


def recheck(gate: Gate, changes: ChangeSet, items: Sequence[Issue], files: Mapping[str, bytes]) -> list[Issue]:
    """The items that `files` do not mend. None is mended if both orders prefer the pages without the repair."""
    from boyscout.judges.model.screenshots import Comparing, Ticking, groups, requests_of

    model, renderer = required_tools(gate)
    repaired, unrepaired = renderer(changes.tip, files), renderer(changes.tip, {})
    if not changed(renderer(changes.base, {}), repaired):
        return []
    earlier = {pair.after.name: pair.before for pair in changed(unrepaired, repaired) if pair.before}
    if not earlier:
        return list(items)
    rubric = rubric_of(gate, (item.path for item in items))
    faulted = {pair.after.name for pair in changed(renderer(changes.base, {}), unrepaired)}
    tickings, comparisons = [], []
    for shown in groups([each for each in repaired if each.name in faulted]):
        names = [each.name for each in shown]
        if own := [item for item in items if item.screenshot in names]:
            tickings.append(Ticking(model, own, shown))
    for shown in groups([each for each in repaired if each.name in earlier]):
        comparisons.append(Comparing(model, rubric, [earlier[each.name] for each in shown], shown, brief=True))
    model.ask_all(requests_of([*tickings, *comparisons]), "checking the repair")
    still_open = [item for ticking in tickings for item in ticking.still_open()]
    if not still_open and any(comparing.prefers_earlier() for comparing in comparisons):
        remedy = "A blind comparison prefers the page as it was before the repair. Find a plainer remedy."
        return [replace(item, suggestion=f"{item.suggestion} {remedy}") for item in items]
    return still_open
