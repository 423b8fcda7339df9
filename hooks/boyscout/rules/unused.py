"""Imports, variables and private functions that nothing uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at
from boyscout.rules.classes import has_base, heading_of
from boyscout.rules.parameters import is_handed_over
from boyscout.syntax.nodes import is_only_mention, parameter_list
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_HIDDEN_USES = word_set("class locals vars binding compact eval global nonlocal static by using")
_ON_PURPOSE = word_set("mut ref self unused ignore ignored")
_LINKED_FROM_OUTSIDE = word_set("inline operator extern")
_MOST_IMPORTS_BY_MISTAKE = 4


def is_chosen(code: Reading) -> bool:
    """Whether a function's name and form are its author's choice, and not dictated by a runtime or a framework."""
    function, name = code.span.function, code.span.name.rpartition(".")[2]
    language = code.language
    if function is None or not name.isidentifier() or name.startswith("__") or is_handed_over(code, function):
        return False
    is_special = name in language.entry_points | language.constructors or name == code.span.owner.rpartition(".")[2]
    return not is_special and _LINKED_FROM_OUTSIDE.isdisjoint(code.heading)


def _hidden_from(file: FileReading) -> set[Reading]:
    """The word `private` on a line of its own hides the rest of its class."""
    owners, hidden = set(), set()
    for code in file.readings:
        if code.tokens == ["private"]:
            owners.add(code.span.owner)
        elif code.span.owner in owners:
            hidden.add(code)
    return hidden


def is_private(code: Reading, file: FileReading) -> bool:
    owner, _, name = code.span.name.rpartition(".")
    is_hidden = code.language.is_private(name, code.heading, bool(owner)) or code in file.once(_hidden_from)
    return is_hidden and is_chosen(code)


def _unused_function(code: Reading, file: FileReading) -> Iterator[Match]:
    function, heading = code.span.function, heading_of(code, file)
    if not function or not is_private(code, file) or file.source.path.endswith(code.language.headers):
        return
    # A framework may call the methods of its subclasses by name, and another part of a partial class may be generated.
    if has_base(code, file) or (heading and "partial" in heading.vocabulary):
        return
    if is_only_mention(code.span.name.rpartition(".")[2], file.data):
        yield at(code, function)


def _unused_imports(file: FileReading) -> dict[Reading, list[str]]:
    """A file without functions, or with many such imports, is there to pass names on."""
    imported_names = file.language.imported_names
    if not imported_names or not any(code.span.function for code in file.readings):
        return {}
    unused = {}
    for code in file.readings:
        # A comment on an import may say that it is needed.
        if code.span.kind == "import" and code.sound and not code.comments:
            names = set(map(code.text, imported_names(code.span.nodes[0]))) - file.language.implicit_imports
            unused[code] = sorted(name for name in names if is_only_mention(name, file.data))
    return unused if sum(map(len, unused.values())) <= _MOST_IMPORTS_BY_MISTAKE else {}


def _unused_import(code: Reading, file: FileReading) -> list[Match]:
    if code.span.kind != "import":
        return []
    return [at(code, code.span.nodes[0], name) for name in file.once(_unused_imports).get(code, ())]


def _unused_variable(code: Reading, file: FileReading) -> Iterator[Match]:
    if not code.bindings or file.source.path.endswith(code.language.with_destructors):
        return
    if not _HIDDEN_USES.isdisjoint(code.tokens[code.body_start :]):
        return
    counts = Counter(code.tokens)
    for name, node in code.bindings:
        if counts[name] != 1 or name in _ON_PURPOSE or not name.lstrip("$")[:1].islower():
            continue
        if name not in code.strings and code.position(node) >= code.body_start:
            yield at(code, node, name)


def _unused_parameter(code: Reading, file: FileReading) -> Iterator[Match]:
    """Only an option counts. One that callers must pass may be there to fit whatever calls the function."""
    listed = parameter_list(code.span.function) if code.span.function else None
    if not listed or "=" not in code.heading or not is_chosen(code) or has_base(code, file):
        return
    body = set(code.tokens[code.body_start :])
    for parameter in code.syntax.parts(listed):
        name, *rest = code.tokens_of(parameter)
        is_option = "=" in rest[:-1] and name[0].islower() and rest[0] in ("=", ":")
        if is_option and name not in body and name not in code.strings and _HIDDEN_USES.isdisjoint(body):
            yield at(code, parameter, name)


UNUSED_PARAMETER = Rule(
    id="unused-parameter",
    criterion="simplicity",
    title="An option is never read",
    problem="{subject} takes the option `{detail}` and never reads it.",
    fix="Remove it.",
    why="Callers pass it in the belief that it does something.",
    example=Example(
        "def total(order, verbose=False):\n    return order.sum()\n", "def total(order):\n    return order.sum()\n"
    ),
    find=_unused_parameter,
    needs="function",
    weight=0,
    changes_behaviour=True,
    haste=2,
)

UNUSED_FUNCTION = Rule(
    id="unused-function",
    criterion="simplicity",
    title="A private function is never used",
    problem="{subject} is private, and nothing in the repository mentions it.",
    fix="Remove it.",
    why="It has to be read and kept working, and does nothing for anyone.",
    example=Example(
        "def _old_total(order):\n    return order.net\n\n\ndef total(order):\n    return order.gross\n",
        "def total(order):\n    return order.gross\n",
    ),
    find=_unused_function,
    needs="function",
    unless_named_elsewhere=True,
    style=True,
)

UNUSED_IMPORT = Rule(
    id="unused-import",
    criterion="simplicity",
    title="An import is never used",
    problem="`{detail}` is imported and never used.",
    fix="Remove the import.",
    why="It claims a dependency that the file does not have.",
    example=Example("import json\n\n\ndef total(order): ...\n", "def total(order): ...\n"),
    find=_unused_import,
    needs="import",
    weight=0,
    haste=2,
    is_linted=True,
)

UNUSED_VARIABLE = Rule(
    id="unused-variable",
    criterion="simplicity",
    title="A variable is never read",
    problem="{subject} sets `{detail}` and never reads it.",
    fix="Remove the variable, and keep the call only if it has an effect.",
    why="It is either left over, or a sign that the wrong variable is used below.",
    example=Example(
        "def total(order):\n    count = len(order)\n    return order.sum()\n",
        "def total(order):\n    return order.sum()\n",
    ),
    find=_unused_variable,
    needs="function",
    weight=0,
    haste=2,
    is_linted=True,
)
