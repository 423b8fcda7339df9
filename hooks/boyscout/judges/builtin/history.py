"""Stops debt that creeps in. A function may grow a little past its limit, but it gets that allowance only once."""

from __future__ import annotations

from collections.abc import Iterator

from boyscout.git import Repo
from boyscout.judges.builtin.flaws import Flaw
from boyscout.judges.builtin.growth import Growth
from boyscout.values import Source, Unjudgeable

_RECENT_SECONDS = 180 * 24 * 60 * 60
_MOST_COMMITS = 40
# In a huge function every line lies deep and costs many points, so what is slight there grows with it.
_SLIGHT_SHARE = 0.05
_ALLOWED_SHARE = 0.2


class History:
    def __init__(self, repo: Repo, base: str) -> None:
        self._repo, self._base = repo, base
        self._versions: dict[str, list[Source]] = {}

    def with_creep(self, growth: Growth) -> Growth:
        """The growth, made to count in full if it takes a function past the allowance that it began to use earlier."""
        flaw, earlier, step = growth.flaw, growth.earlier, growth.flaw.limits.growth
        if not earlier or not step or not flaw.debt or flaw.match.size <= earlier.match.size:
            return growth
        # The allowance is used up if the function was this small not long ago.
        start = flaw.match.size - max(step * flaw.site.file.rubric.limits["creep"], flaw.match.size * _ALLOWED_SHARE)
        if start < flaw.limits.minor or not earlier.is_raised:
            return growth
        is_slight = flaw.match.size - earlier.match.size <= max(step / 2, flaw.match.size * _SLIGHT_SHARE)
        later = earlier.match.size
        for size in self._sizes(earlier):
            # A slight edit does not answer for a leap that someone accepted, only for a row of edits like itself.
            if is_slight and later - max(size, flaw.limits.minor) >= step:
                break
            if size <= start and size < earlier.match.size:
                return growth._replace(debt=max(1, growth.debt or 0), is_inexcusable=True, recent_low=size)
            later = size
        return growth

    def _sizes(self, flaw: Flaw) -> Iterator[int]:
        """What a measure was in each recent version of its function, from the latest back to the first."""
        from boyscout.syntax.analysis import Analyser

        name, text, find = flaw.site.unit.name, flaw.site.text, flaw.rule.find
        for source in self._recent(flaw.site.outline.path):
            if text in source.text:
                continue
            try:
                file = Analyser().read(source, only=name)
            except Unjudgeable:
                continue
            if len(file.units) != 1 or not find:
                return
            ((unit, code),) = file.units.items()
            text = source.excerpt(unit.start, unit.end)
            if code.sound:
                yield from [match.size for match in find(code, file) if match.detail == flaw.match.detail][:1]

    def _recent(self, path: str) -> list[Source]:
        if path not in self._versions:
            blobs = self._repo.blobs(f"{commit}:{path}" for commit in self._commits(path))
            self._versions[path] = [Source(path, data) for data in blobs.values()]
        return self._versions[path]

    def _commits(self, path: str) -> list[str]:
        """Those that changed a file, the latest first. A base that is only a tree has the history of HEAD."""
        repo = self._repo
        tip = repo.commit(self._base) or repo.commit("HEAD")
        if not tip or "\n" in path or repo.is_partial():
            return []
        date = int(repo.line("rev-list", "--timestamp", "--max-count=1", tip).split()[0])
        limits = (f"--max-count={_MOST_COMMITS}", f"--max-age={max(1, date - _RECENT_SECONDS)}")
        commits = repo.line("rev-list", *limits, tip, "--", path).split()
        # What the oldest of them found is a version too.
        return [*commits, f"{commits[-1]}^"] if commits else []
