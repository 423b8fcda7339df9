"""A comment for a pull request."""

from __future__ import annotations

import re

from boyscout import shell, templating
from boyscout.reports import hotspots, summary
from boyscout.reports.escaping import clipped, flowed, spans, visible
from boyscout.reports.summary import NO_HISTORY, History
from boyscout.values import Result

# GitHub refuses a longer comment. It counts characters, of which there are never more than bytes.
_MOST_BYTES = 65_536
_LIST_LENGTHS = (50, 20, 5, 1)
_WIDEST = 500
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$]|:(?=//)|(?<=www)\.")
# A backslash does not stop a host from notifying a person, or linking an issue or emoji. A zero-width space does.
_REFERENCE = re.compile(r"@(?=\w)|[#!](?=\d)|:(?=[\w+-]+:)|(?<=GH)-(?=\d)")


def render(result: Result, history: History = NO_HISTORY) -> str:
    for most in _LIST_LENGTHS:
        comment = page("reports/comment.md", result=result, history=history, most=most, hotspots=hotspots, shell=shell)
        if len(comment.encode()) <= _MOST_BYTES:
            break
    return comment


def page(template: str, **values: object) -> str:
    return templating.render(template, summary=summary, prose=_prose, code=_code, visible=visible, **values)


def _prose(text: str) -> str:
    pieces = spans(clipped(flowed(text), _WIDEST))
    return "".join(_code(piece) if is_code else _words(piece) for piece, is_code in pieces)


def _words(text: str) -> str:
    return _REFERENCE.sub(r"\g<0>&#8203;", _literal(text))


def _code(text: str) -> str:
    # Backticks would need one rule for pipes inside a table and another outside.
    return f"<code>{_literal(clipped(visible(text), _WIDEST))}</code>"


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
