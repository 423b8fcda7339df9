"""Comments that narrate the past of the code, as opposed to those that give a reason."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from boyscout.rules.base import Example, Match, Rule
from boyscout.rules.comments import Line, remarks_in
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    pass


_PAST = """added changed updated modified refactored removed replaced renamed moved fixed switched rewrote rewritten
    extracted migrated simplified bumped increased reduced reverted"""
_PRESENT = """use return handle support accept take call check include raise throw work skip validate compute count
    retry retrie cache log allow default delegate calculate need require"""
_DO = "|".join(_PRESENT.split())
_OPENING = r"(?:^|[.:;(] ?|- )"
# A bare noun after "per" gives a rate, as in "one log per task".
_ASKED = r"(?:(?:the |code |pr ){1,2}review|(?:the )?(?:reviewer|(?:pr|review|user) (?:feedback|request))|the ticket)"
_EARLIER_CODE = r"(?:old (?:implementation|approach|logic|code)|previous implementation)\b"
_FIRST_WORDS = (*_PAST.split(), *(f"we {verb}" for verb in _PAST.split()), "new:", "new ", "old", "update:")
_CONFESSION = (
    rf"^(?:we )?(?:{'|'.join(_PAST.split())})(?::| (?:this|it|here from|from \S+ (?:\S+ )?to|per|as part|support"
    r"|(?:to|for) (?:use|handle|support|fix|avoid|also|return|make|the new)|in (?:pr|v?\d|response))\b)"
    r"|^(?:we )?(?:refactored|rewrote|rewritten)\b|^(?:fixed|removed|replaced|changed|added|updated) (?:the|an?) "
    rf"|^(?:{'|'.join(_PAST.split())}) (?:for|in|under|with) (?:[a-z]+-|ticket #?|task #?)\d|^fixed (?:bug|issue)\b"
    r"|^(?:new|update|old):|^(?:new|old) (?:implementation|approach|logic)\b"
)
# Compiling a pattern takes longer than reading a file, so each is tried only on a comment that has one of its phrases.
_PATTERNS = (
    (("ed from ",), r"\b(?:changed|switched|updated|renamed|bumped) from \S+ to\b"),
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
# Within a sentence, or before a reason, the same words may describe old data or explain a design.
_ALLUSIONS = (
    (("used to be",), r"\bused to be\b"),
    ((" old ", "previous imp"), rf"\b(?:the|from) {_EARLIER_CODE}"),
    (("now handled", "now done"), r"\b(?:is|are) now (?:handled|done) (?:by|in)\b"),
    (("ed so ", "ed because "), rf"^(?:we )?(?:{'|'.join(_PAST.split())}) (?:so|because)\b"),
)
_LONGEST_NOTE = 17
_RELEASE_NOTES = (".. version", "@since", "deprecated", "compatib")

Wording = Callable[[str, bool], str]


def narration(said: str, is_documentation: bool) -> str:
    """The words in which a comment tells how the code came to be. An API's release notes are meant to."""
    lower = said.lower()
    patterns = [_CONFESSION] if lower.startswith(_FIRST_WORDS) else []
    return _first_match(said, patterns + _worth_trying(_PATTERNS, lower), is_documentation)


def allusion(said: str, is_documentation: bool) -> str:
    """The words in which a comment speaks of the past in passing."""
    found = _first_match(said, _worth_trying(_ALLUSIONS, said.lower()), is_documentation)
    return found if found and not narration(said, is_documentation) else ""


def _worth_trying(patterns: Iterable[tuple[tuple[str, ...], str]], lower: str) -> list[str]:
    return [pattern for phrases, pattern in patterns if any(map(lower.count, phrases))]


def _first_match(said: str, patterns: list[str], is_documentation: bool) -> str:
    lower = said.lower()
    for pattern in patterns:
        found = re.search(pattern, lower)
        if found and not (is_documentation and " in " in found[0]) and not any(map(lower.count, _RELEASE_NOTES)):
            return said[found.start() : found.end()].strip(".;:(,- ")
    return ""


def _comments_with(code: Reading, wording: Wording) -> Iterator[Match]:
    for remark in code.once(remarks_in):
        for is_written, paragraph in groupby(remark.prose, lambda line: bool(line.text.strip())):
            if is_written:
                yield from _in_paragraph(code, list(paragraph), remark.is_documentation, wording)


def _in_paragraph(code: Reading, lines: list[Line], is_documentation: bool, wording: Wording) -> Iterator[Match]:
    """A long paragraph that mentions the past nearly always does so to give a reason. So does a plan."""
    words = " ".join(line.text for line in lines).split()
    if len(words) > _LONGEST_NOTE or words[0].startswith(("TODO", "FIXME")):
        return
    # By one custom, the comment above a function opens with its name, which may be any word.
    said = " ".join(words).removeprefix(code.span.name.rpartition(".")[2] + " ")
    if phrase := wording(said, is_documentation):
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
    find=lambda code, file: _comments_with(code, narration),
    needs="comment",
)

DATED_COMMENT = Rule(
    id="dated-comment",
    criterion="documentation",
    title="A comment speaks of the past in passing",
    problem='A comment in {subject} may speak of code that is gone ("{detail}").',
    fix="If the earlier version no longer matters, say only what holds today.",
    why="It may describe old data that still exists. If it describes old code, a new reader cannot follow it.",
    example=Example(
        "# Tax counts, unlike in the old logic.\nis_free = order.total > FREE_FROM\n",
        "# The offer counts tax towards the threshold.\nis_free = order.total > FREE_FROM\n",
    ),
    find=lambda code, file: _comments_with(code, allusion),
    needs="comment",
    weight=0,
)
