"""Tell what a built-in check looks for and why, with an example. Without an id, list the checks."""

from __future__ import annotations

import argparse
import textwrap

from boyscout.rules import RULES, require_known
from boyscout.rules.base import Limits, Rule

_WIDTH = 100


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("check", nargs="?", metavar="ID", help="the id that the output shows, such as deep-nesting")
    parser.add_argument("--markdown", action="store_true", help="list the checks as a Markdown table")


def run(args: argparse.Namespace) -> int:
    if args.check is None:
        print(table() if args.markdown else _listing())
        return 0
    require_known([args.check], RULES, "explain")
    print(_explanation(RULES[args.check]))
    return 0


def _in_order() -> list[Rule]:
    return sorted(RULES.values(), key=lambda rule: (rule.is_bug, rule.criterion, -rule.weight, rule.id))


def _effect(rule: Rule) -> str:
    if rule.is_bug:
        return "finding"
    if not rule.weight:
        return "sign of haste" if rule.haste else "nit"
    if rule.limits and rule.limits.step:
        return f"1 for each {rule.limits.step / rule.weight:g} above {rule.limits.minor:g}"
    return f"{rule.weight:g}"


def _listing() -> str:
    width = max(map(len, RULES))
    return "\n".join(f"{rule.id:{width}}  {rule.title}" for rule in _in_order())


def table() -> str:
    """The table of checks in the manual."""
    rows = ["| criterion | check | what it looks for | debt |", "|---|---|---|---|"]
    for rule in _in_order():
        marks = "°" * (rule.style and rule.weight > 0) + "†" * (rule.changes_behaviour and rule.weight > 0)
        rows.append(f"| {rule.criterion or '(suspected bug)'} | `{rule.id}`{marks} | {rule.title} | {_effect(rule)} |")
    return "\n".join(rows)


def _explanation(rule: Rule) -> str:
    bad, good = (textwrap.indent(code.rstrip(), "    ") for code in rule.example[:2])
    parts = [
        f"{rule.id} ({rule.criterion or 'suspected bug'}): {rule.title}.",
        _paragraph(f"Why: {rule.why}"),
        f"For example:\n\n{bad}",
        f"Better:\n\n{good}",
        _paragraph(f"A real fix: {rule.fix}"),
        _paragraph(_weight(rule)),
    ]
    if rule.limits:
        parts.append(_limits(rule.limits))
    parts.append(f'To turn it off, add it to the settings, or to a rubric:\n\n    ignore = ["{rule.id}"]')
    return "\n\n".join(parts)


def _weight(rule: Rule) -> str:
    if rule.is_bug:
        return "It is written to the findings file. It touches no score, and never blocks a commit."
    if rule.haste and not rule.weight:
        return "Alone it is a nit. A change that brings it with other signs of haste, in a few lines, is a drop."
    if not rule.weight:
        return "It is a nit: it can lower a score to 9, and never makes a change a drop."
    sentences = [f"Its debt is {_effect(rule)}, and a change that adds 1 beyond its allowance is a drop."]
    if rule.style:
        sentences.append("It adds none in a file where it is already the habit.")
    if rule.changes_behaviour:
        sentences.append("Mending it changes behaviour, so it is left to the author and never repaired automatically.")
    return " ".join(sentences)


def _limits(limits: Limits) -> str:
    lines = [f"    {name} = {value:g}" for name, value in limits.by_name().items()]
    return "\n".join(["Its default limits, which a rubric can set:\n", "    [limits]", *lines])


def _paragraph(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), _WIDTH)
