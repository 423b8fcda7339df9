"""Judge what a coding agent changed in its turn, and send it back on a drop. `boyscout init --agent` sets this up."""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

from boyscout.commands.agent_hook import protocols
from boyscout.commands.agent_hook.protocols import Agent, Event, Reply
from boyscout.commands.agent_hook.turns import Turn, TurnStore, snapshot
from boyscout.git import GitError, Repo
from boyscout.records import Records
from boyscout.redact import mask
from boyscout.values import BoyscoutError

_FAILED = "boyscout could not judge this turn"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", choices=protocols.AGENTS, help="whose event is on standard input")


def run(args: argparse.Namespace) -> int:
    agent = protocols.AGENTS[args.agent]
    if sys.stdin.isatty():
        raise BoyscoutError("agent-hook is for a coding agent to run. To judge the working files, use check --worktree")
    event = protocols.read_event(sys.stdin.buffer.read())
    if event:
        reply = Reply.joined([_reply(agent, event, repo) for repo in _repositories(agent, event)])
    else:
        reply = Reply(to_person=f"{_FAILED}: standard input is not a JSON object with a `hook_event_name`")
    if reply.to_person:
        # This is the only way to a person who uses Cursor. The other agents show it in their logs.
        print(reply.to_person, file=sys.stderr)
    output = agent.output(event, reply)
    if output or agent.needs_output:
        print(json.dumps(output))
    return 0


def _repositories(agent: Agent, event: Event) -> list[Repo]:
    # An agent that works as boyscout's own refactorer is judged by the loop that started it.
    if "BOYSCOUT_ROUND" in os.environ:
        return []
    folders = list(event.folders)
    # The event names the folder of the agent's shell, which may have left the project or been deleted.
    if project := os.environ.get(agent.project_variable):
        folders.append(Path(project))
    found: dict[Path, Repo] = {}
    for folder in folders:
        try:
            repo = Repo.find(folder)
        except (GitError, OSError, ValueError):
            continue
        found[repo.root] = repo
    return list(found.values())


def _reply(agent: Agent, event: Event, repo: Repo) -> Reply:
    records = Records(repo)
    store = TurnStore(records, event.session)
    try:
        if event.name == agent.start_event:
            _start(repo, store, event)
        elif event.name == agent.stop_event and event.completed:
            return _stop(records, store)
    except Exception as error:
        # Whatever goes wrong here, the agent must be free to stop.
        return Reply(to_person=f"{_FAILED}: {mask(str(error) or repr(error))}")
    return Reply()


def _start(repo: Repo, store: TurnStore, event: Event) -> None:
    turn = store.load()
    # Some agents get the checklist as a new prompt, which goes on with the same turn.
    if not (turn and turn.rounds and protocols.OPENING in event.prompt):
        store.save(Turn.starting_at(repo, snapshot(repo)))


def _stop(records: Records, store: TurnStore) -> Reply:
    repo = records.repo
    tree = snapshot(repo)
    turn = store.load() or Turn.starting_at(repo, repo.commit("HEAD") or repo.empty_tree())
    reply = Reply()
    if turn.rounds or tree != turn.start:
        # Most turns change no file, and need not wait for the judges to load.
        from boyscout.commands.agent_hook.review import review

        reply = review(records, turn, tree)
    store.save(turn if reply.to_agent else Turn.starting_at(repo, tree))
    return reply
