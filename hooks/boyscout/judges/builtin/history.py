"""Stops debt that creeps in. A function may grow a little past its limit, but it gets that allowance only once."""

from __future__ import annotations

from collections.abc import Iterator

from boyscout.judges.builtin.flaws import Flaw
from boyscout.judges.builtin.growth import Growth
from boyscout.judges.builtin.library import Library
from boyscout.rules.base import Site
from boyscout.rules.running import CheckedFiles
from boyscout.syntax.loading import outlines
from boyscout.syntax.outline import Outline
from boyscout.values import Source

_RECENT_SECONDS = 180 * 24 * 60 * 60
_STEPS_BACK = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
"""Which of a file's earlier versions are read. Reading them all would seldom find a lower size."""


class History:
    def __init__(self, library: Library, files: CheckedFiles, base: str) -> None:
        self._library, self._files, self._base = library, files, base
        self._versions: dict[str, list[Source]] = {}

    def with_creep(self, growth: Growth) -> Growth:
        """The growth, made to count in full if it takes a function past the allowance that it began to use earlier."""
        flaw, earlier, limits = growth.flaw, growth.earlier, growth.flaw.limits
        if not earlier or not limits.growth or not earlier.is_raised or flaw.match.size <= earlier.match.size:
            return growth
        highest_start = flaw.match.size - limits.growth * flaw.site.file.rubric.limits["creep"]
        if highest_start < limits.minor or not flaw.debt:
            return growth
        low = min(self._sizes(earlier), default=earlier.match.size)
        if low > highest_start or low >= earlier.match.size:
            return growth
        return growth._replace(debt=max(1, growth.debt or 0), is_inexcusable=True, recent_low=low)

    def _sizes(self, flaw: Flaw) -> Iterator[int]:
        """What a measure was in the recent versions in which its function was different."""
        site = flaw.site
        different = [source for source in self._recent(site.outline.path) if site.text not in source.text]
        for outline in outlines(different, self._files.cache):
            units = outline.units if isinstance(outline, Outline) else ()
            namesakes = [unit for unit in units if unit.name == site.unit.name]
            if isinstance(outline, Outline) and len(namesakes) == 1:
                size = Site(self._files.of(outline), namesakes[0]).size_of(flaw.rule, flaw.match.detail)
                yield from [size] if size else []

    def _recent(self, path: str) -> list[Source]:
        if path not in self._versions:
            commits = self._commits(path)
            names = [f"{commits[min(step, len(commits) - 1)]}:{path}" for step in _STEPS_BACK if commits]
            blobs = self._library.repo.blobs(dict.fromkeys(names))
            self._versions[path] = [Source(path, data) for data in dict.fromkeys(blobs.values())]
        return self._versions[path]

    def _commits(self, path: str) -> list[str]:
        """Those that changed a file, the latest first. A base that is only a tree has the history of HEAD."""
        repo = self._library.repo
        tip = repo.commit(self._base) or repo.commit("HEAD")
        if not tip or "\n" in path or self._library.is_partial_clone():
            return []
        date = int(repo.line("rev-list", "--timestamp", "--max-count=1", tip).split()[0])
        limits = (f"--max-count={_STEPS_BACK[-1]}", f"--max-age={max(1, date - _RECENT_SECONDS)}")
        commits = repo.line("rev-list", *limits, tip, "--", path).split()
        # What the oldest of them found is a version too.
        return [*commits, f"{commits[-1]}^"] if commits else []
