"""Adds boyscout to a coding agent's hooks in a project."""

from __future__ import annotations

import json
import re
import shutil
import stat
import sys
from pathlib import Path
from typing import Any

from boyscout import shell
from boyscout.commands.agent_hook import protocols
from boyscout.git import Repo
from boyscout.llm.cli_programs import installed_agent_hint
from boyscout.records.files import replace
from boyscout.values import BoyscoutError

AGENTS = tuple(protocols.AGENTS)
# Cursor must go on calling the hook once more than the hook sends it back.
_CURSOR_LOOP_LIMIT = protocols.ROUNDS + 1
_STRING_OR_COMMENT = r'"(?:\\.|[^"\\])*"|(//[^\r\n]*|/\*[\s\S]*?\*/)'

Settings = dict[str, Any]


def install(repo: Repo, name: str) -> list[str]:
    """Returns the lines to print. Everything else in the agent's settings stays as it is."""
    agent = protocols.AGENTS[name]
    file = (repo.root / agent.hooks_file).resolve()
    if not file.is_relative_to(repo.root):
        raise BoyscoutError(f"{agent.hooks_file} leads out of this repository, to {file}: add the hooks there yourself")
    program = _program()
    command = shell.line([*program, "agent-hook", name])
    if not _add_to_file(file, agent, command):
        return [f"boyscout: already in {agent.hooks_file}", *_missing_programs(file, command)]
    lines = [f"boyscout: added to {agent.hooks_file}. From its next session, {agent.title} is judged when it stops."]
    if program != ["boyscout"]:
        lines.append("Its path works only on this machine. For a team, shorten it to `boyscout`, on everyone's PATH.")
    if name == "codex":
        lines.append("Codex will ask you to trust the new hooks before it runs them.")
    return lines


def suggestions() -> list[str]:
    """Lines that tell how to make an installed coding agent the model, if there is one."""
    command = installed_agent_hint()
    if not command:
        return []
    return ["A coding agent is installed. To have it judge and repair, on your own login:", f"  {command}"]


def _program() -> list[str]:
    """A virtual environment that is active now may not be active where the agent is started."""
    found = shutil.which("boyscout")
    if found and not Path(found).is_relative_to(sys.prefix):
        return ["boyscout"]
    script = shutil.which("boyscout", path=str(Path(sys.executable).parent))
    if script:
        return [Path(script).as_posix()]
    return [Path(sys.executable).as_posix(), "-m", "boyscout"]


def _missing_programs(file: Path, command: str) -> list[str]:
    """The hooks may have been set up on another machine, or from an environment that is gone."""
    programs = set(re.findall(r'"([^"\s\']*boyscout) agent-hook\b', file.read_text("utf-8")))
    missing = sorted(program for program in programs if not shutil.which(program))
    return [f"Its hooks run {program}, which is not found here. This command works: {command}" for program in missing]


def _add_to_file(file: Path, agent: protocols.Agent, command: str) -> bool:
    held = file.read_bytes() if file.exists() else b""
    try:
        text = _with_hooks(held.decode("utf-8-sig"), agent, command)
        if text is None:
            return False
        data = text.encode()
    except (ValueError, TypeError, AttributeError) as error:
        needed: Settings = {}
        _add_hooks(needed, agent, command)
        advice = f"It is not plain JSON of the usual form. Add this to it yourself:\n{json.dumps(needed, indent=2)}"
        raise BoyscoutError(f"cannot edit {agent.hooks_file}. {advice}") from error
    mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else None
    replace(file, data, mode)
    return True


def _with_hooks(text: str, agent: protocols.Agent, command: str) -> str | None:
    """None if the text has the hooks already. Raises ValueError if adding them would lose a comment."""
    plain = text
    if agent.takes_comments:
        plain = re.sub(_STRING_OR_COMMENT, lambda found: " " * len(found[0]) if found[1] else found[0], text)
    settings = json.loads(plain.strip() or "{}")
    earlier_keys = list(settings)
    if not _add_hooks(settings, agent, command):
        return None
    if plain == text:
        return _in_the_style_of(text, settings)
    if "hooks" in earlier_keys:
        raise ValueError("the hooks may have comments among them")
    member = _in_the_style_of(text, {"hooks": settings["hooks"]}).strip()[1:-1].rstrip()
    inside = plain.index("{") + 1
    return text[:inside] + member + ("," if earlier_keys else "") + text[inside:]


def _add_hooks(settings: Settings, agent: protocols.Agent, command: str) -> bool:
    if not agent.decision:
        settings.setdefault("version", 1)
    added = False
    for event in (agent.start_event, agent.stop_event):
        entries = settings.setdefault("hooks", {}).setdefault(event, [])
        if not re.search(r"boyscout\S* agent-hook\b", json.dumps(entries)):
            entries.append(_entry(agent, event, command))
            added = True
    return added


def _entry(agent: protocols.Agent, event: str, command: str) -> Settings:
    hook: Settings = {"command": command, "timeout": protocols.TIMEOUT_SECONDS * agent.timeout_unit}
    if agent.decision:
        return {"hooks": [{"type": "command", **hook}]}
    if event == agent.stop_event:
        hook["loop_limit"] = _CURSOR_LOOP_LIMIT
    return hook


def _in_the_style_of(text: str, settings: Settings) -> str:
    """Keeps the file's indentation and line endings, so that its diff shows only the new hooks."""
    indented = re.search(r'(?m)^[ \t]+(?=")', text)
    written = json.dumps(settings, indent=indented[0] if indented else 2, ensure_ascii=False) + "\n"
    return written.replace("\n", "\r\n") if "\r\n" in text else written
