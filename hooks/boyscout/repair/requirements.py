"""A task's requirements, frozen the first time that they are asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from boyscout.redact import mask
from boyscout.session import RunContext
from boyscout.values import BoyscoutError, digest, squeeze

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

MAX_TASK_BYTES = 100_000
_TITLE = r"[#*_ ]*(?:{})[*_: #]*$"
_ACCEPTANCE_TITLE = _TITLE.format("acceptance criteria")
_OTHER_TITLES = _TITLE.format("requirements|done when|definition of done")
_EXCLUDING_TITLES = _TITLE.format("out of scope|non[- ]goals|notes?")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]+\1:?")
_CHECKBOX = re.compile(r"^\[[ xX]\]\s+")
# Markdown has six levels of heading. A bold line ranks below them, and a plain line lower still.
_BOLD_LEVEL = 7
_PLAIN_LEVEL = 8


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
    """The items of every section of acceptance criteria, or failing those, of requirements."""
    blocks = _blocks(text)
    for title in (_ACCEPTANCE_TITLE, _OTHER_TITLES):
        items: list[str] = []
        for index, block in enumerate(blocks):
            if _is_title(block, title):
                items += _section_items(blocks[index + 1 :], _level(block))
        if items:
            return tuple(dict.fromkeys(items))
    return ()


def _blocks(text: str) -> list[SyntaxTreeNode]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    # A task that was pasted from an issue tracker has typographic bullets, and few blank lines.
    text = re.sub(r"(?m)^( *)\u2022", r"\1-", text)
    titles = f"{_ACCEPTANCE_TITLE}|{_OTHER_TITLES}|{_EXCLUDING_TITLES}"
    text = re.sub(rf"(?im)^(?! )(?:{titles})(\n[=-]+$)?", r"\n\g<0>\n", text)
    return SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children


def _is_title(block: SyntaxTreeNode, title: str) -> bool:
    if block.type not in ("heading", "paragraph"):
        return False
    return bool(re.match(title, block.children[0].content, re.IGNORECASE))


def _level(block: SyntaxTreeNode) -> int:
    if block.type == "heading":
        return int(block.tag[1:])
    return _BOLD_LEVEL if _BOLD_LINE.fullmatch(_text(block)) else _PLAIN_LEVEL


def _section_items(blocks: Sequence[SyntaxTreeNode], level: int) -> Iterator[str]:
    """Sub-headings and prose do not end a section. A part such as "Out of scope" is passed over."""
    excluded_level = None
    for block in blocks:
        is_heading = block.type == "heading" or (block.type == "paragraph" and _level(block) == _BOLD_LEVEL)
        if is_heading and _level(block) <= level:
            return
        if is_heading and excluded_level and _level(block) <= excluded_level:
            excluded_level = None
        if not excluded_level and _is_title(block, _EXCLUDING_TITLES):
            excluded_level = _level(block)
        if not excluded_level:
            yield from filter(None, _items(block))


def _items(block: SyntaxTreeNode) -> Iterator[str]:
    """Wrapped lines and sub-items belong to the item above them. A table's row is an item."""
    if block.type == "list_item":
        yield _CHECKBOX.sub("", _text(block))
    elif block.type == "tr":
        yield " | ".join(map(_text, block.children))
    elif block.type == "code_block":
        # Markdown takes a list for code if it is indented by four spaces.
        for child in _blocks(block.content.lstrip()):
            yield from _items(child)
    elif block.type != "thead":
        for child in block.children:
            yield from _items(child)


def _text(block: SyntaxTreeNode) -> str:
    words = []
    for node in block.walk(include_self=False):
        if node.type == "list_item":
            words.append("-")
        elif node.type in ("inline", "fence"):
            words += node.content.split()
    return " ".join(words)


def _derived(context: RunContext, text: str) -> tuple[str, ...]:
    if not context.model:
        raise BoyscoutError('the task has no list under "Acceptance criteria": add one, or set BOYSCOUT_MODEL')
    from boyscout.judges.model import replies
    from boyscout.llm import prompts

    reply = context.model.ask(prompts.request("requirements", replies.Requirements, task=text))
    if derived := tuple(mask(" ".join(item.split())) for item in reply.requirements if item.strip()):
        return derived
    raise BoyscoutError('the model found no requirement in the task: list them under "Acceptance criteria"')
