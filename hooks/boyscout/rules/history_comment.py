"""Comments that narrate the past of the code, as opposed to those that give a reason."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from boyscout.rules.base import Example, Match, Rule
from boyscout.rules.comments import Line, remarks_in
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_PAST = """added changed updated modified refactored removed replaced renamed moved fixed switched rewrote rewritten
    extracted migrated simplified bumped increased reduced reverted"""
_PRESENT = """use return handle support accept take call check include raise throw work skip validate compute count
    retry retrie cache log allow default delegate calculate need require"""
_DO = "|".join(_PRESENT.split())
_OPENING = r"(?:^|[.:;(] ?|- )"
# A bare noun after "per" gives a rate, as in "one log per task".
_ASKED = r"(?:(?:the |code |pr ){1,2}review|(?:the )?(?:reviewer|(?:pr|review|user) (?:feedback|request))|the ticket)"
_EARLIER_CODE = r"(?:old (?:implementation|approach|logic|code)|previous implementation)\b"
_CHANGED_FROM = r"(?:changed|switched|updated|renamed|bumped) from \S+ to\b"
_FIRST_WORDS = (*_PAST.split(), *(f"we {verb}" for verb in _PAST.split()), "new:", "new ", "old", "update:")
_CONFESSION = (
    rf"^(?:we )?(?:{'|'.join(_PAST.split())})(?::? (?:this|it|here from|from \S+ (?:\S+ )?to|per|as part|support"
    r"|(?:to|for) (?:use|handle|support|fix|avoid|also|return|make|the new)|in (?:pr|v?\d|response))\b)"
    r"|^(?:we )?(?:refactored|rewrote|rewritten)\b|^(?:fixed|removed|replaced|changed|added|updated) (?:the|an?) "
    rf"|^(?:{'|'.join(_PAST.split())}) (?:for|in|under|with) (?:[a-z]+-|ticket #?|task #?)\d|^fixed (?:bug|issue)\b"
    r"|^(?:new|update|old):|^(?:new|old) (?:implementation|approach|logic)\b"
)
# Compiling a pattern takes longer than reading a file, so each is tried only on a comment that has one of its phrases.
_PATTERNS = (
    (("ed from ",), rf"(?:{_OPENING}|\b(?:was|were|we) ){_CHANGED_FROM}"),
    (("refactor",), r"\b(?:was|were|been) refactored\b|\b(?:before|during) (?:this|the) refactor"),
    (
        ("now ",),
        rf"{_OPENING}(?:(?:this|it|function|method) ){{0,2}}now (?:also |correctly |properly )?(?:(?:{_DO})s|using)\b"
        r"|^now (?!(?:is|as|has|its|this|lets|\w+ss)\b)[a-z]+s (?!(?:are|is|can|should|will|must|have|has)\b)"
        r"|\bwe now \w+[^.]*\binstead\b",
    ),
    (
        ("previously", "formerly", "originally"),
        rf"{_OPENING}(?:previously|formerly|originally)(?:,| (?:this|we|it|the|was|used|returned)\b)"
        r"|\b(?:this|we) (?:was |were )?(?:previously|formerly|originally) (?:an?|used|returned|did|had|in)\b",
    ),
    (
        ("used to",),
        rf"(?:{_OPENING}|, |\b(?:but|because|since) )(?:this|we|it)(?: function| method| code)? used to\b",
    ),
    (("no longer",), rf"^(?:this )?no longer (?:{_DO})(?:s|ed)?\b|(?:^|: )we no longer (?!have|need|care|want)\w+"),
    (
        ("review", "feedback", "user request", "ticket", "as requested"),
        rf"\b(?:as requested (?:in|by)|per|after|in response to) {_ASKED}(?: comments?| feedback)?(?:[.,:;)]|$)"
        r"|\bas (?:the user )?requested$",
    ),
    (("task ", "sprint "), r"^(?:task|sprint) #?\d|\((?:task|sprint) #?\d"),
    ((" old ", "previous imp"), rf"{_OPENING}the {_EARLIER_CODE}"),
    (("was added",), r"\bthis (?:\w+ )?was added (?:to fix|because|after|as part)\b"),
    (("(was", "before th"), r"\(was:? [\w.]+\)|\bbefore (?:this|the) (?:fix|commit)\b"),
)
_BY_PHRASE = [(phrase, pattern) for phrases, pattern in _PATTERNS for phrase in phrases]
_LONGEST_NOTE = 17
_RELEASE_NOTES = (".. version", "@since", "deprecated", "compatib")


def narration(said: str, is_documentation: bool) -> str:
    """The words in which a comment tells how the code came to be. An API's release notes are meant to."""
    lower = said.lower()
    patterns = [_CONFESSION] if lower.startswith(_FIRST_WORDS) else []
    patterns += [pattern for phrase, pattern in _BY_PHRASE if phrase in lower]
    for pattern in patterns:
        found = re.search(pattern, lower)
        if found and not (is_documentation and " in " in found[0]) and not any(map(lower.count, _RELEASE_NOTES)):
            return said[found.start() : found.end()].strip(".;:(,- ")
    return ""


def _history_comment(code: Reading, file: FileReading) -> Iterator[Match]:
    for remark in code.once(remarks_in):
        for is_written, paragraph in groupby(remark.prose, lambda line: bool(line.text.strip())):
            if is_written:
                yield from _in_paragraph(code, list(paragraph), remark.is_documentation)


def _in_paragraph(code: Reading, lines: list[Line], is_documentation: bool) -> Iterator[Match]:
    """A long paragraph that mentions the past nearly always does so to give a reason. So does a plan."""
    words = " ".join(line.text for line in lines).split()
    if len(words) > _LONGEST_NOTE or words[0].startswith(("TODO", "FIXME")):
        return
    # By one custom, the comment above a function opens with its name, which may be any word.
    said = " ".join(words).removeprefix(code.span.name.rpartition(".")[2] + " ")
    if phrase := narration(said, is_documentation):
        row = next((line.row for line in lines if phrase.split()[0] in line.text), lines[0].row)
        yield Match(row, row, phrase)


HISTORY_COMMENT = Rule(
    id="history-comment",
    criterion="documentation",
    title="A comment tells the history of the code",
    problem='A comment in {subject} tells how the code came to be ("{detail}").',
    fix="Say why the code is as it is, and leave its history to the commit message.",
    why="It makes sense only to someone who saw the earlier version, and is stale as soon as the change is merged.",
    example=Example(
        "# Updated to use the total instead of the subtotal\nis_free = order.total > FREE_FROM\n",
        "# The offer counts tax towards the threshold.\nis_free = order.total > FREE_FROM\n",
    ),
    find=_history_comment,
    needs="comment",
    weight=0,
    haste=2,
)
