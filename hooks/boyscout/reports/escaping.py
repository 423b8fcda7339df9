"""Makes what users and models wrote safe to show: free of secrets, and unable to act on a terminal or a page."""

from __future__ import annotations

import io
import os
import re
import sys
from dataclasses import replace

from boyscout.values import Finding, Issue, Result

# Control characters other than tabs, line separators, overrides of the writing direction, and undecodable bytes.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CODE_SPAN = re.compile("`([^`]+)`")
# GitHub Actions obeys a log line that starts with "::" or holds "##[". Azure and TeamCity obey "##name[".
_LEADING_COLONS = re.compile(r"^([^\S\n]*:)(?=:)", re.MULTILINE)
LOG_COMMAND_HASH = re.compile(r"(?<=#)#(?=[a-zA-Z]*\[)")


class Escaped(str):
    """Text whose only colours and CI commands are boyscout's own. The standard streams write it as it is."""

    def __str__(self) -> str:
        # print() calls this, and the inherited method would return a plain string.
        return self


class _EscapingStream(io.TextIOWrapper):
    def write(self, text: str) -> int:
        super().write(text if isinstance(text, Escaped) else escaped(text))
        return len(text)


def escape_standard_streams() -> None:
    """Make all that any code prints safe for a terminal and a CI log, whatever it quotes from a repository."""
    # Python's own colours, in help and in tracebacks, would be spelled out too.
    os.environ["PYTHON_COLORS"] = "0"
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is not None:
            setattr(sys, name, _EscapingStream(stream.buffer, "utf-8", "backslashreplace", line_buffering=True))


def escaped(text: str) -> Escaped:
    """Lines with no control characters and no CI commands. Valid JSON keeps its meaning."""
    lines = [visible(line) for line in text.split("\n")]
    return without_ci_commands("\n".join(lines))


def without_ci_commands(text: str) -> Escaped:
    """For text that has boyscout's colours, and whose quoted parts have all been through `visible`."""
    text = _LEADING_COLONS.sub(r"\1\\", text)
    return Escaped(LOG_COMMAND_HASH.sub(r"\\u0023", text))


def visible(text: str) -> str:
    """One line, with each unprintable character spelled as its escape sequence."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def flowed(text: str) -> str:
    """Prose as one line."""
    return visible(" ".join(text.split()))


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def spans(prose: str) -> list[tuple[str, bool]]:
    """The pieces of some prose, each with whether it stood between backticks."""
    return [(piece, index % 2 == 1) for index, piece in enumerate(_CODE_SPAN.split(prose))]


def masked(result: Result) -> Result:
    """Take the secrets out of all the text of a result. Its sources stay as they are: quote them with `masked_text`."""
    from boyscout import redact
    from boyscout.syntax.secrets import without_secrets

    def mask(text: str, path: str = "") -> str:
        source = result.sources.get(path)
        return redact.mask(without_secrets(text, source) if source else text)

    def mask_issue(issue: Issue) -> Issue:
        # The built-in judge has already searched the file, which is slow.
        path = "" if issue.check else issue.path
        problem, suggestion = mask(issue.problem, path), mask(issue.suggestion, path)
        return replace(issue, problem=problem, suggestion=suggestion, quote=mask(issue.quote, path))

    def mask_finding(finding: Finding) -> Finding:
        # The id is a digest of the quote and must match the findings file, so the quote stays and no format prints it.
        return replace(finding, problem=mask(finding.problem, finding.path))

    return replace(
        result,
        judge=mask(result.judge),
        issues=tuple(map(mask_issue, result.issues)),
        checklist=tuple(map(mask_issue, result.checklist)),
        mended=tuple(map(mask_issue, result.mended)),
        findings=tuple(map(mask_finding, result.findings)),
        new_findings=tuple(map(mask_finding, result.new_findings)),
        skipped=tuple(skip._replace(reason=mask(skip.reason)) for skip in result.skipped),
        allowances=tuple(allowance._replace(reason=mask(allowance.reason)) for allowance in result.allowances),
        notices=tuple(map(mask, result.notices)),
        repair=mask(result.repair),
        next_steps=tuple(map(mask, result.next_steps)),
    )
