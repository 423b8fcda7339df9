"""Tells what the program that started boyscout is doing: a run of pre-commit or prek, or a `git push`.

Neither says so in its arguments or variables, so their own command lines are read.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from boyscout.records import Records
from boyscout.records.files import locked
from boyscout.rubric import parse_toml
from boyscout.values import BoyscoutError, digest

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
PREK_CONFIG = "prek.toml"
RUNNER_CONFIGS = (PREK_CONFIG, PRE_COMMIT_CONFIG, ".pre-commit-config.yml")
"""In the order in which prek looks for them. pre-commit reads only its own."""

_RUNNERS = ("pre-commit", "pre_commit", "-mpre_commit", "prek")
_WORDS_BEFORE_ARGUMENTS = 4


def _ancestors() -> Iterator[tuple[str, list[str]]]:
    """An id and the command line of each process above this one. A launcher may stand between it and its caller."""
    import psutil

    for process in psutil.Process().parents():
        with suppress(psutil.Error):
            yield f"{process.pid} {process.create_time()}", process.cmdline()


def _program(word: str) -> str:
    return PureWindowsPath(word).name.lower().removesuffix(".exe")


def pushed_refs() -> list[tuple[str, str]] | None:
    """The old and new id of each ref, as git passes them to a pre-push hook. None if git is not pushing."""
    gits = (words for _, words in _ancestors() if words and _program(words[0]) == "git")
    if "push" not in next(gits, []):
        return None
    if not sys.stdin or sys.stdin.isatty():
        return []
    refs = re.findall(rb"(?m) ([0-9a-f]{40,}) \S+ ([0-9a-f]{40,})$", sys.stdin.buffer.read())
    return [(old.decode(), new.decode()) for new, old in refs]


class Runner(NamedTuple):
    """One run of pre-commit or prek, which may split its list of files over several calls of the hook."""

    id: str
    program: str
    arguments: list[str]

    @classmethod
    def find(cls) -> Runner | None:
        for process_id, words in _ancestors():
            for position, word in enumerate(words[:_WORDS_BEFORE_ARGUMENTS]):
                if _program(word) in _RUNNERS:
                    return cls(process_id, _program(word), words[position + 1 :])
        return None

    @property
    def all_files(self) -> bool:
        return any(re.fullmatch(r"--all(-f[a-z]*)?|-[qv]*a[qv]*", word) for word in self.arguments)

    @property
    def named_files(self) -> list[str]:
        return self._values("--files")

    def _values(self, *options: str) -> list[str]:
        values: list[str] = []
        for position, word in enumerate(self.arguments):
            option, _, attached = word.partition("=")
            if option in options and attached:
                values.append(attached)
            elif option in options:
                values += takewhile(lambda value: not value.startswith("-"), self.arguments[position + 1 :])
        return values

    def claim(self, records: Records, batch: frozenset[str], candidates: set[str], hook: str) -> frozenset[str]:
        """The files that this call judges: those of every batch for the first call, and none for the others.

        `candidates` are the run's files before the config's filters. `hook` tells one of its hooks from another.
        """
        others = candidates - batch
        filters = self._filters(records.repo.root, batch) if others and batch <= candidates else None
        if not filters:
            return batch
        key = digest("batches", self.id, os.getcwd(), hook, repr(filters))
        # Where the records cannot be written, each batch is judged by itself.
        with suppress(OSError):
            records.folder.mkdir(exist_ok=True)
            with locked(records.folder / "batches"):
                claimed = records.cache.get(key)
                if claimed is not None:
                    return batch.difference(claimed)
                names = batch | {path for path in others if filters.accept(records.repo.root / path)}
                records.cache.put(key, sorted(names))
                return names
        return batch

    def _filters(self, root: Path, batch: frozenset[str]) -> _Filters | None:
        """The filters of the hook that got this batch. Where that is in doubt, each batch is judged by itself."""
        try:
            fitting = [each for each in self._all_filters() if all(each.accept(root / path) for path in batch)]
        except (BoyscoutError, OSError, re.error, TypeError):
            # prek also takes globs, and regular expressions that Python does not read.
            return None
        return fitting[0] if len(fitting) == 1 else None

    def _all_filters(self) -> list[_Filters]:
        if "try-repo" in self.arguments:
            return [_Filters({}, {"types": ["text"]})]
        usual = RUNNER_CONFIGS if self.program == "prek" else (PRE_COMMIT_CONFIG,)
        files = self._values("--config", "-c") or list(filter(os.path.isfile, usual))
        settings = read_runner_config(Path(files[0])) if files else {}
        return [_Filters(settings, hook) for hook in boyscout_hooks(settings)]


class _Filters(NamedTuple):
    settings: Mapping[str, Any]
    hook: Mapping[str, Any]

    def accept(self, file: Path) -> bool:
        from identify.identify import tags_from_path

        # prek runs each project of a workspace in its own folder.
        folder = Path.cwd()
        if not file.is_relative_to(folder) or not os.path.lexists(file):
            return False
        name = file.relative_to(folder).as_posix()
        for table in (self.settings, self.hook):
            if not re.search(table.get("files", ""), name) or re.search(table.get("exclude", "^$"), name):
                return False
        tags = tags_from_path(str(file))
        any_of = self.hook.get("types_or") or tags
        is_wanted = tags.issuperset(self.hook.get("types", ())) and not tags.isdisjoint(any_of)
        return is_wanted and tags.isdisjoint(self.hook.get("exclude_types", ()))


def read_runner_config(file: Path) -> dict[str, Any]:
    import yaml

    if file.suffix == ".toml":
        return parse_toml(file.read_bytes(), file.name)
    try:
        settings = yaml.safe_load(file.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise BoyscoutError(f"{file.name} is not valid YAML: {error}") from error
    if not isinstance(settings, dict):
        raise BoyscoutError(f"{file.name} does not hold a mapping")
    return settings


def boyscout_hooks(settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The hooks of a runner's config that run boyscout, with the file types that its manifest gives them."""
    hooks = []
    try:
        for repo in settings.get("repos") or ():
            defaults = {} if repo["repo"] == "local" else {"types": ["text"]}
            for hook in repo["hooks"]:
                if hook["id"] == "boyscout" or runs_check(hook.get("entry", "")):
                    hooks.append({**defaults, **hook})
    except (TypeError, KeyError) as error:
        raise BoyscoutError("each item of `repos` needs a `repo`, and `hooks` with an `id` each") from error
    return hooks


def runs_check(script: str) -> bool:
    """Whether a script or a command line runs `boyscout check`, outside its comments."""
    return bool(re.search(r"""(?m)^[^#\n]*\bboyscout(?:\.exe)?[ "',\[]+check\b""", script))
