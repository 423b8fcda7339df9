"""Remembers where an agent's turn began, and tells the agent's own work from what git brought in."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field
from itertools import pairwise, takewhile
from typing import NamedTuple

from boyscout import config
from boyscout.changes import selection
from boyscout.changes.selection import Comparison
from boyscout.git import Entry, Repo
from boyscout.records import Records
from boyscout.values import BoyscoutError, Issue, digest

# These entries of the reflog move HEAD to a commit that existed already.
_MOVES_ONLY = r"(?:checkout|reset|clone|initial pull)\b|[^:]*(?:: [fF]ast-forward|\((?:start|finish|abort|reset)\))"
_STARTS_A_REBASE = r"[^:]*\(start\)"
_STASHES_REMEMBERED = 10


class _Move(NamedTuple):
    """An entry of HEAD's reflog."""

    commit: str
    parents: str
    time: str
    action: str


@dataclass
class Turn:
    start: str
    """The tree of the working files when the turn began."""
    head: str | None
    last_move: list[str]
    """The newest entry of the reflog at that time. Their number would not do, since `git gc` removes old ones."""
    stashes: list[str]
    rebased: str | None
    """The earlier tip of the branch, if a rebase was under way."""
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
        newest = _reflog(repo, "-1") if head else []
        return cls(tree, head, list(newest[0]) if newest else [], _stashes(repo), _being_rebased(repo))

    def comparison(self, repo: Repo, tree: str) -> Comparison:
        """The turn's change up to a tree. What a pull, a merge, a checkout or a stash brought in is not part of it."""
        comparison = selection.between_trees(repo, self.start, tree, text="the agent's turn against its start")
        written = {after for _, after in comparison.differences if after}
        others = [*self._commits_brought_in(repo), *repo.merge_heads()]
        if self.rebased:
            others.append(self.rebased)
        if self.head and self.new_stashes(repo):
            # Stashing the person's edits brings back the code that they had replaced.
            others.append(self.head)
        remaining = _stashes(repo)
        for stash in self.stashes:
            files = stashed_files(repo, stash)
            is_popped = stash not in remaining and {file.path for file in files} <= comparison.paths
            if is_popped or files & written:
                others.append(stash)
                written -= files
        if not others:
            return comparison
        own = {file.path for file in written}
        for other in others:
            own &= {after.path for _, after in repo.between(other, tree) if after}
        return comparison._replace(names=frozenset(own), other_parents=tuple(others))

    def new_stashes(self, repo: Repo) -> list[str]:
        """Those that were made in this turn and are still there."""
        return list(takewhile(lambda stash: stash not in self.stashes, _stashes(repo)))

    def _commits_brought_in(self, repo: Repo) -> list[str]:
        """The commits, other than the starting one, that the agent's own commits stand on or were rebased from."""
        head = repo.commit("HEAD")
        if not head or head == self.head:
            return []
        moves = list(takewhile(lambda move: list(move) != self.last_move, _reflog(repo)))
        made = {move.commit: move.parents.split() for move in moves if not re.match(_MOVES_ONLY, move.action)}
        waiting = [head]
        for move, earlier in pairwise(moves):
            if re.match(_STARTS_A_REBASE, move.action):
                waiting.append(earlier.commit)
        found = set()
        while waiting:
            commit = waiting.pop()
            found.add(commit)
            waiting += [parent for parent in made.get(commit, ()) if parent not in found]
        return sorted(commit for commit in found if commit not in made and commit != self.head)


class TurnStore:
    """Holds the current turn of one conversation in one worktree."""

    def __init__(self, records: Records, session: str) -> None:
        self._cache = records.cache
        self._key = digest("turn", str(records.repo.git_dir), session, *Turn.__annotations__, *Issue.__annotations__)

    def load(self) -> Turn | None:
        stored = self._cache.get(self._key)
        if not stored:
            return None
        return Turn(**{**stored, "checklist": [Issue.from_json(fields) for fields in stored["checklist"]]})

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


def stashed_files(repo: Repo, stash: str) -> set[Entry]:
    """The files that a stash changes, untracked ones included."""
    files = {after for _, after in repo.between(f"{stash}^", stash) if after}
    if untracked := repo.commit(f"{stash}^3"):
        files.update(repo.entries(untracked))
    return files


def _being_rebased(repo: Repo) -> str | None:
    for marker in repo.git_dir.glob("rebase-*/orig-head"):
        return marker.read_text(encoding="ascii").strip()
    return None


def _stashes(repo: Repo) -> list[str]:
    """The newest come first."""
    return repo.line("stash", "list", "--no-show-signature", "--format=%H", f"-{_STASHES_REMEMBERED}").split()


def _reflog(repo: Repo, *options: str) -> list[_Move]:
    """Where HEAD has been, newest first."""
    form = ("--no-show-signature", "--date=unix", "--format=%H%x09%P%x09%gd%x09%gs")
    listing = repo.run("log", "--walk-reflogs", *form, *options, "HEAD", "--").decode(errors="replace")
    return [_Move(*line.split("\t", 3)) for line in listing.split("\n") if line]
