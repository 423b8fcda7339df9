"""Renders the prompts and reports in `templates/`."""

from __future__ import annotations

import json
import re
from functools import cache
from typing import TYPE_CHECKING

from boyscout.assets import TEMPLATES

if TYPE_CHECKING:
    import jinja2


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)


def fenced(text: str) -> str:
    """Wrap text in a Markdown fence that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    body = text.rstrip("\n")
    return f"{fence}\n{body}\n{fence}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


@cache
def _environment() -> jinja2.Environment:
    # Importing jinja2 costs more than judging a small commit, which renders no template.
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(fenced=fenced, oneline=_one_line, quoted=_quoted)
    return environment
