"""Builds requests from the templates in `templates/prompts/`."""

from __future__ import annotations

from collections.abc import Sequence

from boyscout.llm.requests import Message, Request, T
from boyscout.templating import render


def opening(name: str, /, **values: object) -> tuple[Message, ...]:
    """A fresh conversation. Instructions and material are kept apart, so that no code is read as an instruction."""
    return (
        {"role": "system", "content": render(f"prompts/{name}.system.md", **values)},
        {"role": "user", "content": render(f"prompts/{name}.user.md", **values)},
    )


def request(name: str, reply: type[T], /, **values: object) -> Request[T]:
    return Request(opening(name, **values), reply)


def answered(replies: Sequence[T | Exception]) -> list[T]:
    """The replies, unless one of them is a failure, which is raised."""
    answers = []
    for reply in replies:
        if isinstance(reply, Exception):
            raise reply
        answers.append(reply)
    return answers
