"""Show which judge, endpoint, refactorer and test command are in force, and try them."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from boyscout import shell
from boyscout.commands import options
from boyscout.commands.init import agent_tip, managers
from boyscout.config import HOOK_SECONDS, Settings
from boyscout.languages import language_of
from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure
from boyscout.records.cache import Cache
from boyscout.redact import mask
from boyscout.repair import refactorers
from boyscout.repair.rendering import ScratchRenderer
from boyscout.repair.sandbox import suites
from boyscout.repair.sandbox.scratch import Snapshot, scratch_copy
from boyscout.repair.task import Rejected, Stopped, Task
from boyscout.reports.escaping import flowed
from boyscout.session import RunContext, open_run
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.plain import plain_outline
from boyscout.syntax.test_files import has_test_path
from boyscout.values import BoyscoutError, RenderFailure, Source

_SAMPLE = Source("sample.py", b"def double(number):\n    return 2 * number\n")


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_deadline(parser)


def run(args: argparse.Namespace) -> int:
    with open_run(options.records_here(), deadline=args.deadline) as context:
        for notice in context.notices:
            _print("PROBLEM", "model", notice)
        for topic, trial in (("settings", _settings), ("hook", _hook), ("judge", _judge), ("refactorer", _refactorer)):
            with _reporting_problems(topic):
                _print("ok", topic, trial(context))
        with _reporting_problems("tests"):
            _try_tests(context)
        if context.settings.render_command:
            with _reporting_problems("render"):
                _print("ok", "render", _render(context))
        if tip := agent_tip(context):
            _print("ok", "agent", " ".join(line.strip() for line in tip))
    return 0


@contextmanager
def _reporting_problems(topic: str) -> Iterator[None]:
    try:
        yield
    except (BoyscoutError, Stopped, Rejected, Exhausted, RenderFailure, OSError) as error:
        _print("PROBLEM", topic, str(error))


def _render(context: RunContext) -> str:
    if not context.gate.rubrics.has_pages:
        raise BoyscoutError('`render_command` is never run: add "ui" to the setting `rubric`')
    first, second = (ScratchRenderer(context, (), with_working_files=True)(None, {}) for _ in range(2))
    if first != second:
        raise BoyscoutError("two renders of the same files differ: keep clocks, animations and random data out of them")
    return f"`render_command` saved {', '.join(screenshot.name for screenshot in first)}, the same twice"


def _print(status: str, topic: str, text: str) -> None:
    print(f"{status:8}{topic:12}{flowed(mask(text))}", flush=True)


def _settings(context: RunContext) -> str:
    chosen = context.settings._replace(deadline=None)._asdict()
    changed = [f"{name} = {value!r}" for name, value in chosen.items() if value != Settings._field_defaults[name]]
    return "; ".join(changed) or "the defaults"


def _hook(context: RunContext) -> str:
    found = []
    for command in ("commit", "push"):
        if file := managers.Hook.find(context.repo, f"pre-{command}").file_with_boyscout():
            found.append(f"on `git {command}`, through {shell.shown(file, context.repo.root)}")
    if not found:
        raise Stopped(f"not set up: run `{shell.own('init')}`")
    return f"runs {' and '.join(found)}"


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


def _try_tests(context: RunContext) -> None:
    with scratch_copy(Snapshot(context.repo, {}), context.budget) as scratch:
        found = _suites(context, scratch.root, scratch.paths)
        if not found:
            raise Stopped("none found, so repairs are only offered: set `test_command`")
        for suite in found:
            with _reporting_problems("tests"):
                _print("ok", "tests", _run_suite(suite, scratch.root, context.budget.remaining()))


def _suites(context: RunContext, root: Path, paths: Iterable[str]) -> list[suites.Suite]:
    """A suite for each test command of the repository, beginning with its main language."""
    by_suffix = defaultdict(list)
    for path in sorted(paths):
        if language_of(path) and not has_test_path(path) and not context.gate.file_filter.reason_to_skip(path):
            by_suffix[PurePosixPath(path).suffix].append(path)
    by_command: dict[object, suites.Suite] = {}
    for sources in sorted(by_suffix.values(), key=len, reverse=True):
        if suite := suites.find(context.repo, root, sources, context.settings.test_command):
            for command in suite.commands:
                by_command.setdefault(command, suite._replace(commands=(command,)))
    return list(by_command.values())


def _run_suite(suite: suites.Suite, root: Path, seconds: float) -> str:
    finished = suite.run(root, seconds)
    if finished.code is None:
        raise Stopped(f"{suite.text} timed out in a scratch copy: {suites.gist(finished)}")
    if finished.code:
        raise Stopped(f"{suite.text} failed in a scratch copy: {suites.gist(finished)}")
    return f"{suite.text} passed in a scratch copy in {finished.seconds:.1f} s; a hook has {HOOK_SECONDS} by default"
