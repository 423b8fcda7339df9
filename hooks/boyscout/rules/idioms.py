"""Constructs that a language's own community advises against. Each language spells them in its `Phrases`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at, at_token
from boyscout.syntax.reading import ACCESSORS, Reading

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_BEFORE_A_NAME = ACCESSORS | word_set("def function")
_NULLS = word_set("null undefined")
_SUPPRESSIONS = ("@ts-ignore", "@ts-nocheck")
_LOOP_BODY = 200
_LEAST_HABIT = 3


@cache
def _spelling(phrase: str) -> tuple[list[str], list[int]]:
    """The tokens of a phrase, and the offsets of those that an opening parenthesis follows."""
    tokens: list[str] = []
    calls = []
    for word in phrase.split():
        if word == "(":
            calls.append(len(tokens) - 1)
        else:
            tokens.append(word)
    return tokens, calls


def occurrences(code: Reading, phrases: tuple[str, ...]) -> list[int]:
    """Where each of the phrases starts in a unit, unless it is there as a member or is being defined."""
    found = []
    for tokens, calls in map(_spelling, phrases):
        if not code.vocabulary.issuperset(tokens):
            continue
        for position in code.positions(frozenset(tokens[:1])):
            is_spelt = code.tokens[position : position + len(tokens)] == tokens
            is_own_name = position > 0 and code.tokens[position - 1] in _BEFORE_A_NAME
            if is_spelt and not is_own_name and all(position + offset in code.called for offset in calls):
                found.append(position)
    return found


def _dynamic_code(code: Reading, file: FileReading) -> list[Match]:
    return [at_token(code, position) for position in occurrences(code, code.language.phrases.dynamic_code)]


def _type_escape(code: Reading, file: FileReading) -> Iterator[Match]:
    phrases = code.language.phrases.type_escape
    for position in occurrences(code, phrases):
        if code.span.function or code.tokens[position] != ":":
            yield at_token(code, position)
    for comment in code.comments if phrases else ():
        if code.text(comment).strip("/* ") in _SUPPRESSIONS:
            yield at(code, comment)


def _tested(code: Reading, phrases: tuple[str, ...]) -> Iterator[Match]:
    """Only in a condition is a comparison surely a test. Elsewhere it may build a query or a mask."""
    for position in occurrences(code, phrases):
        conditions = (arm.condition for chain in code.chains for arm in chain.arms)
        for condition in conditions:
            before = code.data[condition.start_byte : code.starts[position]]
            is_nested = before.count(b"(") + before.count(b"[") > before.count(b")") + before.count(b"]")
            if condition.start_byte <= code.starts[position] < condition.end_byte and not is_nested:
                yield at_token(code, position)


def _index_loop(code: Reading, file: FileReading) -> Iterator[Match]:
    """A loop over `range(len(items))` that does no arithmetic on the length, and then takes `items[index]`."""
    for position in occurrences(code, code.language.phrases.index_loop):
        index, loop = code.tokens[position - 1], code.tokens[position : position + _LOOP_BODY]
        bound = list(takewhile(":".__ne__, loop[3:]))
        if {"-", "+", "//"}.isdisjoint(bound) and " ".join([*bound, "[", index, "]"]) in " ".join(loop):
            yield at_token(code, position)


def _bare_except(code: Reading, file: FileReading) -> list[Match]:
    return [at_token(code, position) for position in occurrences(code, code.language.phrases.bare_handler)]


def _wildcard_import(code: Reading, file: FileReading) -> list[Match]:
    return [at_token(code, position) for position in occurrences(code, code.language.phrases.wildcard_import)]


def _out_of_place(code: Reading, file: FileReading, phrases: tuple[str, ...], habit: str) -> Iterator[Match]:
    """Uses of an older word in a file that keeps to the newer ones."""
    for position in occurrences(code, phrases):
        if code.tokens[position - 1] == "declare" or not _NULLS.isdisjoint(code.tokens[position + 1 : position + 2]):
            continue
        users = file.once(_users)
        if max(users[word] for word in habit.split()) >= _LEAST_HABIT * users[code.tokens[position]]:
            yield at_token(code, position)


def _users(file: FileReading) -> Counter[str]:
    """How many units use each word."""
    return Counter(word for code in file.readings for word in code.vocabulary)


DYNAMIC_CODE = Rule(
    id="dynamic-code",
    criterion="changeability",
    title="Text is run as code",
    problem="{subject} runs text as code.",
    fix="Parse the data, or look the function up in a table.",
    why="No tool can follow what it does, and whoever controls the text controls the program.",
    example=Example("const order = eval(text);\n", "const order = JSON.parse(text);\n", "js"),
    find=_dynamic_code,
    needs="arguments",
    weight=0,
    changes_behaviour=True,
    haste=2,
    is_linted=True,
)

TYPE_ESCAPE = Rule(
    id="type-escape",
    criterion="changeability",
    title="The type checker is switched off",
    problem="{subject} switches the type checker off.",
    fix="Give the value its real type, or narrow it from `unknown`.",
    why="Everything that is done with the value goes unchecked.",
    example=Example("const order = body as any;\n", "const order = body as Order;\n", "ts"),
    find=_type_escape,
    weight=0,
    haste=1,
    is_linted=True,
)

NONE_COMPARISON = Rule(
    id="none-comparison",
    criterion="idiom",
    title="None is compared by value",
    problem="{subject} compares with None by value.",
    fix="Use `is` or `is not`.",
    why="A class can redefine `==`, and `is` says what is meant.",
    example=Example("if order == None:\n    stop()\n", "if order is None:\n    stop()\n"),
    find=lambda code, file: _tested(code, code.language.phrases.null_comparison),
    needs="if",
    weight=0,
    haste=2,
    is_linted=True,
)

BOOLEAN_COMPARISON = Rule(
    id="boolean-comparison",
    criterion="idiom",
    title="A value is compared with true or false",
    problem="{subject} compares a value with true or false.",
    fix="Test the value itself.",
    why="The comparison only repeats the value.",
    example=Example("if order.paid == True:\n    ship()\n", "if order.paid:\n    ship()\n"),
    find=lambda code, file: _tested(code, code.language.phrases.boolean_comparison),
    needs="if",
    weight=0,
    haste=2,
    is_linted=True,
)

INDEX_LOOP = Rule(
    id="index-loop",
    criterion="idiom",
    title="A loop counts through a list to take its items",
    problem="{subject} loops over `range(len(...))`.",
    fix="Loop over the items, or use `enumerate`.",
    why="The index is one more thing to follow, and is only used to get the item.",
    example=Example("for i in range(len(lines)):\n    pick(lines[i])\n", "for line in lines:\n    pick(line)\n"),
    find=_index_loop,
    needs="loop",
    weight=0,
    haste=2,
    is_linted=True,
)

BARE_EXCEPT = Rule(
    id="bare-except",
    criterion="idiom",
    title="A handler names no error",
    problem="A bare `except` in {subject} also catches Ctrl-C.",
    fix="Name the errors to catch.",
    why="It also catches the requests to stop the program.",
    example=Example("try:\n    ship()\nexcept:\n    retry()\n", "try:\n    ship()\nexcept OSError:\n    retry()\n"),
    find=_bare_except,
    needs="catch",
    weight=0,
    changes_behaviour=True,
    haste=2,
    is_linted=True,
)

WILDCARD_IMPORT = Rule(
    id="wildcard-import",
    criterion="idiom",
    title="Everything is imported from a module",
    problem="A wildcard import hides where names come from.",
    fix="Import the names that are used.",
    why="Neither a reader nor a tool can tell which module a name belongs to.",
    example=Example("from shop import *\n", "from shop import Order\n"),
    find=_wildcard_import,
    needs="import",
    weight=0,
    haste=1,
    is_linted=True,
)

_MODERN = "const a = p === 1;\nconst b = p === 2;\nconst c = p === 3;\n"

LEGACY_VAR = Rule(
    id="legacy-var",
    criterion="idiom",
    title="`var` stands in a file of `let` and `const`",
    problem="{subject} uses `var` in a file of `let` and `const`.",
    fix="Use `const` or `let`.",
    why="A `var` is visible outside its block, unlike the variables around it.",
    example=Example(_MODERN + "var d = 4;\n", _MODERN + "const d = 4;\n", "js"),
    find=lambda code, file: _out_of_place(code, file, code.language.phrases.legacy_declaration, "let const"),
    needs="declare",
    weight=0,
    haste=2,
    is_linted=True,
)

LOOSE_EQUALITY = Rule(
    id="loose-equality",
    criterion="idiom",
    title="`==` stands in a file of `===`",
    problem="{subject} uses `==` in a file of `===`.",
    fix="Use `===`.",
    why="`==` converts its operands first, and a reader has to wonder whether that was meant.",
    example=Example(_MODERN + "const d = p == 4;\n", _MODERN + "const d = p === 4;\n", "js"),
    find=lambda code, file: _out_of_place(code, file, code.language.phrases.loose_equality, "=== !=="),
    needs="binary",
    weight=0,
    changes_behaviour=True,
    haste=2,
    is_linted=True,
)
