"""Past runs, told from the journal."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from boyscout.llm.budget import total
from boyscout.records.journal import Entry
from boyscout.reports import summary
from boyscout.reports.escaping import flowed
from boyscout.values import Usage

_OPINIONS = {"agree": "agreed", "override": "overruled it"}
_RUNS = ("check", "improve", "choose")
_MOST_ITEMS = 10


def by_run(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """An opinion belongs to the run that it is about."""
    runs: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        runs[entry.get("about") or entry["run"]].append(entry)
    return dict(runs)


def of_run(entries: Sequence[Entry]) -> list[str]:
    last = next((entry for entry in entries if entry["kind"] in _RUNS), None)
    first = entries[0]
    when = first["when"].replace("T", " ").removesuffix("Z")
    outcome = f"{last['kind']}: {_verdict(last)}" if last else "cut short"
    cost = summary.cost(_usage([last] if last else []))
    heading = " | ".join(filter(None, (first["run"], f"{when} UTC", first["who"], outcome, cost)))
    return [flowed(heading), *(f"    {flowed(line)}" for entry in entries for line in _lines(entry))]


def _verdict(entry: Entry) -> str:
    """A trial or an override lets a drop through."""
    return "let through" if (entry["verdict"], entry.get("ruled")) == ("pass", "drop") else str(entry["verdict"])


def _lines(entry: Entry) -> list[str]:
    kind, reason = entry["kind"], entry["reason"]
    if kind in _OPINIONS:
        return [f"{entry['who'] or 'someone'} {_OPINIONS[kind]}" + (f": {reason}" if reason else "")]
    items = entry.get("checklist", [])
    label = f"round {entry['number']}: " if "number" in entry else "stopped: " if kind == "round" else ""
    return [
        label + reason,
        *(f"- {_item(item)}" for item in items[:_MOST_ITEMS]),
        *([f"and {len(items) - _MOST_ITEMS} more"] if len(items) > _MOST_ITEMS else []),
        *entry.get("remarks", []),
        *entry.get("allowances", []),
        *([f"suspected bugs: {', '.join(entry['findings'])}"] if entry.get("findings") else []),
    ]


def _item(item: Entry) -> str:
    place = f"{item['path']}:{item['line']} [{item['criterion']}] " if item["path"] else ""
    return f"{place}{item['problem']}" + (f" ({item['instruction']})" if item.get("instruction") else "")


def totals(runs: Iterable[Sequence[Entry]]) -> list[str]:
    entries = [entry for run in runs for entry in run]
    finished = [entry for entry in entries if entry["kind"] in _RUNS]
    verdicts = ", ".join(f"{count} {name}" for name, count in Counter(map(_verdict, finished)).most_common())
    cost = summary.cost(_usage(finished)) or "nothing"
    opinions = list({entry["about"]: entry["kind"] for entry in entries if entry["kind"] in _OPINIONS}.values())
    agreed = opinions.count("agree")
    return [
        flowed(f"{summary.counted(len(finished), 'run')}: {verdicts or 'none finished'}. They cost {cost}."),
        f"People agreed with {agreed} of the {len(opinions)} verdicts that they rated ({agreed / len(opinions):.0%})."
        if opinions
        else "Nobody has rated a verdict with `agree` or `override`.",
    ]


def _usage(entries: Iterable[Entry]) -> Usage:
    return total(*(Usage(**entry["usage"]) for entry in entries if "usage" in entry))
