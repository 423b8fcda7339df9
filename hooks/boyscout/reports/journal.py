"""Past runs, told from the journal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from boyscout.llm.budget import total
from boyscout.records.journal import Entry
from boyscout.reports import summary
from boyscout.reports.escaping import flowed
from boyscout.values import Usage

_OPINIONS = {"agree": "agreed", "override": "overruled it"}
_RUNS = ("check", "improve", "choose")
_MOST_ITEMS = 10


class Totals:
    """Sums over the whole journal, which is read one entry at a time."""

    def __init__(self) -> None:
        self._verdicts: Counter[str] = Counter()
        self._usage = Usage()
        self._opinions: dict[str, str] = {}

    def add(self, entry: Entry) -> None:
        if entry["kind"] in _RUNS:
            self._verdicts[_verdict(entry)] += 1
        if entry["kind"] in _OPINIONS:
            self._opinions[entry["about"]] = entry["kind"]
        if "usage" in entry:
            self._usage = total(self._usage, Usage(**entry["usage"]))

    def lines(self) -> list[str]:
        runs = summary.counted(self._verdicts.total(), "run")
        verdicts = ", ".join(f"{count} {name}" for name, count in self._verdicts.most_common())
        cost = summary.cost(self._usage) or "nothing"
        return [flowed(f"{runs}: {verdicts or 'none finished'}. They cost {cost}."), self._agreement()]

    def _agreement(self) -> str:
        rated = len(self._opinions)
        if not rated:
            return "Nobody has rated a verdict with `agree` or `override`."
        agreed = list(self._opinions.values()).count("agree")
        return f"People agreed with {agreed} of the {rated} verdicts that they rated ({agreed / rated:.0%})."


def of_run(entries: Sequence[Entry]) -> list[str]:
    first = entries[0]
    when = first["when"].replace("T", " ").replace("Z", " UTC")
    heading = [first["run"], when, first["who"], _outcome(entries), summary.cost(_usage(entries))]
    lines = [flowed(" | ".join(filter(None, heading)))]
    for entry in entries:
        lines += [f"    {flowed(line)}" for line in _lines(entry)]
    return lines


def _outcome(entries: Iterable[Entry]) -> str:
    for entry in entries:
        if entry["kind"] in _RUNS:
            return f"{entry['kind']}: {_verdict(entry)}"
    return "cut short"


def _verdict(entry: Entry) -> str:
    """A trial or an override lets a drop through."""
    if entry["verdict"] == "pass" and entry.get("ruled") == "drop":
        return "let through"
    return str(entry["verdict"])


def _lines(entry: Entry) -> list[str]:
    if entry["kind"] in _OPINIONS:
        opinion = f"{entry['who'] or 'someone'} {_OPINIONS[entry['kind']]}"
        return [f"{opinion}: {entry['reason']}" if entry["reason"] else opinion]
    items = entry.get("checklist", [])
    lines = [_label(entry) + entry["reason"]]
    lines += [f"- {_item(item)}" for item in items[:_MOST_ITEMS]]
    if len(items) > _MOST_ITEMS:
        lines.append(f"and {len(items) - _MOST_ITEMS} more")
    lines += [*entry.get("remarks", []), *entry.get("allowances", [])]
    if entry.get("findings"):
        lines.append(f"suspected bugs: {', '.join(entry['findings'])}")
    return lines


def _label(entry: Entry) -> str:
    if "number" in entry:
        return f"round {entry['number']}: "
    return "stopped: " if entry["kind"] == "round" else ""


def _item(item: Entry) -> str:
    text = str(item["problem"])
    if item["path"]:
        text = f"{item['path']}:{item['line']} [{item['criterion']}] {text}"
    for key in ("check", "instruction"):
        if item.get(key):
            text += f" ({item[key]})"
    return text


def _usage(entries: Iterable[Entry]) -> Usage:
    return total(*(Usage(**entry["usage"]) for entry in entries if "usage" in entry))
