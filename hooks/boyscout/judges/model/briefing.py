"""What a team tells the model judge: its written conventions, and examples of verdicts that it overruled."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from boyscout.config import Reader
from boyscout.redact import is_credential_file
from boyscout.syntax.secrets import masked_text
from boyscout.values import BoyscoutError, Source

EXAMPLES_FILE = ".boyscout-examples.jsonl"
_CONVENTION_FILES = ("AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", "CONTRIBUTING.rst", ".github/CONTRIBUTING.md")
_CONVENTIONS_SIZE = 8000
_SHORT_FILE = 3000
_EXAMPLES_SHOWN = 3


@dataclass(frozen=True)
class Example:
    """Two versions of some code, in an order that does not tell which is newer."""

    a: str
    b: str
    better: Literal["A", "B", "tie"]
    why: str


class Briefing(NamedTuple):
    conventions: str = ""
    examples: tuple[Example, ...] = ()


def conventions(read: Reader, configured: str | None) -> str:
    if configured and is_credential_file(configured):
        raise BoyscoutError(f"`conventions` names {configured}, which may hold credentials and is never sent")
    for name in (configured,) if configured else _CONVENTION_FILES:
        text = masked_text(Source(name, read(name) or b"")).strip()
        relevant = text if configured or len(text) <= _SHORT_FILE else _about_style(text)[:_CONVENTIONS_SIZE]
        if relevant:
            return relevant
    return ""


def _about_style(text: str) -> str:
    """A long guide is mostly about process, which would cost tokens in every request."""
    sections = re.split(r"(?m)^(?=#{1,6} |.+\n[=~^-]{3,}$)", text)
    topic = r"(?i).*(style|convention|standard|naming|principle|rules|architecture|cod(e|ing) (guide|quality))"
    return "".join(section for section in sections if re.match(topic, section)).strip()


def examples(read: Reader) -> tuple[Example, ...]:
    found = []
    for number, line in enumerate(Source(EXAMPLES_FILE, read(EXAMPLES_FILE) or b"").lines, 1):
        if line.strip():
            found.append(_example(line, number))
    return tuple(found[-_EXAMPLES_SHOWN:])


def _example(line: str, number: int) -> Example:
    # Most projects have no examples, and their commits should not wait for pydantic.
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Example).validate_json(line)
    except ValidationError as error:
        raise BoyscoutError(f"{EXAMPLES_FILE}:{number} is not an example: {error.errors()[0]['msg']}") from error
