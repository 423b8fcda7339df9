"""Tells code from English, and history from reasons. Patterns are compiled only once a cheap test calls for them."""

from __future__ import annotations

import re

from boyscout.scope.languages import word_set

_STRING = r"\"[^\"]*\"|'[^']*'"
_SENTENCE = r"(?<![\w.$])[A-Za-z]+,? [A-Za-z]+,? [A-Za-z]+(?![\w(.\[])"
_ASSIGNMENT_OR_CALL = r"(?:\w+ )?[$@*]?[A-Za-z_][\w.$:>\[\]-]*(?: (?:[-+*|:]?=|<<) \S.*|!?\(.*[)(,];?|\+\+;?)"
_KEYWORDS = word_set(
    """if elif else elsif for foreach while in not and or is return new const let var val final static public private
    await async def func fn fun function import from as with try except catch finally raise throw case switch unless
    do end mut range defer go yield lambda class void int None null nil True False true false puts echo"""
)
_OPENERS = ("if ", "elif ", "for ", "while ", "def ", "class ", "with ", "except ", "func ", "fn ", "function ", "fun ")
_FRAGMENTS = frozenset(("else:", "try:", "finally:", "else", "end", "pass", "break", "continue", "return", "begin"))
_CODE_MARKS = frozenset("=(){}[];")

_PAST = "added|changed|updated|modified|refactored|removed|replaced|renamed|moved|fixed|switched|rewrote|rewritten"
_PRESENT = "use|return|handle|support|accept|take|call|check|include|raise|throw|also|work|read|skip|validate|compute"
# Each pattern is tried only on a comment that has one of its words.
_HISTORY = (
    (
        frozenset(_PAST.split("|")),
        rf"(?:^|[.:] )(?:we |i )?(?:{_PAST})(?::| (?:this|it|the|an?|from|to|per|as part|support|so|because|in (?:pr|v?\d))\b)"
        rf"|\b(?:was|were|been) (?:refactored|rewritten)\b|\b(?:changed|switched|updated|renamed) from \S+ to\b",
    ),
    (
        frozenset(("now",)),
        rf"\bnow (?:{_PRESENT})s\b|\bwe now (?:{_PRESENT})\b|\bis now\b[^.]*\binstead of\b|\bnow we\b[^.]*\binstead\b",
    ),
    (
        frozenset(("previously", "formerly", "originally", "used")),
        r"(?:^|[.;:(,] ?)(?:previously|formerly|originally)(?:,| (?:this|we|it|the|was|used|returned)\b)"
        r"|\b(?:this|we|it) (?:was |were )?(?:previously|formerly|originally)\b|\b(?:this|we|it)(?: function| method| code)? used to\b"
        r"|\bused to be\b",
    ),
    (frozenset(("longer",)), rf"\bno longer (?:{_PRESENT}|need)s\b|\bwe no longer (?:use|call|check|do)\b"),
    (
        frozenset(
            ("requested", "review", "reviewer", "feedback", "task", "ticket", "sprint", "phase", "new", "old", "before")
        ),
        r"^new:|\bas requested (?:in|by) (?:the )?(?:review|task|ticket|pr)|\b(?:per|after|from) (?:the )?(?:code )?review\b|\b(?:task|sprint) #?\d"
        r"|\b(?:old|new) (?:implementation|approach|logic)\b|\bbefore (?:this|the) (?:change|fix|commit|refactor)",
    ),
)
_RELEASE_NOTES = (".. version", ".. deprecated", "@deprecated", "@since", "deprecated", "compatib")
_FILLER = frozenset(
    (
        "the",
        "a",
        "an",
        "to",
        "of",
        "by",
        "and",
        "for",
        "in",
        "it",
        "is",
        "if",
        "over",
        "through",
        "each",
        "all",
        "with",
        "from",
        "new",
    )
)
_SPOKEN = {
    "+=": "increment add increase",
    "++": "increment one 1",
    "=": "set get create initialize assign",
    "for": "loop iterate",
    "if": "check",
    "append": "add",
    "push": "add",
}


def may_be_code(line: str) -> bool:
    text = line.strip()
    if text in _FRAGMENTS or (
        text.startswith(("return ", "import ", "puts ", *_OPENERS)) and text.count(" ") < 4 and not text.endswith(".")
    ):
        return True
    if (_CODE_MARKS.isdisjoint(text) and not text.endswith((":", ","))) or text.endswith((".", "?")) or "`" in text:
        return False
    bare = re.sub(_STRING, "0", text).partition(" #")[0].partition(" //")[0]
    sentences = re.findall(_SENTENCE, bare)
    if any(_KEYWORDS.isdisjoint(sentence.split()) for sentence in sentences) or len(sentences) > 1:
        return False
    return not _CODE_MARKS.isdisjoint(bare) or bare.startswith(_OPENERS) or (" " not in bare and bare.endswith(","))


def is_statement(line: str) -> bool:
    """Whether a line that may be code surely is."""
    text = line.strip()
    if text.endswith((";", "{")) and not _CODE_MARKS.isdisjoint(text[:-1]):
        return True
    if text.startswith(_OPENERS):
        return text.endswith((":", "{")) and not {*"=(<>._"}.isdisjoint(text)
    if text.startswith(("return ", "puts ")):
        return not {*'(_.["*+;'}.isdisjoint(text)
    return re.fullmatch(_ASSIGNMENT_OR_CALL, text) is not None and (
        text.split()[0] in _KEYWORDS or not re.match(r"\w+ \w", text)
    )


def disowns(said: str) -> bool:
    """Whether the words around some code call it old, and so not an example."""
    return said.lstrip().startswith(("old", "previous", "original", "was:", "before:", "disabled", "keep", "legacy"))


def history(said: str, is_documentation: bool) -> str:
    """The words in which a comment tells how the code came to be. An API's release notes are meant to."""
    lower = said.lower()
    if any(note in lower for note in _RELEASE_NOTES):
        return ""
    words = lower.replace(":", " ").replace(",", " ").replace("(", " ").split()
    for triggers, pattern in _HISTORY:
        found = None if triggers.isdisjoint(words) else re.search(pattern, lower)
        if found and not (is_documentation and " in " in found[0]):
            return said[found.start() : found.end()].strip(".;:(, ")
    return ""


def restates(comment: str, tokens: list[str]) -> bool:
    words = [word.rstrip("s") for word in comment.lower().strip(" .").split() if word not in _FILLER]
    spoken = " ".join(_SPOKEN.get(token, "") + " " + token.lower() for token in tokens)
    return 1 < len(words) < 6 and all(word.isalnum() and word in spoken for word in words)
