"""What a run would send to the model."""

from __future__ import annotations

import shutil
import stat
from collections.abc import Iterable

from boyscout import shell
from boyscout.changes.load import ChangeSet
from boyscout.llm.requests import masked
from boyscout.records.files import replace
from boyscout.redact import mask
from boyscout.reports import summary
from boyscout.reports.escaping import visible
from boyscout.session import RunContext
from boyscout.values import BoyscoutError, ScreenshotPair


def preview(context: RunContext, changes: ChangeSet) -> str:
    model = context.model
    if not model:
        return "\n".join([*context.notices, "boyscout: no model is in force, so nothing would be sent"])
    requests = context.gate.requests(changes)
    pages = context.gate.page_round(changes)
    if pages and pages.failure:
        raise BoyscoutError(f"the page could not be judged: {pages.failure}")
    requests += pages.requests if pages else []
    saved = _save_screenshots(context, pages.pairs) if pages else {}
    lines = []
    for number, request in enumerate(requests, 1):
        for message in map(masked, request.messages):
            lines += [f"--- request {number}, {message['role']} ---", *map(visible, message["content"].split("\n"))]
        lines += [f"--- request {number}, picture: {visible(saved[image])} ---" for image in request.images]
    if pages and pages.not_judged:
        lines.append(f"The page would not be judged, since {pages.not_judged}.")
    if saved:
        lines.append("Screenshots cannot be masked. Open the pictures above to see what the model would see.")
    usage = model.estimate(requests)
    price = "at an unknown price" if usage.usd is None else f"for about {summary.dollars(usage.usd)}"
    lines += [
        f"boyscout: nothing was sent. Judging would take {summary.counted(usage.calls, 'call')} to {model.name} "
        f"at {mask(model.location)}: about {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out, {price}.",
        "A repair would also send its files and test output.",
    ]
    return "\n".join(lines)


def _save_screenshots(context: RunContext, pairs: Iterable[ScreenshotPair]) -> dict[bytes, str]:
    """Return where each picture was saved. Those of the last dry run are removed."""
    folder = context.records.folder / "screenshots"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
    saved = {}
    for pair in pairs:
        for side, screenshot in (("before", pair.before), ("after", pair.after)):
            if screenshot:
                replace(folder / side / screenshot.name, screenshot.png)
                saved[screenshot.png] = shell.shown(folder / side / screenshot.name, context.repo.root)
    return saved
