"""Adds new bugs to the findings file, follows code that moves, closes what is gone and reopens what is back."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from boyscout.changes.selection import SHORT_ID
from boyscout.commands.findings.locating import Clone, FileVersion, Span, are_worded_alike
from boyscout.config import under_runner
from boyscout.records import Records
from boyscout.records.findings import Entry, FindingsFile, Stamp
from boyscout.redact import mask
from boyscout.syntax.secrets import masked_quote
from boyscout.values import Finding, Result, Source, digest

_MOST_QUOTED_LINES = 20


class Tracker:
    """One run's update of the findings file."""

    def __init__(self, records: Records, result: Result, reads_working_files: bool = True) -> None:
        self._records, self._repo = records, records.repo
        self._result = result
        self._reads_working_files = reads_working_files
        self._clone = Clone(records)
        self._judged = {path: FileVersion(source, records) for path, source in result.sources.items()}
        self.lines: dict[Entry, int] = {}
        """Where each entry's bug stands in the working files; 0 if it is not there."""
        self.reported: dict[Entry, Finding] = {}
        """The run's first finding about each entry."""

    def update(self, file: FindingsFile) -> list[Entry]:
        """Return the entries that are new, or open again."""
        self.lines, self.reported = {}, {}
        new = self._follow_code(file) if self._reads_working_files else []
        ids = {entry.id: entry for entry in file.entries}
        # Those that are surely known come first, so that no other finding is taken for them.
        for finding in sorted(self._result.findings, key=lambda each: each.id not in ids):
            entry = ids.get(finding.id) or self._entry_about(finding, file.entries)
            if not entry and not file.mentions_apart_from_entries(finding.id):
                branch = self._branch_of(finding)
                entry = ids[finding.id] = file.add(self._masked(finding), finding.id, self._now, branch)
                new.append(entry)
            if entry:
                self.reported.setdefault(entry, finding)
        return new

    def sources(self) -> dict[str, Source]:
        """Return the working files that the entries are about."""
        versions = [self._clone.working_file(entry.finding.path) for entry in self.lines]
        return {version.source.path: version.source for version in versions if version}

    def _branch_of(self, finding: Finding) -> str:
        """A range or a push may be of a branch that is not checked out. Its name is then looked up later."""
        if not self._reads_working_files:
            return self._clone.branch
        version = self._clone.working_file(finding.path)
        return self._clone.branch if version and finding.quote.strip() in version.source.text else ""

    def _follow_code(self, file: FindingsFile) -> list[Entry]:
        self._locate(file.entries)
        reopened = []
        for entry in file.entries:
            if self.lines[entry] or self._is_requoted(entry):
                reopened += self._note_standing(entry)
            elif not entry.closed and entry.finding.quote and not self._is_out_of_sight(entry):
                self._note_missing(entry)
        return reopened

    def _locate(self, entries: Sequence[Entry]) -> None:
        """The answers are cached, so that a commit pays only for the files that have changed."""
        by_path = defaultdict(list)
        for entry in entries:
            by_path[entry.finding.path].append(entry)
        for path, own in by_path.items():
            version = self._clone.working_file(path)
            if not version:
                self.lines.update(dict.fromkeys(own, 0))
                continue
            key = digest("findings", version.source.data, *(entry.id + repr(entry.finding) for entry in own))
            lines = self._records.cache.get(key)
            if lines is None:
                lines = [self._line_of_bug(entry, version) for entry in own]
                self._records.cache.put(key, lines)
            self.lines.update(zip(own, lines, strict=True))

    def _line_of_bug(self, entry: Entry, version: FileVersion) -> int:
        line = version.line_of_bug(entry)
        if line or entry.found or entry.closed:
            return line
        # An earlier release wrote this entry. If today's check never raised it, its silence tells of no fix.
        span = version.find(entry)
        if not span:
            return 0
        for commit in self._clone.commits_to(entry.finding.path):
            earlier = self._clone.committed_file(commit, entry.finding.path)
            if earlier and earlier.line_of_bug(entry):
                return 0
        return span.start

    def _is_requoted(self, entry: Entry) -> bool:
        """Some of an entry's quoted lines may change, while the judge still sees the bug on the first."""
        version = self._clone.working_file(entry.finding.path)
        for finding in self._result.findings:
            if finding.id == entry.id and version and _holds(version, finding):
                entry.move(self._masked(finding), finding.id)
                self.lines[entry] = finding.line
                return True
        return False

    def _note_standing(self, entry: Entry) -> list[Entry]:
        """Return the entry if this opens it again."""
        is_back = bool(entry.closed) and not entry.was_set_aside and not self._clone.is_unmerged(entry.branch)
        if entry.closed:
            # Code that only another branch has removed never left this one.
            entry.reopen(self._now, keep_dismissal=not is_back)
        if self._clone.branch and entry.branch not in ("", self._clone.branch):
            entry.set_branch(self._clone.branch)
        return [entry] if is_back else []

    def _note_missing(self, entry: Entry) -> None:
        moved = self._new_place(entry)
        if not moved:
            entry.close(self._now, self._clone.branch, entry.is_ticked and self._is_set_aside(entry))
            return
        entry.move(self._masked(moved), moved.id)
        self.lines[entry] = moved.line

    def _is_set_aside(self, entry: Entry) -> bool:
        """Whether code that was never committed may be in a stash. A runner also stashes while its hooks run."""
        if not entry.found:
            return False
        # A stash keeps untracked files in its third parent.
        is_stashed = self._clone.was_at("refs/stash", entry) or self._clone.was_at("refs/stash^3", entry)
        if not is_stashed and not under_runner():
            return False
        since = entry.found.commit and self._repo.commit(entry.found.commit)
        commits = self._clone.commits_to(entry.finding.path, since)
        return not any(self._clone.was_at(commit, entry) for commit in (since, *commits))

    def _is_out_of_sight(self, entry: Entry) -> bool:
        """Whether its code is missing only because this checkout is sparse, or is of a branch that never had it."""
        path = entry.finding.path
        if not self._clone.working_file(path) and path in self._clone.sparse_paths:
            return True
        if entry.branch in self._clone.branches:
            return self._clone.is_only_on(entry.branch, entry)
        for branch, tip in self._clone.branches.items():
            if self._clone.was_at(tip, entry) and self._clone.is_only_on(branch, entry):
                entry.set_branch(branch)
                return True
        return False

    def _new_place(self, entry: Entry) -> Finding | None:
        """Look for the same code in a function or file that has been renamed, or where the judge now reports it."""
        old = entry.finding
        taken = {(each.finding.path, line) for each, line in self.lines.items()}
        for path in (old.path, *self._clone.files_to_search(entry)):
            version = self._clone.working_file(path)
            if not version:
                continue
            for span in version.occurrences(old.quote):
                place = _finding_at(version, span, old)
                if (path, span.start) not in taken and self._has_moved_to(place, entry, version):
                    return place
        return None

    def _has_moved_to(self, place: Finding, entry: Entry, version: FileVersion) -> bool:
        old = entry.finding
        if any(finding.id == place.id for finding in self._result.findings):
            return True
        if place.path == old.path:
            is_renamed = place.unit != old.unit and not version.has_function(old.unit)
        else:
            is_renamed = place.unit == old.unit or replace(place, path=old.path).id == entry.id
        if not is_renamed:
            return False
        # The same line may have stood there all along, in code that is right.
        since = entry.found.commit if entry.found else self._clone.head
        return not self._clone.stood_at(since, self._masked(place))

    def _entry_about(self, finding: Finding, entries: Sequence[Entry]) -> Entry | None:
        version = self._judged_file(finding)
        if not version:
            return None
        for entry in entries:
            if entry.finding.path != finding.path or entry.closed:
                continue
            span = version.find(entry)
            if not span or version.function_at(span.start) != finding.unit:
                continue
            if self._is_same(entry, span, finding, version):
                return entry
        return None

    def _is_same(self, entry: Entry, span: Span, finding: Finding, version: FileVersion) -> bool:
        """A model may word one bug in many ways, and quote any of the lines that take part in it."""
        if span.start == finding.line:
            return True
        if finding.check and entry.finding.check:
            return False
        are_together = version.are_together(span, _span_of(finding))
        are_alike = are_worded_alike(entry.finding.problem, finding.problem)
        if entry in self.reported:
            has_other_judge = finding.check != self.reported[entry].check
            return are_together and (are_alike or has_other_judge)
        if are_together or not are_alike:
            return are_together
        is_added_later = self._clone.was_at(self._clone.head, entry) and not self._clone.stood_at(
            self._clone.head, self._masked(finding)
        )
        return not is_added_later

    def _masked(self, finding: Finding) -> Finding:
        version = self._judged_file(finding)
        if not version:
            return replace(finding, problem=mask(finding.problem), quote=mask(finding.masked_quote or finding.quote))
        start, end = _span_of(finding)
        quote = "\n".join(version.masked_lines[start - 1 : end])
        return replace(finding, problem=masked_quote(finding.problem, [version.source]), quote=quote)

    def _judged_file(self, finding: Finding) -> FileVersion | None:
        version = self._judged.get(finding.path)
        if not _holds(version, finding) and self._reads_working_files:
            version = self._clone.working_file(finding.path)
        return version if _holds(version, finding) else None

    @cached_property
    def _now(self) -> Stamp:
        return Stamp(time.strftime("%Y-%m-%d"), self._clone.head and self._clone.head[:SHORT_ID])


def _span_of(finding: Finding) -> Span:
    return Span(finding.line, finding.line + min(finding.length, _MOST_QUOTED_LINES) - 1)


def _holds(version: FileVersion | None, finding: Finding) -> bool:
    first_line = finding.quote.strip().partition("\n")[0]
    return version is not None and first_line in version.source.excerpt(finding.line, finding.line)


def _finding_at(version: FileVersion, span: Span, like: Finding) -> Finding:
    source = version.source
    quote, unit = source.lines[span.start - 1].strip(), version.function_at(span.start)
    length = span.end - span.start + 1
    return Finding(source.path, span.start, like.problem, quote, unit, check=like.check, length=length)
