"""How each coding agent calls its hooks, and what it wants back."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

ROUNDS = 2
"""How often an agent is sent back in one turn before a person takes over."""
TIMEOUT_SECONDS = 600
OPENING = "boyscout: your changes lowered the quality of the code"
"""How each message to an agent begins."""


class Event(NamedTuple):
    name: str
    session: str
    folders: list[Path]
    prompt: str
    completed: bool
    """False where the person cut the turn short, or it ended in an error."""


class Reply(NamedTuple):
    to_agent: str = ""
    """Sends the agent back to work, unless it is empty."""
    to_person: str = ""

    @classmethod
    def joined(cls, replies: list[Reply]) -> Reply:
        to_agent = "\n\n".join(reply.to_agent for reply in replies if reply.to_agent)
        return cls(to_agent, "\n".join(reply.to_person for reply in replies if reply.to_person))


class Agent(NamedTuple):
    title: str
    hooks_file: str
    start_event: str
    stop_event: str
    timeout_unit: int = 1
    """How many of the units of its time limits make a second."""
    decision: str | None = "block"
    """The word that sends it back. Cursor has none, and takes a follow-up message."""
    needs_output: bool = False
    """Whether it wants an empty object where there is nothing to say."""
    project_variable: str = ""
    """The environment variable in which its hooks get the project's folder."""
    takes_comments: bool = False
    """Whether its settings may hold comments."""

    def output(self, event: Event | None, reply: Reply) -> dict[str, Any]:
        if not self.decision:
            return self._cursor_output(event, reply)
        output: dict[str, Any] = {}
        if reply.to_agent:
            output.update(decision=self.decision, reason=reply.to_agent)
        if reply.to_person:
            output.update(systemMessage=reply.to_person)
        return output

    def _cursor_output(self, event: Event | None, reply: Reply) -> dict[str, Any]:
        if event and event.name == self.start_event:
            return {"continue": True}
        if reply.to_agent:
            return {"followup_message": reply.to_agent}
        return {}


AGENTS = {
    "claude": Agent(
        "Claude Code", ".claude/settings.json", "UserPromptSubmit", "Stop", project_variable="CLAUDE_PROJECT_DIR"
    ),
    "codex": Agent("Codex", ".codex/hooks.json", "UserPromptSubmit", "Stop"),
    "cursor": Agent("Cursor", ".cursor/hooks.json", "beforeSubmitPrompt", "stop", decision=None, needs_output=True),
    "gemini": Agent(
        "Gemini CLI",
        ".gemini/settings.json",
        "BeforeAgent",
        "AfterAgent",
        timeout_unit=1000,
        decision="deny",
        needs_output=True,
        project_variable="GEMINI_PROJECT_DIR",
        takes_comments=True,
    ),
}


def read_event(data: bytes) -> Event | None:
    try:
        fields = json.loads(data)
        folders = fields.get("workspace_roots") or [fields.get("cwd") or "."]
        return Event(
            name=str(fields["hook_event_name"]),
            session=str(fields.get("conversation_id") or fields.get("session_id") or ""),
            folders=[Path(folder) for folder in folders],
            prompt=str(fields.get("prompt") or ""),
            completed=fields.get("status", "completed") == "completed",
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
