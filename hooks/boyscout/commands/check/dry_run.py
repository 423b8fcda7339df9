"""What a run would send to the model."""

from __future__ import annotations

from boyscout.changes.load import ChangeSet
from boyscout.llm.requests import masked
from boyscout.redact import mask
from boyscout.reports import summary
from boyscout.reports.escaping import visible
from boyscout.session import RunContext


def preview(context: RunContext, changes: ChangeSet) -> str:
    model = context.model
    if not model:
        return "\n".join([*context.notices, "boyscout: no model is in force, so nothing would be sent"])
    requests = context.gate.requests(changes)
    lines = []
    for number, request in enumerate(requests, 1):
        for message in map(masked, request.messages):
            lines += [f"--- request {number}, {message['role']} ---", *map(visible, message["content"].split("\n"))]
    usage = model.estimate(requests)
    price = "at an unknown price" if usage.usd is None else f"for about {summary.dollars(usage.usd)}"
    lines += [
        f"boyscout: nothing was sent. Judging would take {summary.counted(usage.calls, 'call')} to {model.name} "
        f"at {mask(model.location)}: about {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out, {price}.",
        "A repair would also send its files and test output.",
    ]
    return "\n".join(lines)
