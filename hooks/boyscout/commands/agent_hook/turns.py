"""Remembers where an agent's turn began, and tells the agent's own work from what git brought in."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field
from typing import Any

from boyscout import config
from boyscout.changes import selection
from boyscout.changes.selection import Comparison
from boyscout.git import Repo
from boyscout.records import Records
from boyscout.values import BoyscoutError, Issue, Place, digest

# These entries of the reflog move HEAD to a commit that existed already.
_MOVES_ONLY = r"(?:checkout|reset|clone|initial pull)\b|[^:]*(?:: [fF]ast-forward|\((?:start|finish|abort|reset)\))"


@dataclass
class Turn:
    start: str
    """The tree of the working files when the turn began."""
    head: str | None
    reflog_size: int
    rounds: int = 0
    """How often the agent has been sent back."""
    checklist: list[Issue] = field(default_factory=list)
    """As it was first sent."""
    faulted: str = ""
    """The tree for which the checklist was frozen."""
    by_model: bool = False
    """Whether a model had a part in the checklist."""
    overrides: int = 0
    """How many overrides there were by then."""

    @classmethod
    def starting_at(cls, repo: Repo, tree: str) -> Turn:
        head = repo.commit("HEAD")
        return cls(tree, head, len(_reflog(repo)) if head else 0)

    def comparison(self, repo: Repo, tree: str) -> Comparison:
        """The turn's change up to a tree. What a pull, a merge or a checkout brought in is not part of it."""
        comparison = selection.between_trees(repo, self.start, tree, text="the agent's turn against its start")
        others = (*self._commits_brought_in(repo), *repo.merge_heads())
        if not others:
            return comparison
        own = {after.path for _, after in comparison.differences if after}
        for other in others:
            own &= {after.path for _, after in repo.between(other, tree) if after}
        return comparison._replace(names=frozenset(own), other_parents=others)

    def _commits_brought_in(self, repo: Repo) -> list[str]:
        """The commits, other than the starting one, that the agent's own commits stand on."""
        head = repo.commit("HEAD")
        if not head or head == self.head:
            return []
        made = self._commits_made(repo)
        found, waiting = set(), [head]
        while waiting:
            commit = waiting.pop()
            found.add(commit)
            waiting += [parent for parent in made.get(commit, ()) if parent not in found]
        return sorted(commit for commit in found if commit not in made and commit != self.head)

    def _commits_made(self, repo: Repo) -> dict[str, list[str]]:
        """The parents of each commit that was made in this turn."""
        made = {}
        for entry in _reflog(repo)[self.reflog_size :]:
            ids, _, action = entry.partition("\t")
            commit, *parents = ids.split()
            if not re.match(_MOVES_ONLY, action):
                made[commit] = parents
        return made


class TurnStore:
    """Holds the current turn of one conversation in one worktree."""

    def __init__(self, records: Records, session: str) -> None:
        self._cache = records.cache
        self._key = digest("turn", str(records.repo.git_dir), session, *Turn.__annotations__, *Issue.__annotations__)

    def load(self) -> Turn | None:
        stored = self._cache.get(self._key)
        if not stored:
            return None
        return Turn(**{**stored, "checklist": [_issue(fields) for fields in stored["checklist"]]})

    def save(self, turn: Turn) -> None:
        self._cache.put(self._key, asdict(turn))
        # The cache hides a failed write, and an agent whose rounds are not counted would be sent back for ever.
        if self.load() != turn:
            raise BoyscoutError(f"cannot write to {self._cache.folder}")


def snapshot(repo: Repo) -> str:
    """The tree of the working files. It holds boyscout's settings even where git ignores them."""
    tree = repo.working_tree()
    settings = config.folder_reader(repo.root)(config.OWN_FILE)
    if settings is None or repo.line("ls-tree", tree, config.OWN_FILE):
        return tree
    blob = repo.run("hash-object", "-w", "--stdin", stdin=settings).strip()
    entries = repo.run("ls-tree", "-z", tree) + b"100644 blob %b\t%b\0" % (blob, config.OWN_FILE.encode())
    return repo.run("mktree", "-z", stdin=entries).decode().strip()


def _reflog(repo: Repo) -> list[str]:
    """Where HEAD has been, oldest first."""
    listing = repo.line("log", "--walk-reflogs", "--no-show-signature", "--format=%H %P%x09%gs", "HEAD", "--")
    return listing.split("\n")[::-1] if listing else []


def _issue(fields: dict[str, Any]) -> Issue:
    return Issue(**{**fields, "related": tuple(Place(*place) for place in fields["related"])})
