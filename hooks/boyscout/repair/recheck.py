"""Has the model tick a frozen list."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from boyscout.judges.model import replies
from boyscout.llm import prompts
from boyscout.llm.client import Model
from boyscout.llm.requests import Request
from boyscout.values import Issue


def unticked(
    model: Model, template: str, items: Sequence[Issue], /, next_up: Sequence[Request[Any]] = (), **values: object
) -> list[Issue]:
    """The items that are not done, each with the model's instruction as its remedy.

    What is `next_up` is asked at the same time, so that its replies wait in the cache.
    """
    if not items:
        return []
    request = prompts.request(template, replies.ticks(len(items)), items=items, **values)
    (reply,) = prompts.answered(model.ask_all([request, *next_up], "checking the list")[:1])
    ticks = zip(items, (tick for _, tick in reply), strict=True)
    return [replace(item, suggestion=tick.instruction or item.suggestion) for item, tick in ticks if not tick.done]
