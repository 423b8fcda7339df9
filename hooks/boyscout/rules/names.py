"""Names that say nothing, or are spelt unlike those around them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import name_of, parameter_list
from boyscout.syntax.reading import Reading

_EMPTY_WORDS = frozenset(
    ("foo", "baz", "stuff", "thing", "things", "asdf", "blah", "dostuff", "doit", "dothing", "myvar")
)
_NUMBERED_WORDS = frozenset(("tmp", "temp", "data", "var", "val", "res", "result", "flag", "func", "helper", "thing"))
_CUSTOMARY_LETTERS = frozenset("ijkxyz_")
_LEAST_CUSTOM = 3
_SHARE_OF_STRAYS = 3


def _casing(name: str) -> str:
    core = name.strip("_$")
    if not core[:1].islower():
        return ""
    if core.islower():
        return "snake" if "_" in core else ""
    return "" if "_" in core else "camel"


def _defined(reading: Reading) -> dict[str, Node]:
    """The names that a function's author chose. A method's may be dictated by what it overrides."""
    function = reading.span.function
    if function is None:
        return {}
    own = {name_of(function): function} if not reading.span.owner or reading.syntax.language.casing == "camel" else {}
    plain = ((name, node) for name, node in reading.bindings if name.lstrip("$").isidentifier())
    return {**dict(reversed(list(plain))), **own}


def signs(readings: Sequence[Reading]) -> Iterator[tuple[int, RuleMatch]]:
    defined = [_defined(reading) for reading in readings]
    custom = Counter(_casing(name) for names in defined for name in names)
    for index, (reading, names) in enumerate(zip(readings, defined, strict=True)):
        if stray := next((name for name in names if _is_stray(name, custom, reading)), None):
            yield index, reading.sign("naming-style", names[stray], stray)
        if vague := sorted(filter(_is_vague, names)):
            yield index, reading.sign("vague-name", names[vague[0]], ", ".join(vague[:4]))
        if len(letters := _letters(reading, names)) > 1:
            yield index, reading.sign_at("cryptic-names", reading.body_start, ", ".join(letters), len(letters))


def _letters(reading: Reading, variables: Iterable[str]) -> list[str]:
    function = reading.span.function
    short = {name for name in reading.vocabulary if len(name.lstrip("$")) == 1 and name.islower()}
    if len(short) <= 1 or function is None:
        return []
    chosen = short.intersection([*variables, *reading.tokens_of(parameter_list(function))])
    return sorted(name for name in chosen if name[-1] not in _CUSTOMARY_LETTERS)


def _is_stray(name: str, custom: Counter[str], reading: Reading) -> bool:
    casing = _casing(name)
    if not casing:
        return False
    others = custom["camel" if casing == "snake" else "snake"]
    if reading.syntax.language.casing:
        return casing != reading.syntax.language.casing and others >= custom[casing]
    return others >= _LEAST_CUSTOM and others >= _SHARE_OF_STRAYS * custom[casing]


def _is_vague(name: str) -> bool:
    plain = name.lstrip("$").lower().replace("_", "")
    stem = plain.rstrip("0123456789")
    return stem in _EMPTY_WORDS or (stem in _NUMBERED_WORDS and len(plain) == len(stem) + 1)
