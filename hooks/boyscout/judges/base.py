"""What the gate asks of a judge."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from boyscout.changes.matching import Edit
from boyscout.changes.scope import Scope
from boyscout.values import Issue, Judgment


class Review(NamedTuple):
    """One file's two sides, each judged on its own: the touched code, or all of it where the scope is whole."""

    edit: Edit
    before: Judgment | None
    """None for a new file that holds no moved code."""
    after: Judgment


class Judge(Protocol):
    def score(self, scope: Scope) -> list[Review]:
        """Review each judged edit that this judge can read. Issues that the change brought are marked as new."""

    def confirm(self, scope: Scope, suspects: Sequence[Issue]) -> list[Issue]:
        """Those of the suspects that make the change a drop."""
