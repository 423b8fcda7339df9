"""Show which judge, endpoint, refactorer and test command are in force, and try them."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from boyscout import shell
from boyscout.commands import options
from boyscout.commands.init import installing
from boyscout.config import HOOK_SECONDS, Settings
from boyscout.languages import language_of
from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure
from boyscout.records.cache import Cache
from boyscout.redact import mask
from boyscout.repair import refactorers
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.scratch import Snapshot, scratch_copy
from boyscout.repair.task import Rejected, Stopped, Task
from boyscout.reports.escaping import flowed
from boyscout.session import RunContext, open_run
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.plain import plain_outline
from boyscout.syntax.test_files import has_test_path
from boyscout.values import BoyscoutError, Source


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_deadline(parser)


def run(args: argparse.Namespace) -> int:
    with open_run(options.records_here(), deadline=args.deadline) as context:
        for topic, works, text in diagnose(context):
            print(f"{'ok' if works else 'PROBLEM':8}{topic:12}{flowed(mask(text))}", flush=True)
    return 0


_SAMPLE = Source("sample.py", b"def double(number):\n    return 2 * number\n")


class Line(NamedTuple):
    topic: str
    works: bool
    text: str


def diagnose(context: RunContext) -> Iterator[Line]:
    yield from (Line("model", False, notice) for notice in context.notices)
    trials: dict[str, Callable[[RunContext], str]] = {
        "settings": _settings,
        "hook": _hook,
        "judge": _judge,
        "refactorer": _refactorer,
        "tests": _tests,
    }
    for topic, trial in trials.items():
        try:
            yield Line(topic, True, trial(context))
        except (BoyscoutError, Stopped, Rejected, Exhausted, OSError) as error:
            yield Line(topic, False, str(error))


def _settings(context: RunContext) -> str:
    chosen = context.gate.settings._replace(deadline=None)._asdict()
    changed = [f"{name} = {value!r}" for name, value in chosen.items() if value != Settings._field_defaults[name]]
    return "; ".join(changed) or "the defaults"


def _hook(context: RunContext) -> str:
    config = context.repo.root / installing.CONFIG
    if not (config.is_file() and b"boyscout" in config.read_bytes() and installing.has_hook(context.repo)):
        raise Stopped(f"not set up: run `{shell.own('init')}`")
    return f"in {installing.CONFIG}, and installed in git"


def _judge(context: RunContext) -> str:
    judge = context.gate.model
    if not judge:
        return "built-in, with no endpoint: nothing leaves this machine"
    from boyscout.judges.model.scoring import assess
    from boyscout.llm.client import Model

    effort = context.settings.reasoning_effort
    name, started = f"{judge.model.name} at {judge.model.location}", time.monotonic()
    outline = plain_outline(_SAMPLE)
    # A cached reply would say nothing of the endpoint.
    with tempfile.TemporaryDirectory(prefix="boyscout-") as folder:
        try:
            with closing(Model(judge.model.name, context.budget, Cache(Path(folder)), effort)) as uncached:
                assess(replace(judge, model=uncached), (Excerpt(outline, outline.units),))
        except ModelFailure as failure:
            raise Stopped(f"{name}: {failure}") from failure
    return f"{name} judged a sample in {time.monotonic() - started:.1f} s; the built-in judge runs too"


def _refactorer(context: RunContext) -> str:
    settings = context.gate.settings
    if not settings.refactor:
        return "none in the hook, since `refactor` is false"
    if not settings.refactor_command:
        return f"the model {context.gate.judge_name}" if context.gate.model else "the built-in rewrites"
    with ExitStack() as stack:
        refactorers.choose(context, Snapshot(context.repo, {}), stack).propose(Task("trial", (), (), {}))
    return f"`{settings.refactor_command}` ran in a scratch copy, with nothing to do"


def _tests(context: RunContext) -> str:
    with scratch_copy(Snapshot(context.repo, {}), context.budget) as scratch:
        code = [path for path in sorted(scratch.paths) if language_of(path) and not has_test_path(path)]
        commonest = [suffix for suffix, _ in Counter(PurePosixPath(path).suffix for path in code).most_common(1)]
        sources = [path for path in code if PurePosixPath(path).suffix in commonest]
        suite = suites.find(context.repo, scratch.root, sources, context.gate.settings.test_command)
        if not suite:
            raise Stopped("none found, so repairs are only offered: set `test_command`")
        finished = suite.run(scratch.root, context.budget.remaining())
    if finished.code != 0:
        ending = suites.gist(finished)
        raise Stopped(f"{suite.text} {'timed out' if finished.code is None else 'failed'} in a scratch copy: {ending}")
    return f"{suite.text} passed in a scratch copy in {finished.seconds:.1f} s; a hook has {HOOK_SECONDS} by default"
