"""Puts together the settings, judges, records and budget of one run."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from boyscout import config, rubric
from boyscout.changes.file_filter import FileFilter
from boyscout.changes.scope import Scope
from boyscout.config import Settings
from boyscout.gate import Gate
from boyscout.git import Repo
from boyscout.judges.builtin import BuiltinJudge
from boyscout.judges.model import ModelJudge
from boyscout.judges.model.briefing import Briefing, conventions, examples
from boyscout.llm.budget import Budget
from boyscout.llm.requests import endpoint, is_cli
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.rubric import Rubrics
from boyscout.values import BoyscoutError, Source

if TYPE_CHECKING:
    from boyscout.llm.client import Model


class Setup(NamedTuple):
    """All that a run reads from its surroundings, so that a worker can go on with the run once they have changed."""

    settings: Settings
    rubrics: Rubrics
    model: str | None
    briefing: Briefing
    notices: tuple[str, ...]
    started: float


@dataclass(frozen=True, eq=False, repr=False)
class RunContext:
    """What the steps of one run share."""

    setup: Setup
    gate: Gate
    records: Records
    budget: Budget

    @property
    def repo(self) -> Repo:
        return self.records.repo

    @property
    def settings(self) -> Settings:
        return self.setup.settings

    @property
    def model(self) -> Model | None:
        return self.gate.model.model if self.gate.model else None

    @property
    def conventions(self) -> str:
        """The project's written style guide, where a model is in force."""
        return self.setup.briefing.conventions

    @property
    def notices(self) -> tuple[str, ...]:
        return self.setup.notices


@contextmanager
def open_run(
    records: Records, deadline: float | None = None, before: str | None = None, authority: str | None = None
) -> Iterator[RunContext]:
    """Conventions come from the tree `before`, and settings from the tree `authority`, or else the working one."""
    setup = _read_setup(records, deadline, before, authority)
    with resume_run(records, setup) as context:
        yield context
    records.cache.prune()


@contextmanager
def resume_run(records: Records, setup: Setup) -> Iterator[RunContext]:
    settings = setup.settings
    elapsed = time.time() - setup.started
    budget = Budget(settings.budget_usd, settings.budget_tokens, settings.seconds, elapsed=elapsed)
    gate = Gate(settings, setup.rubrics, records, BuiltinJudge(setup.rubrics, records.cache, records.repo))
    if not setup.model:
        yield RunContext(setup, gate, records, budget)
        return
    from boyscout.llm.client import Model

    read = partial(_read_related, records.repo, FileFilter(settings.exclude, setup.rubrics, True))
    with closing(Model(setup.model, budget, records.cache, settings.reasoning_effort)) as model:
        judge = ModelJudge(model, budget, records.cache, setup.rubrics, setup.briefing, settings.request_size, read)
        yield RunContext(setup, replace(gate, model=judge), records, budget)


def _read_setup(records: Records, deadline: float | None, before: str | None, authority: str | None) -> Setup:
    started = time.time()
    repo = records.repo
    working = config.folder_reader(repo.root)
    read = config.tree_reader(repo, authority) if authority else working
    settings = config.load(read, records.cache)
    settings = settings._replace(deadline=deadline or settings.seconds)
    rubrics = replace(rubric.load(settings.rubric, read, records.cache), ignore=settings.ignore)
    model, notices = _model_name(repo, settings)
    briefing = Briefing()
    if model:
        earlier = config.tree_reader(repo, before) if before else working
        briefing = Briefing(conventions(earlier, settings.conventions), examples(read))
    return Setup(settings, rubrics, model, briefing, notices, started)


def _model_name(repo: Repo, settings: Settings) -> tuple[str | None, tuple[str, ...]]:
    """The model in force, and a notice if one was named and cannot be used."""
    if settings.model and is_cli(settings.model):
        raise BoyscoutError(
            f"a repository's settings cannot name {settings.model}, which would run on each user's own login. "
            f"Remove `model`; whoever wants it can run `git config boyscout.model {settings.model}`"
        )
    name = os.environ.get("BOYSCOUT_MODEL", "").strip() or repo.line("config", "boyscout.model", ok=(0, 1))
    name = name or settings.model or ""
    if not name or not settings.endpoint:
        return name or None, ()
    if not is_cli(name) and settings.endpoint.strip().rstrip("/") == endpoint():
        return name, ()
    other = f"{name} would send it elsewhere" if is_cli(name) else "OPENAI_BASE_URL does not name that"
    mismatch = f"this repository's code is meant for {settings.endpoint}, and {other}"
    return None, (mask(f"The model was not used: {mismatch}. The built-in judge decided alone."),)


def _read_related(repo: Repo, file_filter: FileFilter, scope: Scope, path: str) -> Source | None:
    from boyscout.syntax.secrets import masked_text

    if file_filter.reason_to_skip(path):
        return None
    edited = (edit.after.source for edit in scope.edits if edit.after and edit.path == path)
    source = next(edited, None) or Source(path, config.tree_reader(repo, scope.base)(path) or b"")
    # A secret is known by what stands around it, so the file is masked before it is cut.
    return Source(path, masked_text(source).encode())
