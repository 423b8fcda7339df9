"""Tries each part of the set-up."""

from __future__ import annotations

import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from boyscout import shell
from boyscout.config import HOOK_SECONDS, Settings
from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure, endpoint
from boyscout.loop import refactorers, suites
from boyscout.loop.scratch import Snapshot, scratch_copy
from boyscout.loop.values import Rejected, Stopped, Task
from boyscout.records.cache import Cache
from boyscout.runs import installing
from boyscout.runs.session import Session
from boyscout.scope.excerpts import Excerpt
from boyscout.scope.languages import is_test, language_of
from boyscout.scope.plain import plain_outline
from boyscout.values import BoyscoutError, Source

_SAMPLE = Source("sample.py", b"def double(number):\n    return 2 * number\n")


class Line(NamedTuple):
    topic: str
    works: bool
    text: str


def diagnose(session: Session) -> Iterator[Line]:
    yield from (Line("model", False, notice) for notice in session.notices)
    trials: dict[str, Callable[[Session], str]] = {
        "settings": _settings,
        "hook": _hook,
        "judge": _judge,
        "refactorer": _refactorer,
        "tests": _tests,
    }
    for topic, trial in trials.items():
        try:
            yield Line(topic, True, trial(session))
        except (BoyscoutError, Stopped, Rejected, Exhausted, OSError) as error:
            yield Line(topic, False, str(error))


def _settings(session: Session) -> str:
    chosen = session.gate.settings._replace(deadline=None)._asdict()
    changed = [f"{name} = {value!r}" for name, value in chosen.items() if value != Settings._field_defaults[name]]
    return "; ".join(changed) or "the defaults"


def _hook(session: Session) -> str:
    config = session.repo.root / installing.CONFIG
    if not (config.is_file() and b"boyscout" in config.read_bytes() and installing.has_hook(session.repo)):
        raise Stopped(f"not set up: run `{shell.own('init')}`")
    return f"in {installing.CONFIG}, and installed in git"


def _judge(session: Session) -> str:
    judge = session.gate.model
    if not judge:
        return "built-in, with no endpoint: nothing leaves this machine"
    from boyscout.llm.client import Model

    name, started = f"{judge.model.name} at {endpoint()}", time.monotonic()
    outline = plain_outline(_SAMPLE)
    # A cached reply would say nothing of the endpoint.
    with tempfile.TemporaryDirectory(prefix="boyscout-") as folder:
        try:
            uncached = Model(judge.model.name, session.budget, Cache(Path(folder)))
            replace(judge, model=uncached).assess([(Excerpt(outline, outline.units),)])
        except ModelFailure as failure:
            raise Stopped(f"{name}: {failure}") from failure
    return f"{name} judged a sample in {time.monotonic() - started:.1f} s; the built-in judge runs too"


def _refactorer(session: Session) -> str:
    settings = session.gate.settings
    if not settings.refactor:
        return "none in the hook, since `refactor` is false"
    if not settings.refactor_command:
        return f"the model {session.gate.judge_name}" if session.gate.model else "the built-in rewrites"
    with ExitStack() as stack:
        refactorers.choose(session, Snapshot(session.repo, {}), stack).propose(Task("trial", (), (), {}))
    return f"`{settings.refactor_command}` ran in a scratch copy, with nothing to do"


def _tests(session: Session) -> str:
    with scratch_copy(Snapshot(session.repo, {}), session.budget) as scratch:
        code = [path for path in sorted(scratch.paths) if language_of(path) and not is_test(path)]
        commonest = [suffix for suffix, _ in Counter(PurePosixPath(path).suffix for path in code).most_common(1)]
        sources = [path for path in code if PurePosixPath(path).suffix in commonest]
        suite = suites.find(session.repo, scratch.root, sources, session.gate.settings.test_command)
        if not suite:
            raise Stopped("none found, so repairs are only offered: set `test_command`")
        finished = suite.run(scratch.root, session.budget.remaining())
    if finished.code != 0:
        ending = suites.gist(finished)
        raise Stopped(f"{suite.text} {'timed out' if finished.code is None else 'failed'} in a scratch copy: {ending}")
    return f"{suite.text} passed in a scratch copy in {finished.seconds:.1f} s; a hook has {HOOK_SECONDS} by default"
