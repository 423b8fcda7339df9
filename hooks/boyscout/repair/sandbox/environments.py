"""The environment that a project's commands run in: the project's own, and not the hook's."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from boyscout.git import Repo, detached_environment
from boyscout.repair.sandbox import virtualenvs
from boyscout.syntax.test_files import has_test_path
from boyscout.values import digest

_HOOK_ENVIRONMENT_MARKS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
_MODEL_PROVIDERS = ("OPENAI_", "AZURE_OPENAI_", "ANTHROPIC_", "CLAUDE_", "GEMINI_", "OPENROUTER_", "CODEX_")
_SHORTEST_KEY = 8


def of_project(repo: Repo, sources: Iterable[str] = ()) -> dict[str, str]:
    """The user's environment, without what git and the hook's runner put into it."""
    env = _without_the_hook(detached_environment())
    above = sorted({folder for source in sources for folder in PurePosixPath(source).parents}, reverse=True)
    projects = dict.fromkeys([*(repo.root / folder for folder in above), repo.root, repo.main_worktree()])
    virtualenv = virtualenvs.find(list(projects), env)
    env.pop("VIRTUAL_ENV", None)
    if virtualenv:
        _activate(env, virtualenv)
    # Python would take a stale .pyc for an edit of the same size within the same second.
    return {**env, "PYTHONDONTWRITEBYTECODE": "1"}


def _activate(env: dict[str, str], virtualenv: Path) -> None:
    env["VIRTUAL_ENV"] = str(virtualenv)
    env["PATH"] = os.pathsep.join((str(virtualenv / virtualenvs.SCRIPTS), env["PATH"]))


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
    """The environment without the models' keys, and without any other variable that holds one of them."""
    hidden = {name: value for name, value in env.items() if name.startswith((*_MODEL_PROVIDERS, "BOYSCOUT_"))}
    keys = [value for name, value in hidden.items() if name.endswith("_KEY") and len(value) >= _SHORTEST_KEY]
    return {name: value for name, value in env.items() if name not in hidden and not any(key in value for key in keys)}


def in_copy(env: Mapping[str, str], repo: Repo, copy: Path, sources: Iterable[str]) -> dict[str, str]:
    """Leads tools to the copy, where their settings would lead them back to the real tree or environment."""
    real = repo.root
    # An editable install points at the real tree; whatever is on PYTHONPATH comes before it.
    given = [Path(entry) for entry in env.get("PYTHONPATH", "").split(os.pathsep) if entry]
    twins = [copy / folder.relative_to(real) for folder in (*given, *_editable(env)) if folder.is_relative_to(real)]
    leading = [folder for folder in (*twins, *_import_roots(copy, sources), copy) if folder.is_dir()]
    # cargo would take planted probes in a shared target folder for a fresh build of the real code.
    return {
        **_with_lent_python(env, repo, copy),
        "PYTHONPATH": os.pathsep.join(map(str, dict.fromkeys([*leading, *given]))),
        **dict.fromkeys(("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"), str(copy.with_name(f"{copy.name}.target"))),
        # pnpm would see that the project has moved, and install everything again.
        "pnpm_config_verify_deps_before_run": "false",
    }


def _with_lent_python(env: Mapping[str, str], repo: Repo, copy: Path) -> dict[str, str]:
    lent = dict(env)
    virtualenv = _lend_python(env, repo, copy)
    if virtualenvs.is_virtualenv(virtualenv):
        _activate(lent, virtualenv.resolve())
    names_uv_environment = os.path.isabs(env.get("UV_PROJECT_ENVIRONMENT", ""))
    if names_uv_environment:
        lent["UV_PROJECT_ENVIRONMENT"] = str(virtualenv.resolve())
    is_layer = "VIRTUAL_ENV" in env and not virtualenv.is_symlink()
    if is_layer and (names_uv_environment or virtualenv.is_relative_to(copy)):
        # uv does not see the packages below a layer, and would install them all again.
        lent["UV_NO_SYNC"] = "1"
    return lent


def _lend_python(env: Mapping[str, str], repo: Repo, copy: Path) -> Path:
    """The path that stands for the project's Python environment."""
    beside = copy.with_name(f"{copy.name}.venv")
    if "VIRTUAL_ENV" not in env:
        if not beside.exists():
            virtualenvs.lend_global(beside, copy, env)
        return beside
    virtualenv, real = Path(env["VIRTUAL_ENV"]), repo.root
    if virtualenv.is_relative_to(real) and virtualenvs.is_virtualenv(copy / virtualenv.relative_to(real)):
        return copy / virtualenv.relative_to(real)
    target = beside / digest(str(virtualenv))[:8]
    if not os.path.lexists(target):
        virtualenvs.lend(repo, copy, virtualenv, target, env)
    return target


def _editable(env: Mapping[str, str]) -> Iterator[Path]:
    if "VIRTUAL_ENV" not in env:
        return
    for packages in virtualenvs.site_packages(Path(env["VIRTUAL_ENV"])):
        for file in packages.glob("*.pth"):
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
