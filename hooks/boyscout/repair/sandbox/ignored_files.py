"""Brings into a scratch copy the files that git ignores and tests need, with no way to write back to them."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath

from boyscout.git import Repo, fields
from boyscout.languages import word_set
from boyscout.llm.budget import Budget
from boyscout.repair.sandbox import copies, overlays, virtualenvs

_PACKAGE_FOLDERS = ("node_modules", "vendor", ".yarn")
_GENERATED_FOLDERS = ("dist", "gen", "generated", "__generated__")
# A clean build removes these, as it does generated folders, and a mounted folder cannot be removed.
_BUILD_FOLDERS = ("build", "_build", "target", "out", "bin", "obj", "coverage", ".next", ".nuxt", ".output", ".gradle")
_BUILT_FILES = tuple(word_set(".py .pyi .so .pyd .dylib .go .rs .js .cjs .mjs .ts .h .jar Cargo.lock"))
_CACHE_FOLDERS = (".git", ".cache", ".tox", ".nox", "__pycache__")
# A folder with one of these holds a tool's cache, or a build that is tied to the real tree's path.
_CACHE_MARKS = ("CACHEDIR.TAG", "CMakeCache.txt", "build.ninja")
_LARGE_FILES = 2000
_LARGE_BYTES = 100 * 1024 * 1024


def copier(repo: Repo, copy: Path, budget: Budget) -> copies.Copier:
    return copies.Copier(repo.root, copy, budget.check_deadline, skipped=_CACHE_FOLDERS)


def bring(repo: Repo, copy: Path, budget: Budget, dependencies_only: bool) -> list[str]:
    """Returns the paths that it brought."""
    files = copier(repo, copy, budget)
    brought = []
    for path in _listed(repo):
        source, target = repo.root / path, copy / path
        is_dependency = source.name in _PACKAGE_FOLDERS + _GENERATED_FOLDERS or path.endswith(_BUILT_FILES)
        if _is_taken(target):
            continue
        if virtualenvs.is_virtualenv(source):
            virtualenvs.lend(repo, copy, source, target, {"PATH": os.defpath, **os.environ})
        elif _is_cache(source) or not os.access(source, os.R_OK) or (dependencies_only and not is_dependency):
            continue
        elif source.is_symlink() and source.is_dir() and source.resolve().is_relative_to(repo.root):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.symlink_to(copy / source.resolve().relative_to(repo.root), target_is_directory=True)
        elif not copies.is_larger(source, _LARGE_FILES, _LARGE_BYTES):
            files.copy(path)
        elif source.is_dir() and source.name not in _BUILD_FOLDERS + _GENERATED_FOLDERS and overlays.can_mount(source):
            target.mkdir(parents=True)
            files.copy_links_that_leave(path)
            overlays.add(copy, source, target)
            # Launchers and caches in such a folder often name its real path.
            overlays.add(copy, source, source)
        elif is_dependency:
            copies.reuse(repo, copy, source, target)
            files.copy(path)
        brought.append(path)
    return brought


def _is_taken(path: Path) -> bool:
    """The judged tree may hold a path that the working tree ignores, if it is another commit's."""
    return os.path.lexists(path) or any(folder.is_file() for folder in path.parents)


def _is_cache(folder: Path) -> bool:
    return folder.name in _CACHE_FOLDERS or any(os.path.exists(folder / mark) for mark in _CACHE_MARKS)


def _listed(repo: Repo) -> list[str]:
    """The ignored paths, of which none is inside another, and virtual environments that nobody ignored."""
    untracked = ("ls-files", "-z", "--others", "--exclude-standard", "--directory")
    names = fields(repo.run(*untracked, "--ignored"))
    names += [name for name in fields(repo.run(*untracked)) if virtualenvs.is_virtualenv(repo.root / name)]
    paths = sorted(set(map(PurePosixPath, names)))
    # git lists a folder and its content as well, when only the content is ignored.
    outer = {folder for path in paths for folder in path.parents}
    listed: list[PurePosixPath] = []
    for path in paths:
        if listed and path.is_relative_to(listed[-1]):
            continue
        if path not in outer or virtualenvs.is_virtualenv(repo.root / path) or _is_cache(repo.root / path):
            listed.append(path)
    return list(map(str, listed))
