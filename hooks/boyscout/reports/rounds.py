"""The report of `improve`: the scores round by round."""

from __future__ import annotations

import json
from typing import NamedTuple

from boyscout.loop.rounds import Round
from boyscout.reports import json as json_report
from boyscout.reports import summary, text
from boyscout.reports.escaping import flowed
from boyscout.reports.masking import masked
from boyscout.values import Result


class Ascent(NamedTuple):
    result: Result
    scope: tuple[str, ...]
    rounds: tuple[Round, ...]
    reached: bool
    ending: str


def as_text(ascent: Ascent) -> str:
    result = masked(ascent.result)
    facts = filter(None, (" ".join(ascent.scope), f"judge: {result.judge}", summary.cost(result.usage)))
    table = text.scores_table([(f"round {each.number}", each.scores) for each in ascent.rounds if each.scores])
    undone = [f"round {each.number} was {flowed(each.summary)}" for each in ascent.rounds if not each.scores]
    sections = [
        [*text.notices(result), flowed(f"boyscout: {ascent.ending} ({'; '.join(facts)})")],
        [table, *undone],
        text.issues("Left to do", result.checklist),
        text.asides(result),
        text.closing(result),
    ]
    return "\n\n".join("\n".join(section) for section in sections if section)


def as_json(ascent: Ascent) -> str:
    own = {
        "verdict": "reached" if ascent.reached else "short",
        "ending": ascent.ending,
        "scope": ascent.scope,
        "rounds": [each._asdict() for each in ascent.rounds],
    }
    return json.dumps({**json_report.fields(masked(ascent.result)), **own}, indent=2)
