"""Gathers what reports say of the past: how often files change, and how the scores have moved."""

from __future__ import annotations

import os
import time
from collections import Counter, deque
from collections.abc import Collection
from pathlib import Path

from boyscout.changes.load import Shard, load
from boyscout.changes.selection import SHORT_ID, Comparison
from boyscout.config import under_runner
from boyscout.git import fields
from boyscout.llm.progress import progress
from boyscout.records import Records
from boyscout.reports import summary
from boyscout.reports.summary import History, Run, Snapshot
from boyscout.session import RunContext
from boyscout.values import Change, Result, digest

_COMMITS_READ = 500
_RUNS_CHARTED = 60
_MOST_SNAPSHOTS = 16
_FILES_IN_A_SNAPSHOT = 500
_SECONDS_FOR_SNAPSHOTS = 20


def gather(context: RunContext, result: Result, formats: Collection[str]) -> History:
    history = History(folder=_users_folder(context.repo.root))
    head = context.repo.commit("HEAD") if result.whole else None
    if head:
        commits, changes = _churn(context.records, head)
        history = history._replace(commits=commits, changes=changes)
    if "html" not in formats:
        return history
    history = history._replace(runs=_runs(context.records))
    if head and not result.named:
        sampling = _stride(len(result.files), _FILES_IN_A_SNAPSHOT)
        history = history._replace(snapshots=_snapshots(context, head, sampling), sampling=sampling)
    return history


def _users_folder(root: Path) -> str:
    """A runner moves to the root, but leaves the shell's PWD as it was."""
    folder = Path(os.environ.get("PWD", ".") if under_runner() else ".").resolve()
    return folder.relative_to(root).as_posix() if folder.is_relative_to(root) else "."


def _churn(records: Records, head: str) -> tuple[int, dict[str, int]]:
    """Return how many recent commits were read, and how many of them changed each file."""
    commits = records.repo.run("rev-list", "--no-merges", "--topo-order", f"--max-count={_COMMITS_READ}", head, "--")
    key = digest("churn", commits)
    changes = records.cache.get(key)
    if changes is None:
        if records.repo.is_partial():
            # A treeless clone would otherwise make a request for each commit.
            walk = ("--topo-order", "--boundary", f"--max-count={2 * _COMMITS_READ}", "--format=%T")
            records.repo.fetch_missing(records.repo.line("log", "--no-show-signature", *walk, head, "--").split())
        # Only exact renames are followed, since any others would make a blobless clone fetch the files.
        options = ("--stdin", "-r", "-z", "--root", "--no-commit-id", "--name-status", "-M100%")
        changes = _count_changes(fields(records.repo.run("diff-tree", *options, stdin=commits)))
        records.cache.put(key, changes)
    return commits.count(b"\n"), changes


def _count_changes(records: list[str]) -> dict[str, int]:
    """The records run from the newest commit back, so a file's present name is known before its earlier ones."""
    counts: Counter[str] = Counter()
    present_names: dict[str, str] = {}
    words = iter(records)
    for status in words:
        path = next(words)
        if status.startswith("R"):
            new_path = next(words)
            present_names[path] = present_names.get(new_path, new_path)
        else:
            counts[present_names.get(path, path)] += 1
    return counts


def _runs(records: Records) -> list[Run]:
    runs: deque[Run] = deque(maxlen=_RUNS_CHARTED)
    for entry in records.journal.entries():
        if entry["kind"] == "check":
            usd = entry.get("usage", {}).get("usd")
            runs.append(Run(entry["when"], entry["verdict"], entry.get("mean"), usd))
    return list(runs)


def _snapshots(context: RunContext, head: str, sampling: int) -> list[Snapshot]:
    """Score commits that are evenly spaced along the history, for as long as time allows."""
    listing = context.repo.line("rev-list", "--first-parent", "--reverse", "--timestamp", head, "--").split("\n")
    deadline = time.monotonic() + min(_SECONDS_FOR_SNAPSHOTS, context.budget.remaining())
    judge_version = _judge_version(context)
    snapshots = []
    for position in _coarse_to_fine(len(listing)):
        timestamp, commit = listing[position].split()
        date = time.strftime("%Y-%m-%d", time.gmtime(int(timestamp)))
        key = digest("snapshot", commit, str(sampling), judge_version)
        scored = context.records.cache.get(key)
        if scored is None and time.monotonic() < deadline:
            with progress(f"scoring the commit of {date}"):
                scored = _scores_at(context, commit, sampling)
            context.records.cache.put(key, scored)
        if scored and scored["files"]:
            snapshots.append(Snapshot(position, commit[:SHORT_ID], date, scored["files"], scored["means"]))
    return sorted(snapshots, key=lambda snapshot: snapshot.position)


def _coarse_to_fine(count: int) -> list[int]:
    """Order the positions to score so that, wherever the time runs out, those done span the whole history."""
    positions = [count - 1]
    for most in (1, 2, 4, 8, _MOST_SNAPSHOTS):
        positions += range(0, count, _stride(count, most))
    return list(dict.fromkeys(positions))


def _scores_at(context: RunContext, commit: str, sampling: int) -> dict[str, object]:
    repo, gate = context.repo, context.gate.without_model()
    empty = repo.empty_tree()
    shard = Shard(1, sampling)
    added = [pair for pair in repo.between(empty, commit) if pair.after and shard.holds(pair.after.path)]
    changes = load(repo, Comparison("range", empty, "", tuple(added), after=commit), gate.file_filter)
    unchanged = tuple(Change(change.after, change.after) for change in changes.changes)
    files = gate.decide(changes._replace(changes=unchanged, whole=True)).result.files
    return {"files": len(files), "means": {row.name: row.mean for row in summary.by_criterion(files)}}


def _judge_version(context: RunContext) -> str:
    from importlib.metadata import version

    return digest(version("boyscout"), context.gate.without_model().fingerprint)


def _stride(count: int, most: int) -> int:
    """A power of two stays the same as the repository grows, so earlier answers can be used again."""
    stride = 1
    while count > stride * most:
        stride *= 2
    return stride
