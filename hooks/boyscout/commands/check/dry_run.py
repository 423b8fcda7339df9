"""What a run would send to the model."""

from __future__ import annotations

from boyscout.changes.load import ChangeSet
from boyscout.changes.scope import build_scope
from boyscout.llm.requests import endpoint, masked
from boyscout.redact import mask
from boyscout.reports import summary
from boyscout.reports.escaping import visible
from boyscout.session import RunContext


def preview(context: RunContext, changes: ChangeSet) -> str:
    judge = context.gate.model
    if not judge:
        return "\n".join([*context.notices, "boyscout: no model is in force, so nothing would be sent"])
    requests = judge.first_requests(build_scope(changes, context.records.cache))
    lines = []
    for number, request in enumerate(requests, 1):
        for message in map(masked, request.messages):
            lines += [f"--- request {number}, {message['role']} ---", *map(visible, message["content"].split("\n"))]
    usage = judge.model.estimate(requests)
    price = "at an unknown price" if usage.usd is None else f"for about {summary.dollars(usage.usd)}"
    lines += [
        f"boyscout: nothing was sent. Scoring would take {summary.counted(usage.calls, 'call')} to {judge.model.name} "
        f"at {mask(endpoint())}: about {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out, {price}.",
        "A suspect adds two calls that show the same code, and a repair also sends its files and test output.",
    ]
    return "\n".join(lines)
