"""The report of `improve`: the scores round by round."""

from __future__ import annotations

import json
from typing import NamedTuple

from boyscout.repair.loop import Round
from boyscout.reports import json as json_report
from boyscout.reports import summary, text
from boyscout.reports.escaping import flowed, masked, without_ci_commands
from boyscout.values import Result


class ImproveResult(NamedTuple):
    result: Result
    scope: tuple[str, ...]
    rounds: tuple[Round, ...]
    reached: bool
    ending: str


def as_text(improved: ImproveResult) -> str:
    result = masked(improved.result)
    facts = filter(None, (" ".join(improved.scope), f"judge: {result.judge}", summary.cost(result.usage)))
    table = text.scores_table([(f"round {each.number}", each.scores) for each in improved.rounds if each.scores])
    undone = [f"round {each.number} was {flowed(each.summary)}" for each in improved.rounds if not each.scores]
    sections = [
        [*text.notices(result), flowed(f"boyscout: {improved.ending} ({'; '.join(facts)})")],
        [table, *undone],
        text.issues("Left to do", result.checklist),
        text.asides(result),
        text.closing(result),
    ]
    return without_ci_commands("\n\n".join("\n".join(section) for section in sections if section))


def as_json(improved: ImproveResult) -> str:
    own = {
        "verdict": "reached" if improved.reached else "short",
        "ending": improved.ending,
        "scope": improved.scope,
        "rounds": [each._asdict() for each in improved.rounds],
    }
    return json.dumps({**json_report.fields(masked(improved.result)), **own}, indent=2)
