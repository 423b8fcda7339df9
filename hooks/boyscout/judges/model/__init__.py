"""The blind model judge."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from boyscout.changes.scope import Scope
from boyscout.judges.model.briefing import Briefing
from boyscout.llm.budget import Budget
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics
from boyscout.values import Place, Source

if TYPE_CHECKING:
    from boyscout.judges.model.views import View
    from boyscout.llm.client import Model


@dataclass(frozen=True, eq=False, repr=False)
class ModelJudge:
    """What `scoring`, `comparing` and `recheck` need in order to ask the model."""

    model: Model
    budget: Budget
    cache: Cache
    rubrics: Rubrics
    briefing: Briefing
    request_size: int
    read_related: Callable[[Scope, str], Source | None]
    """Reads a file that an issue refers to, with its secrets masked. None if it must not be sent."""

    def excerpts(self, scope: Scope, places: Iterable[Place], shown: View = ()) -> Sequence[tuple[str, str]]:
        """The path and code of each place that may be sent, and that a view does not show already."""
        found = []
        for path, start, end in sorted(set(places)):
            units = [unit for excerpt in shown if excerpt.path == path for unit in excerpt.units]
            if any(unit.start <= start <= unit.end for unit in units):
                continue
            if source := self.read_related(scope, path):
                found.append((path, source.excerpt(start, end)))
        return found
