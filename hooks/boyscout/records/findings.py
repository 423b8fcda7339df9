"""The findings file: a checklist of suspected bugs, which people tick and annotate.

The file is the only store. An entry is edited in place, so that whatever a person wrote in or around it is kept.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from boyscout.records import files
from boyscout.values import Finding

FORMAT = 2
_INTRODUCTION = (
    "Tick an entry to dismiss it, and write notes anywhere. "
    "boyscout closes an entry when its code is gone, and opens it again if the code returns."
)
_INTRODUCTION_OF_FORMAT_1 = (
    "boyscout only ever adds to this list. Tick what is settled and write notes anywhere; "
    "an entry whose id is here is not added again."
)
# Format 1 did not store which built-in check raised an entry, but each check had a fixed sentence.
_CHECKS_OF_FORMAT_1 = {
    "Both branches of this condition do the same.": "identical-branches",
    "An earlier branch has the same condition, so this one never runs.": "repeated-condition",
    "This never runs: the statement before it always leaves.": "unreachable-code",
    "Both sides of this operator are the same.": "self-comparison",
    "` looks like a credential, and is written to a log or the console.": "logged-secret",
}
_FORMAT_MARK = re.compile(r"(?<=<!-- boyscout findings, format )\d+(?= -->)")
_ENTRY_START = re.compile(r"^(?=[ \t]*[-*+] \[.\] ~*`[0-9a-f]{8}` `)", re.MULTILINE)
_HEAD = re.compile(
    r"[ \t]*[-*+] \[(?P<tick>.)\] ~*`(?P<id>[0-9a-f]{8})` "
    r"(?P<place>(?P<ticks>`+) ?(?P<path>.*?):(?P<line>\d{1,9}) ?(?P=ticks)) ?(?P<problem>[^\r\n]*)"
)
_CODE_LINE = re.compile(r"^[ \t]+(?P<span>(?P<ticks>`+)(?P<code>.+?)(?<!`)(?P=ticks))(?!`)(?P<rest>.*)", re.MULTILINE)
_STAMP = r"on (?P<date>\d{4}-\d\d-\d\d)(?: at commit (?P<commit>[0-9a-f]+))?"
_FOUND = re.compile(rf"(?<=\s\s)Found {_STAMP}\.")
_LATEST_EVENT = re.compile(rf"(?<=\s\s)(?P<event>Closed|Reopened) {_STAMP}: its code is (?:gone|back)\.")
_DETAILS = re.compile(r"^[ \t]+(?P<comment><!-- boyscout (?P<json>\{[^>\n]*\}) -->)", re.MULTILINE)

State = Literal["open", "dismissed", "closed"]


class Stamp(NamedTuple):
    date: str
    commit: str | None
    """The commit that was checked out, or None before the first one."""

    def __str__(self) -> str:
        return f"on {self.date} at commit {self.commit}" if self.commit else f"on {self.date}"


class Entry:
    """One suspected bug, with all the text that follows it up to the next one.

    An entry of format 1 has no dates and no details. It gains them as its state changes.
    """

    def __init__(self, text: str, head: re.Match[str], newline: str) -> None:
        self.text = text
        self._newline = newline
        self._details = _read_details(text)
        self.id = head["id"]
        quote = _find_quote(text)
        self.finding = Finding(
            path=self._details.get("path", head["path"]),
            line=int(head["line"]),
            problem=re.sub(r"\\([\\<\[\]])", r"\1", head["problem"]),
            quote=quote["code"].strip() if quote else "",
            unit=self._details.get("function", ""),
            check=self._details.get("check", "") if self.knows_its_function else _check_of_format_1(head["problem"]),
        )
        self.is_ticked = head["tick"] != " "
        self.found = _stamp(_FOUND.search(text))
        event = _LATEST_EVENT.search(text)
        self.closed = _stamp(event) if event and event["event"] == "Closed" else None

    @property
    def state(self) -> State:
        if self.closed:
            return "closed"
        return "dismissed" if self.is_ticked else "open"

    @property
    def branch(self) -> str:
        """The branch on which its code was last seen or removed, or "" if that is not known."""
        return self._details.get("branch", "")

    @property
    def knows_its_function(self) -> bool:
        return "function" in self._details

    def set_branch(self, branch: str) -> None:
        self._set_details(branch=branch)

    @property
    def was_set_aside(self) -> bool:
        return self._details.get("was") == "set aside"

    def close(self, now: Stamp, branch: str, is_set_aside: bool = False) -> None:
        """Code that a person dismissed and that is only set aside keeps its dismissal when it returns."""
        self._set_details(branch=branch, was="set aside" if is_set_aside else self.state)
        self._set_event(f"Closed {now}: its code is gone.")
        self._set_tick(True)
        self.closed = now

    def reopen(self, now: Stamp, keep_dismissal: bool = False) -> None:
        self._set_event(f"Reopened {now}: its code is back.")
        self._set_tick(keep_dismissal and self._details.get("was") in ("dismissed", "set aside"))
        self.closed = None

    def move(self, finding: Finding, new_id: str) -> None:
        """Point the entry at other code. Its wording stays, since a person may have added to it."""
        self.id = new_id
        self.finding = replace(finding, problem=self.finding.problem)
        self._replace(_HEAD.search(self.text), "id", new_id)
        self._replace(_HEAD.search(self.text), "place", _code_span(f"{finding.path}:{finding.line}"))
        self._replace(_find_quote(self.text), "span", _code_span(finding.quote))
        self._details.pop("path", None)
        self._set_details(**_details_of(finding))

    def _set_tick(self, is_ticked: bool) -> None:
        if is_ticked != self.is_ticked:
            self._replace(_HEAD.search(self.text), "tick", "x" if is_ticked else " ")
        self.is_ticked = is_ticked

    def _set_event(self, sentence: str) -> None:
        if not self._replace(_LATEST_EVENT.search(self.text), 0, sentence):
            self._add_line(sentence)

    def _set_details(self, **details: str) -> None:
        self._details.update(details)
        if not self._replace(_DETAILS.search(self.text), "comment", _comment(self._details)):
            self._add_line(_comment(self._details))

    def _replace(self, match: re.Match[str] | None, group: str | int, text: str) -> bool:
        if match:
            self.text = self.text[: match.start(group)] + text + self.text[match.end(group) :]
        return bool(match)

    def _add_line(self, line: str) -> None:
        """Add it under the indented lines that follow the entry's first one."""
        lines = self.text.split(self._newline)
        position = 1
        while position < len(lines) and lines[position].startswith("  ") and not _DETAILS.search(lines[position]):
            position += 1
        lines.insert(position, f"  {line}")
        self.text = self._newline.join(lines)


class FindingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stored = _read(path)
        self._text = self._stored.decode("utf-8", "surrogateescape")
        self._newline = "\r\n" if "\r\n" in self._text else "\n"
        mark = _FORMAT_MARK.search(self._text)
        if mark and int(mark[0]) > FORMAT:
            raise OSError(f"{path} has format {mark[0]}: upgrade boyscout to use it")
        self.entries: list[Entry] = []
        self._parts: list[Entry | str] = []
        for text in _ENTRY_START.split(self._text):
            self._append(text)

    def mentions_apart_from_entries(self, finding_id: str) -> bool:
        """Whether a person kept an id while rewriting its entry, which is a way to dismiss it for good."""
        return finding_id in self._text and all(entry.id != finding_id for entry in self.entries)

    def add(self, finding: Finding, finding_id: str, now: Stamp, branch: str) -> Entry:
        """Add an entry. The finding must already be masked."""
        if not self.entries and not self._text.strip():
            self._parts = [
                self._lines("# Suspected bugs", "", f"<!-- boyscout findings, format {FORMAT} -->", _INTRODUCTION, "")
            ]
        elif not _text_of(self._parts[-1]).endswith("\n"):
            self._parts.append(self._newline)
        place = _code_span(f"{finding.path}:{finding.line}")
        problem = re.sub(r"([\\<\[\]])", r"\\\1", _one_line(finding.problem))
        details = _comment({**_details_of(finding), "branch": branch})
        head = f"- [ ] `{finding_id}` {place} {problem}"
        self._append(self._lines(head, f"  {_code_span(finding.quote)}", f"  Found {now}.", f"  {details}"))
        return self.entries[-1]

    def save(self) -> bool:
        """Write the changes, if there are any. Returns False if someone else has written the file since it was read."""
        text = "".join(map(_text_of, self._parts))
        if text == self._text:
            return True
        text = _FORMAT_MARK.sub(str(FORMAT), text, count=1).replace(_INTRODUCTION_OF_FORMAT_1, _INTRODUCTION)
        files.ignored_folder(self.path.parent.parent)
        with files.locked(self.path):
            if _read(self.path) != self._stored:
                return False
            files.replace(self.path, text.encode("utf-8", "surrogateescape"))
        return True

    def _append(self, text: str) -> None:
        head = _HEAD.match(text)
        if not head:
            self._parts.append(text)
            return
        self.entries.append(Entry(text, head, self._newline))
        self._parts.append(self.entries[-1])

    def _lines(self, *lines: str) -> str:
        return "".join(line + self._newline for line in lines)


def update(path: Path, change: Callable[[FindingsFile], list[Entry]]) -> list[Entry]:
    """Apply a change to the file, and return what it returns.

    Most runs change nothing, so the lock is taken only to write. If another run wrote first, the change is redone.
    """
    while True:
        file = FindingsFile(path)
        entries = change(file)
        if file.save():
            return entries


def _read(path: Path) -> bytes:
    data = path.read_bytes() if path.exists() else b""
    if b"\0" in data:
        raise OSError(f"{path} is not UTF-8: save it as UTF-8")
    return data


def _text_of(part: Entry | str) -> str:
    return part.text if isinstance(part, Entry) else part


def _find_quote(text: str) -> re.Match[str] | None:
    """A person's note may start with code too. The quote is the line that holds nothing else, if there is one."""
    return min(_CODE_LINE.finditer(text), key=lambda line: bool(line["rest"].strip()), default=None)


def _stamp(match: re.Match[str] | None) -> Stamp | None:
    return Stamp(match["date"], match["commit"]) if match else None


def _read_details(text: str) -> dict[str, str]:
    """Details that a person has damaged count as missing."""
    match = _DETAILS.search(text)
    try:
        details = json.loads(match["json"]) if match else {}
    except ValueError:
        return {}
    return {name: str(value) for name, value in details.items()}


def _check_of_format_1(problem: str) -> str:
    for sentence, check in _CHECKS_OF_FORMAT_1.items():
        if sentence in problem:
            return check
    return ""


def _details_of(finding: Finding) -> dict[str, str]:
    details = {"function": finding.unit}
    if finding.check:
        details["check"] = finding.check
    if _one_line(finding.path) != finding.path or "`" in finding.path:
        details["path"] = finding.path
    return details


def _comment(details: dict[str, str]) -> str:
    encoded = json.dumps(details).replace(">", "\\u003e")
    return f"<!-- boyscout {encoded} -->"


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _code_span(text: str) -> str:
    text = _one_line(text)
    longest = max(map(len, re.findall("`+", text)), default=0)
    ticks = "`" * (longest + 1)
    padding = " " if longest or not text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"
