"""The exact code of each unit. A unit's digests are looser: they overlook quotes, and the spaces in long strings."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from boyscout.syntax.nodes import Syntax, field, first_row, text
from boyscout.syntax.outline import Outline, Unit
from boyscout.syntax.parse import parsed
from boyscout.syntax.tokens import walk

_FILES_REMEMBERED = 32


class Code(NamedTuple):
    unit: Unit
    tokens: tuple[str, ...]
    """Without comments and docstrings."""
    names: tuple[str, ...] = ()
    bound: tuple[str, ...] = ()
    """Those of the names that stand where a declaration or an assignment has its own."""

    @property
    def key(self) -> tuple[str, str, tuple[str, ...]]:
        """The digest holds the extent of blocks, which in Python no token shows."""
        return self.unit.name, self.unit.code_digest, self.tokens

    @property
    def defines(self) -> tuple[str, ...]:
        """The names that it binds, or may bind."""
        if self.unit.kind in ("function", "class"):
            return (self.unit.short_name,)
        return self.names if self.unit.kind == "import" else (self.bound or self.names)[:1]

    def is_part_of(self, other: Code) -> bool:
        rest = iter(other.tokens)
        return all(token in rest for token in self.tokens)


@lru_cache(_FILES_REMEMBERED)
def code_of(outline: Outline) -> list[Code]:
    if not outline.language:
        return [Code(unit, tuple(outline.text_of(unit).split())) for unit in outline.units]
    tree, syntax = parsed(outline.source)
    leaves = [leaf for leaf in walk([tree.root_node], syntax)[0] if _is_code(leaf, syntax)]
    lines = [first_row(leaf) + 1 for leaf in leaves]
    found = []
    for unit in outline.units:
        own = leaves[bisect_left(lines, unit.start) : bisect_right(lines, unit.end)]
        names = [leaf for leaf in own if syntax.role(leaf) == "name" or leaf.type.endswith(("identifier", "constant"))]
        bound = (leaf for leaf in names if leaf.parent and leaf == field(leaf.parent, "name", "left", "declarator"))
        found.append(Code(unit, *(tuple(map(text, each)) for each in (own, names, bound))))
    return found


def _is_code(leaf: Node, syntax: Syntax) -> bool:
    is_docstring = syntax.language.name == "python" and leaf.type == "string" and _is_statement(leaf)
    return syntax.role(leaf) != "comment" and not is_docstring and bool(text(leaf).strip())


def _is_statement(string: Node) -> bool:
    stands_alone = string.parent is not None and string.parent.type == "expression_statement"
    return stands_alone and not any(part.type == "interpolation" for part in string.children)
