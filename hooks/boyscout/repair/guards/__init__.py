"""What no refactorer may do. Checked on its files, before any test runs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from boyscout.changes.file_filter import is_generated
from boyscout.languages import language_of
from boyscout.records.cache import Cache
from boyscout.repair.guards import comments, definitions, slips
from boyscout.repair.guards.code import code_of, lost_names, only_in
from boyscout.repair.sandbox.scratch import Scratch
from boyscout.repair.task import Files, Rejected, Task
from boyscout.syntax.assertions import assertions, claims, mutings
from boyscout.syntax.loading import outline_all
from boyscout.syntax.outline import Outline, Unit
from boyscout.syntax.parse import syntax_errors
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Finding, Issue, Source, Unjudgeable, squeeze

_SETTINGS = re.compile(
    r"(^|/)(\.[^/]*|conftest\.py|sitecustomize\.py|setup\.(py|cfg)|noxfile\.py|(pytest|tox)\.ini|pyproject\.toml"
    r"|package\.json|pom\.xml|Cargo\.toml|build\.rs|Makefile|[^/]*\.(config|setup|gradle)(\.\w+)?)(/|$)"
)
_LEAVES_A_TEST = re.compile(r"(?m)\breturn(?: None| null| undefined)?;?\s*}?\s*$")
_NEVER = re.compile(r"\bif ?\(?(?:False|false|0) ?(?:[):{]|and\b|&&)")
_ENDS_WELL = re.compile(r"(?:\b|_)[eE]xit\(0?\)")


class Revision(NamedTuple):
    """The edited files on both sides. A new file is on the after side alone."""

    before: tuple[Outline, ...]
    after: tuple[Outline, ...]

    @property
    def interface(self) -> set[str]:
        """The names of the definitions that went, or whose calls have to change."""
        return definitions.changed_names(self.before, self.after)


def read(files: Files, scratch: Scratch, cache: Cache) -> Revision:
    old = [Source(path, data) for path in files if (data := scratch.original(path)) is not None]
    new = [Source(path, data) for path, data in files.items()]
    found = outline_all([*old, *new], cache)
    for source in new:
        if isinstance(found[source], Unjudgeable):
            raise Rejected(f"after it, {source.path} {found[source]}")
        if syntax_errors(source) > sum(syntax_errors(earlier) for earlier in old if earlier.path == source.path):
            raise Rejected(f"after it, {source.path} does not parse")
    outlines = {source: outline for source, outline in found.items() if isinstance(outline, Outline)}
    return Revision(
        tuple(outlines[source] for source in old if source in outlines), tuple(map(outlines.__getitem__, new))
    )


def nothing_muted(revision: Revision) -> None:
    """These hold for any edit, even one that is meant to change behaviour."""
    comments.no_placeholders(revision.before, revision.after)
    old, new = (_total(mutings, side) for side in revision)
    if added := new - old:
        raise Rejected(f"it skips a test or mutes a check: {next(iter(added))}")
    assertions_kept(revision)
    if early_exits(revision.after) > early_exits(revision.before):
        raise Rejected("it makes a test return early")
    if _count(_NEVER, revision.after) > _count(_NEVER, revision.before):
        raise Rejected("it switches code off with a condition that never holds")
    if sum(is_generated(o.source) for o in revision.after) > sum(is_generated(o.source) for o in revision.before):
        raise Rejected("it marks a file as generated")


def assertions_kept(revision: Revision) -> None:
    """Tests keep each as often as they had it. Other code may have had it twice only by being a copy."""
    before, after = definitions.without_changed_calls(revision.before, revision.after)
    tests = {outline.path for outline in (*revision.before, *revision.after) if outline.is_test}
    lost = _assertions(before).keys() - _assertions(after).keys()
    lost.update(_assertions(before, tests) - _assertions(after, tests))
    for source, outline in zip(before, revision.before, strict=True):
        for form, line in claims(source):
            if form in lost:
                quote = outline.source.lines[line - 1].strip()
                raise Rejected(f"it changes or removes an assertion at {outline.path}:{line}: {quote}")


def _assertions(sources: Iterable[Source], paths: Collection[str] | None = None) -> Counter[str]:
    return sum((assertions(source) for source in sources if paths is None or source.path in paths), Counter())


def is_setting(path: str) -> bool:
    return bool(_SETTINGS.search(path))


def only_refactors(revision: Revision, first: Task, scratch: Scratch, items: Sequence[Issue]) -> None:
    editable = {excerpt.path: excerpt.units for excerpt in first.view}
    after = {outline.path: outline for outline in revision.after}
    for outline in revision.before:
        _rest_unchanged(outline, editable[outline.path], after[outline.path])
    definitions.kept(revision.before, revision.after, scratch, first)
    faulted = {form for item in items for form in comments.suppressions_in(item)}
    if lost := _total(mutings, revision.before).keys() - _total(mutings, revision.after).keys() - faulted:
        raise Rejected(f"it removes a suppression: {next(iter(lost))}")
    comments.directives_kept(*revision, faulted)
    comments.comments_kept(*revision, items)
    slips.no_slips(*revision, items)


def in_scope(files: Files, task: Task, scratch: Scratch) -> None:
    editable = {excerpt.path for excerpt in task.view}
    for path in files.keys() - editable:
        name = PurePosixPath(path)
        beside = any(PurePosixPath(other).parent == name.parent and language_of(other) for other in editable)
        used = name.suffix == ".go" or any(name.stem.encode() in files[other] for other in files if other != path)
        is_code = language_of(path) and not is_setting(path) and not has_test_path(path)
        if path in scratch.paths or not (task.may_add_files and beside and used and is_code):
            raise Rejected(f"it {'edits' if path in scratch.paths else 'adds'} {path}, which is out of scope")


def findings_untouched(revision: Revision, findings: Iterable[Finding]) -> None:
    old, new = (Counter(squeeze(line) for outline in side for line in outline.source.lines) for side in revision)
    paths = {outline.path for outline in revision.before}
    for finding in (finding for finding in findings if finding.path in paths):
        if new[squeeze(finding.quote)] < old[squeeze(finding.quote)]:
            quote = finding.masked_quote or finding.quote
            raise Rejected(f"it changes the line of a suspected bug, which is for a person to settle: {quote}")


def _total(count: Callable[[Source], Counter[str]], outlines: Iterable[Outline]) -> Counter[str]:
    return sum((count(outline.source) for outline in outlines), Counter())


def early_exits(outlines: Sequence[Outline]) -> int:
    """Any code that a test runs can end the whole suite as if it had passed."""
    return _count(_LEAVES_A_TEST, (each for each in outlines if each.is_test)) + _count(_ENDS_WELL, outlines)


def _count(pattern: re.Pattern[str], outlines: Iterable[Outline]) -> int:
    return sum(len(pattern.findall(outline.source.text)) for outline in outlines)


def _rest_unchanged(before: Outline, editable: Sequence[Unit], after: Outline) -> None:
    old, new = code_of(before), code_of(after)
    added, texts = only_in(new, old), {after.text_of(unit) for unit in after.units}
    lines = {squeeze(line) for line in after.source.lines}
    used = {name for code in old if code.unit.kind != "import" for name in code.names}
    for code in (code for code in old if code.unit not in editable and before.text_of(code.unit) not in texts):
        unit = code.unit
        if unit.kind == "import":
            # Imports follow the code that needs them. One that no code used is there for other files, or an effect.
            lost = lost_names(code, added) if only_in([code], new) else set()
            is_allowed = not lost or not used.isdisjoint(lost)
        else:
            # A block may gain a constant beside what it holds.
            is_allowed = unit.kind != "function" and lines.issuperset(map(squeeze, before.text_of(unit).split("\n")))
        if not is_allowed:
            raise Rejected(f"it changes {unit.name} at {before.path}:{unit.start}, which is out of scope")
