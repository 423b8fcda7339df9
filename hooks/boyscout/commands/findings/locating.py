"""Finds a finding's code in the versions of its file, and tells whether two findings are about one bug."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from boyscout.changes.load import MAX_FILE_BYTES, ChangeSet
from boyscout.changes.scope import build_scope
from boyscout.git import fields
from boyscout.judges.builtin import BuiltinJudge
from boyscout.records import Records
from boyscout.records.findings import Entry
from boyscout.redact import MASK
from boyscout.rubric import Rubrics
from boyscout.syntax.loading import outline_all
from boyscout.syntax.outline import Outline
from boyscout.syntax.secrets import masked_text
from boyscout.values import Change, Finding, Source

# Masks are numbered down the file, so a mask's number is as changeable as its layout.
_FORMATTING = re.compile(rf"""[\s,;'"]|(?<={re.escape(MASK)})~\d+""")
_COMMENT_STARTS = ("#", "//", "/*")
_OPEN_ENDED = re.compile(r"(?:[(\[,\\+*/=.-]|&&|\|\||\band|\bor)$")
_CONTINUING = re.compile(r"[)\].+?:*/-]|&&|\|\||and\b|or\b")
_LONGEST_STATEMENT = 8
_MOST_FILES_SEARCHED = 50
_MOST_COMMITS_SEARCHED = 20
_STEM_LENGTH = 5
_SHARED_WORDS = 0.5


class Span(NamedTuple):
    start: int
    end: int


class FileVersion:
    """One version of a file, parsed only if a question needs it."""

    def __init__(self, source: Source, records: Records) -> None:
        self.source = source
        self._records = records

    @cached_property
    def masked_lines(self) -> list[str]:
        return masked_text(self.source).split("\n")

    @cached_property
    def outline(self) -> Outline | None:
        outline = outline_all([self.source], self._records.cache)[self.source]
        return outline if isinstance(outline, Outline) else None

    def function_at(self, line: int) -> str:
        return self.outline.name_at(line) if self.outline else ""

    def has_function(self, name: str) -> bool:
        return self.outline is not None and any(unit.name == name for unit in self.outline.units)

    def occurrences(self, quote: str) -> list[Span]:
        """Find the lines that hold just this code, however it is wrapped, indented or quoted."""
        wanted = _unformatted(quote)
        lines = self._unformatted_masked_lines if MASK in quote else self._unformatted_lines
        spans = []
        for index, line in enumerate(lines):
            if line and wanted and (wanted.startswith(line) or line.startswith(wanted)):
                end = _end_of(wanted, lines, index)
                if end:
                    spans.append(Span(index + 1, end))
        return spans

    def find(self, entry: Entry) -> Span | None:
        """Find an entry's code in its own function. Of several places, take the nearest to where it was."""
        spans = self.occurrences(entry.finding.quote)
        function = self._function_of(entry) if spans else None
        if function is not None:
            spans = [span for span in spans if self.function_at(span.start) == function]
        return min(spans, key=lambda span: abs(span.start - entry.finding.line), default=None)

    def line_of_bug(self, entry: Entry) -> int:
        """Return the line at which an entry's bug stands, or 0 if it is gone.

        A built-in check always says the same of the same code, so it also notices a fix that is made on another line.
        """
        span = self.find(entry)
        if not span:
            return 0
        if not entry.finding.check or not self.outline:
            return span.start
        function, spans = self.function_at(span.start), self.occurrences(entry.finding.quote)
        for finding in self._builtin_findings:
            is_there = any(each.start <= finding.line <= each.end for each in spans)
            if is_there and (finding.check, finding.unit) == (entry.finding.check, function):
                return finding.line
        return 0

    def are_together(self, one: Span, other: Span) -> bool:
        """Whether two spans overlap, or lie in one statement."""
        first, second = sorted((one, other))
        if second.start <= first.end:
            return True
        if second.start - first.end > _LONGEST_STATEMENT:
            return False
        for number in range(first.end, second.start):
            line, following = self.source.lines[number - 1 : number + 1]
            if not _OPEN_ENDED.search(line.strip()) and not _CONTINUING.match(following.strip()):
                return False
        return True

    def _function_of(self, entry: Entry) -> str | None:
        """Format 1 did not store the function's name, but the id is a digest of it. None stands for any function."""
        if not self.outline:
            return None
        if entry.knows_its_function:
            return entry.finding.unit
        for unit in self.outline.units:
            if replace(entry.finding, unit=unit.name).id == entry.id:
                return unit.name
        return None

    @cached_property
    def _unformatted_lines(self) -> list[str]:
        return [_unformatted(line) for line in self.source.lines]

    @cached_property
    def _unformatted_masked_lines(self) -> list[str]:
        return [_unformatted(line) for line in self.masked_lines]

    @cached_property
    def _builtin_findings(self) -> list[Finding]:
        repo, cache = self._records.repo, self._records.cache
        unchanged = Change(self.source, self.source)
        changes = ChangeSet((unchanged,), frozenset([self.source.path]), repo.empty_tree(), whole=True)
        findings: list[Finding] = []
        for review in BuiltinJudge(Rubrics(), cache, repo).score(build_scope(changes, cache)):
            findings += review.after.findings
        return findings


class Clone:
    """The working files, commits and branches in which a finding's code may stand. Each is read once."""

    def __init__(self, records: Records) -> None:
        self._records, self._repo = records, records.repo
        self.working_file = cache(self._read_working_file)
        self.committed_file = cache(self._read_committed_file)
        self._fork = cache(self._find_fork)

    def _read_working_file(self, path: str) -> FileVersion | None:
        file = self._repo.root / path
        if not file.is_file() or file.is_symlink() or file.stat().st_size > MAX_FILE_BYTES:
            return None
        return FileVersion(Source(path, file.read_bytes()), self._records)

    def _read_committed_file(self, commit: str | None, path: str) -> FileVersion | None:
        if not commit or "\n" in path:
            return None
        name = f"{commit}:{path}"
        data = self._repo.blobs([name]).get(name)
        return None if data is None else FileVersion(Source(path, data), self._records)

    def was_at(self, commit: str | None, entry: Entry) -> bool:
        version = self.committed_file(commit, entry.finding.path)
        return bool(version and version.find(entry))

    def stood_at(self, commit: str | None, finding: Finding) -> bool:
        version = self.committed_file(commit, finding.path)
        if not version:
            return False
        return any(version.function_at(span.start) == finding.unit for span in version.occurrences(finding.quote))

    def commits_to(self, path: str, since: str | None = None) -> list[str]:
        """Return the latest commits that changed a file."""
        if not self.head:
            return []
        span = f"{since}..{self.head}" if since else self.head
        limit = f"--max-count={_MOST_COMMITS_SEARCHED}"
        return self._repo.line("rev-list", limit, span, "--", f":(literal){path}").split()

    def is_only_on(self, branch: str, entry: Entry) -> bool:
        """Whether another branch brought the code after it parted from this one."""
        return branch != self.branch and not self.was_at(self._fork(branch), entry)

    def is_unmerged(self, branch: str) -> bool:
        if branch == self.branch or branch not in self.branches:
            return False
        return self._fork(branch) != self.branches[branch]

    def _find_fork(self, branch: str) -> str | None:
        return self.head and self._repo.merge_base(self.head, self.branches[branch])

    def files_to_search(self, entry: Entry) -> list[str]:
        words = re.findall(r"\w+", entry.finding.quote.replace(MASK, " "))
        if not words:
            return []
        name = entry.finding.unit.rpartition(".")[2]
        patterns = ["-e", max(words, key=len), *(["-e", name] if name.isidentifier() else [])]
        found = self._repo.run("grep", "-lzIF", "--no-color", "--untracked", "--all-match", *patterns, ok=(0, 1))
        return fields(found)[:_MOST_FILES_SEARCHED]

    @cached_property
    def head(self) -> str | None:
        return self._repo.commit("HEAD")

    @cached_property
    def branch(self) -> str:
        return self._repo.line("branch", "--show-current")

    @cached_property
    def branches(self) -> dict[str, str]:
        """The commit at the tip of each local branch."""
        listing = self._repo.line("for-each-ref", "--format=%(refname:lstrip=2)%0a%(objectname)", "refs/heads")
        words = listing.split("\n")
        return dict(zip(words[::2], words[1::2], strict=False))

    @cached_property
    def sparse_paths(self) -> set[str]:
        return {row[2:] for row in fields(self._repo.run("ls-files", "-t", "-z")) if row.startswith("S ")}


def are_worded_alike(one: str, other: str) -> bool:
    shorter, longer = sorted((_stems(one), _stems(other)), key=len)
    return bool(shorter) and len(shorter & longer) >= _SHARED_WORDS * len(shorter)


def _stems(problem: str) -> set[str]:
    """Short words, and the names that any remark on a function would use, say nothing about which bug it is."""
    prose = re.sub("`[^`]*`", "", problem.lower())
    return {word[:_STEM_LENGTH] for word in re.findall(r"\w{4,}", prose)}


def _unformatted(code: str) -> str:
    text = _FORMATTING.sub("", code)
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def _end_of(wanted: str, lines: list[str], index: int) -> int | None:
    """Return the number of the last line, if the code that starts at this index is the wanted code."""
    text = ""
    while len(text) < len(wanted) and index < len(lines) and wanted.startswith(text):
        text += lines[index]
        index += 1
    if not text.startswith(wanted):
        return None
    rest = text[len(wanted) :]
    was_joined_up = wanted.endswith(("(", "[", "{"))
    return index if not rest or rest.startswith(_COMMENT_STARTS) or was_joined_up else None
