"""Show what the gate would have said of past commits. It changes nothing."""

from __future__ import annotations

import argparse
import difflib
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from boyscout.changes import selection
from boyscout.changes.load import load
from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.commands import options
from boyscout.config import tree_reader
from boyscout.git import Repo
from boyscout.llm.progress import progress
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.reports import json as json_report
from boyscout.reports import summary, text
from boyscout.reports.escaping import flowed, masked, visible
from boyscout.session import RunContext, open_run
from boyscout.syntax.secrets import masked_text
from boyscout.values import BoyscoutError, Issue, Place, Result, Source

_DEFAULT_COMMITS = 50
_MOST_EXCERPTS = 8
_LONGEST_EXCERPT = 40
_CONTEXT_LINES = 2


class Replayed(NamedTuple):
    commit: str
    result: Result
    excerpts: Sequence[list[str]] = ()
    can_go_on: bool = True
    """False if the model failed or the time ran out, which would happen to the other commits too."""


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("range", nargs="?", default="HEAD", metavar="RANGE", help="as for git log; default: HEAD")
    limit = f"commits to judge; default: all of A..B, or else {_DEFAULT_COMMITS}"
    parser.add_argument("-n", "--last", type=options.count, metavar="N", help=limit)
    options.add_deadline(parser)
    options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    subjects = _subjects(repo, args.range, args.last)
    with (
        tempfile.TemporaryDirectory(prefix="boyscout-") as cache,
        open_run(Records(repo, Path(cache)), deadline=args.deadline) as context,
    ):
        replayed = _replay_all(context, subjects)
        if args.format == "json":
            listed = [{"commit": each.commit, **json_report.fields(each.result)} for each in replayed]
            print(json.dumps(listed, indent=2))
        else:
            if repo.shallow_commits():
                print("boyscout: note: this clone is shallow. To replay older commits, run `git fetch --unshallow`")
            _tell(context, replayed, len(subjects))
    return 0


def _subjects(repo: Repo, revisions: str, limit: int | None) -> dict[str, str]:
    """Return each commit's subject. A merge adds no code of its own, and a first commit has no before."""
    if not limit and ".." not in revisions:
        limit = _DEFAULT_COMMITS
    chosen = ("--min-parents=1", "--max-parents=1", f"--max-count={limit or -1}")
    listing = repo.line("rev-list", *chosen, "--format=oneline", "--end-of-options", revisions, "--")
    subjects = {}
    for line in filter(None, listing.split("\n")):
        commit, _, subject = line.partition(" ")
        subjects[commit] = mask(subject)
    return subjects


def _replay_all(context: RunContext, subjects: dict[str, str]) -> Iterator[Replayed]:
    for number, (commit, subject) in enumerate(subjects.items(), 1):
        with progress(f"replaying commit {number} of {len(subjects)}"):
            replayed = _replay(context, commit)
        result = masked(replace(replayed.result, compared=subject, issues=()))
        yield replayed._replace(result=replace(result, sources={}))
        if not replayed.can_go_on:
            return


def _replay(context: RunContext, commit: str) -> Replayed:
    if not context.budget.remaining():
        return Replayed(commit, Result("unjudged", notices=(str(context.budget.overdue()),)), can_go_on=False)
    try:
        changes = load(context.repo, selection.of_commit(context.repo, commit), context.gate.file_filter)
        decision = context.gate.decide(changes)
    except BoyscoutError as error:
        return Replayed(commit, Result("unjudged", notices=(str(error),)))
    if decision.failure:
        return Replayed(commit, replace(decision.result, verdict="unjudged", checklist=()), can_go_on=False)
    issues = summary.gravest_first(decision.result.checklist)
    return Replayed(commit, decision.result, _excerpts(context.repo, decision.scope, issues))


def _tell(context: RunContext, replayed: Iterator[Replayed], wanted: int) -> None:
    """Print each commit as soon as it is judged, since a long history takes a while."""
    for notice in context.notices:
        print(flowed(notice))
    count = judged = stopped = 0
    for commit, result, excerpts, _ in replayed:
        count += 1
        judged += result.verdict != "unjudged" and bool(result.files or result.pending)
        stopped += result.is_drop
        if result.verdict != "pass":
            title = text.paint(flowed(f"{commit[: selection.SHORT_ID]} {result.verdict}: {result.compared}"), text.BOLD)
            print(text.joined([[title, *text.notices(result), *text.issues("To fix", result.checklist)], *excerpts]))
    facts = [f"{count} of {wanted} replayed", f"judge: {context.gate.judge_name}", summary.cost(context.budget.usage)]
    commits = summary.counted(judged, "commit")
    print(f"boyscout: would have stopped {stopped} of {commits} with code to judge ({'; '.join(filter(None, facts))})")


def _excerpts(repo: Repo, scope: Scope, issues: Sequence[Issue]) -> list[list[str]]:
    """Show each faulted function, and any code that it is said to copy."""
    edits = {edit.path: edit for edit in scope.edits if edit.after}
    excerpts = []
    for place, lines in list(_faulted_lines(edits, issues).items())[:_MOST_EXCERPTS]:
        edit = edits.get(place.path)
        if edit and edit.after:
            excerpts.append(_excerpt(edit.after.source, place, lines, _added_lines(edit, place)))
        elif data := tree_reader(repo, scope.base)(place.path):
            excerpts.append(_excerpt(Source(place.path, data), place, lines, set()))
    return excerpts


def _faulted_lines(edits: dict[str, Edit], issues: Sequence[Issue]) -> dict[Place, set[int]]:
    faulted: dict[Place, set[int]] = {}
    for issue in issues:
        place = _function_around(issue, edits.get(issue.path))
        faulted.setdefault(place, set()).add(issue.line)
        for related in issue.related:
            if not _lies_in(related, place):
                faulted.setdefault(related, set())
    return faulted


def _function_around(issue: Issue, edit: Edit | None) -> Place:
    if edit and edit.after and (unit := edit.after.unit_at(issue.line)):
        return Place(issue.path, unit.start, unit.end)
    return Place(issue.path, issue.line, issue.line)


def _lies_in(inner: Place, outer: Place) -> bool:
    return inner.path == outer.path and outer.start <= inner.start and inner.end <= outer.end


def _added_lines(edit: Edit, place: Place) -> set[int]:
    is_touched = any(place.start <= unit.end and unit.start <= place.end for unit in edit.touched)
    if not edit.after or not is_touched:
        return set()
    after = edit.after.source.lines[place.start - 1 : place.end]
    earlier = []
    if edit.before:
        for unit in edit.gone:
            earlier += edit.before.text_of(unit).split("\n")
    added: set[int] = set()
    for action, _, _, first, last in difflib.SequenceMatcher(None, earlier, after).get_opcodes():
        if action != "equal":
            added.update(range(place.start + first, place.start + last))
    return added


def _excerpt(source: Source, place: Place, faulted: set[int], added: set[int]) -> list[str]:
    """Number the lines, with `>` on those that are faulted and `+` on those that the commit wrote."""
    lines = masked_text(source).split("\n")
    shown = [text.paint(f"  {visible(place.path)}:{place.start}-{place.end}", text.DIM)]
    previous = place.start - 1
    for number in _lines_to_show(place._replace(end=min(place.end, len(lines))), faulted, added):
        if number > previous + 1:
            shown.append("       ...")
        pointer = ">" if number in faulted else " "
        mark = "+" if number in added else " "
        shown.append(text.code_line(f"  {pointer}{number:5} {mark} {lines[number - 1]}".rstrip(), mark))
        previous = number
    if previous < place.end:
        shown.append("       ...")
    return shown


def _lines_to_show(place: Place, faulted: set[int], added: set[int]) -> list[int]:
    """Of a long function, show the first line, then the faulted lines, then what is added or stands nearest."""
    wanted = [place.start]
    for line in sorted(faulted):
        wanted += range(line - _CONTEXT_LINES, line + _CONTEXT_LINES + 1)
    anchors = faulted or {place.start}
    for line in sorted(added, key=lambda line: min(abs(line - anchor) for anchor in anchors)):
        wanted += range(line - _CONTEXT_LINES, line + _CONTEXT_LINES + 1)
    if place.end - place.start < _LONGEST_EXCERPT or not added:
        wanted += range(place.start, place.end + 1)
    inside = [line for line in dict.fromkeys(wanted) if place.start <= line <= place.end]
    return sorted(inside[:_LONGEST_EXCERPT])
