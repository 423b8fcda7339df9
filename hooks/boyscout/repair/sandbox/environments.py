"""The environment that a project's commands run in: the project's own, and not the hook's."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from boyscout import shell
from boyscout.git import Repo, detached_environment
from boyscout.syntax.test_files import has_test_path

_SCRIPTS = "Scripts" if os.name == "nt" else "bin"
_VENV_NAMES = (".venv", "venv", "env")
_VENV_MARK = "pyvenv.cfg"
_IN_A_VENV = re.compile(rf"""(?<![^\s;&|(])(?:[\w.-]+/)*?(?:{"|".join(_VENV_NAMES)})(?=/{_SCRIPTS}/)""")
_HOOK_ENVIRONMENT_MARKS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
_MODEL_PROVIDERS = ("OPENAI_", "AZURE_OPENAI_", "ANTHROPIC_", "CLAUDE_", "GEMINI_", "OPENROUTER_", "CODEX_")
_SHORTEST_KEY = 8


def of_project(repo: Repo, sources: Iterable[str] = ()) -> dict[str, str]:
    """The user's environment, without what git and the hook's runner put into it."""
    env = _without_the_hook(detached_environment())
    path = env["PATH"].split(os.pathsep)
    above = sorted({folder for source in sources for folder in PurePosixPath(source).parents}, reverse=True)
    homes = (*(repo.root / folder for folder in above), repo.root, repo.main_worktree())
    own = (home / name for home in homes for name in _VENV_NAMES)
    active = (Path(entry).parent for entry in path if entry)
    if venv := next((folder for folder in (*own, *active) if (folder / _VENV_MARK).exists()), None):
        env["VIRTUAL_ENV"] = str(venv)
        path.insert(0, str(venv / _SCRIPTS))
    # Python would take a stale .pyc for an edit of the same size within the same second.
    return {**env, "PATH": os.pathsep.join(path), "PYTHONDONTWRITEBYTECODE": "1"}


def _without_the_hook(env: Mapping[str, str]) -> dict[str, str]:
    added = ["PRE_COMMIT", "PREK", "GIT_AUTHOR_DATE", "GIT_REFLOG_ACTION"]
    # git tells its hooks the author but never the committer, so a user who sets both means them.
    if "GIT_COMMITTER_NAME" not in env:
        added.append("GIT_AUTHOR_")
    path = env.get("PATH", os.defpath).split(os.pathsep)
    if any(Path(sys.prefix, mark).exists() for mark in _HOOK_ENVIRONMENT_MARKS):
        path = [entry for entry in path if Path(entry).parent.resolve() != Path(sys.prefix).resolve()]
        added.append("VIRTUAL_ENV")
    kept = {name: value for name, value in env.items() if not name.startswith(tuple(added))}
    return {**kept, "PATH": os.pathsep.join(path)}


def without_model_keys(env: Mapping[str, str]) -> dict[str, str]:
    """Nor any other variable that holds one of them."""
    hidden = {name: value for name, value in env.items() if name.startswith((*_MODEL_PROVIDERS, "BOYSCOUT_"))}
    keys = [value for name, value in hidden.items() if name.endswith("_KEY") and len(value) >= _SHORTEST_KEY]
    return {name: value for name, value in env.items() if name not in hidden and not any(key in value for key in keys)}


def with_real_venv(line: str, repo: Repo) -> str:
    """A copy has no virtual environment, so a command such as `.venv/bin/pytest` is led to the real one."""

    def real(name: re.Match[str]) -> str:
        venv = repo.root / name[0]
        return shell.line([str(venv)]) if (venv / _VENV_MARK).exists() else name[0]

    return _IN_A_VENV.sub(real, line)


def in_copy(env: Mapping[str, str], real: Path, copy: Path, sources: Iterable[str]) -> dict[str, str]:
    """Leads tools to the copy, where their settings would lead them back to the real tree."""
    # An editable install points at the real tree; whatever is on PYTHONPATH comes before it.
    given = [Path(entry) for entry in env.get("PYTHONPATH", "").split(os.pathsep) if entry]
    twins = [copy / folder.relative_to(real) for folder in (*given, *_editable(env)) if folder.is_relative_to(real)]
    leading = [folder for folder in (*twins, *_import_roots(copy, sources), copy) if folder.is_dir()]
    # cargo would take a planted fault in a shared target folder for a fresh build of the real code.
    return {
        **env,
        "PYTHONPATH": os.pathsep.join(map(str, dict.fromkeys([*leading, *given]))),
        **dict.fromkeys(("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"), str(copy.with_name(f"{copy.name}.target"))),
    }


def _editable(env: Mapping[str, str]) -> Iterator[Path]:
    venv = env.get("VIRTUAL_ENV")
    for pattern in ("lib/*/site-packages/*.pth", "Lib/site-packages/*.pth") if venv else ():
        for file in Path(venv or "").glob(pattern):
            yield from map(Path, os.fsdecode(file.read_bytes()).splitlines())


def _import_roots(root: Path, sources: Iterable[str]) -> Iterator[Path]:
    for source in (path for path in sources if path.endswith(".py") and not has_test_path(path)):
        folders = [root / folder for folder in PurePosixPath(source).parents]
        packages = [folder for folder in folders if _is_package(folder) and folder != root]
        roots = [folder for folder in folders if folder.name == "src" and not _is_package(folder)]
        yield from roots or [folder.parent for folder in packages[-1:]]
    if not _is_package(root / "src"):
        yield root / "src"


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").exists()
