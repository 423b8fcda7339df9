"""What the loop's parts hand to each other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from boyscout.rubric import lowest
from boyscout.syntax.excerpts import Excerpt
from boyscout.values import Finding, Issue, Scores

Files = Mapping[str, bytes]
"""The files that differ from the judged tree, with their content."""


class Rejected(Exception):
    """A guard refused a proposal. The message tells the refactorer, and the author, why."""


class Stopped(Exception):
    """The loop cannot go on. Unlike a rejection, this says nothing about the code, so it is never remembered."""


class Task(NamedTuple):
    """What a refactorer is asked to do in one round."""

    goal: str
    """The name of its instructions in `templates/prompts/`."""
    items: tuple[Issue, ...]
    view: tuple[Excerpt, ...]
    """The code that it may edit, as it stands."""
    files: Files
    findings: tuple[Finding, ...] = ()
    context: tuple[tuple[str, str], ...] = ()
    """Titled text to read but not edit."""
    number: int = 1
    rejection: str = ""
    """Why its last proposal was undone."""
    unsettled: tuple[str, ...] = ()
    """Functions that the change brought, and whose name or parameters are at fault. Nobody relies on those yet."""


class Proposal(NamedTuple):
    files: Files
    findings: tuple[Finding, ...] = ()


class Refactorer(Protocol):
    def can_help(self, task: Task) -> bool:
        """False spares the author a run of the tests."""

    def propose(self, task: Task) -> Proposal: ...


class Draft(NamedTuple):
    """A proposal that has passed the guards."""

    files: Files
    unproved: str = ""
    """Why tests have not proved it, if they have not."""


class Evaluation(NamedTuple):
    """How far a draft has come."""

    draft: Draft
    task: Task
    """What is left to do."""
    rank: tuple[int, ...]
    """Higher is better."""
    summary: str
    done: bool = False
    scores: Mapping[str, Scores] = {}
    """Of each file, where the goal is a score."""
    stuck: str = ""
    """Why another round would not help."""

    @property
    def lowest(self) -> Scores:
        return lowest(self.scores.values())
