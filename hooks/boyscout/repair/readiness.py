"""The goal of `choose` for one branch: every requirement met, the tests green, and no drop."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from typing import NamedTuple

from boyscout.changes import selection
from boyscout.changes.load import load
from boyscout.git import FILE_MODES, Repo
from boyscout.judges.model import ModelJudge
from boyscout.judges.model.recheck import unticked
from boyscout.llm.progress import progress
from boyscout.redact import mask_diff
from boyscout.repair import branches, guards, refactorers
from boyscout.repair.loop import Loop, Outcome
from boyscout.repair.requirements import Brief
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.scratch import Scratch, Snapshot, scratch_copy
from boyscout.repair.task import Draft, Evaluation, Proposal, Rejected, Stopped, Task
from boyscout.session import RunContext
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.loading import outline_all
from boyscout.syntax.outline import Outline
from boyscout.values import Allowance, Finding, Issue, Source

_DIFF_REQUESTS = 5
_CONTEXT_LINES = (1000, 100, 10)
_SUITE_RUNS = 3
_MESSAGE = "Repair what the task still needed"


class Candidate(NamedTuple):
    name: str
    base: str
    tip: str


class Bench(NamedTuple):
    """What all candidates share."""

    context: RunContext
    judge: ModelJudge
    brief: Brief

    @property
    def repo(self) -> Repo:
        return self.context.records.repo

    def sendable(self, paths: Iterable[str]) -> list[str]:
        return sorted(set(filter(self.context.gate.file_filter.may_send, paths)))

    def changed(self, base: str, tip: str) -> list[str]:
        return self.sendable(entry.path for pair in self.repo.between(base, tip) for entry in pair if entry)

    def diff(self, base: str, tip: str) -> str:
        """With as much of the files as fits, since a requirement may be unmet on a line that nobody changed."""
        paths = self.changed(base, tip)
        for lines in _CONTEXT_LINES:
            command = ("--literal-pathspecs", "diff-tree", "-p", "-M", f"-U{lines}", base, tip, "--", *paths)
            text = Source("", self.repo.run(*command) if paths else b"").text
            if len(text) <= self.judge.request_size:
                break
        if len(text) > (limit := _DIFF_REQUESTS * self.judge.request_size):
            raise Stopped(f"its diff has {len(text):,} characters, past the limit of {limit:,}; see `request_size`")
        return mask_diff(text)


class Readiness:
    rounds = 2

    def __init__(self, bench: Bench, candidate: Candidate, stack: ExitStack) -> None:
        self._bench, self._candidate, self._stack = bench, candidate, stack
        self._snapshot = Snapshot(bench.repo, {}, candidate.tip)
        self._scratch = stack.enter_context(scratch_copy(self._snapshot, bench.context.budget))
        self._shown: set[str] = set()
        self.findings: dict[str, Finding] = {}
        self.allowances: tuple[Allowance, ...] = ()
        self.start = self._assess(Draft({}))

    def repair(self) -> Outcome:
        refactorer = refactorers.choose(self._bench.context, self._snapshot, self._stack)
        return Loop(self._bench.context, self, refactorer, self.start).run(self.rounds)

    def prepare(self, task: Task) -> None:
        """The tests have run already, for the first assessment."""

    def evaluate(self, task: Task, proposal: Proposal) -> Evaluation:
        return self._assess(self._guard(task, proposal))

    def commit(self, draft: Draft) -> str:
        tip = self._candidate.tip
        return branches.commit_on(self._bench.repo, tip, draft.files, _MESSAGE) if draft.files else tip

    def _assess(self, draft: Draft) -> Evaluation:
        bench, base, tip = self._bench, self._candidate.base, self.commit(draft)
        diff, changed = bench.diff(base, tip), bench.changed(base, tip)
        green, output = _test(bench, self._scratch, draft, changed)
        wanted = [Issue("", 0, "requirement", "major", text, "") for text in bench.brief.requirements]
        # A green run's output differs only in its timings, which would defeat the cache.
        tests = "The tests pass." if green else f"The tests fail:\n{output}"
        unmet = unticked(bench.judge.model, "readiness", wanted, task=bench.brief.text, diff=diff, tests=tests)
        red = [] if green else [Issue("", 0, "tests", "major", "The tests fail.", "Make them pass.")]
        drop = self._drop(base, tip)
        items = (*unmet, *red, *drop)
        context = (("the task", bench.brief.text), *([] if green else [("the tests' output", output)]))
        met = f"{len(wanted) - len(unmet)} of {len(wanted)} requirements met"
        summary = f"{met}, tests {'green' if green else 'red'}, {'a' if drop else 'no'} drop at the gate"
        task = Task(
            "repair", items, self._view(tip, changed), draft.files, context=context, follows_up=bool(draft.files)
        )
        return Evaluation(draft, task, (not items, -len(unmet) - len(red), -len(drop)), summary, done=not items)

    def _drop(self, base: str, tip: str) -> tuple[Issue, ...]:
        gate, repo = self._bench.context.gate, self._bench.repo
        decision = gate.decide(load(repo, selection.ranged(repo, base, tip), gate.file_filter))
        if decision.failure or decision.result.verdict == "unjudged":
            raise Stopped(decision.failure or decision.result.notices[0])
        self.findings.update({finding.id: finding for finding in decision.result.findings})
        self.allowances = decision.result.allowances
        return decision.result.checklist

    def _view(self, tip: str, changed: list[str]) -> tuple[Excerpt, ...]:
        """The files that the branch changed, and those that the task names."""
        repo = self._bench.repo
        files = {entry.path: entry.blob for entry in repo.entries(tip) if entry.mode in FILE_MODES}
        paths = self._bench.sendable(path for path in files if path in changed or path in self._bench.brief.text)
        blobs = repo.blobs(files[path] for path in paths)
        found = outline_all((Source(path, blobs[files[path]]) for path in paths), self._bench.context.records.cache)
        self._shown.update(paths)
        return tuple(Excerpt(each, each.units) for each in found.values() if isinstance(each, Outline))

    def _guard(self, task: Task, proposal: Proposal) -> Draft:
        for path in proposal.files:
            if guards.is_setting(path):
                raise Rejected(f"it edits {path}, which holds settings")
            is_unseen = path in self._scratch.paths and path not in self._shown
            if is_unseen and not self._bench.context.gate.settings.refactor_command:
                raise Rejected(f"it overwrites {path}, which exists and was not shown")
        guards.nothing_muted(guards.read(proposal.files, self._scratch, self._bench.context.records.cache))
        return Draft(proposal.files)


def _test(bench: Bench, scratch: Scratch, draft: Draft, sources: list[str]) -> tuple[bool, str]:
    scratch.show(draft.files)
    suite = suites.find(bench.repo, scratch.root, sources, bench.context.gate.settings.test_command)
    if not suite:
        raise Stopped("no tests were found: set `test_command`")
    with progress("running the tests"):
        finished = suite.run(scratch.root, bench.context.budget.remaining() / _SUITE_RUNS)
    return finished.code == 0, "They ran out of time." if finished.code is None else suites.ending(finished)
