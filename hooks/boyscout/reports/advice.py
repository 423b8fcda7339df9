"""What to do next. A line that starts with two spaces is a command."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from boyscout import config, shell
from boyscout.changes.selection import Comparison
from boyscout.gate import Decision
from boyscout.values import ALLOW_MARK, Result

_SHORT_ID = 8
_NO_FIX = "A weakened test, or a function cut into numbered parts, is no fix."
_SETTINGS = (".toml", ".gitattributes", ".jsonl")


def after(result: Result, decision: Decision, comparison: Comparison) -> list[str]:
    if result.verdict == "pass":
        return []
    if config.in_ci():
        return ["To reproduce this, on your branch:", f"  {_reproducing(result, comparison)}", *_disagreeing(result)]
    if result.verdict == "restored":
        return []
    if result.verdict == "unjudged":
        skipping = "SKIP=boyscout git commit" if config.under_runner() else "git commit --no-verify"
        return ["Mend the cause and try again. A person can also commit this unjudged:", f"  {skipping}"]
    # A runner may make several calls, so the latest verdict need not be this one.
    run = decision.scope.fingerprint[:_SHORT_ID]
    if decision.by_judges.verdict == "pass":
        return ["To withdraw the override:", f"  {shell.own('agree', '--run', run)}"]
    return [
        f"Fix these and {'commit' if comparison.kind == 'staged' else 'run it'} again. {_NO_FIX}",
        *_disagreeing(result),
        "A person can also overrule it on this machine only:",
        f"  {shell.own('override', '--run', run, '--why', 'REASON')}",
    ]


def _disagreeing(result: Result) -> list[str]:
    """The ways that are committed with the code, and so hold in CI too."""
    if not result.checklist:
        return []
    item = result.checklist[0]
    place = "the changed file" if item.screenshot else "the function"
    steps = [
        f"If the gate is wrong, a person can overrule it, here and in CI, with this comment in {place}: "
        f"`{ALLOW_MARK} allow {item.criterion} -- REASON`"
    ]
    if item.check:
        steps += ["To see why a check exists, and how to turn it off:", f"  {shell.own('explain', item.check)}"]
    return steps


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
    if comparison.kind == "trees":
        return shell.line(["boyscout", "check", "--worktree"])
    if comparison.kind == "range":
        return shell.line([*program, "--from-ref", comparison.authority, "--to-ref", "HEAD"])
    base = ["--base", comparison.authority] if comparison.has_base and not config.under_runner() else []
    return shell.line([*program, "--all-files", *base])
