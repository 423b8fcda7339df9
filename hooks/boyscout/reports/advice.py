"""What to do next. A line that starts with two spaces is a command."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from boyscout import config, shell
from boyscout.changes.selection import Comparison
from boyscout.gate import Decision
from boyscout.values import Result

_SHORT_ID = 8
_SETTINGS = (".toml", ".gitattributes", ".jsonl")


def after(result: Result, decision: Decision, comparison: Comparison) -> list[str]:
    if result.verdict == "pass":
        return []
    if config.in_ci():
        return [
            "To reproduce this, on your branch:",
            f"  {_reproducing(result, comparison)}",
            "To disagree, put a comment `boyscout: allow CRITERION -- reason` in the function.",
        ]
    if result.verdict == "restored":
        return []
    # A runner may make several calls, so the latest verdict need not be this one.
    run = decision.scope.fingerprint[:_SHORT_ID]
    if decision.result.verdict == "pass":
        return ["To withdraw the override:", f"  {shell.own('agree', '--run', run)}"]
    again = "commit" if comparison.kind == "staged" else "run it"
    overruling = shell.own("override", "--run", run, "--why", "REASON")
    return [f"Fix these and {again} again. If the gate is wrong:", f"  {overruling}"]


def staging(root: Path, paths: Iterable[str]) -> str:
    names = sorted(paths)
    is_plain = all(set(name).isdisjoint("*?[\\:") for name in names)
    return f"  {shell.git(root, *(() if is_plain else ('--literal-pathspecs',)), 'add', '--', *names)}"


def applying(root: Path, *args: str) -> str:
    return f"  {shell.git(root, 'apply', *args)}"


def _reproducing(result: Result, comparison: Comparison) -> str:
    """For another machine, which has neither this one's paths nor the merge commit that a CI service makes up."""
    program = ["pre-commit", "run", "boyscout"] if config.under_runner() else ["boyscout", "check"]
    paths = (entry.path for pair in comparison.differences for entry in pair if entry)
    if result.verdict == "unjudged" or any(path.endswith(_SETTINGS) for path in paths):
        program = ["env", "CI=true", *program]
    if comparison.kind == "staged":
        return shell.line(program)
    if comparison.kind == "range":
        return shell.line([*program, "--from-ref", comparison.authority, "--to-ref", "HEAD"])
    base = ["--base", comparison.authority] if comparison.has_base and not config.under_runner() else []
    return shell.line([*program, "--all-files", *base])
