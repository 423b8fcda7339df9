"""The report of `findings`: the entries of the findings file, in every format."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from boyscout import reports
from boyscout.records.findings import Entry, Stamp
from boyscout.redact import mask
from boyscout.reports import github, markdown, remarks, summary, text
from boyscout.reports.escaping import Escaped
from boyscout.values import Finding, Result, Source


class Row(NamedTuple):
    id: str
    finding: Finding
    state: str
    found: Stamp | None
    closed: Stamp | None
    other_branch: str
    """The branch that holds its code, if the working files do not."""

    @property
    def story(self) -> str:
        parts = []
        if self.found:
            parts.append(f"found {self.found}")
        if self.other_branch:
            parts.append(f"on the branch {self.other_branch}")
        parts.append(f"closed {self.closed}" if self.closed else self.state)
        return "; ".join(parts)


def row(entry: Entry, line: int) -> Row:
    """The line is where the bug stands in the working files, or 0. People edit the file, so it is masked again."""
    stored = entry.finding
    finding = replace(stored, line=line or stored.line, problem=mask(stored.problem), quote=mask(stored.quote))
    other_branch = "" if line or entry.closed else entry.branch
    return Row(entry.id, finding, entry.state, entry.found, entry.closed, other_branch)


def render(format: str, rows: Sequence[Row], file: str, sources: Mapping[str, Source]) -> str:
    title = summary.counted(sum(each.state == "open" for each in rows), "open suspected bug")
    # A code host shows remarks on the lines of this branch, and has no place for what is settled.
    standing = tuple(each.finding for each in rows if each.state == "open" and not each.other_branch)
    if format == "json":
        return json.dumps([_fields(each) for each in rows], indent=2) + "\n"
    if format == "markdown":
        return markdown.page("reports/findings.md", rows=rows, title=title)
    if format == "html":
        from boyscout.reports import html

        return html.page("reports/findings.html", rows=rows, title=title)
    if format == "github":
        return Escaped("".join(map(github.annotation, remarks.findings(standing))) + _as_text(rows, title, file))
    if format == "text":
        return _as_text(rows, title, file)
    return reports.render(format, Result("pass", compared="the findings file", findings=standing, sources=sources))


def _as_text(rows: Sequence[Row], title: str, file: str) -> str:
    if not rows:
        return "boyscout: no suspected bug is open\n"
    sections = [[text.paint(f"boyscout: {title}", text.BOLD)]]
    for each in rows:
        facts = text.paint(text.code_line(f"{each.id}; {each.story}", ""), text.DIM)
        quote = text.code_line(each.finding.quote, "")
        sections.append([*text.wrapped([text.finding(each.finding)]), f"    {quote}", f"    {facts}"])
    sections.append([text.code_line(f"To dismiss one, tick it in {file}", "")])
    return text.joined(sections)


def _fields(each: Row) -> dict[str, object]:
    finding = each.finding
    return {
        "id": each.id,
        "state": each.state,
        "path": finding.path,
        "line": finding.line,
        "unit": finding.unit,
        "check": finding.check,
        "problem": finding.problem,
        "quote": finding.quote,
        "found": each.found and each.found._asdict(),
        "closed": each.closed and each.closed._asdict(),
        "other_branch": each.other_branch,
    }
