"""Tells a comment that narrates the code's past from one that gives a reason."""

from __future__ import annotations

import re

from boyscout.scope.languages import word_set

_PAST = """added changed updated modified refactored removed replaced renamed moved fixed switched rewrote rewritten
    extracted migrated simplified bumped increased reduced reverted"""
_PRESENT = """use return handle support accept take call check include raise throw work skip validate compute count
    retry retrie cache log allow default delegate calculate need require"""
_DID, _DO = ("|".join(verbs.split()) for verbs in (_PAST, _PRESENT))
_OPENING = r"(?:^|[.:;(] ?|- )"
_ASKED = r"(?:the )?(?:(?:code |pr )?review(?:er)?|(?:pr|user) (?:feedback|request)|ticket|task|pr\b)"
# Compiling a pattern takes longer than reading a file, so each is tried only on a comment that has one of its words.
_PATTERNS = (
    (
        word_set(_PAST),
        rf"^(?:we |i )?(?:{_DID})(?::| (?:this|it|here from|from \S+ (?:\S+ )?to|per|as part|support|so|because"
        r"|(?:to|for) (?:use|handle|support|fix|avoid|also|return|make|the new)|in (?:pr|v?\d|response))\b)"
        r"|^(?:we |i )?(?:refactored|rewrote|rewritten)\b"
        r"|^(?:fixed|removed|replaced|changed|added|updated) (?:the|an?) "
        r"|\b(?:was|were|been) refactored\b|\b(?:changed|switched|updated|renamed|bumped) from \S+ to\b",
    ),
    (
        word_set("now"),
        rf"{_OPENING}(?:(?:this|it|function|method) ){{0,2}}now (?:also |correctly |properly )?(?:(?:{_DO})s|using)\b"
        rf"|\bwe now (?:{_DO})\b[^.]*\binstead\b|\b(?:is|are) now (?:handled|done) (?:by|in)\b",
    ),
    (
        word_set("previously formerly originally used"),
        rf"{_OPENING}(?:previously|formerly|originally)(?:,| (?:this|we|it|the|was|used|returned)\b)"
        r"|\b(?:this|we) (?:was |were )?(?:previously|formerly|originally) (?:an?|used|returned|did|had|in)\b"
        r"|\b(?:this|we|it)(?: function| method| code)? used to\b|\bused to be\b",
    ),
    (word_set("longer"), rf"^(?:this |we )?no longer (?:{_DO})(?:s|ed)?\b"),
    (
        word_set("requested review reviewer feedback request task ticket sprint"),
        rf"\b(?:as requested (?:in|by)|per|after|in response to) {_ASKED}(?: comments?| feedback)?(?:[.,:;)]|$)"
        r"|\bas (?:the user )?requested$|\b(?:task|sprint) #?\d",
    ),
    (
        word_set("new old update before was refactor"),
        r"^(?:new|update|old):|\b(?:the|from) old (?:implementation|approach|logic|code)\b"
        r"|^(?:new|old) (?:implementation|approach|logic)\b"
        r"|\b(?:before|during) (?:this|the) (?:fix|commit|refactor)|\(was:? [\w.]+\)",
    ),
)
_RELEASE_NOTES = (".. version", "@since", "deprecated", "compatib", "legacy")
_PUNCTUATION = str.maketrans(":,(;.", "     ")


def narration(said: str, is_documentation: bool) -> str:
    """The words in which a comment tells how the code came to be. An API's release notes are meant to."""
    lower = said.lower()
    words = lower.translate(_PUNCTUATION).split()
    for triggers, pattern in _PATTERNS:
        found = None if triggers.isdisjoint(words) else re.search(pattern, lower)
        if found and not (is_documentation and " in " in found[0]) and not any(map(lower.count, _RELEASE_NOTES)):
            return said[found.start() : found.end()].strip(".;:(,- ")
    return ""
