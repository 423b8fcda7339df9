"""Constructs that a language's own community advises against."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from boyscout.languages import SCRIPT_LANGUAGES
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import field, parameter_list
from boyscout.syntax.reading import Reading

# Runs of tokens, which leave out parentheses, commas and semicolons. The check looks for the first token of each.
_SCRIPT = {"debugger": "debug-leftover", "eval": "dynamic-code"}
_TYPED = {**_SCRIPT, "as any": "type-escape", ": any": "type-escape"}
_BOOLEAN = {"== true": "boolean-comparison", "== false": "boolean-comparison"}
_PATTERNS = {
    "python": {
        "== None": "none-comparison",
        "!= None": "none-comparison",
        "== True": "boolean-comparison",
        "== False": "boolean-comparison",
        "in range len": "index-loop",
        "except :": "bare-except",
        "import *": "wildcard-import",
        "breakpoint": "debug-leftover",
        "set_trace": "debug-leftover",
    },
    "javascript": _SCRIPT,
    "typescript": _TYPED,
    "tsx": _TYPED,
    "java": _BOOLEAN,
    "go": _BOOLEAN,
    "rust": {**_BOOLEAN, "dbg !": "debug-leftover"},
    "cpp": _BOOLEAN,
    "ruby": {"binding . pry": "debug-leftover", "byebug": "debug-leftover"},
    "php": {"var_dump": "debug-leftover", "eval": "dynamic-code"},
}
# In a file that keeps to the second token, the first is out of place.
_HOUSE_STYLES = (("var", ("let", "const"), "legacy-var"), ("==", ("===", "!=="), "loose-equality"))
_BUILT_INS = ("eval", "breakpoint", "var_dump")
_BEFORE_A_NAME = (".", "->", "::", "=", "def", "function")
_NULLS = frozenset(("null", "undefined"))
_LOOK_AHEAD = 7
_LOOP_BODY = 200
_LEAST_HABIT = 3


def signs(readings: Sequence[Reading]) -> Iterator[tuple[int, RuleMatch]]:
    language = readings[0].syntax.language.name if readings else ""
    patterns = [(pattern.split(), check) for pattern, check in _PATTERNS.get(language, {}).items()]
    if language in SCRIPT_LANGUAGES:
        patterns += [([token], check) for token, habit, check in _HOUSE_STYLES if _prefers(readings, habit, token)]
    for index, reading in enumerate(readings):
        fitting = [pattern for pattern in patterns if reading.vocabulary.issuperset(pattern[0])]
        yield from ((index, sign) for tokens, check in fitting for sign in _occurrences(reading, tokens, check))
        if language == "python" and reading.span.function:
            yield from ((index, sign) for sign in _mutable_defaults(reading))


def _prefers(readings: Sequence[Reading], habit: tuple[str, ...], stray: str) -> bool:
    followers = sum(not reading.vocabulary.isdisjoint(habit) for reading in readings)
    return followers >= _LEAST_HABIT * max(1, sum(stray in reading.vocabulary for reading in readings))


def _occurrences(reading: Reading, pattern: list[str], check: str) -> Iterator[RuleMatch]:
    for position in reading.positions(frozenset(pattern[:1])):
        if reading.tokens[position : position + len(pattern)] == pattern and not _is_excused(reading, position):
            yield reading.sign_at(check, position)


def _is_excused(reading: Reading, position: int) -> bool:
    token, *after = reading.tokens[position : position + _LOOK_AHEAD]
    before = reading.tokens[position - 1] if position else ""
    if token == "in":
        return not _only_indexes(reading.tokens[position : position + _LOOP_BODY], before, after[2:])
    if token == ":":
        return reading.span.function is None
    if token == "debugger":
        return not any(each.type == "debugger_statement" for block in reading.marks["block"] for each in block.children)
    if token in _BUILT_INS:
        return position not in reading.called or before in _BEFORE_A_NAME
    return before == "declare" or not _NULLS.isdisjoint(after[:1])


def _only_indexes(loop: list[str], index: str, bound: list[str]) -> bool:
    """Whether a loop over `range(len(items))` does no arithmetic on the length, and then takes `items[index]`."""
    code = " ".join(loop)
    return {"-", "+", "//"}.isdisjoint(bound) and any(f"{name} [ {index} ]" in code for name in bound)


def _mutable_defaults(reading: Reading) -> Iterator[RuleMatch]:
    for listed in filter(None, map(parameter_list, reading.marks["function"])):
        values = filter(None, (field(parameter, "value") for parameter in listed.named_children))
        yield from (reading.sign("mutable-default", value) for value in values if value.type in ("list", "dictionary"))
