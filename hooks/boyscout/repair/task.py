"""What the loop's parts hand to each other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from boyscout.rubric import lowest
from boyscout.syntax.excerpts import Excerpt
from boyscout.values import Finding, Issue, Scores, Screenshot, Source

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
    """The names that the change brought. Nobody relies on those yet, so they and their parameters may change."""
    loose_parameters: Mapping[str, tuple[str, ...]] = {}
    """Of older functions, the parameters that the change added or left unused, and that may go again."""
    touched_tests: tuple[str, ...] = ()
    """The tests that the change added or edited, each as `path::name`."""
    earlier: Mapping[str, Source] = {}
    """For each file, the version that git holds from before the change."""
    declined: tuple[Issue, ...] = ()
    """The items that the refactorer says cannot be mended within the rules."""
    may_add_files: bool = False
    follows_up: bool = False
    """Whether the items are what an earlier round left open, and not a fresh judgment."""
    screenshots: tuple[Screenshot, ...] = ()
    """How the page looks as it stands, where the task is about that."""


class Proposal(NamedTuple):
    files: Files
    findings: tuple[Finding, ...] = ()
    declined: tuple[Issue, ...] = ()


class Refactorer(Protocol):
    def can_help(self, task: Task) -> bool:
        """False spares the author a run of the tests."""

    def begin(self, task: Task) -> None:
        """Start on a task while the tests run, if that can be done without waiting."""

    def propose(self, task: Task) -> Proposal: ...


class Draft(NamedTuple):
    """A proposal that has passed the guards."""

    files: Files
    unproved: str = ""
    """Why tests have not proved it, if they have not."""
    tests: tuple[str, ...] = ()
    """The tests that passed before and after it."""
    left_out: tuple[str, ...] = ()
    """The tests that fail without it, and never reach the code."""
    was_cut_short: bool = False
    """Whether the proof ran out of time or lost its model, so that another try may finish it."""
    is_restyled: bool = False
    """Whether it changes how a page looks, and was rendered and judged again."""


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
    for_the_author: tuple[Issue, ...] = ()
    """The issues that no refactor in scope can mend, and that so are no part of the task."""

    @property
    def lowest(self) -> Scores:
        return lowest(self.scores.values())
