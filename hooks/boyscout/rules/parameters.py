"""Lists of parameters that are too long, and defaults that calls share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Limits, Match, Rule, at
from boyscout.rules.classes import has_base
from boyscout.syntax.nodes import field, name_of, parameter_list, text
from boyscout.syntax.reading import ACCESSORS, Reading

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


_NOT_PARAMETERS = word_set("self_parameter positional_separator keyword_separator block_parameter")
_OVERRIDES = word_set("override Override overload")
_DECORATOR_MARKS = word_set("@ # #[ [")
_SHORTEST_LIST = 8
"""In syntax nodes. A list of fewer has at most three parameters."""


def chosen_parameters(code: Reading, function: Node) -> int:
    """How many values a caller must pass in order. Named options do not count, nor does what a framework fills in."""
    listed = parameter_list(function)
    count, by_keyword = 0, False
    for parameter in code.syntax.parts(listed) if listed else ():
        tokens = code.tokens_of(parameter, 1)
        is_option = (by_keyword or parameter.type == "keyword_parameter") and field(parameter, "value")
        by_keyword = by_keyword or tokens == ["*"]
        if not is_option and _is_parameter(code, parameter) and not _is_injected(code, parameter):
            count += max(1, len(parameter.children_by_field_name("name")))
    return count


def _is_parameter(code: Reading, node: Node) -> bool:
    if node.parent and node.parent.type == "function_value_parameters":
        # This grammar puts default values and modifiers beside the parameters.
        return node.type == "parameter"
    return node.type not in _NOT_PARAMETERS and code.text(node) not in code.language.receivers


def _is_injected(code: Reading, parameter: Node) -> bool:
    """An annotation on a parameter, or a call in its type or default, tells a framework where to get the value."""
    if code.text(parameter).startswith(("@", "#[", "[")) and not field(parameter, "pattern"):
        return True
    calls = range(code.position(parameter) + 1, code.end_position(parameter))
    return code.language.defaults_are_shared and any(position in code.called for position in calls)


def is_handed_over(code: Reading, function: Node) -> bool:
    """Whether a decorator gives a function to a framework, or marks it as an override."""
    listed = parameter_list(function)
    end = code.position(listed) if listed else code.body_start
    start = 0 if function == code.span.function else code.position(function.parent or function)
    heading = code.tokens[start:end]
    if not _OVERRIDES.isdisjoint(heading):
        return True
    if not heading or (heading[0] not in _DECORATOR_MARKS and "@" not in heading):
        return False
    return max(1, heading.count("@")) > len(code.language.plain_decorators.intersection(heading))


def _is_dictated(code: Reading, file: FileReading, function: Node) -> bool:
    if is_handed_over(code, function):
        return True
    if function != code.span.function:
        return code.syntax.role(function) == "lambda"
    if _is_constructor(code, function):
        return False
    return has_base(code, file) and not code.language.is_private(name_of(function), code.heading, True)


def _is_constructor(code: Reading, function: Node) -> bool:
    return "constructor" in function.type or name_of(function) in code.language.constructors


def _long_lists(code: Reading, file: FileReading, of_constructors: bool) -> Iterator[Match]:
    outer = code.span.function
    for function in dict.fromkeys([*filter(None, [outer]), *code.marks["function"]]):
        listed = parameter_list(function)
        if not listed or listed.descendant_count < _SHORTEST_LIST or _is_constructor(code, function) != of_constructors:
            continue
        count = chosen_parameters(code, function)
        if count > 1 and not _is_dictated(code, file, function):
            yield at(code, function, "" if function == outer else name_of(function), count)


def _mutable_defaults(code: Reading, file: FileReading) -> Iterator[Match]:
    if not code.language.defaults_are_shared or code.vocabulary.isdisjoint("[{"):
        return
    for listed in filter(None, map(parameter_list, code.marks["function"])):
        for parameter in listed.named_children:
            value = field(parameter, "value")
            if value and value.type in ("list", "dictionary") and _is_changed(code, name_of(parameter)):
                yield at(code, value, name_of(parameter))


def _is_changed(code: Reading, name: str) -> bool:
    """Whether a function changes a parameter in place, or keeps it in a field, before giving the name a new value."""
    tokens = code.tokens
    assignments = {code.position(node): node for node in code.marks["assign"]}
    for position in code.positions(frozenset([name])):
        if position < code.body_start or tokens[position - 1] in ACCESSORS:
            continue
        if position in assignments:
            return tokens[position + 1] != "="
        if tokens[position + 1 : position + 2] == ["."] and tokens[position + 2] in code.language.mutators:
            return True
    return any(text(field(node, "right")) == name and "." in text(node) for node in assignments.values())


LONG_PARAMETERS = Rule(
    id="long-parameters",
    criterion="changeability",
    title="A function takes too many parameters",
    problem="{subject} takes {size} parameters; {limit}.",
    fix="Group those that travel together into one value, or split the function.",
    why="""A long row of arguments is easy to get out of order, and every caller changes with it. Named options do not
        count, nor does a list that a framework, a base class or an interface may dictate.""",
    example=Example(
        "def ship(name, street, city, postcode, country, weight, size): ...\n", "def ship(address, weight): ...\n"
    ),
    find=lambda code, file: _long_lists(code, file, of_constructors=False),
    needs="function",
    limits=Limits("parameters", 6, nit=5, major=10, step=1, growth=2),
)

LONG_CONSTRUCTOR = Rule(
    id="long-constructor",
    criterion="changeability",
    title="A constructor takes too many parameters",
    problem="{subject} takes {size} parameters; {limit}.",
    fix="Group those that travel together into one value, or split the class.",
    why="A class that needs this much to exist usually has several jobs, and is hard to build in a test.",
    example=Example(
        "class Parcel:\n    def __init__(self, name, street, city, postcode, country, width, height, depth): ...\n",
        "class Parcel:\n    def __init__(self, address, size): ...\n",
    ),
    find=lambda code, file: _long_lists(code, file, of_constructors=True),
    needs="function",
    limits=Limits("constructor_parameters", 7, major=15, step=3, growth=3),
    weight=0,
)

MUTABLE_DEFAULT = Rule(
    id="mutable-default",
    criterion="changeability",
    title="A default value is changed in place",
    problem="{subject} changes or keeps `{detail}`, whose default value all of its calls share.",
    fix="Default to None, and make the value inside the function.",
    why="The default is made once, so what one call puts into it is still there at the next.",
    example=Example(
        "def tag(name, tags=[]):\n    tags.append(name)\n    return tags\n",
        "def tag(name, tags=()):\n    return [*tags, name]\n",
    ),
    find=_mutable_defaults,
    needs="function",
    changes_behaviour=True,
)
