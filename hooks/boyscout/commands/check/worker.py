"""Judges a change in a process of its own, which can finish the scores after the commit has gone through."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, NoReturn

import boyscout
from boyscout.changes.load import ChangeSet
from boyscout.changes.scope import build_scope
from boyscout.changes.selection import Comparison
from boyscout.commands import recording
from boyscout.gate import Decision
from boyscout.git import Repo, detached_environment
from boyscout.llm.progress import progress
from boyscout.records import Records
from boyscout.records.cache import Cache
from boyscout.records.files import locked
from boyscout.records.files import replace as write
from boyscout.redact import mask
from boyscout.reports.summary import counted
from boyscout.session import RunContext, Setup, resume_run
from boyscout.values import Result, Usage

_FINDINGS_SHOWN = 5
_SECONDS_TO_END = 2


class _Job(NamedTuple):
    records: Records
    setup: Setup
    comparison: Comparison
    changes: ChangeSet


class _Message(NamedTuple):
    result: Result
    by_judges: Result
    failure: str
    usage: Usage


class _ExistingCache(Cache):
    """Never makes its folder, since that would bring back a repository that has been deleted."""

    def put(self, key: str, value: object) -> None:
        if self.folder.is_dir():
            super().put(key, value)


def _is_early_pass(result: Result) -> bool:
    """Whether nobody needs to wait any longer. The worker then writes the records."""
    return result.verdict == "pass" and result.pending > 0


def decisions(context: RunContext, changes: ChangeSet, comparison: Comparison) -> Iterator[Decision]:
    """As `Gate.decisions`, but after an early pass the worker goes on alone."""
    worker = subprocess.Popen(
        [sys.executable, "-m", __name__],
        # Python looks for modules in the current folder first, so that must not be the repository.
        cwd=Path(boyscout.__file__).parent.parent,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert worker.stdin and worker.stdout
    is_needed = False
    try:
        # The end of its input tells the worker that nobody waits any longer, even if this process is killed.
        with worker.stdin:
            pickle.dump(_Job(context.records, context.setup, comparison, changes), worker.stdin)
            worker.stdin.flush()
            scope = build_scope(changes, context.records.cache)
            while True:
                with progress("judging"):
                    message: _Message = pickle.load(worker.stdout)
                is_needed = _is_early_pass(message.result)
                if is_needed or not message.result.pending:
                    break
                yield Decision(message.result, scope, message.by_judges, message.failure)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        # Whatever stopped the worker shows here too, with its cause. The replies that it got are in the cache.
        yield from context.gate.decisions(changes, comparison)
        return
    finally:
        if not is_needed:
            with suppress(subprocess.TimeoutExpired):
                worker.wait(_SECONDS_TO_END)
    context.budget.add(message.usage)
    yield Decision(message.result, scope, message.by_judges, message.failure)


def news(records: Records) -> list[str]:
    """What the workers of earlier runs have to tell. Each is heard once."""
    told = []
    for note in sorted((records.folder / "workers").glob("*.txt")):
        # A worker that is still running holds its lock, and filelock's Timeout is an OSError.
        with suppress(OSError):
            with locked(note, seconds=0):
                told += note.read_text(encoding="utf-8").splitlines()
                note.unlink()
            Path(f"{note}.lock").unlink(missing_ok=True)
    return told


@contextmanager
def _leaving_note(records: Records) -> Iterator[list[str]]:
    """Yields the lines to tell the next run. Until the block ends they say that the worker failed."""
    note = records.folder / "workers" / f"{records.run}.txt"
    failed = f"The scores and findings of the earlier run {records.run} are missing, since its worker"
    lines: list[str] = []
    note.parent.mkdir(parents=True, exist_ok=True)
    with locked(note):
        write(note, f"{failed} was stopped.".encode())
        try:
            yield lines
        except Exception as error:
            lines = [f"{failed} failed: {error}"]
        if note.exists():
            write(note, "\n".join(" ".join(mask(line).split()) for line in lines).encode("utf-8", "replace"))


def _work(job: _Job, context: RunContext, is_alone: threading.Event) -> None:
    records, repo = job.records, job.records.repo
    decided = context.gate.decisions(job.changes, job.comparison)
    for decision in decided:
        message = _Message(decision.result, decision.by_judges, decision.failure, context.budget.usage)
        if not _is_early_pass(decision.result):
            _send(message)
            continue
        # The commit may be the last thing that is done in this worktree, or in the whole clone.
        main_worktree = Repo(repo.main_worktree(), repo.common_dir, repo.common_dir, detached_environment())
        with _leaving_note(records) as lines:
            is_alone.set()
            _send(message)
            scored = next(decided)
            if not repo.root.is_dir():
                records.repo = main_worktree
                os.chdir(main_worktree.root)
            if records.folder.is_dir():
                lines += _finish(job, context, scored)


def _send(message: _Message) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _finish(job: _Job, context: RunContext, decision: Decision) -> list[str]:
    records = job.records
    result = recording.with_findings_saved(records, decision.result, reads_working_files=False)
    result = replace(result, compared=job.comparison.text, usage=context.budget.usage)
    recording.journal(records, job.comparison, decision, result)
    lines = list(records.failures.values())
    if decision.failure:
        lines.append(f"The worker of the earlier run {records.run} failed to score its change: {decision.failure}")
    if new := result.new_findings:
        lines.append(
            f"The earlier run {records.run} added {counted(len(new), 'suspected bug')} to {result.findings_file}:"
        )
        lines += [f"{finding.path}:{finding.line} {finding.problem}" for finding in new[:_FINDINGS_SHOWN]]
    return lines


def _end_with_the_hook(context: RunContext, is_alone: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    if not is_alone.is_set():
        _end(context)


def _end(context: RunContext) -> NoReturn:
    if context.model:
        context.model.close()
    # Threads that still wait for a slow server must not outlive the deadline.
    os._exit(0)


def _main() -> None:
    # Collecting garbage would add a fifth to the time that openai takes to load, and a worker does not live long.
    gc.disable()
    # Exiting by an exception lets an agent's program be stopped too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    job: _Job = pickle.load(sys.stdin.buffer)
    os.chdir(job.records.repo.root)
    with suppress(OSError):
        job.records.cache.folder.mkdir(parents=True, exist_ok=True)
    job.records.cache = _ExistingCache(*job.records.cache)
    is_alone = threading.Event()
    with resume_run(job.records, job.setup) as context:
        threading.Thread(target=_end_with_the_hook, args=(context, is_alone), daemon=True).start()
        _work(job, context, is_alone)
        _end(context)


if __name__ == "__main__":
    # Messages are pickled under their module's name, which must be one that the hook can import.
    from boyscout.commands.check.worker import _main as main

    main()
