"""Outlines of source files, from the cache where it has them."""

from __future__ import annotations

import os
import signal
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache as memoize
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

from boyscout.assets import version_of
from boyscout.languages import language_of
from boyscout.records.cache import Cache
from boyscout.syntax.outline import Facts, Outline, Unit
from boyscout.syntax.plain import plain_outline
from boyscout.values import Source, Unjudgeable, digest

_BYTES_WORTH_A_PROCESS = 250_000
_MOST_WORKERS_ON_WINDOWS = 61
_CHUNKS_A_WORKER = 32
_MOST_BYTES_KEPT = 2 * _BYTES_WORTH_A_PROCESS

Rows = list[Any]
Answers = dict[str, Rows | Unjudgeable]
Prepare = Callable[[Outline, Sequence[Unit]], None]
"""Fills the cache with what a later step will want from a file's syntax, in a run too large to keep that syntax.

It is also given the units that the file's other version lacks.
"""


class Job(NamedTuple):
    """The versions of one file. They are read together, since they share most of their code."""

    unread: dict[str, Source]
    """By their cache keys."""
    known_digests: set[str]
    """Those of the units of a version that the cache had."""


def outline_all(
    sources: Iterable[Source], cache: Cache, prepare: Prepare | None = None
) -> dict[Source, Outline | Unjudgeable]:
    found = {source: _without_parsing(source) for source in sources}
    pending = [source for source, outline in found.items() if not outline]
    parsed = dict(zip(pending, outlines(pending, cache, prepare), strict=True))
    return {source: outline or parsed[source] for source, outline in found.items()}


def _without_parsing(source: Source) -> Outline | Unjudgeable | None:
    if source.data.startswith(b"version https://git-lfs."):
        return Unjudgeable("is a Git LFS pointer")
    if source.data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in source.data:
        return Unjudgeable("is binary or UTF-16, not UTF-8")
    if source.data.count(b"\r") > 2 * source.data.count(b"\n"):
        return Unjudgeable("ends its lines with a lone carriage return, so git sees one long line: save it with LF")
    return None if language_of(source.path) else plain_outline(source)


def outlines(sources: Sequence[Source], cache: Cache, prepare: Prepare | None = None) -> list[Outline | Unjudgeable]:
    keys = [_key(source) for source in sources]
    found: dict[str, Outline | Unjudgeable] = {}
    by_path: dict[str, Job] = defaultdict(lambda: Job({}, set()))
    for key, source in zip(keys, sources, strict=True):
        if (rows := cache.get(key)) is None:
            by_path[source.path].unread[key] = source
        else:
            found[key] = outline = _outline(source, key, rows)
            by_path[source.path].known_digests.update(unit.digest for unit in outline.units)
    jobs = [job for job in by_path.values() if job.unread]
    if sum(map(_size, jobs)) > _MOST_BYTES_KEPT:
        found.update(_read_in_bulk(jobs, cache, prepare))
    else:
        for job in jobs:
            found.update(_read(job, cache))
    return [found[key] for key in keys]


def _key(source: Source) -> str:
    language = language_of(source.path)
    grammars = language.grammars if language else ()
    return digest("outline", _reader_version(), *map(_installation, grammars), source.path, source.data)


@memoize
def _reader_version() -> str:
    return digest(version_of("syntax", "languages"))


@memoize
def _installation(grammar: str) -> str:
    """Stands in for a grammar's version, which takes longer to look up than a file takes to parse."""
    spec = find_spec("tree_sitter_" + grammar.partition(":")[0])
    return str(os.stat(spec.origin).st_mtime_ns) if spec and spec.origin else ""


def _size(job: Job) -> int:
    return sum(len(source.data) for source in job.unread.values())


def _processors() -> int:
    """A container may be allowed far fewer than its host has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _read(job: Job, cache: Cache) -> dict[str, Outline | Unjudgeable]:
    from boyscout.syntax.analysis import Analyser

    analyser = Analyser()
    found: dict[str, Outline | Unjudgeable] = {}
    for key, source in job.unread.items():
        try:
            file = analyser.read(source)
            facts = analyser.facts(file)
        except Unjudgeable as refusal:
            found[key] = refusal
        except (LookupError, ValueError, RecursionError) as error:
            # A grammar that recovers from an error can build trees of any shape.
            found[key] = Unjudgeable(f"has syntax that the built-in judge does not expect ({error!r})")
        else:
            found[key] = Outline(source, tuple(facts), file.language.name, facts, key, file)
            cache.put(key, list(facts.items()))
    return found


def _read_in_bulk(
    jobs: list[Job], cache: Cache, prepare: Prepare | None
) -> Iterator[tuple[str, Outline | Unjudgeable]]:
    jobs = sorted(jobs, key=_size, reverse=True)
    work = partial(_read_and_forget, cache=cache, prepare=prepare)
    workers = min(_processors(), len(jobs), sum(map(_size, jobs)) // _BYTES_WORTH_A_PROCESS)
    answers = _spread(work, jobs, workers) if workers > 1 else map(work, jobs)
    for job, answer in zip(jobs, answers, strict=True):
        for key, rows in answer.items():
            yield key, rows if isinstance(rows, Unjudgeable) else _outline(job.unread[key], key, rows)


def _spread(work: Callable[[Job], Answers], jobs: list[Job], workers: int) -> list[Answers]:
    # Small runs should not pay for this import.
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(min(workers, _MOST_WORKERS_ON_WINDOWS), initializer=_follow_parent) as pool:
        return list(pool.map(work, jobs, chunksize=1 + len(jobs) // (workers * _CHUNKS_A_WORKER)))


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it: the workers of a killed pool would otherwise wait for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after_parent, daemon=True).start()


def _exit_after_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _read_and_forget(job: Job, cache: Cache, prepare: Prepare | None) -> Answers:
    from boyscout.syntax.parse import forget_trees

    # No later step wants these trees, and each takes many times the memory of its text.
    forget_trees()
    answers: Answers = {}
    versions = _read(job, cache)
    for key, outline in versions.items():
        if isinstance(outline, Unjudgeable):
            answers[key] = outline
            continue
        if prepare:
            others = [other for other in versions.values() if isinstance(other, Outline) and other is not outline]
            shared = job.known_digests.union(unit.digest for other in others for unit in other.units)
            prepare(outline, [unit for unit in outline.units if unit.digest not in shared])
        answers[key] = [(tuple(unit), tuple(facts)) for unit, facts in outline.facts.items()]
    return answers


def _outline(source: Source, key: str, rows: Rows) -> Outline:
    language = language_of(source.path)
    facts = {Unit(*unit): Facts(*fields) for unit, fields in rows}
    return Outline(source, tuple(facts), language.name if language else None, facts, key)
