"""Outlines of source files, from the cache where it has them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache as memoize
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from boyscout.languages import language_of
from boyscout.records.cache import Cache
from boyscout.syntax.facts import Facts, RuleMatch
from boyscout.syntax.outline import Outline, Unit
from boyscout.syntax.plain import plain_outline
from boyscout.values import Source, Unjudgeable, digest

_BYTES_WORTH_A_PROCESS = 250_000

Rows = list[Any]
Job = dict[str, Source]
"""The versions of one file by their cache keys. They are read together, since they share most of their code."""


def outline_all(sources: Iterable[Source], cache: Cache) -> dict[Source, Outline | Unjudgeable]:
    found = {source: _without_parsing(source) for source in sources}
    pending = [source for source, outline in found.items() if not outline]
    parsed = dict(zip(pending, outlines(pending, cache), strict=True))
    return {source: outline or parsed[source] for source, outline in found.items()}


def _without_parsing(source: Source) -> Outline | Unjudgeable | None:
    if source.data.startswith(b"version https://git-lfs."):
        return Unjudgeable("is a Git LFS pointer")
    if source.data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in source.data:
        return Unjudgeable("is binary or UTF-16, not UTF-8")
    return None if language_of(source.path) else plain_outline(source)


def outlines(sources: Sequence[Source], cache: Cache) -> list[Outline | Unjudgeable]:
    keys = [_key(source) for source in sources]
    found: dict[str, Rows | Unjudgeable] = {key: cache.get(key) for key in set(keys)}
    jobs: dict[str, Job] = defaultdict(dict)
    for key, source in zip(keys, sources, strict=True):
        if found[key] is None:
            jobs[source.path][key] = source
    for answers in _run(list(jobs.values()), cache):
        found.update(answers)
    return [_outline(source, found[key]) for key, source in zip(keys, sources, strict=True)]


def _key(source: Source) -> str:
    language = language_of(source.path)
    grammars = language.grammars if language else ()
    return digest("outline", _analyser(), *map(_installation, grammars), language.name if language else "", source.data)


@memoize
def _analyser() -> str:
    folder = Path(__file__).parent
    return digest(
        *(
            file.read_bytes()
            for file in sorted([*folder.glob("*.py"), *folder.glob("../rules/*.py"), *folder.glob("../languages/*.py")])
        )
    )


@memoize
def _installation(grammar: str) -> str:
    """Stands in for a grammar's version, which takes longer to look up than a file takes to parse."""
    spec = find_spec("tree_sitter_" + grammar.partition(":")[0])
    return str(os.stat(spec.origin).st_mtime_ns) if spec and spec.origin else ""


def _size(job: Job) -> int:
    return sum(len(source.data) for source in job.values())


def _processors() -> int:
    """A container may be allowed far fewer than its host has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run(jobs: list[Job], cache: Cache) -> list[dict[str, Rows | Unjudgeable]]:
    workers = min(_processors(), len(jobs), sum(map(_size, jobs)) // _BYTES_WORTH_A_PROCESS)
    if workers <= 1:
        return [_work(job, cache) for job in jobs]
    from boyscout.syntax.workers import spread

    return spread(_work, sorted(jobs, key=_size, reverse=True), cache, workers)


def _work(job: Job, cache: Cache) -> dict[str, Rows | Unjudgeable]:
    from boyscout.syntax.analysis import Analyser

    analyser = Analyser()
    answers: dict[str, Rows | Unjudgeable] = {}
    for key, source in job.items():
        try:
            answers[key] = analyser.rows(source)
        except Unjudgeable as refusal:
            answers[key] = refusal
        except (LookupError, ValueError, RecursionError) as error:
            # A grammar that recovers from an error can build trees that no check expects.
            answers[key] = Unjudgeable(f"has syntax that the built-in judge does not expect ({error!r})")
        else:
            cache.put(key, answers[key])
    return answers


def _outline(source: Source, rows: Rows | Unjudgeable) -> Outline | Unjudgeable:
    if isinstance(rows, Unjudgeable):
        return rows
    language = language_of(source.path)
    facts = {Unit(*unit): Facts([RuleMatch(*sign) for sign in signs], *rest) for unit, (signs, *rest) in rows}
    return Outline(source, tuple(facts), language.name if language else None, facts)
