"""Stops debt that creeps in. A function may grow a little past its limit, but it gets that allowance only once."""

from __future__ import annotations

from boyscout.judges.builtin.flaws import Flaw
from boyscout.judges.builtin.growth import Growth
from boyscout.judges.builtin.library import Library
from boyscout.rules.base import Site
from boyscout.rules.running import CheckedFiles
from boyscout.syntax.loading import outlines
from boyscout.syntax.outline import Outline
from boyscout.values import Source

_RECENT_SECONDS = 180 * 24 * 60 * 60
_MOST_COMMITS = 40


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

    def _sizes(self, flaw: Flaw) -> list[int]:
        """What a measure was in each recent version of its function, from the latest back to the first."""
        site, sizes = flaw.site, [flaw.match.size]
        for source in self._recent(site.outline.path):
            if site.text in source.text:
                continue
            (outline,) = outlines([source], self._files.cache)
            if not isinstance(outline, Outline):
                continue
            namesakes = [unit for unit in outline.units if unit.name == site.unit.name]
            if len(namesakes) != 1:
                break
            site = Site(self._files.of(outline), namesakes[0])
            if size := site.size_of(flaw.rule, flaw.match.detail):
                sizes.append(size)
            if size <= flaw.limits.minor:
                break
        return sizes

    def _recent(self, path: str) -> list[Source]:
        if path not in self._versions:
            blobs = self._library.repo.blobs(f"{commit}:{path}" for commit in self._commits(path))
            self._versions[path] = [Source(path, data) for data in blobs.values()]
        return self._versions[path]

    def _commits(self, path: str) -> list[str]:
        """Those that changed a file, the latest first. A base that is only a tree has the history of HEAD."""
        repo = self._library.repo
        tip = repo.commit(self._base) or repo.commit("HEAD")
        if not tip or "\n" in path or self._library.is_partial_clone():
            return []
        date = int(repo.line("rev-list", "--timestamp", "--max-count=1", tip).split()[0])
        limits = (f"--max-count={_MOST_COMMITS}", f"--max-age={max(1, date - _RECENT_SECONDS)}")
        commits = repo.line("rev-list", *limits, tip, "--", path).split()
        # What the oldest of them found is a version too.
        return [*commits, f"{commits[-1]}^"] if commits else []
