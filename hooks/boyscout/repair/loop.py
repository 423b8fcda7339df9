"""The loop: propose, guard, review, and keep the best."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from boyscout.git import GitError
from boyscout.llm.budget import Exhausted
from boyscout.llm.progress import progress
from boyscout.llm.requests import ModelFailure
from boyscout.redact import mask
from boyscout.repair.task import Draft, Evaluation, Proposal, Refactorer, Rejected, Stopped, Task
from boyscout.session import RunContext
from boyscout.values import Finding, Scores, digest

_PLATEAU = 2

Guard = Callable[[Task, Proposal], Draft]


class Goal(Protocol):
    rounds: int

    def review(self, draft: Draft, previous: Evaluation) -> Evaluation: ...


class Round(NamedTuple):
    number: int
    summary: str
    scores: Scores | None = None


class Outcome(NamedTuple):
    best: Evaluation
    rounds: tuple[Round, ...] = ()
    findings: tuple[Finding, ...] = ()
    ended: str = ""
    """Why it ended short of the goal."""
    interrupted: bool = False
    """Whether that was a matter of time, money or surroundings, so that another try may do better."""
    unreviewed: Draft | None = None
    """One that had passed the guards when the judge was cut short."""


class Loop:
    def __init__(self, context: RunContext, goal: Goal, start: Evaluation) -> None:
        self._context = context
        self._goal = goal
        self._best = self._current = start
        self._rounds: list[Round] = []
        self._findings: list[Finding] = []
        self._tried = {_fingerprint(start.draft)}
        self._rejection = ""
        self._last_gain = 0
        self._unreviewed: Draft | None = None

    def run(self, prepare: Callable[[], tuple[Refactorer, Guard]]) -> Outcome:
        """`prepare` is called here so that whatever stops it is reported like any other stop."""
        try:
            ended, interrupted = self._play(*prepare()), False
        except (Stopped, Exhausted, ModelFailure, GitError, OSError) as error:
            ended, interrupted = mask(str(error)), True
        if ended:
            self._context.records.note("round", "stopped", ended)
        return Outcome(self._best, tuple(self._rounds), tuple(self._findings), ended, interrupted, self._unreviewed)

    def _play(self, refactorer: Refactorer, guard: Guard) -> str:
        for number in range(1, self._goal.rounds + 1):
            self._context.budget.check_deadline()
            findings = (*self._current.task.findings, *self._findings)
            task = self._current.task._replace(number=number, rejection=self._rejection, findings=findings)
            if not refactorer.can_help(task):
                return "no built-in rewrite fits what is left"
            try:
                with progress(f"refactoring, round {number}"):
                    self._attempt(task, refactorer.propose(task), guard)
            except Rejected as rejection:
                self._rejection = mask(str(rejection))
                self._log(Round(number, "undone: " + self._rejection.partition("\n")[0]), "rejected")
            if self._current.done or self._current.stuck:
                return self._current.stuck
            if number - self._last_gain >= _PLATEAU and number < self._goal.rounds:
                return f"{_PLATEAU} rounds in a row brought no gain"
        return f"round {self._goal.rounds} was the last"

    def _attempt(self, task: Task, proposal: Proposal, guard: Guard) -> None:
        self._findings += proposal.findings
        fingerprint = _fingerprint(proposal)
        is_idle = fingerprint == _fingerprint(self._current.draft)
        if is_idle and proposal.findings and task.goal == "climb":
            bug = proposal.findings[0]
            stuck = f"the refactorer can go no further without changing behaviour, and suspects a bug in {bug.path}"
            self._current = self._current._replace(stuck=stuck)
        elif fingerprint in self._tried:
            raise Rejected("it changes nothing" if is_idle else "it repeats an earlier version")
        else:
            self._tried.add(fingerprint)
            self._advance(task.number, guard(task, proposal))

    def _advance(self, number: int, draft: Draft) -> None:
        self._unreviewed = draft
        self._current = self._goal.review(draft, self._current)
        self._rejection, self._unreviewed = "", None
        self._log(Round(number, self._current.summary, self._current.lowest), "accepted")
        if self._current.rank > self._best.rank:
            self._best, self._last_gain = self._current, number

    def _log(self, played: Round, verdict: str) -> None:
        self._rounds.append(played)
        self._context.records.note("round", verdict, played.summary, number=played.number, scores=played.scores)


def _fingerprint(version: Draft | Proposal) -> str:
    return digest(*(part for item in sorted(version.files.items()) for part in item))
