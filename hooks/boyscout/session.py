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
from boyscout.changes.scope import Scope
from boyscout.config import Reader, Settings
from boyscout.gate import Gate
from boyscout.git import Repo
from boyscout.judges.builtin import BuiltinJudge
from boyscout.llm.budget import NOTHING, Budget, total
from boyscout.llm.requests import endpoint
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.syntax.secrets import masked_text
from boyscout.values import Source, Usage, digest

if TYPE_CHECKING:
    from boyscout.judges.model import ModelJudge
    from boyscout.llm.client import Model

_SECONDS_BETWEEN_CALLS = 5


@dataclass(frozen=True)
class RunContext:
    gate: Gate
    records: Records
    budget: Budget
    model: Model | None = None
    conventions: str = ""
    """The project's written style guide, where a model is in force."""
    notices: tuple[str, ...] = ()

    @property
    def repo(self) -> Repo:
        return self.records.repo

    @property
    def settings(self) -> Settings:
        return self.gate.settings


@contextmanager
def open_run(
    records: Records, deadline: float | None = None, before: str | None = None, authority: str | None = None
) -> Iterator[RunContext]:
    """Conventions come from the tree `before`, and settings from the tree `authority`, or else the working one."""
    repo = records.repo
    working = config.folder_reader(repo.root)
    earlier = config.tree_reader(repo, before) if before else working
    read = config.tree_reader(repo, authority) if authority else working
    settings = config.load(read, records.cache)
    settings = settings._replace(deadline=deadline or settings.seconds)
    rubrics = replace(rubric.load(settings.rubric, read, records.cache), ignore=settings.ignore)
    name, notices = _model_name(settings)
    gate = Gate(settings, rubrics, records.cache, BuiltinJudge(rubrics, records.cache, repo))
    with _budget(settings, records) as budget:
        context = RunContext(gate, records, budget, notices=notices)
        if name:
            judge = _model_judge(name, context, read, earlier)
            gate = replace(gate, model=judge)
            context = replace(context, gate=gate, model=judge.model, conventions=judge.briefing.conventions)
        yield context
    records.cache.prune()


def _model_name(settings: Settings) -> tuple[str | None, tuple[str, ...]]:
    name = os.environ.get("BOYSCOUT_MODEL", "").strip() or settings.model
    if name and settings.endpoint and settings.endpoint.strip().rstrip("/") != endpoint():
        mismatch = f"this repository's code is meant for {settings.endpoint}, and OPENAI_BASE_URL does not name that"
        return None, (mask(f"The model was not used: {mismatch}. The built-in judge decided alone."),)
    return name, ()


def _model_judge(name: str, context: RunContext, read: Reader, earlier: Reader) -> ModelJudge:
    # These bring in pydantic, which a run without a model does not need.
    from boyscout.judges.model import ModelJudge, briefing
    from boyscout.llm.client import Model

    settings = context.gate.settings
    told = briefing.Briefing(briefing.conventions(earlier, settings.conventions), briefing.examples(read))
    model = Model(name, context.budget, context.records.cache)
    return ModelJudge(model, context.gate.rubrics, told, settings.request_size, partial(_read_related, context))


def _read_related(context: RunContext, scope: Scope, path: str) -> Source | None:
    if context.gate.file_filter.reason_to_skip(path):
        return None
    edited = (edit.after.source for edit in scope.edits if edit.after and edit.path == path)
    source = next(edited, None) or Source(path, config.tree_reader(context.repo, scope.base)(path) or b"")
    # A secret is known by what stands around it, so the file is masked before it is cut.
    return Source(path, masked_text(source).encode())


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
