"""The goal of `choose` for one branch: every requirement met, the tests green, and no drop."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from typing import NamedTuple

from boyscout.changes import selection
from boyscout.changes.load import load
from boyscout.git import FILE_MODES, Repo
from boyscout.judges.model.recheck import unticked
from boyscout.llm.client import Model
from boyscout.llm.progress import progress
from boyscout.repair import branches, guards, refactorers
from boyscout.repair.loop import Loop, Outcome
from boyscout.repair.rendering import with_renderer
from boyscout.repair.requirements import Brief
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.scratch import Scratch, Snapshot, scratch_copy
from boyscout.repair.task import Draft, Evaluation, Proposal, Rejected, Stopped, Task
from boyscout.session import RunContext
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.loading import outline_all
from boyscout.syntax.outline import Outline
from boyscout.syntax.secrets import masked_diff
from boyscout.values import Allowance, Finding, Issue, Source

_DIFF_REQUESTS = 5
_CONTEXT_LINES = (1000, 100, 10)
_SUITE_RUNS = 3
_ROUNDS = 2
_MESSAGE = "Repair what the task still needed"


class Candidate(NamedTuple):
    name: str
    base: str
    tip: str


class Contest(NamedTuple):
    """What all candidates share: the task, and the run that judges them."""

    context: RunContext
    model: Model
    brief: Brief

    @property
    def repo(self) -> Repo:
        return self.context.repo

    def sendable(self, paths: Iterable[str]) -> list[str]:
        return sorted(set(filter(self.context.gate.file_filter.may_send, paths)))

    def changed(self, base: str, tip: str) -> list[str]:
        return self.sendable(entry.path for pair in self.repo.between(base, tip) for entry in pair if entry)

    def diff(self, base: str, tip: str) -> str:
        """With as much of the files as fits, since a requirement may be unmet on a line that nobody changed."""
        paths, request_size = self.changed(base, tip), self.context.settings.request_size
        for lines in _CONTEXT_LINES:
            command = ("--literal-pathspecs", "diff-tree", "-p", "-M", f"-U{lines}", base, tip, "--", *paths)
            text = Source("", self.repo.run(*command) if paths else b"").text
            if len(text) <= request_size:
                break
        if len(text) > (limit := _DIFF_REQUESTS * request_size):
            raise Stopped(f"its diff has {len(text):,} characters, past the limit of {limit:,}; see `request_size`")
        names = [f"{commit}:{path}" for commit in (base, tip) for path in paths]
        return masked_diff(
            text, [Source(name.partition(":")[2], data) for name, data in self.repo.blobs(names).items()]
        )


class Readiness:
    def __init__(self, contest: Contest, candidate: Candidate, stack: ExitStack) -> None:
        self._contest, self._candidate, self._stack = contest, candidate, stack
        self._snapshot = Snapshot(contest.repo, {}, candidate.tip)
        self._scratch = stack.enter_context(scratch_copy(self._snapshot, contest.context.budget))
        self._shown: set[str] = set()
        self.findings: dict[str, Finding] = {}
        self.allowances: tuple[Allowance, ...] = ()
        self.start = self._assess(Draft({}))

    def repair(self) -> Outcome:
        if self.start.done:
            return Outcome(self.start)
        refactorer = refactorers.choose(self._contest.context, self._snapshot, self._stack)
        return Loop(self._contest.context, self, refactorer, self.start).run(_ROUNDS)

    def prepare(self, task: Task) -> None:
        """The tests have run already, for the first assessment."""

    def evaluate(self, task: Task, proposal: Proposal) -> Evaluation:
        return self._assess(self._guard(proposal))

    def commit(self, draft: Draft) -> str:
        tip = self._candidate.tip
        return branches.commit_on(self._contest.repo, tip, draft.files, _MESSAGE) if draft.files else tip

    def _assess(self, draft: Draft) -> Evaluation:
        contest, base, tip = self._contest, self._candidate.base, self.commit(draft)
        diff, changed = contest.diff(base, tip), contest.changed(base, tip)
        green, output = _test(contest, self._scratch, draft, changed)
        wanted = [Issue("", 0, "requirement", "major", text, "") for text in contest.brief.requirements]
        context = [("the task", contest.brief.text)]
        # A green run's output differs only in its timings, which would defeat the cache.
        tests, red = "The tests pass.", []
        if not green:
            tests = f"The tests fail:\n{output}"
            red.append(Issue("", 0, "tests", "major", "The tests fail.", "Make them pass."))
            context.append(("the tests' output", output))
        unmet = unticked(contest.model, "readiness", wanted, task=contest.brief.text, diff=diff, tests=tests)
        drop = self._drop(base, tip)
        items = (*unmet, *red, *drop)
        met = f"{len(wanted) - len(unmet)} of {len(wanted)} requirements met"
        summary = f"{met}, tests {'green' if green else 'red'}, {'a' if drop else 'no'} drop at the gate"
        task = Task(
            "repair", items, self._view(tip, changed), draft.files, context=tuple(context), follows_up=bool(draft.files)
        )
        return Evaluation(draft, task, (not items, -len(unmet) - len(red), -len(drop)), summary, done=not items)

    def _drop(self, base: str, tip: str) -> tuple[Issue, ...]:
        gate, repo = self._contest.context.gate, self._contest.repo
        changes = load(repo, selection.ranged(repo, base, tip), gate.file_filter)
        decision = with_renderer(self._contest.context, (page.path for page in changes.pages)).gate.decide(changes)
        if decision.failure or decision.result.verdict == "unjudged":
            raise Stopped(decision.failure or decision.result.notices[0])
        self.findings.update({finding.id: finding for finding in decision.result.findings})
        self.allowances = decision.result.allowances
        return decision.result.checklist

    def _view(self, tip: str, changed: list[str]) -> tuple[Excerpt, ...]:
        """The files that the branch changed, and those that the task names."""
        repo = self._contest.repo
        files = {entry.path: entry.blob for entry in repo.entries(tip) if entry.mode in FILE_MODES}
        paths = self._contest.sendable(path for path in files if path in changed or path in self._contest.brief.text)
        blobs = repo.blobs(files[path] for path in paths)
        found = outline_all((Source(path, blobs[files[path]]) for path in paths), self._contest.context.records.cache)
        self._shown.update(paths)
        return tuple(Excerpt(each, each.units) for each in found.values() if isinstance(each, Outline))

    def _guard(self, proposal: Proposal) -> Draft:
        for path in proposal.files:
            if guards.is_setting(path):
                raise Rejected(f"it edits {path}, which holds settings")
            is_unseen = path in self._scratch.paths and path not in self._shown
            if is_unseen and not self._contest.context.settings.refactor_command:
                raise Rejected(f"it overwrites {path}, which exists and was not shown")
        guards.nothing_muted(guards.read(proposal.files, self._scratch, self._contest.context.records.cache))
        return Draft(proposal.files)


def _test(contest: Contest, scratch: Scratch, draft: Draft, sources: list[str]) -> tuple[bool, str]:
    scratch.show(draft.files)
    suite = suites.find(contest.repo, scratch.root, sources, contest.context.settings.test_command)
    if not suite:
        raise Stopped("no tests were found: set `test_command`")
    with progress("running the tests"):
        finished = suite.run(scratch.root, contest.context.budget.remaining() / _SUITE_RUNS)
    return finished.code == 0, "They ran out of time." if finished.code is None else suites.ending(finished)
