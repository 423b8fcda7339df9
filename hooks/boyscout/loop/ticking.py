"""Has the model tick a frozen list."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from boyscout.judges import prompts, replies
from boyscout.llm.client import Model
from boyscout.values import Issue


def unticked(model: Model, template: str, items: Sequence[Issue], /, **values: object) -> list[Issue]:
    """The items that are not done, each with the model's instruction as its remedy."""
    if not items:
        return []
    reply = model.ask(prompts.request(template, replies.ticks(len(items)), items=items, **values))
    ticks = zip(items, (tick for _, tick in reply), strict=True)
    return [replace(item, suggestion=tick.instruction or item.suggestion) for item, tick in ticks if not tick.done]
