"""The coding agents that can serve as a model: the flags that keep each one blind, and how to read its output."""

from __future__ import annotations

import base64
import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from boyscout.llm.budget import Price
from boyscout.llm.requests import CLI_PREFIX, Request
from boyscout.templating import render

Event = dict[str, Any]

# Linux takes 128 KiB in one argument, and a character may need four bytes.
_LONGEST_ARGUMENT = 30_000
_REPLY_FILE = "reply.json"


class Call(NamedTuple):
    request: Request[Any]
    model: str
    effort: str
    dollars: float
    files: Path
    """A folder for what is passed by path. The program runs in another one, which is empty."""

    def save(self, name: str, data: bytes) -> str:
        path = self.files / name
        path.write_bytes(data)
        return str(path)

    @property
    def instructions(self) -> str:
        return "\n\n".join(message["content"] for message in self.request.messages if message["role"] == "system")

    @property
    def prompt(self) -> str:
        """The conversation as one text, since each call starts afresh."""
        turns = [message for message in self.request.messages if message["role"] != "system"]
        if len(turns) == 1:
            return turns[0]["content"]
        return render("llm/conversation.md", turns=turns)


class Outcome(NamedTuple):
    answer: str = ""
    error: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None


class Program(NamedTuple):
    login: str
    """The command that logs its user in."""
    price: Price
    """Used only to set money aside, since the program reports what a call really cost."""
    prepare: Callable[[Call], tuple[list[str], str]]
    """Gives the arguments and the standard input."""
    read: Callable[[Call, list[Event]], Outcome]


def parse_events(output: str) -> list[Event]:
    """The JSON objects that a program printed: one, an array of them, or one a line among other text."""
    values = []
    try:
        whole = json.loads(output)
        values = whole if isinstance(whole, list) else [whole]
    except ValueError:
        for line in output.split("\n"):
            with suppress(ValueError):
                values.append(json.loads(line))
    return [value for value in values if isinstance(value, dict)]


def installed_agent_hint() -> str | None:
    """The command that makes an installed coding agent the model, if there is one."""
    for name in PROGRAMS:
        if shutil.which(name):
            return f"git config boyscout.model {CLI_PREFIX}{name}"
    return None


def _prepare_claude(call: Call) -> tuple[list[str], str]:
    arguments = ["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]
    arguments += _claude_instructions(call)
    arguments += ["--json-schema", call.request.schema, "--max-budget-usd", f"{call.dollars:.4g}"]
    if call.effort != "default":
        arguments += ["--effort", call.effort]
    if call.model:
        arguments += ["--model", call.model]
    if not call.request.images:
        return [*arguments, "--output-format", "json"], call.prompt
    # Only the streaming format carries pictures.
    arguments += ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    content: list[Event] = [{"type": "text", "text": call.prompt}]
    for image in call.request.images:
        source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(image).decode()}
        content.append({"type": "image", "source": source})
    return arguments, json.dumps({"type": "user", "message": {"role": "user", "content": content}}) + "\n"


def _claude_instructions(call: Call) -> list[str]:
    text = call.instructions
    # On Windows the program may be a batch file, which would read a project's style guide as commands.
    if os.name == "nt" or len(text) > _LONGEST_ARGUMENT or "\0" in text:
        return ["--system-prompt-file", call.save("instructions.md", text.encode())]
    return ["--system-prompt", text]


def _read_claude(_: Call, events: list[Event]) -> Outcome:
    if not events:
        return Outcome()
    result = events[-1]
    for event in events:
        if event.get("type") == "result":
            result = event
    usage = result.get("usage") or {}
    sent = 0
    for kind in ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"):
        sent += int(usage.get(kind) or 0)
    outcome = Outcome(input_tokens=sent, output_tokens=int(usage.get("output_tokens") or 0))
    if result.get("total_cost_usd") is not None:
        outcome = outcome._replace(usd=float(result["total_cost_usd"]))
    if result.get("is_error"):
        return outcome._replace(error=str(result.get("result") or result.get("errors") or result.get("subtype")))
    if result.get("structured_output") is not None:
        return outcome._replace(answer=json.dumps(result["structured_output"]))
    return outcome._replace(answer=str(result.get("result") or ""))


def _prepare_codex(call: Call) -> tuple[list[str], str]:
    arguments = ["exec", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"]
    arguments += ["-s", "read-only", "--disable", "shell_tool", "--disable", "hooks"]
    arguments += ["-c", "web_search=disabled", "-c", "project_doc_max_bytes=0"]
    if call.effort != "default":
        arguments += ["-c", f"model_reasoning_effort={call.effort}"]
    if call.model:
        arguments += ["--model", call.model]
    for number, image in enumerate(call.request.images):
        arguments += ["--image", call.save(f"{number}.png", image)]
    arguments += ["--output-schema", call.save("schema.json", call.request.schema.encode())]
    arguments += ["-o", str(call.files / _REPLY_FILE), "--json", "-"]
    return arguments, f"{call.instructions}\n\n{call.prompt}".lstrip()


def _read_codex(call: Call, events: list[Event]) -> Outcome:
    outcome = Outcome()
    for event in events:
        if event.get("type") == "error":
            outcome = Outcome(error=str(event["message"]))
        elif event.get("type") == "turn.failed":
            outcome = Outcome(error=str(event["error"]["message"]))
        elif event.get("type") == "turn.completed":
            # Any earlier error was one that Codex got over, such as a lost connection.
            usage = event.get("usage") or {}
            sent, received = int(usage.get("input_tokens") or 0), int(usage.get("output_tokens") or 0)
            outcome = Outcome(input_tokens=sent, output_tokens=received)
    reply = call.files / _REPLY_FILE
    if not reply.is_file():
        return outcome
    return outcome._replace(answer=reply.read_text("utf-8", "replace"))


PROGRAMS = {
    "claude": Program("claude auth login", Price(input=5e-6, output=25e-6), _prepare_claude, _read_claude),
    "codex": Program("codex login", Price(), _prepare_codex, _read_codex),
}
