"""Has the model tick a frozen checklist."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from boyscout.judges.model import replies
from boyscout.llm import prompts
from boyscout.llm.client import Model
from boyscout.values import Issue


def unticked(model: Model, template: str, items: Sequence[Issue], /, **values: object) -> list[Issue]:
    """The items that are not done, each with the model's instruction as its remedy."""
    if not items:
        return []
    reply = model.ask(prompts.request(template, replies.ticks(len(items)), items=items, **values))
    left = []
    for item, (_, tick) in zip(items, reply, strict=True):
        if not tick.done:
            left.append(replace(item, suggestion=tick.instruction or item.suggestion))
    return left
