"""A task's requirements, frozen the first time that they are asked for."""

from __future__ import annotations

import re
from typing import NamedTuple

from boyscout.redact import mask
from boyscout.session import RunContext
from boyscout.values import BoyscoutError, digest, squeeze

MAX_TASK_BYTES = 100_000
_HEADING = r"(?im)^(?:#{1,6} *)?[*_]*(?:acceptance criteria|requirements|done when|definition of done)[*_: #]*$"
_ITEM = re.compile(r"( *)(?:[-*+\u2022]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(\S.*)")


class Brief(NamedTuple):
    text: str
    requirements: tuple[str, ...]


def task_text(data: bytes, file: str) -> str:
    if len(data) > MAX_TASK_BYTES:
        raise BoyscoutError(f"{file} is past the limit of {MAX_TASK_BYTES:,} bytes for a task")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BoyscoutError(f"{file} is not UTF-8: save it as UTF-8") from error
    if "\0" in text or not text.strip():
        raise BoyscoutError(f"{file} holds no task in UTF-8 text")
    return mask("\n".join(line.rstrip() for line in text.replace("\xa0", " ").expandtabs(4).splitlines()).strip())


def frozen(context: RunContext, text: str) -> Brief:
    """A derived list is kept in the journal, since the cache may go and a model never repeats itself."""
    if stated := _stated(text):
        return Brief(text, stated)
    task = digest(squeeze(text))
    for entry in context.records.journal.entries(task):
        if entry["kind"] == "requirements":
            return Brief(text, tuple(entry["requirements"]))
    derived = _derived(context, text)
    context.records.note("requirements", "frozen", "derived the task's requirements", task=task, requirements=derived)
    return Brief(text, derived)


def _stated(text: str) -> tuple[str, ...]:
    headings = sorted(re.finditer(_HEADING, text), key=lambda found: "acceptance" not in found[0].lower())
    return next(filter(None, (_list_at(text[heading.end() :]) for heading in headings)), ())


def _list_at(text: str) -> tuple[str, ...]:
    """The first list of a section. Wrapped lines and sub-items belong to the item above them."""
    items: list[str] = []
    margin, above = 0, ""
    for line in text.split("\n"):
        item = _ITEM.fullmatch(line)
        if line.startswith("#") or (items and line[:1].strip() and not above and not item):
            break
        if item and (not items or len(item[1]) <= margin + 1):
            items.append(item[2])
            margin = len(item[1])
        elif items and line:
            items[-1] += f" {line.strip()}"
        above = line
    return tuple(items)


def _derived(context: RunContext, text: str) -> tuple[str, ...]:
    if not context.gate.model:
        raise BoyscoutError('the task has no list under "Acceptance criteria": add one, or set BOYSCOUT_MODEL')
    from boyscout.judges.model import replies
    from boyscout.llm import prompts

    reply = context.gate.model.model.ask(prompts.request("requirements", replies.Requirements, task=text))
    if derived := tuple(mask(" ".join(item.split())) for item in reply.requirements if item.strip()):
        return derived
    raise BoyscoutError('the model found no requirement in the task: list them under "Acceptance criteria"')
