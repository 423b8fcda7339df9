"""Decides from the options of `check`, and from the program that called it, what is compared."""

from __future__ import annotations

import argparse
import os
from typing import NamedTuple

from boyscout import config
from boyscout.changes import selection
from boyscout.changes.selection import Comparison, Names
from boyscout.records import Records
from boyscout.values import BoyscoutError

# No runner splits a list of file names that is shorter than this, even on Windows.
_UNSPLIT_CHARACTERS = 2000


class Plan(NamedTuple):
    comparisons: list[Comparison]
    """One for each pushed ref, none where an earlier call of the runner judged these files, and otherwise one."""
    named: bool = False
    """Whether a person named the files."""


def plan(records: Records, args: argparse.Namespace) -> Plan:
    _reject_conflicts(args)
    # git sets this variable for every hook, and `in_hook` is true only for a commit or under a runner.
    if "GIT_EXEC_PATH" in os.environ and not config.in_hook() and not _has_mode(args):
        from boyscout.changes.callers import pushed_refs

        if (refs := pushed_refs()) is not None:
            return Plan(_pushes(records, refs))
    if not args.files:
        return Plan([_without_names(records, args)])
    start, end = _range(args)
    names = selection.named_files(records.repo, args.files, end if start else None)
    if config.under_runner():
        return _for_runner(records, args, names)
    return Plan([_comparison(records, args, names)], named=True)


def _has_mode(args: argparse.Namespace) -> bool:
    return bool(args.all_files or args.worktree or args.branch or args.from_ref or args.base)


def _reject_conflicts(args: argparse.Namespace) -> None:
    modes = [name for name in ("all_files", "worktree", "branch", "from_ref") if getattr(args, name)]
    if args.base and (args.worktree or args.from_ref):
        modes.append("base")
    if len(modes) > 1:
        flags = " and ".join(f"--{name.replace('_', '-')}" for name in modes)
        raise BoyscoutError(f"{flags} each say what to compare: pass one of them")
    if args.to_ref and not args.from_ref:
        raise BoyscoutError("--to-ref needs --from-ref, which says where the range starts")


def _range(args: argparse.Namespace) -> tuple[str | None, str]:
    start = args.from_ref or os.environ.get("PRE_COMMIT_FROM_REF")
    return start, args.to_ref or os.environ.get("PRE_COMMIT_TO_REF") or "HEAD"


def _comparison(records: Records, args: argparse.Namespace, names: Names) -> Comparison:
    repo = records.repo
    start, end = _range(args)
    if args.worktree:
        return selection.worktree(repo, names)
    if args.branch:
        return selection.branch(repo, args.base, names, records.cache)
    if args.all_files:
        return selection.working(repo, args.base, names, records.cache)
    if "PRE_COMMIT_REMOTE_NAME" in os.environ and not args.from_ref:
        return selection.pushed(repo, start, end, names) if start else selection.whole_history(end)
    if start:
        return selection.ranged(repo, start, end, names)
    staged = None if args.base else selection.staged_if_named(repo, names)
    return staged or selection.working(repo, args.base, names, records.cache)


def _without_names(records: Records, args: argparse.Namespace) -> Comparison:
    """With `pass_filenames: false`, a runner's --all-files would look like a commit with nothing staged."""
    if config.under_runner() and "GIT_INDEX_FILE" not in os.environ and not _has_mode(args):
        from boyscout.changes.callers import Runner

        if (runner := Runner.find()) and runner.all_files:
            tracked = frozenset(entry.path for entry in records.repo.entries(None))
            return selection.working(records.repo, None, tracked, records.cache)
    return _comparison(records, args, None)


def _for_runner(records: Records, args: argparse.Namespace, batch: frozenset[str]) -> Plan:
    """The first of a runner's calls judges the files of them all, so that there is one verdict and one report."""
    if "GIT_INDEX_FILE" in os.environ:
        comparison = _comparison(records, args, batch)
        if comparison.kind == "staged" and len(" ".join(comparison.paths)) < _UNSPLIT_CHARACTERS:
            return Plan([comparison])
    from boyscout.changes.callers import Runner

    runner = Runner.find()
    if not runner:
        return Plan([_comparison(records, args, batch)])
    if runner.all_files:
        candidates = {entry.path for entry in records.repo.entries(None)}
    else:
        candidates = set(runner.named_files or _comparison(records, args, None).paths)
    names = runner.claim(records, batch, candidates, hook=repr({**vars(args), "files": None, "run": None}))
    if not names:
        return Plan([])
    if runner.all_files and not _has_mode(args):
        return Plan([selection.working(records.repo, None, names, records.cache)])
    return Plan([_comparison(records, args, names)], named=bool(runner.named_files))


def _pushes(records: Records, refs: list[tuple[str, str]]) -> list[Comparison]:
    """git gives a ref that is new or deleted an id of zeros, which names no commit."""
    repo = records.repo
    if not refs:
        # An earlier line of the hook, or the hook manager, has taken git's input.
        return [selection.pushed(repo, None, "HEAD", None)]
    comparisons = []
    for old, new in dict.fromkeys(refs):
        if repo.commit(new):
            comparisons.append(selection.pushed(repo, repo.commit(old), new, None))
    changed = [comparison for comparison in comparisons if comparison.differences]
    return changed or comparisons[:1] or [selection.nothing(repo.empty_tree(), "a push with no new commits")]
