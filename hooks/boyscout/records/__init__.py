"""What boyscout keeps between runs: the journal, the findings and the cache."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path

from boyscout.git import Repo
from boyscout.records.cache import Cache
from boyscout.records.journal import Entry, Journal


class Records:
    """One run's access to a clone's records. A full disk costs a notice, never the verdict."""

    def __init__(self, repo: Repo, cache: Path | None = None) -> None:
        self.repo = repo
        self.folder = repo.common_dir / "boyscout"
        self.journal = Journal(self.folder / "journal.jsonl")
        self.cache = Cache(Path(os.environ.get("BOYSCOUT_CACHE") or cache or self.folder / "cache").absolute())
        self.run = os.urandom(4).hex()
        self.failures: dict[str, str] = {}

    @cached_property
    def findings_path(self) -> Path:
        return self.repo.main_worktree() / ".boyscout" / "findings.md"

    @cached_property
    def _who(self) -> str:
        return self.repo.user()

    def note(self, kind: str, verdict: str, reason: str, **details: object) -> None:
        """Journal a decision. Its details must already be free of secrets."""
        entry = {"run": self.run, "who": self._who, "kind": kind, "verdict": verdict, "reason": reason, **details}
        try:
            self.journal.append(entry)
        except OSError as error:
            self.failures["journal"] = f"This run is not in the journal: {error}"

    def opinions(self) -> list[Entry]:
        """What people last said of each judged change, oldest first."""
        said = (entry for entry in self.journal.entries('"about"') if "about" in entry)
        latest = {entry["fingerprint"]: entry for entry in said}
        return sorted(latest.values(), key=lambda entry: entry["when"])
