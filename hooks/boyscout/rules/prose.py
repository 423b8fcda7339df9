"""Tells code from English, and comments that say something from those that repeat the code."""

from __future__ import annotations

import re

from boyscout.languages import word_set

_STRING = r"\"[^\"]*\"|'[^']*'"
_SENTENCE = r"(?<![\w.$])[A-Za-z]+,? [A-Za-z]+,? [A-Za-z]+(?![\w(.\[])"
_TWO_WORDS = r"\b(?=(\w+) (\w+))"
_LEAD_IN = r"^\w+ \w+(?= \w)"
_ASSIGNMENT_OR_CALL = r"(?:\w+ )?(?:\w+, )*[$@*]?[A-Za-z_][\w.$:>\[\]-]*(?: (?:[-+*|:]?=|<<) \S.*|!?\(.*[)(,];?|\+\+;?)"
# People explain a name as "cents = dollars * 100, rounded", or as "default = unlimited".
_GLOSS = r"\w+ = (?:[^(\[{]*, [a-z][a-z ]*|(?!true$|false$|null$|nil$)[a-z]+)$"
_KEYWORDS = word_set(
    """if elif else elsif for foreach while in not and or is return new const let var val final static public private
    await async def func fn fun function import from as with try except catch finally raise throw case switch unless
    do end mut range defer go yield lambda class void int None null nil True False true false puts echo
    protected internal unsigned struct pub auto using"""
)
_OPENERS = ("if ", "elif ", "for ", "while ", "def ", "class ", "with ", "except ", "func ", "fn ", "function ", "fun ")
_FRAGMENTS = frozenset(("else:", "try:", "finally:", "else", "end", "pass", "break", "continue", "return", "begin"))
_CODE_MARKS = frozenset("=(){}[];")

_LONGEST_LABEL = 12
_FILLER = word_set("the a an to of by and for in it is if over through each all with from new")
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
    bare = _bare(text)
    sentences = re.findall(_SENTENCE, bare)
    if any(_KEYWORDS.isdisjoint(sentence.split()) for sentence in sentences) or len(sentences) > 1:
        return False
    return not _CODE_MARKS.isdisjoint(bare) or bare.startswith(_OPENERS) or (" " not in bare and bare.endswith(","))


def is_statement(line: str) -> bool:
    """Whether a line that may be code surely is."""
    text = line.strip()
    if text.endswith((";", "{")) and not _CODE_MARKS.isdisjoint(text[:-1]):
        return not any(_KEYWORDS.isdisjoint(words.split()) for words in re.findall(_LEAD_IN, text))
    if text.startswith(_OPENERS):
        return text.endswith((":", "{")) and not {*"=(<>._"}.isdisjoint(text)
    if text.startswith(("return ", "puts ")):
        return not {*'(_.["*+;'}.isdisjoint(text)
    return re.fullmatch(_ASSIGNMENT_OR_CALL, text) is not None and not _has_words(text) and not re.match(_GLOSS, text)


def opens_a_block(line: str, following: str) -> bool:
    is_deeper = len(following) - len(following.lstrip()) > len(line) - len(line.lstrip())
    return is_deeper and line.lstrip().startswith(_OPENERS) and line.rstrip().endswith((":", "{"))


def _has_words(text: str) -> bool:
    """Without types, code never has two names in a row, and it leaves nothing out."""
    bare = _bare(text)
    return " ... " in bare or any(_KEYWORDS.isdisjoint(pair) for pair in re.findall(_TWO_WORDS, bare))


def _bare(text: str) -> str:
    return re.sub(_STRING, "''", text).partition(" #")[0].partition(" //")[0]


def disowns(said: str) -> bool:
    """Whether the words around some code call it old, and so not an example."""
    return said.count(" ") < _LONGEST_LABEL and said.lstrip().startswith(
        ("old", "previous", "original", "was:", "before:", "disabled", "keep", "legacy")
    )


def restates(comment: str, tokens: list[str]) -> bool:
    words = [word.rstrip("s") for word in comment.lower().strip(" .").split() if word not in _FILLER]
    spoken = " ".join(_SPOKEN.get(token, "") + " " + token.lower() for token in tokens)
    return 1 < len(words) < 6 and all(word.isalnum() and word in spoken for word in words)
