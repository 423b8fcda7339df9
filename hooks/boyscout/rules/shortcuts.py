"""Shortcuts with values. Each is often harmless, so they are nits that count only as signs of haste."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at, at_token
from boyscout.syntax.reading import Reading
from boyscout.syntax.tokens import QUOTE

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading


_BOOLEANS = word_set("true false True False")
_LEAST_POSITIONS = 3
_LEAST_REPEATS = 3
_SHORTEST_EXPRESSION = 16
_LONGEST_EXPRESSION = 120
_QUERY = r"(?is)\b(?:select\b.*\bfrom|update\b.*\bset|insert into|delete from|where|and|like)\b.*(?:=|like|\(|,) ?'%?"
_ADDRESS = r"f?(?:https?://(?:localhost|\d)|/(?:tmp|home|Users|var|srv|opt|mnt)/\w|[A-Z]:\\)"


def _positional_fields(code: Reading, file: FileReading) -> Iterator[Match]:
    tokens = code.tokens
    indexes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for position in code.positions(frozenset("[")):
        if tokens[position + 2 : position + 3] == ["]"] and tokens[position + 1].isdigit():
            indexes[tokens[position - 1]].setdefault(tokens[position + 1], position)
    for name, found in indexes.items():
        if len(found) >= _LEAST_POSITIONS and name.lstrip("$").isidentifier():
            yield at_token(code, min(found.values()), name)


def _mixed_results(code: Reading, file: FileReading) -> Iterator[Match]:
    if _BOOLEANS.isdisjoint(code.vocabulary) or len(code.marks["function"]) + len(code.marks["lambda"]) > 1:
        return
    results = {}
    for position in code.positions(frozenset(["return"])):
        value = code.tokens[position + 1 : code.end_of_row(code.row_of(position))]
        if len(value) == 1 and (value[0] in _BOOLEANS or value[0].startswith(QUOTE)):
            results[value[0] in _BOOLEANS] = position
    if len(results) > 1:
        yield at_token(code, max(results.values()))


def _repeated_expression(code: Reading, file: FileReading) -> Iterator[Match]:
    """Find a value that is worked out again and again: a look-up or a call whose result a statement goes on to use."""
    counts: Counter[str] = Counter()
    for call in filter(None, (arguments.parent for arguments in code.marks["arguments"])):
        if _SHORTEST_EXPRESSION <= call.end_byte - call.start_byte < _LONGEST_EXPRESSION and _is_operand(code, call):
            counts[code.text(call)] += 1
            if counts[code.text(call)] == _LEAST_REPEATS:
                yield at(code, call)
                return


def _is_operand(code: Reading, call: Node) -> bool:
    """A call without arguments may well give something new each time."""
    outer = call.parent
    if outer is None or code.text(call).endswith("()") or outer.end_byte <= call.end_byte + 1:
        return False
    return code.syntax.role(outer) in ("binary", "arguments") or outer.start_byte == call.start_byte


def _built_query(code: Reading, file: FileReading) -> Iterator[Match]:
    """A value between the quotes of an SQL string is pasted in, where it could have been bound."""
    for node in code.marks["string"]:
        literal = code.text(node)
        if "'" not in literal[1:-1]:
            continue
        is_joined = code.tokens[code.end_position(node) :][:1] in (["+"], ["."])
        opening = r"""(?:\$?\{|#\{|%s|\$\w|["`]$)""" if is_joined else r"(?:\$?\{|#\{|%s|\$\w)"
        if re.search(_QUERY + opening, literal[:1000]) and re.search(r"\b(?:WHERE|AND|LIKE|VALUES|SET)\b", literal):
            yield at(code, node)
            return


def _fixed_address(code: Reading, file: FileReading) -> Iterator[Match]:
    if "/" in code.strings or ":" in code.strings:
        for node in code.marks["string"]:
            position = code.position(node)
            if position >= code.body_start and re.match(_ADDRESS, code.text(node).replace('"', "").strip("'`")):
                yield at(code, node)
                return


def _inner_import(code: Reading, file: FileReading) -> Iterator[Match]:
    """The standard library causes no cycle of imports, and little of it is slow to load."""
    for node in code.marks["import"] if code.span.function else ():
        module = code.tokens_of(node, 2)[-1]
        if module in code.language.standard_modules:
            yield at(code, node, module)


POSITIONAL_FIELDS = Rule(
    id="positional-fields",
    criterion="readability",
    title="A record's fields are reached by number",
    problem="{subject} reaches the fields of `{detail}` by their numbers.",
    fix="Unpack it into named variables, or make it a record with named fields.",
    why="The reader has to find where the list was made to learn what each number stands for.",
    example=Example(
        "def due(row):\n    return row[0] * row[1] - row[2]\n",
        "def due(row):\n    price, count, discount = row\n    return price * count - discount\n",
    ),
    find=_positional_fields,
    needs="function",
    weight=0,
    haste=2,
)

MIXED_RESULTS = Rule(
    id="mixed-results",
    criterion="changeability",
    title="A function answers with true or false, or else with text",
    problem="{subject} returns true or false on some paths, and text on others.",
    fix="Return one kind of value, and raise an error for a failure.",
    why="A caller that tests the result takes the text for success.",
    example=Example(
        'def ship(order):\n    if not order.paid:\n        return "unpaid"\n    return True\n',
        "def ship(order):\n    if not order.paid:\n        raise Unpaid(order)\n",
    ),
    find=_mixed_results,
    needs="function",
    weight=0,
    haste=2,
    changes_behaviour=True,
)

REPEATED_EXPRESSION = Rule(
    id="repeated-expression",
    criterion="duplication",
    title="One value is worked out again and again",
    problem="{subject} makes the same call three times or more, for its value.",
    fix="Keep the value in a variable.",
    why="The reader has to compare the calls to learn that they are the same.",
    example=Example(
        "def due(id):\n    return find_open_order(id).net + find_open_order(id).tax - find_open_order(id).paid\n",
        "def due(id):\n    order = find_open_order(id)\n    return order.net + order.tax - order.paid\n",
    ),
    find=_repeated_expression,
    needs="function",
    weight=0,
    haste=1,
    changes_behaviour=True,
)

BUILT_QUERY = Rule(
    id="built-query",
    criterion="changeability",
    title="A value is pasted into SQL",
    problem="{subject} pastes a value between the quotes of an SQL statement.",
    fix="Pass the value as a bound parameter.",
    why="A value that holds a quote changes the statement.",
    example=Example(
        "def find(db, name):\n    return db.run(f\"SELECT * FROM orders WHERE name = '{name}'\")\n",
        'def find(db, name):\n    return db.run("SELECT * FROM orders WHERE name = ?", [name])\n',
    ),
    find=_built_query,
    needs="function",
    weight=0,
    haste=2,
    changes_behaviour=True,
)

INNER_IMPORT = Rule(
    id="inner-import",
    criterion="idiom",
    title="A function imports from the standard library",
    problem="{subject} imports `{detail}` in its body.",
    fix="Move the import to the top of the file, unless it is slow to load.",
    why="The top of the file no longer shows what the file depends on.",
    example=Example(
        "def load(text):\n    import json\n\n    return json.loads(text)\n",
        "import json\n\n\ndef load(text):\n    return json.loads(text)\n",
    ),
    find=_inner_import,
    needs="import",
    weight=0,
    haste=1,
)

FIXED_ADDRESS = Rule(
    id="fixed-address",
    criterion="changeability",
    title="A function names a place on one machine",
    problem="{subject} has a local address or path written into it.",
    fix="Take it from a parameter or from the settings.",
    why="It is right only on the machine that it was written on.",
    example=Example(
        'def orders():\n    return get("http://localhost:8000/orders")\n',
        'def orders(server):\n    return get(f"{server}/orders")\n',
    ),
    find=_fixed_address,
    needs="function",
    weight=0,
    haste=2,
)
