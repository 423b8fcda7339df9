"""The values that every layer shares."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

Severity = Literal["major", "minor", "nit"]
Verdict = Literal["pass", "drop", "restored", "unjudged"]
Scores = Mapping[str, int]

ALLOW_MARK = "boyscout:"


class BoyscoutError(Exception):
    """Bad usage, settings or surroundings. The message names the cause and the remedy."""


class Unjudgeable(Exception):
    """A file cannot be judged. The message completes the sentence "this file ..."."""


class RenderFailure(Exception):
    """`render_command` gave no usable screenshots. The message says why."""


def digest(*parts: str | bytes) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        hasher.update(b"%d:%b" % (len(data), data))
    return hasher.hexdigest()[:32]


def squeeze(text: str) -> str:
    """Text without its white space, for comparing code however it is laid out."""
    return "".join(text.split())


@dataclass(frozen=True)
class Source:
    """One version of one file. The path is relative to the repository's root, with forward slashes."""

    path: str
    data: bytes = field(repr=False)

    @cached_property
    def text(self) -> str:
        """What judges read. Its lines are numbered as git numbers those of `data`."""
        return self.data.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    @cached_property
    def lines(self) -> list[str]:
        # splitlines() would also break at form feeds and lone carriage returns, which git does not.
        return self.text.split("\n")

    def excerpt(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start - 1 : end])


class Change(NamedTuple):
    """A file's two versions. Their paths differ after a rename, and a side on which it is absent is None."""

    before: Source | None
    after: Source | None

    @property
    def path(self) -> str:
        return next(side.path for side in (self.after, self.before) if side)


class Place(NamedTuple):
    path: str
    start: int
    end: int


@dataclass(frozen=True)
class Issue:
    """Something that lowers a score."""

    path: str
    line: int
    criterion: str
    severity: Severity
    problem: str
    suggestion: str
    quote: str = ""
    unit: str = ""
    """The name of the function or block that holds it."""
    check: str = ""
    """The built-in check that raised it; empty for a model's issue."""
    new: bool = False
    """Whether the change brought it, or made it worse."""
    related: tuple[Place, ...] = ()
    """Other code that it refers to, such as the original of a copy."""
    changes_behaviour: bool = False
    """Whether mending it changes what the code does, so that it is for the author and not for a refactorer."""
    screenshot: str = ""
    """The screenshot that shows it, if it is about how a page looks. Its line is then only a hint."""
    debt: float = 0
    """How far past its limit a built-in check found the code, where 1 is about one minor issue."""

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Issue:
        """The inverse of `dataclasses.asdict`, after JSON has turned its tuples into lists."""
        return cls(**{**fields, "related": tuple(Place(*place) for place in fields["related"])})

    @property
    def topic(self) -> tuple[str, str, str]:
        """Two judges, or two answers of one, that agree on this are taken to speak of the same problem."""
        return self.path, self.unit, self.criterion


@dataclass(frozen=True)
class Finding:
    """A suspected bug. Its quote is the whole source line, so that its id survives rewording and shifted lines."""

    path: str
    line: int
    problem: str
    quote: str
    unit: str = ""
    masked_quote: str = field(default="", compare=False)
    """What to show or send in place of the quote, if that holds a secret."""
    check: str = ""
    """The built-in check that raised it; empty for a model's finding."""
    length: int = 1
    """How many lines the judge quoted."""

    @property
    def id(self) -> str:
        return digest(self.path, self.unit, squeeze(self.quote))[:8]


class Judgment(NamedTuple):
    issues: tuple[Issue, ...] = ()
    findings: tuple[Finding, ...] = ()


class FileScore(NamedTuple):
    path: str
    before: Scores | None
    after: Scores


class Skipped(NamedTuple):
    path: str
    reason: str
    named: bool = False
    """Whether it is code that should have been judged, which reports name and do not merely count."""


class Allowance(NamedTuple):
    """A `boyscout: allow CRITERION -- reason` comment."""

    path: str
    line: int
    criterion: str
    reason: str


class Screenshot(NamedTuple):
    name: str
    png: bytes
    width: int
    height: int
    text: str = ""
    """What the page says and offers, if `render_command` saved that. It is only compared, and never sent."""


class ScreenshotPair(NamedTuple):
    before: Screenshot | None
    after: Screenshot


Renderer = Callable[[str | None, Mapping[str, bytes]], tuple[Screenshot, ...]]
"""Renders a git tree, or for None the files being judged, with some files replaced. Raises RenderFailure."""


class Usage(NamedTuple):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = 0.0
    """None where the model's price is unknown."""


@dataclass(frozen=True)
class Result:
    """All that a report says of one run."""

    verdict: Verdict
    compared: str = ""
    """What was compared, as in "the staged change against HEAD"."""
    judge: str = "built-in"
    files: tuple[FileScore, ...] = ()
    whole: bool = False
    """Whether whole files were scored, and not just the code that a change touched."""
    named: bool = False
    """Whether a person named the files, and so wants to see all of their issues."""
    pending: int = 0
    """How many files a worker is still scoring, after an early verdict. `files` is empty until it is done."""
    issues: tuple[Issue, ...] = ()
    """Every issue in the judged code, old ones too."""
    checklist: tuple[Issue, ...] = ()
    """Those of the issues that make the verdict a drop."""
    skipped: tuple[Skipped, ...] = ()
    findings: tuple[Finding, ...] = ()
    new_findings: tuple[Finding, ...] = ()
    """Those of the findings that the findings file did not hold yet."""
    findings_file: str = ""
    allowances: tuple[Allowance, ...] = ()
    """The allow comments that the change adds."""
    notices: tuple[str, ...] = ()
    """What a reader must know before anything else, such as a model that failed."""
    repair: str = ""
    """What the loop did, in a sentence or two."""
    mended: tuple[Issue, ...] = ()
    """The items that a partial repair restored. The checklist then holds what is left."""
    diff: str = ""
    """The start of the repair's diff, masked."""
    patch: str = ""
    """The path of the saved patch."""
    next_steps: tuple[str, ...] = ()
    """What to do next, one line each; a line that starts with two spaces is a command."""
    screenshots: tuple[ScreenshotPair, ...] = field(default=(), repr=False)
    """Those that the change altered or added."""
    usage: Usage = field(default_factory=Usage)
    sources: Mapping[str, Source] = field(default_factory=dict, repr=False)
    """The after side of the files that have issues or findings."""

    @property
    def is_drop(self) -> bool:
        return self.verdict == "drop"
