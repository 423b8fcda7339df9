"""Refactor some code, under its tests, until it scores 9 in every criterion. Exits with 1 if it falls short."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from boyscout import shell
from boyscout.changes.targets import Finder, reviewable
from boyscout.commands import options, recording
from boyscout.judges.model.views import View
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.repair import delivery
from boyscout.repair.improve import Improve
from boyscout.repair.loop import Round
from boyscout.repair.rendering import with_renderer
from boyscout.repair.restyle import ImprovePage
from boyscout.repair.task import Draft, Files
from boyscout.reports import advice
from boyscout.reports import improve as report
from boyscout.reports.improve import ImproveResult
from boyscout.rubric import TARGET_SCORE
from boyscout.session import RunContext, open_run
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.outline import Origin
from boyscout.syntax.plain import plain_outline
from boyscout.values import BoyscoutError, FileScore, Finding, Result

_LARGE_LINES = 40
_CANDIDATES = 600
_CLOSEST = 10


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", metavar="SCOPE", help="a file, a folder, or path::name")
    parser.add_argument("--commit", metavar="REV", help="the functions that a commit touched")
    parser.add_argument("--about", metavar="WORDS", help="the functions that implement a feature")
    parser.add_argument("--rounds", type=options.count, default=6, help="default: %(default)s")
    options.add_deadline(parser)
    options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    if not (args.targets or args.commit or args.about):
        raise BoyscoutError('say what to improve: paths, path::name, --commit REV or --about "a feature"')
    with open_run(options.records_here(), deadline=args.deadline) as context:
        goal, view, left_out = _goal(context, args)
        improved = _improve(context, goal, view, args.rounds)
        _journal(context.records, improved)
        notices = (*context.notices, *left_out, *context.records.failures.values())
    improved = improved._replace(result=replace(improved.result, notices=notices))
    print(report.as_json(improved) if args.format == "json" else report.as_text(improved))
    return 0 if improved.reached else 1


def _goal(context: RunContext, args: argparse.Namespace) -> tuple[Improve | ImprovePage, View, list[str]]:
    """Return the goal, the code that it may edit, and a notice if some of the scope is left out."""
    finder = Finder(context.repo, context.gate.file_filter, context.records.cache)
    sources, code = ([], []) if args.about else finder.pages(args.targets, args.commit)
    if not sources:
        view = _scope(context, finder, args)
        return Improve(context, view), view, []
    view = reviewable([Origin(outline, unit) for outline in map(plain_outline, sources) for unit in outline.units])
    context = with_renderer(context, (source.path for source in sources), with_working_files=True)
    notice = f"Only the page was improved. To improve code such as {code[0]}, name it alone." if code else ""
    return ImprovePage(context, view), view, [notice] if notice else []


def _scope(context: RunContext, finder: Finder, args: argparse.Namespace) -> View:
    units = finder.named(args.targets)
    if args.commit:
        units += finder.of_commit(args.commit)
    if args.about:
        units += _about(context, finder, args.about)
    return reviewable(units)


def _about(context: RunContext, finder: Finder, feature: str) -> list[Origin]:
    """The model picks among the functions closest in wording. Without one, the closest are taken."""
    ranked = finder.by_relevance(feature)
    if not context.model:
        return [origin for relevance, origin in ranked[:_CLOSEST] if relevance and 2 * relevance > ranked[0][0]]
    from boyscout.judges.model import replies
    from boyscout.llm import prompts

    labelled = [(f"{origin.outline.path}::{origin.unit.name}", origin) for _, origin in ranked[:_CANDIDATES]]
    request = prompts.request("about", replies.Names, about=feature, names=sorted({name for name, _ in labelled}))
    picked = context.model.ask(request).names
    return [origin for name, origin in labelled if name in picked]


def _improve(context: RunContext, goal: Improve | ImprovePage, view: View, rounds: int) -> ImproveResult:
    outcome = goal.run(rounds)
    best, start = outcome.best, goal.start
    result = Result(
        "pass",
        judge=context.gate.judge_name,
        files=tuple(FileScore(path, start.scores.get(path), scores) for path, scores in best.scores.items()),
        checklist=(*best.task.items, *best.for_the_author),
        usage=context.budget.usage,
    )
    result, is_written = _deliver(context, result, goal.judged, best.draft)
    findings = _placed((*goal.findings.values(), *outcome.findings), best.task.view if is_written else view)
    result = recording.with_findings_saved(context.records, replace(result, findings=findings))
    ending = f"every criterion scores {TARGET_SCORE} or more" if best.done else f"{best.summary}; {outcome.ended}"
    is_only_offered = bool(best.draft.files) and not is_written
    if is_only_offered:
        ending = f"with a patch that is not applied, {ending}"
    played = (Round(0, start.summary, start.lowest), *outcome.rounds)
    return ImproveResult(result, tuple(map(_label, view)), played, best.done and not is_only_offered, ending)


def _journal(records: Records, improved: ImproveResult) -> None:
    result = improved.result
    records.note(
        "improve",
        "reached" if improved.reached else "short",
        f"{', '.join(file.path for file in result.files)}: {improved.ending}",
        usage=result.usage._asdict(),
        checklist=recording.items(result.checklist),
        remarks=[result.repair] if result.repair else [],
        patch=result.patch,
    )


def _placed(findings: Iterable[Finding], view: Iterable[Excerpt]) -> tuple[Finding, ...]:
    """Each round saw another draft. What is saved names each line once, where it stands in the working tree."""
    excerpts = {excerpt.path: excerpt for excerpt in view}
    placed: dict[str, Finding] = {}
    for found in findings:
        if (excerpt := excerpts.get(found.path)) and (line := excerpt.locate(mask(found.masked_quote or found.quote))):
            finding = excerpt.outline.finding(line, found.problem)
            placed.setdefault(finding.id, finding)
    return tuple(placed.values())


def _label(excerpt: Excerpt) -> str:
    names = dict.fromkeys(unit.name for unit in excerpt.units)
    return excerpt.path if excerpt.units == excerpt.outline.units else f"{excerpt.path}::{','.join(names)}"


def _deliver(context: RunContext, result: Result, judged: Files, draft: Draft) -> tuple[Result, bool]:
    """Return the result with its patch, and whether the working files were written."""
    root = context.repo.root
    if not draft.files:
        return result, False
    patch = shell.shown(delivery.save_patch(context.records, judged, draft.files), root)
    result = replace(result, patch=patch, diff=delivery.short_diff(judged, draft.files))
    had_edits = bool(context.repo.line("--literal-pathspecs", "status", "--porcelain", "--", *draft.files))
    if obstacle := draft.unproved or delivery.write(root, judged, draft.files):
        story = f"The refactoring is only offered, since {obstacle}."
        return replace(result, repair=story, next_steps=("To apply it:", advice.applying(root, patch))), False
    lines = delivery.changed_lines(judged, draft.files)
    steps = ["To undo it:", advice.applying(root, "--reverse", patch)]
    if lines > _LARGE_LINES:
        steps += _own_commit(root, draft, had_edits)
    story = f"The best round is in your working tree: {lines} lines changed. {delivery.proof(draft, judged)}"
    return replace(result, repair=story, next_steps=tuple(steps)), True


def _own_commit(root: Path, draft: Draft, had_edits: bool) -> list[str]:
    if had_edits:
        return ["It is large and deserves a commit of its own: undo it, commit your edits, and apply the patch again."]
    message = "Restyle the page" if draft.is_restyled else "Refactor without changing behaviour"
    commit = shell.git(root, "commit", "-m", message, "--", *sorted(draft.files))
    return [
        "It is large, so review it and give it a commit of its own:",
        advice.staging(root, draft.files),
        f"  {commit}",
    ]
