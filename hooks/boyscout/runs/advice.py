"""What to do next. A line that starts with two spaces is a command."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from boyscout import config, shell
from boyscout.scope.selection import Comparison
from boyscout.values import Result


def after(result: Result, comparison: Comparison) -> list[str]:
    if result.verdict == "pass":
        return []
    if config.in_ci():
        return [
            "To reproduce this, on your branch:",
            f"  {_reproducing(comparison)}",
            "To disagree, put a comment `boyscout: allow CRITERION -- reason` in the function.",
        ]
    if result.verdict == "restored":
        return []
    again = "commit" if comparison.kind == "staged" else "run it"
    return [f"Fix these and {again} again. If the gate is wrong:", f"  {shell.own('override', '--why', 'REASON')}"]


def staging(root: Path, paths: Iterable[str]) -> str:
    names = sorted(paths)
    is_plain = all(set(name).isdisjoint("*?[\\:") for name in names)
    return f"  {shell.git(root, *(() if is_plain else ('--literal-pathspecs',)), 'add', '--', *names)}"


def applying(root: Path, patch: str) -> str:
    return f"  {shell.git(root, 'apply', patch)}"


def _reproducing(comparison: Comparison) -> str:
    """For another machine, which has neither this one's paths nor the merge commit that a CI service makes up."""
    program = ["pre-commit", "run", "boyscout"] if config.under_runner() else ["boyscout", "check"]
    if comparison.kind == "staged":
        return shell.line(program)
    if comparison.kind == "range":
        return shell.line([*program, "--from-ref", comparison.before, "--to-ref", "HEAD"])
    base = ["--base", comparison.before] if comparison.has_base and not config.under_runner() else []
    return shell.line([*program, "--all-files", *base])
