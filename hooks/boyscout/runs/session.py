"""Puts together the settings, judges, records and budget of one run."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from boyscout import config, rubric
from boyscout.config import Reader, Settings
from boyscout.gate import Gate
from boyscout.git import Repo
from boyscout.judges.builtin import BuiltinJudge
from boyscout.llm.budget import NOTHING, Budget, total
from boyscout.llm.requests import endpoint
from boyscout.loop.values import Workshop
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.scope.values import Scope
from boyscout.values import Source, Usage, digest

if TYPE_CHECKING:
    from boyscout.judges.model import ModelJudge

_SECONDS_BETWEEN_CALLS = 5


@dataclass(frozen=True)
class Session(Workshop):
    notices: tuple[str, ...] = ()

    @property
    def repo(self) -> Repo:
        return self.records.repo


@contextmanager
def opened(
    records: Records, deadline: float | None = None, before: str | None = None, authority: str | None = None
) -> Iterator[Session]:
    """Conventions come from the tree `before`, and settings from the tree `authority`, or else the working one."""
    repo = records.repo
    working = config.folder_reader(repo.root)
    earlier = config.tree_reader(repo, before) if before else working
    read = config.tree_reader(repo, authority) if authority else working
    settings = config.load(read, records.cache)
    settings = settings._replace(deadline=deadline or settings.seconds)
    rubrics = rubric.load(settings.rubric, read, records.cache)
    name, notices = _model_name(settings)
    gate = Gate(settings, rubrics, records.cache, BuiltinJudge(rubrics, records.cache, repo))
    with _budget(settings, records) as budget:
        session = Session(gate, records, budget, notices)
        if name:
            session = replace(session, gate=replace(gate, model=_model_judge(name, session, read, earlier)))
        yield session
    records.cache.prune()


def _model_name(settings: Settings) -> tuple[str | None, tuple[str, ...]]:
    name = os.environ.get("BOYSCOUT_MODEL", "").strip() or settings.model
    if name and settings.endpoint and settings.endpoint.strip().rstrip("/") != endpoint():
        mismatch = f"this repository's code is meant for {settings.endpoint}, and OPENAI_BASE_URL does not name that"
        return None, (mask(f"The model was not used: {mismatch}. The built-in judge decided alone."),)
    return name, ()


def _model_judge(name: str, session: Session, read: Reader, earlier: Reader) -> ModelJudge:
    # These bring in pydantic, which a run without a model does not need.
    from boyscout.judges import briefing
    from boyscout.judges.model import ModelJudge
    from boyscout.llm.client import Model

    settings = session.gate.settings
    told = briefing.Briefing(briefing.conventions(earlier, settings.conventions), briefing.examples(read))
    model = Model(name, session.budget, session.records.cache)
    return ModelJudge(model, session.gate.rubrics, told, settings.request_size, partial(_read_related, session))


def _read_related(session: Session, scope: Scope, path: str) -> Source | None:
    if session.gate.sieve.reason_to_skip(path):
        return None
    edited = (edit.after.source for edit in scope.edits if edit.after and edit.path == path)
    source = next(edited, None) or Source(path, config.tree_reader(session.repo, scope.base)(path) or b"")
    # A secret is known by what stands around it, so the file is masked before it is cut.
    return Source(path, mask(source.text).encode())


@contextmanager
def _budget(settings: Settings, records: Records) -> Iterator[Budget]:
    """A runner splits a long list of files over several calls, one straight after another. They share the budget."""
    key = digest("runner", str(os.getppid()))
    last = records.cache.get(key) if config.under_runner() else None
    started, spent = time.time(), NOTHING
    if last and started - last["ended"] < _SECONDS_BETWEEN_CALLS:
        started, spent = last["started"], Usage(*last["spent"])
    budget = Budget(settings.budget_usd, settings.budget_tokens, settings.seconds, spent, time.time() - started)
    yield budget
    if config.under_runner():
        records.cache.put(key, {"started": started, "ended": time.time(), "spent": total(spent, budget.usage)})
