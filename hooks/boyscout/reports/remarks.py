"""A result as a flat list of remarks on lines of code, which is all that code hosts can show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from boyscout.reports import summary
from boyscout.reports.escaping import flowed
from boyscout.values import Allowance, Finding, Issue, Place, Result, Skipped, digest, squeeze

Level = Literal["error", "warning", "note"]


class Remark(NamedTuple):
    rule: str
    """The criterion, or the kind of remark if it is not an issue."""
    path: str
    line: int
    level: Level
    message: str
    anchor: str
    """What it is about, in terms that survive shifted lines and a judge's rewording."""
    severity: str = ""
    """An issue's; empty for other remarks."""
    related: tuple[Place, ...] = ()
    check: str = ""
    """The id of the built-in check that raised it."""


def everything(result: Result) -> list[Remark]:
    others = issues(summary.off_checklist(result))
    return [*checklist(result), *allowances(result), *findings(result.findings), *skips(result), *others]


def checklist(result: Result) -> list[Remark]:
    level: Level = "warning" if result.verdict == "pass" else "error"
    return [_issue(issue, level) for issue in summary.gravest_first(result.checklist)]


def issues(unlisted: Iterable[Issue]) -> list[Remark]:
    return [_issue(issue, "note") for issue in summary.gravest_first(unlisted)]


def allowances(result: Result) -> list[Remark]:
    return [_allowance(allowance) for allowance in result.allowances]


def findings(suspected: Iterable[Finding]) -> list[Remark]:
    return [_finding(finding) for finding in suspected]


def skips(result: Result) -> list[Remark]:
    return [_skip(skip) for skip in summary.named_skips(result)]


def notices(result: Result) -> list[str]:
    """What concerns the whole run, and no line in it."""
    verdict = [f"boyscout: {summary.headline(result)}"] if result.verdict == "unjudged" else []
    return [*verdict, *map(flowed, result.notices)]


def fingerprinted(remarks: list[Remark]) -> list[tuple[Remark, str]]:
    """Hosts merge remarks that share a fingerprint, so those alike are numbered down the file."""
    seen: Counter[str] = Counter()
    prints = {}
    for index, remark in sorted(enumerate(remarks), key=lambda pair: pair[1].line):
        kind = digest(remark.rule, remark.path, remark.anchor)
        seen[kind] += 1
        prints[index] = digest(kind, str(seen[kind]))
    return [(remark, prints[index]) for index, remark in enumerate(remarks)]


def _issue(issue: Issue, level: Level) -> Remark:
    remedy = f" Fix: {issue.suggestion}" if issue.suggestion else ""
    message = flowed(f"{issue.problem.rstrip('. ')}.{remedy}{_named(issue.check)}")
    anchor = digest(issue.check, issue.unit, squeeze(issue.quote))
    line = max(issue.line, 1)
    return Remark(issue.criterion, issue.path, line, level, message, anchor, issue.severity, issue.related, issue.check)


def _allowance(allowance: Allowance) -> Remark:
    message = flowed(f"This change adds a comment that {summary.allowed(allowance)}")
    return Remark("allow-comment", allowance.path, allowance.line, "warning", message, message)


def _finding(finding: Finding) -> Remark:
    message = flowed(f"Suspected bug: {finding.problem}{_named(finding.check)}")
    line = max(finding.line, 1)
    return Remark("suspected-bug", finding.path, line, "warning", message, finding.id, check=finding.check)


def _named(check: str) -> str:
    return f" ({check})" if check else ""


def _skip(skip: Skipped) -> Remark:
    return Remark("not-judged", skip.path, 1, "warning", flowed(f"Not judged: {skip.reason}"), "")
