"""The loop: propose, check, review, and keep the best."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from boyscout.git import GitError
from boyscout.llm.budget import Exhausted
from boyscout.llm.progress import progress
from boyscout.llm.requests import ModelFailure
from boyscout.repair.task import Draft, Evaluation, Proposal, Refactorer, Rejected, Stopped, Task
from boyscout.session import RunContext
from boyscout.syntax.secrets import masked_quote
from boyscout.values import Finding, Scores, digest

_PLATEAU = 2


class Goal(Protocol):
    def prepare(self, task: Task) -> None:
        """Do what has to be done before the first proposal. Raises Stopped if none could be checked."""

    def evaluate(self, task: Task, proposal: Proposal) -> Evaluation:
        """Say how far a proposal has come. Raises Rejected if it breaks a rule."""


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
    """One that had passed the guards and the tests when the judge was cut short."""


class Loop:
    def __init__(self, context: RunContext, goal: Goal, refactorer: Refactorer, start: Evaluation) -> None:
        self._context = context
        self._goal = goal
        self._refactorer = refactorer
        self._best = self._current = start
        self._sources = [excerpt.outline.source for excerpt in start.task.view]
        self._rounds: list[Round] = []
        self._findings: list[Finding] = []
        self._tried = {_fingerprint(start.draft)}
        self._rejection = ""
        self._last_gain = 0

    def run(self, rounds: int) -> Outcome:
        try:
            ended, interrupted = self._play(rounds), self._best.draft.was_cut_short
        except (Stopped, Exhausted, ModelFailure, GitError, OSError) as error:
            ended, interrupted = masked_quote(str(error), self._sources), True
        if ended:
            self._context.records.note("round", "stopped", ended)
        return Outcome(self._best, tuple(self._rounds), tuple(self._findings), ended, interrupted)

    def _play(self, rounds: int) -> str:
        """Return why the loop ended, unless it reached the goal."""
        self._refactorer.begin(self._current.task)
        self._goal.prepare(self._current.task)
        for number in range(1, rounds + 1):
            self._context.budget.check_deadline()
            findings = (*self._current.task.findings, *self._findings)
            task = self._current.task._replace(number=number, rejection=self._rejection, findings=findings)
            if not self._refactorer.can_help(task):
                return "no built-in rewrite fits what is left"
            try:
                with progress(f"refactoring, round {number}"):
                    self._attempt(task, self._refactorer.propose(task))
            except Rejected as rejection:
                self._rejection = masked_quote(str(rejection), self._sources)
                self._log(Round(number, "undone: " + self._rejection.partition("\n")[0]), "rejected")
            if self._current.done or self._current.stuck:
                return self._current.stuck
            if number - self._last_gain >= _PLATEAU and number < rounds:
                return f"{_PLATEAU} rounds in a row brought no gain"
        return f"round {rounds} was the last"

    def _attempt(self, task: Task, proposal: Proposal) -> None:
        self._findings += proposal.findings
        fingerprint = _fingerprint(proposal)
        is_idle = fingerprint == _fingerprint(self._current.draft)
        if is_idle and proposal.findings:
            path = proposal.findings[0].path
            stuck = f"the refactorer can go no further without changing behaviour, and suspects a bug in {path}"
            self._current = self._current._replace(stuck=stuck)
            return
        if is_idle and proposal.declined and not task.files:
            stuck = "the refactorer finds that it would take a change of behaviour, or of code beyond this change"
            self._current = self._current._replace(stuck=stuck)
            return
        if is_idle and not proposal.declined:
            raise Rejected("it changes nothing")
        if fingerprint in self._tried and not is_idle:
            raise Rejected("it repeats an earlier version")
        self._tried.add(fingerprint)
        self._current = self._goal.evaluate(task._replace(declined=(*task.declined, *proposal.declined)), proposal)
        self._rejection = ""
        self._log(Round(task.number, self._current.summary, self._current.lowest), "accepted")
        if self._current.rank > self._best.rank:
            self._best, self._last_gain = self._current, task.number

    def _log(self, played: Round, verdict: str) -> None:
        self._rounds.append(played)
        self._context.records.note("round", verdict, played.summary, number=played.number, scores=played.scores)


def _fingerprint(version: Draft | Proposal) -> str:
    return digest(*(part for item in sorted(version.files.items()) for part in item))
