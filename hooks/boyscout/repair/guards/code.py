"""The exact code of each unit, and the names whose meaning an edit changes.

A unit's digests are looser: they overlook quotes, and the spaces in long strings.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from boyscout.repair.guards.comments import directives
from boyscout.syntax.nodes import Syntax, ancestors, field, first_row, text
from boyscout.syntax.outline import Outline, Unit
from boyscout.syntax.parse import parsed
from boyscout.syntax.splices import instead, spliced
from boyscout.syntax.tokens import walk

_FILES_REMEMBERED = 32


class Code(NamedTuple):
    unit: Unit
    tokens: tuple[str, ...]
    """Without the comments and docstrings that only people read."""
    names: tuple[str, ...] = ()
    bound: tuple[str, ...] = ()
    """Those of the names that stand where a declaration or an assignment has its own."""

    @property
    def key(self) -> tuple[str, str, tuple[str, ...]]:
        """The digest holds the extent of blocks, which in Python no token shows."""
        return self.unit.name, self.unit.code_digest, self.tokens

    @property
    def is_import(self) -> bool:
        return self.unit.kind == "import"

    @property
    def defines(self) -> tuple[str, ...]:
        """The names that it binds, or may bind."""
        if self.unit.kind in ("function", "class"):
            return (self.unit.short_name,)
        return self.names if self.is_import else (self.bound or self.names)[:1]

    def is_part_of(self, other: Code) -> bool:
        rest = iter(other.tokens)
        return all(token in rest for token in self.tokens)


@lru_cache(_FILES_REMEMBERED)
def code_of(outline: Outline) -> list[Code]:
    if not outline.language:
        return [Code(unit, tuple(outline.text_of(unit).split())) for unit in outline.units]
    syntax, leaves = parsed(outline.source)[1], _leaves(outline)
    lines = [first_row(leaf) + 1 for leaf in leaves]
    found = []
    for unit in outline.units:
        own = leaves[bisect_left(lines, unit.start) : bisect_right(lines, unit.end)]
        names = [leaf for leaf in own if syntax.role(leaf) == "name" or leaf.type.endswith(("identifier", "constant"))]
        bound = (leaf for leaf in names if leaf.parent and leaf == field(leaf.parent, "name", "left", "declarator"))
        found.append(Code(unit, *(tuple(map(text, each)) for each in (own, names, bound))))
    return found


def unread_text(outline: Outline) -> bytes:
    """Return what the syntax tree leaves out: markup around a script, and declarations that defeat the grammar."""
    tree, syntax = parsed(outline.source)
    leaves = [leaf for leaf in walk([tree.root_node], syntax)[0] if leaf != tree.root_node]
    rest = spliced(outline.source.text.encode(), [instead(leaf, "") for leaf in leaves])
    return b"".join(rest.split()).translate(None, b";\\")


def tokens_by_line(outline: Outline) -> dict[int, list[str]]:
    lines = defaultdict(list)
    for leaf in _leaves(outline):
        lines[first_row(leaf) + 1].append(text(leaf))
    return lines


@lru_cache(_FILES_REMEMBERED)
def _leaves(outline: Outline) -> list[Node]:
    tree, syntax = parsed(outline.source)
    read_by_tools = set(directives(outline))
    leaves, _ = walk([tree.root_node], syntax)
    return [leaf for leaf in leaves if leaf in read_by_tools or _is_code(leaf, syntax)]


def _is_code(leaf: Node, syntax: Syntax) -> bool:
    if syntax.role(leaf) == "comment" or not text(leaf).strip():
        return False
    return not (syntax.language.has_docstrings and _is_plain_docstring(leaf, syntax))


def _is_plain_docstring(leaf: Node, syntax: Syntax) -> bool:
    """A decorator may publish a docstring, as help text for one, and doctest runs the examples in it."""
    if leaf.type != "string" or leaf.parent is None or leaf.parent.type != "expression_statement":
        return False
    if any(part.type == "interpolation" for part in leaf.children) or ">>>" in text(leaf):
        return False
    owner = next((outer for outer in ancestors(leaf) if syntax.role(outer) in ("function", "class")), None)
    return owner is None or syntax.role(owner.prev_named_sibling) != "annotation"


def changes_code(before: Outline, after: Outline) -> bool:
    return [code.key for code in code_of(before)] != [code.key for code in code_of(after)]


def rebound_names(before: Outline, after: Outline) -> set[str]:
    """Return the constants and imports that an edit changes, removes or hides."""
    old, new = code_of(before), code_of(after)
    gone, added = only_in(old, new), only_in(new, old)
    rebound = _shadowed(old, gone, added)
    for code in gone:
        if code.is_import or code.unit.kind == "block":
            rebound |= lost_names(code, added)
    return rebound


def only_in(these: Sequence[Code], others: Sequence[Code]) -> list[Code]:
    keys = {code.key for code in others}
    return [code for code in these if code.key not in keys]


def lost_names(gone: Code, added: Sequence[Code]) -> set[str]:
    """The names that a vanished import or block bound, unless it only lost or gained others."""
    if not gone.is_import:
        is_a_group = len(gone.tokens) > 1 and gone.tokens[1] == "("
        is_extended = is_a_group and any(gone.is_part_of(code) for code in added)
        return set() if is_extended else set(gone.bound if is_a_group else gone.defines)
    imports = [code for code in added if code.is_import]
    heirs = [code for code in imports if _module(code) == _module(gone)]
    renamed = {alias for code in heirs for _, alias in _aliases(code) - _aliases(gone)}
    kept = {name for code in heirs for name in code.names} - renamed
    paths = _paths(gone).difference(*map(_paths, imports))
    return (set(gone.names) - kept) | {path.rpartition("/")[2] for path in paths}


def _aliases(statement: Code) -> set[tuple[str, str]]:
    tokens = statement.tokens
    return {(name, alias) for name, word, alias in zip(tokens, tokens[1:], tokens[2:], strict=False) if word == "as"}


def _paths(statement: Code) -> set[str]:
    """What is imported by a string alone, as Go's packages are."""
    return {token[1:-1] for token in statement.tokens if token[0] in "\"'" and "from" not in statement.tokens}


def _module(statement: Code) -> list[str]:
    """Where an import takes its names from."""
    tokens = statement.tokens
    if tokens[:1] == ("from",) and "import" in tokens:
        return list(tokens[: tokens.index("import")])
    return [tokens[-1 - (tokens[-1] == ";")].strip("\"'")] if "from" in tokens else list(statement.names[:1])


def _shadowed(old: Sequence[Code], gone: Sequence[Code], added: Sequence[Code]) -> set[str]:
    """The names of untouched constants and imports that something new binds again."""
    standing = {name for code in old if code not in gone and code.unit.kind != "function" for name in code.defines[-1:]}
    edited = {code.unit.name for code in gone if code.unit.kind == "function"}
    fresh = (code for code in added if code.unit.name not in edited and code.unit.kind != "class")
    return standing.intersection(name for code in fresh for name in code.defines[-1:])
