"""What a check is made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from boyscout.rubric import Rubric
from boyscout.syntax.outline import Facts, Outline, Unit, grams
from boyscout.syntax.test_files import is_test
from boyscout.values import Place

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.rules.running import CheckedFile
    from boyscout.syntax.analysis import FileReading
    from boyscout.syntax.editing import Editor
    from boyscout.syntax.reading import Reading
    from boyscout.syntax.splices import Splice

_RUN = 3
SHARED_LIMITS = {"ternaries": "repeats", "narrating_comments": "repeats"}
"""A rubric may set several limits at once, by the name that they share."""


class Match(NamedTuple):
    """Something that a check found. Its lines count from 0 at the unit's start, so it holds wherever that stands."""

    line: int
    end: int
    detail: str = ""
    size: int = 1
    decisions: int = 0
    """For a measure of control flow: how many conditions and loops the function has."""
    is_plain: bool = False
    """Whether it is past doubt whatever its size, as the copy of a whole function is."""
    original: str = ""
    """For a copy: the code at the related place."""
    related: Place | None = None


def at(code: Reading, node: Node, detail: str = "", size: int = 1) -> Match:
    """A match on the first line of a node."""
    line = node.start_point[0] - code.span.start
    return Match(line, line, detail, size)


def at_token(code: Reading, position: int, detail: str = "", size: int = 1) -> Match:
    line = code.row_of(position)
    return Match(line, line, detail, size)


def is_test_file(file: FileReading) -> bool:
    """For `file.once`, so that the checks share the answer."""
    return is_test(file.source)


class Site(NamedTuple):
    """A unit in one version of a file."""

    file: CheckedFile
    unit: Unit

    @property
    def outline(self) -> Outline:
        return self.file.outline

    @property
    def facts(self) -> Facts:
        return self.outline.facts[self.unit]

    @property
    def text(self) -> str:
        return self.outline.text_of(self.unit)

    @property
    def short_name(self) -> str:
        return self.unit.name.replace("::", ".").rpartition(".")[2]

    @property
    def pattern(self) -> Counter[str]:
        """The short runs of its shape. Each token that an edit adds brings about one new run."""
        return Counter(grams(self.facts.shape, _RUN))

    def quote(self, match: Match) -> str:
        return self.outline.source.excerpt(self.unit.start + match.line, self.unit.start + match.end)

    def size_of(self, rule: Rule, detail: str = "") -> int:
        found = self.file.matches([self.unit])[self.unit]
        return max((match.size for check, match in found if check == rule.id and match.detail == detail), default=0)


class Rewriting(NamedTuple):
    """The functions that a change touched, for the checks that compare two versions."""

    edited: Mapping[Site, Site]
    """The later version of each earlier function that has one."""
    removed: Sequence[Site]
    added: Sequence[Site]
    edited_tests: Mapping[Site, Site]
    """The same as `edited`, for tests. The other fields leave them out."""


class Limits(NamedTuple):
    """A check's default limits. A rubric sets `minor` as NAME, and any other as NAME_major, NAME_step and so on."""

    name: str
    minor: float
    """A size above this is a minor issue."""
    nit: float | None = None
    major: float | None = None
    step: float | None = None
    """Each step above `minor` is a point of debt. Without steps, the debt is the rule's weight."""
    growth: float | None = None
    """In code that was there before, the size must rise by this much to count."""

    def by_name(self) -> dict[str, float]:
        named = {self.name: self.minor}
        for kind in self._fields[2:]:
            if getattr(self, kind) is not None:
                named[f"{self.name}_{kind}"] = getattr(self, kind)
        return named

    def under(self, rubric: Rubric) -> Limits:
        """These limits, with those that a rubric sets in place of the defaults."""
        chosen = [rubric.limits.get(f"{self.name}_{kind}", getattr(self, kind)) for kind in self._fields[2:]]
        default = rubric.limits.get(SHARED_LIMITS.get(self.name, self.name), self.minor)
        return Limits(self.name, rubric.limits.get(self.name, default), *chosen)


class Example(NamedTuple):
    """Code that a check faults, and the same code mended. For a check on changes, `good` is the earlier version."""

    bad: str
    good: str
    suffix: str = "py"
    is_abridged: bool = False
    """Whether `bad` leaves out most of what it would take to pass the limit."""


class Rule(NamedTuple):
    id: str
    criterion: str
    """Empty for a suspected bug, which is written to the findings and touches no score."""
    title: str
    problem: str
    """May use {subject}, {detail}, {size}, and {limit}, which is a clause that names the limit."""
    fix: str
    """What a real fix looks like."""
    why: str
    example: Example

    find: Callable[[Reading, FileReading], Iterable[Match]] | None = None
    """Looks at one unit. It runs only on units that a change touched, or that are being scored."""
    needs: str = ""
    """The role of a node that a unit must hold for `find` to be worth calling, or "heading" for that of a class."""
    compare: Callable[[Rewriting], Iterable[tuple[Site, Match]]] | None = None
    """Looks at both versions of a change."""
    advise: Callable[[Site, Match, int], str] | None = None
    """Says how to mend one match that a change brought, given the size that would pass."""

    rewrite: Callable[[Editor, range], Iterable[Splice | None]] | None = None
    """Offers edits that mend the match on these rows and cannot change behaviour. The first that parses is made."""

    weight: float = 1
    """Its debt. A rule that weighs nothing raises nits, which block only as signs of haste."""
    haste: int = 0
    """How strongly it suggests hurried work, even as a nit. Several kinds of sign in one change carry debt together."""
    is_linted: bool = False
    """Whether it is style that the usual linters own."""
    limits: Limits | None = None
    in_tests: bool = False
    """Whether it is as unusual in tests as elsewhere."""
    style: bool = False
    """Whether teams differ on it, so that a change which follows its file's habit adds nothing."""
    bulk: bool = False
    """Whether well-kept code gathers some of it simply by being long."""
    once: bool = False
    """Whether it counts once a file for each detail, however many functions have it."""
    unless_named_elsewhere: bool = False
    """Whether it is dropped if any other file of the repository mentions the function."""
    changes_behaviour: bool = False
    """Whether mending it changes what the code does, so that it is for the author and not for a refactorer."""

    @property
    def is_bug(self) -> bool:
        return not self.criterion

    @property
    def is_measure(self) -> bool:
        return bool(self.limits and self.limits.step)
