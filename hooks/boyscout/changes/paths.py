"""Turns the file names that people and runners pass into paths from the repository's root."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from boyscout.git import Repo
from boyscout.values import BoyscoutError


def from_root(repo: Repo, name: str) -> str:
    folder, last = os.path.split(os.path.abspath(name))
    try:
        return Path(_real(folder), last).relative_to(repo.root).as_posix()
    except ValueError as error:
        raise BoyscoutError(f"{name} is outside the repository at {repo.root}") from error


_real = cache(os.path.realpath)


def tracked_names(repo: Repo, names: Iterable[str], tree: str | None = None) -> frozenset[str]:
    """A folder stands for the files that git has in it: in a tree, or in the index for None."""
    paths = {from_root(repo, name) for name in names}
    others = {path for path in paths if not os.path.isfile(repo.root / path) and not os.path.islink(repo.root / path)}
    tracked = [entry.path for entry in repo.entries(tree)] if others else []
    # A sparse checkout lacks most of the files that a runner names.
    paths, others = paths - others.difference(tracked), others.difference(tracked)
    for other in sorted(others):
        inside = [path for path in tracked if other == "." or path.startswith(f"{other}/")]
        if not inside and not os.path.isdir(repo.root / other):
            raise BoyscoutError(f"there is no file {other}")
        paths.update(inside)
    return frozenset(paths)
