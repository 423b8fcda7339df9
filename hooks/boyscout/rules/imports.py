"""Imports that nothing uses, in the languages whose compilers let them pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from boyscout.languages import SCRIPT_LANGUAGES
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.nodes import field, is_only_mention
from boyscout.syntax.reading import Reading

_MOST_BY_MISTAKE = 4
_USED_BY_THE_COMPILER = ("React", "h", "jsx", "Fragment", "*")


def signs(readings: Sequence[Reading], data: bytes) -> list[tuple[int, RuleMatch]]:
    """A file without functions, or with many such imports, is there to pass names on."""
    found = list(_unused(readings, data)) if any(reading.span.function for reading in readings) else []
    return found if len(found) <= _MOST_BY_MISTAKE else []


def _unused(readings: Sequence[Reading], data: bytes) -> Iterator[tuple[int, RuleMatch]]:
    """A comment on an import may say that it is needed, and one elsewhere may refer to it."""
    for index, reading in enumerate(readings):
        node = reading.span.nodes[0]
        names = _bound(reading, node) if reading.span.kind == "import" and not reading.comments else ()
        unused = (name for name in names if name not in _USED_BY_THE_COMPILER and is_only_mention(name, data))
        yield from ((index, reading.sign("unused-import", node, name)) for name in unused)


def _bound(reading: Reading, node: Node) -> list[str]:
    language = reading.syntax.language.name
    if language == "python" and node.type != "future_import_statement":
        return [reading.tokens_of(field(name, "alias") or name)[0] for name in node.children_by_field_name("name")]
    if language in SCRIPT_LANGUAGES:
        names = reading.names
        return [token for token, following in pairwise(reading.tokens) if token in names and following != "as"]
    return reading.tokens[-1:] if language == "java" and node.type == "import_declaration" else []
