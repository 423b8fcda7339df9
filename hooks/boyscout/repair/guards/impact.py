"""Which functions of a file an edit may have changed the meaning of."""

from __future__ import annotations

from collections.abc import Sequence

from boyscout.repair.guards.code import Code, code_of
from boyscout.syntax.outline import Outline, Unit


def changes_code(before: Outline, after: Outline) -> bool:
    return [code.key for code in code_of(before)] != [code.key for code in code_of(after)]


def affected(before: Outline, after: Outline) -> list[Unit]:
    """Those that were edited, and those that use a constant or an import that was."""
    old, new = code_of(before), code_of(after)
    gone, added = only_in(old, new), only_in(new, old)
    rebound = {name for code in gone if code.unit.kind != "function" for name in lost_names(code, added)}
    rebound |= _shadowed(old, gone, added)
    users = [code for code in old if not rebound.isdisjoint(code.names)]
    return [code.unit for code in old if code.unit.kind == "function" and (code in gone or code in users)]


def only_in(these: Sequence[Code], others: Sequence[Code]) -> list[Code]:
    keys = {code.key for code in others}
    return [code for code in these if code.key not in keys]


def lost_names(gone: Code, added: Sequence[Code]) -> set[str]:
    """The names that a vanished import or block bound, unless it only lost or gained others."""
    if gone.unit.kind != "import":
        is_a_group = len(gone.tokens) > 1 and gone.tokens[1] == "("
        is_extended = is_a_group and any(gone.is_part_of(code) for code in added)
        return set() if is_extended else set(gone.bound if is_a_group else gone.defines)
    imports = [code for code in added if code.unit.kind == "import"]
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
