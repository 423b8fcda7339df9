"""Set up the hook in this repository: under pre-commit, prek, husky, lefthook or whatever `core.hooksPath` names."""

from __future__ import annotations

import argparse
from pathlib import Path

from boyscout import shell
from boyscout.changes.callers import PRE_COMMIT_CONFIG, PREK_CONFIG
from boyscout.commands.init import agents, managers, runners
from boyscout.git import Repo
from boyscout.records import Records
from boyscout.session import RunContext, open_run


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="URL", help="boyscout's git URL; default: where this copy came from")
    parser.add_argument("--rev", metavar="REV", help="its tag or commit; default: this copy's, or the URL's HEAD")
    parser.add_argument(
        "--agent", action="append", choices=agents.AGENTS, help="add boyscout to this coding agent's hooks instead"
    )


def run(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    if args.agent:
        for name in args.agent:
            print(*agents.install(repo, name), sep="\n")
    else:
        _print_next_steps(repo, _set_up(managers.Hook.find(repo), args))
    with open_run(Records(repo)) as context:
        for line in agent_tip(context):
            print(line)
    return 0


def agent_tip(context: RunContext) -> list[str]:
    """How to make an installed coding agent the model, unless the user or the repository has chosen another."""
    return [] if context.model or context.settings.endpoint else agents.suggestions()


def _set_up(hook: managers.Hook, args: argparse.Namespace) -> list[Path]:
    """Returns the files that changed."""
    repo = hook.repo
    is_managed = hook.is_managed()
    if is_managed:
        managers.record_location(repo)
    if file := hook.file_with_boyscout():
        print(f"boyscout: already in {shell.shown(file, repo.root)}")
        return []
    if config := hook.runner_config():
        return _add_entry(config, args)
    config = runners.config_file(repo.root)
    if not is_managed:
        changed = _add_entry(config, args)
        runners.install_hook(repo, config.name)
        return changed
    if args.repo or args.rev or runners.has_entry(config):
        return [*_add_entry(config, args), *_add_command(hook, _runner_command(config.name))]
    return _add_command(hook, "boyscout check")


def _add_command(hook: managers.Hook, command: str) -> list[Path]:
    changed = hook.add(command)
    for file in changed:
        print(f"boyscout: added to {shell.shown(file, hook.repo.root)}")
    if _to_commit(hook.repo, changed):
        print("Whoever shares this hook needs boyscout too: on the PATH, or by running `boyscout init` once.")
    return changed


def _runner_command(config: str) -> str:
    if config == PREK_CONFIG:
        return "prek run boyscout"
    if config == PRE_COMMIT_CONFIG:
        return "pre-commit run boyscout"
    return f"pre-commit run boyscout --config {config}"


def _add_entry(config: Path, args: argparse.Namespace) -> list[Path]:
    if runners.has_entry(config):
        print(f"boyscout: already in {config.name}")
        return []
    entry = runners.entry(args.repo, args.rev)
    runners.add_entry(config, entry)
    print(f"boyscout: added to {config.name}")
    if not runners.is_shared(entry):
        print("That entry works only on this machine. For a team, put boyscout's git URL in it.")
    return [config]


def _to_commit(repo: Repo, files: list[Path]) -> list[str]:
    """Those of the files that belong in a commit."""
    visible = {*repo.untracked(), *(entry.path for entry in repo.entries(None))}
    names = (shell.shown(file, repo.root) for file in files)
    return [name for name in names if name in visible]


def _print_next_steps(repo: Repo, changed: list[Path]) -> None:
    print("The hook runs on each `git commit`.")
    if to_stage := _to_commit(repo, changed):
        print(f"Stage the change:\n  {shell.git(repo.root, 'add', *to_stage)}")
    print(f"See what it would have said so far:\n  {shell.own('replay')}")
