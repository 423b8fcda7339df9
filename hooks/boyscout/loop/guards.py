"""What no refactorer may do. Checked on its files, before any test runs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from boyscout.loop import wording
from boyscout.loop.assertions import assertions, mutings
from boyscout.loop.scratch import Scratch
from boyscout.loop.values import Files, Rejected
from boyscout.records.cache import Cache
from boyscout.scope.excerpts import Excerpt
from boyscout.scope.kinds import is_generated
from boyscout.scope.languages import is_test, language_of
from boyscout.scope.survey import outline_all
from boyscout.scope.values import Outline, Unit
from boyscout.values import Finding, Issue, Source, Unjudgeable, squeeze

_SETTINGS = re.compile(
    r"(^|/)(\.[^/]*|conftest\.py|sitecustomize\.py|setup\.(py|cfg)|noxfile\.py|(pytest|tox)\.ini|pyproject\.toml"
    r"|package\.json|pom\.xml|Cargo\.toml|build\.rs|Makefile|[^/]*\.(config|setup|gradle)(\.\w+)?)(/|$)"
)
# How the line that names a definition shows that no other file can use it.
_PRIVATE = {
    "python": r"\b(def|class) _(?!_\w+__)",
    "go": r"^(func (\(.*?\) )?|type )[a-z_]",
    "rust": r"^(async )?(fn|struct|enum) ",
    "c": r"\bstatic\b",
    "cpp": r"^static\b",
    **dict.fromkeys(("javascript", "typescript", "tsx"), r"^(async )?(function|const|let|class)\b|\bprivate\b|^\s*#"),
}


class Revision(NamedTuple):
    """The edited files on both sides. A new file is on the after side alone."""

    before: tuple[Outline, ...]
    after: tuple[Outline, ...]


def read(files: Files, scratch: Scratch, cache: Cache) -> Revision:
    old = [Source(path, data) for path in files if (data := scratch.original(path)) is not None]
    new = [Source(path, data) for path, data in files.items()]
    found = outline_all([*old, *new], cache)
    for source in new:
        if isinstance(found[source], Unjudgeable):
            raise Rejected(f"after it, {source.path} {found[source]}")
    return Revision(*(tuple(o for source in side if isinstance(o := found[source], Outline)) for side in (old, new)))


def nothing_muted(revision: Revision) -> None:
    """These hold for any edit, even one that is meant to change behaviour."""
    wording.no_placeholders(*revision)
    old, new = (_total(mutings, side) for side in revision)
    if added := new - old:
        raise Rejected(f"it skips a test or mutes a check: {next(iter(added))}")
    old, new = (_total(assertions, (outline for outline in side if is_test(outline.path))) for side in revision)
    stated = _total(assertions, revision.before).keys() - _total(assertions, revision.after).keys()
    if lost := [*(old - new), *stated]:
        raise Rejected(f"it changes or removes an assertion: {lost[0]}")
    if _early_exits(revision.after) > _early_exits(revision.before):
        raise Rejected("it makes a test return early")
    if sum(is_generated(o.source) for o in revision.after) > sum(is_generated(o.source) for o in revision.before):
        raise Rejected("it marks a file as generated")


def is_setting(path: str) -> bool:
    return bool(_SETTINGS.search(path))


def only_refactors(revision: Revision, scope: Sequence[Excerpt], scratch: Scratch, items: Sequence[Issue]) -> None:
    editable = {excerpt.path: excerpt.units for excerpt in scope}
    after = {outline.path: outline for outline in revision.after}
    for outline in revision.before:
        _rest_unchanged(outline, editable[outline.path], after[outline.path])
    _definitions_kept(revision, scratch)
    if lost := _total(mutings, revision.before).keys() - _total(mutings, revision.after).keys():
        raise Rejected(f"it removes a suppression: {next(iter(lost))}")
    wording.comments_kept(*revision, items)


def in_scope(files: Files, scope: Sequence[Excerpt], scratch: Scratch, may_add: bool) -> None:
    editable = {excerpt.path for excerpt in scope}
    for path in files.keys() - editable:
        name = PurePosixPath(path)
        beside = any(PurePosixPath(other).parent == name.parent and language_of(other) for other in editable)
        used = name.suffix == ".go" or any(name.stem.encode() in files[other] for other in files if other != path)
        is_code = language_of(path) and not is_setting(path) and not is_test(path)
        if path in scratch.paths or not (may_add and beside and used and is_code):
            raise Rejected(f"it {'edits' if path in scratch.paths else 'adds'} {path}, which is out of scope")


def findings_untouched(revision: Revision, findings: Iterable[Finding]) -> None:
    old, new = (Counter(squeeze(line) for outline in side for line in outline.source.lines) for side in revision)
    paths = {outline.path for outline in revision.before}
    for finding in (finding for finding in findings if finding.path in paths):
        if new[squeeze(finding.quote)] < old[squeeze(finding.quote)]:
            raise Rejected(f"it changes the line of a suspected bug, which is for a person to settle: {finding.quote}")


def _total(count: Callable[[Source], Counter[str]], outlines: Iterable[Outline]) -> Counter[str]:
    return sum((count(outline.source) for outline in outlines), Counter())


def _early_exits(outlines: Iterable[Outline]) -> int:
    exits = r"(?m)\breturn(?: None| null| undefined)?;?\s*}?\s*$|\bif \(?(?:False|false|0)\b|exit\(0?\)"
    return sum(len(re.findall(exits, outline.source.text)) for outline in outlines if is_test(outline.path))


def _rest_unchanged(before: Outline, editable: Sequence[Unit], after: Outline) -> None:
    digests = {unit.digest for unit in after.units}
    lines = {squeeze(line) for line in after.source.lines}
    for unit in set(before.units) - set(editable):
        # A block may gain a constant beside what it holds, and imports follow the code that needs them.
        grew = unit.kind != "function" and lines.issuperset(map(squeeze, before.text_of(unit).split("\n")))
        if unit.digest not in digests and unit.kind != "import" and not grew:
            raise Rejected(f"it changes {unit.name} at {before.path}:{unit.start}, which is out of scope")


def _definitions_kept(revision: Revision, scratch: Scratch) -> None:
    """Only a private definition that nothing mentions any more may go."""
    defined = {unit.name for outline in revision.after for unit in outline.units}
    after = {outline.path: outline for outline in revision.after}
    for outline in revision.before:
        for unit in outline.units:
            vanished = unit.kind in ("function", "class") and unit.name not in defined
            if vanished and not _may_go(outline, unit, scratch, after):
                raise Rejected(f"it removes or renames {unit.name} in {outline.path}")


def _may_go(outline: Outline, unit: Unit, scratch: Scratch, after: Mapping[str, Outline]) -> bool:
    name = unit.name.rpartition(".")[2]
    naming_line = outline.source.lines[Excerpt(outline, (unit,)).naming_line(unit) - 1]
    is_private = re.search(_PRIVATE.get(outline.language or "", r"\bprivate\b"), naming_line)
    if not is_private or (is_test(outline.path) and "test" in outline.text_of(unit).lower()):
        return False
    still_defined = any(other.name.rpartition(".")[2] == name for o in after.values() for other in o.units)
    mentioned = any(re.search(rf"\b{re.escape(name)}\b", other.source.text) for other in after.values())
    return (still_defined or not mentioned) and set(scratch.mentioning(name)) <= after.keys()
