"""One run of `improve`: climb, deliver, and record."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from boyscout import shell
from boyscout.loop import delivery
from boyscout.loop.climb import Climb
from boyscout.loop.rounds import Outcome, Round
from boyscout.loop.values import Files
from boyscout.redact import mask
from boyscout.reports.rounds import Ascent
from boyscout.rubric import TARGET_SCORE
from boyscout.runs import advice, recording
from boyscout.runs.session import Session
from boyscout.scope.excerpts import Excerpt
from boyscout.scope.targets import Finder
from boyscout.scope.values import Origin
from boyscout.values import FileScore, Finding, Result

_LARGE_LINES = 40
_CANDIDATES = 600
_CLOSEST = 10


def about(session: Session, finder: Finder, feature: str) -> list[Origin]:
    """The model picks among the functions closest in wording. Without one, the closest are taken."""
    ranked = finder.by_relevance(feature)
    if not session.gate.model:
        return [origin for relevance, origin in ranked[:_CLOSEST] if relevance and 2 * relevance > ranked[0][0]]
    from boyscout.judges import prompts, replies

    labelled = [(f"{origin.outline.path}::{origin.unit.name}", origin) for _, origin in ranked[:_CANDIDATES]]
    request = prompts.request("about", replies.Names, about=feature, names=sorted({name for name, _ in labelled}))
    picked = session.gate.model.model.ask(request).names
    return [origin for name, origin in labelled if name in picked]


def improve(session: Session, view: tuple[Excerpt, ...], rounds: int) -> Ascent:
    climb = Climb(session, view, rounds)
    outcome = climb.run()
    best, start = outcome.best, climb.start
    result = Result(
        "pass",
        judge=session.gate.judge_name,
        files=tuple(FileScore(path, start.scores.get(path), scores) for path, scores in best.scores.items()),
        checklist=best.task.items,
        usage=session.budget.usage,
    )
    judged = {excerpt.path: excerpt.outline.source.data for excerpt in view}
    result, written = _deliver(session, result, judged, outcome)
    findings = _placed((*climb.findings.values(), *outcome.findings), best.task.view if written else view)
    result = recording.with_findings_saved(session.records, replace(result, findings=findings))
    reached = best.done and (written or not best.draft.files)
    ending = f"every criterion scores {TARGET_SCORE} or more" if best.done else f"{best.summary}; {outcome.ended}"
    ending = ending if written or not best.draft.files else f"with a patch that is not applied, {ending}"
    session.records.note(
        "improve",
        "reached" if reached else "short",
        f"{', '.join(judged)}: {ending}",
        usage=result.usage._asdict(),
        checklist=recording.items(result.checklist),
        remarks=[result.repair] if result.repair else [],
        patch=result.patch,
    )
    played = (Round(0, start.summary, start.lowest), *outcome.rounds)
    notices = (*session.notices, *session.records.failures.values())
    return Ascent(replace(result, notices=notices), tuple(map(_label, view)), played, reached, ending)


def _placed(findings: Iterable[Finding], view: Iterable[Excerpt]) -> tuple[Finding, ...]:
    """Each round saw another draft. What is saved names each line once, where it stands in the working tree."""
    excerpts = {excerpt.path: excerpt for excerpt in view}
    placed: dict[str, Finding] = {}
    for found in findings:
        if (excerpt := excerpts.get(found.path)) and (line := excerpt.locate(mask(found.quote))):
            finding = excerpt.outline.finding(line, found.problem)
            placed.setdefault(finding.id, finding)
    return tuple(placed.values())


def _label(excerpt: Excerpt) -> str:
    names = dict.fromkeys(unit.name for unit in excerpt.units)
    return excerpt.path if excerpt.units == excerpt.outline.units else f"{excerpt.path}::{','.join(names)}"


def _deliver(session: Session, result: Result, judged: Files, outcome: Outcome) -> tuple[Result, bool]:
    draft, root = outcome.best.draft, session.repo.root
    if not draft.files:
        return result, False
    patch = shell.shown(delivery.save_patch(session.records, judged, draft.files), root)
    result = replace(result, patch=patch)
    had_edits = bool(session.repo.line("--literal-pathspecs", "status", "--porcelain", "--", *draft.files))
    if obstacle := draft.unproved or delivery.write(root, judged, draft.files):
        story = f"The refactoring is only offered, since {obstacle}."
        return replace(result, repair=story, next_steps=("To apply it:", advice.applying(root, patch))), False
    lines = delivery.changed_lines(judged, draft.files)
    steps = ["To undo it:", advice.applying(root, "--reverse", patch)]
    steps += _own_commit(root, draft.files, had_edits) if lines > _LARGE_LINES else []
    story = f"The best round is in your working tree: {lines} lines changed, {delivery.proof(draft.files)}."
    return replace(result, repair=story, next_steps=tuple(steps)), True


def _own_commit(root: Path, files: Files, had_edits: bool) -> list[str]:
    if had_edits:
        return ["It is large and deserves a commit of its own: undo it, commit your edits, and apply the patch again."]
    commit = shell.git(root, "commit", "-m", "Refactor without changing behaviour", "--", *sorted(files))
    return ["It is large, so review it and give it a commit of its own:", advice.staging(root, files), f"  {commit}"]
