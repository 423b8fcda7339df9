"""Syntax trees, and what the loop needs from them."""

from __future__ import annotations

import importlib
import re
import time
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Tree

from boyscout.languages import Language, language_of
from boyscout.syntax.nodes import Syntax, first_row, last_row
from boyscout.syntax.outline import Unit
from boyscout.syntax.reading import Reading
from boyscout.syntax.recovery import without_broken_declarations
from boyscout.syntax.tokens import walk
from boyscout.syntax.units import split
from boyscout.values import Source, Unjudgeable

MAX_NODES = 500_000
_MAX_CPU_SECONDS = 2
_CHUNK = 4096
_NODE_TEXT_CHUNK = 256
_TREES_REMEMBERED = 32
_BRACKETS = (("{", "}"), ("(", ")"), ("[", "]"))
_STRING_OR_COMMENT = r""""(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}'|`[^`]*`|//.*|# .*"""
_LINES_WORTH_RECOVERING = 3


class _Parse(NamedTuple):
    tree: Tree
    syntax: Syntax
    errors: int


@cache
def _grammar(name: str) -> Grammar:
    module, function = name.split(":")
    return Grammar(getattr(importlib.import_module(f"tree_sitter_{module}"), function)())


@cache
def _syntax(path_suffix: str, grammar: str) -> Syntax:
    return Syntax(_language(path_suffix), _grammar(grammar))


def _language(path: str) -> Language:
    if language := language_of(path):
        return language
    raise Unjudgeable("is in no language that the built-in judge reads")


def _parse_in_time(grammar: Grammar, data: bytes) -> Tree:
    """Recovering from errors can take a parser minutes. It is stopped by being told that the file has ended."""
    deadline = time.thread_time() + _MAX_CPU_SECONDS
    is_finished = False

    def read(offset: int, _: object) -> bytes:
        if is_finished:
            # A finished tree reads the text of its nodes through this same function.
            return data[offset : offset + _NODE_TEXT_CHUNK]
        return data[offset : offset + _CHUNK] if time.thread_time() < deadline else b""

    tree = Parser(grammar).parse(read)
    is_finished = True
    if time.thread_time() >= deadline:
        raise Unjudgeable(f"takes more than {_MAX_CPU_SECONDS} seconds to parse")
    if tree.root_node.descendant_count > MAX_NODES:
        raise Unjudgeable(f"has more than {MAX_NODES:,} syntax nodes")
    return tree


def _error_line(node: Node) -> int:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return first_row(node) + 1


def _is_balanced(tree: Tree, syntax: Syntax, data: bytes) -> bool:
    """Tell whether an error can be confined to its function. The branches of an `#if` need not balance."""
    # Brackets in strings and comments do not count, and a tree with errors may have mistaken where those end.
    if b"#if" in data or _pair_up(data.decode()) or _pair_up(re.sub(_STRING_OR_COMMENT, "", data.decode())):
        return True
    leaves, _ = walk([tree.root_node], syntax)
    return _pair_up([leaf.type for leaf in leaves if not leaf.is_missing])


def _pair_up(tokens: Sequence[str]) -> bool:
    return all(tokens.count(opening) == tokens.count(closing) for opening, closing in _BRACKETS)


def parsed(source: Source) -> tuple[Tree, Syntax]:
    """Return the file's syntax tree. Callers share it, and so must not edit it.

    The tree may leave out lines: the markup around a script, or a declaration that defeats the grammar.
    """
    outcome = _remembered(source)
    if isinstance(outcome, str):
        raise Unjudgeable(outcome)
    return outcome.tree, outcome.syntax


def forget_trees() -> None:
    _remembered.cache_clear()


def syntax_errors(source: Source) -> int:
    """Count the errors that were passed over in a file that could be parsed."""
    outcome = _remembered(source)
    return 0 if isinstance(outcome, str) else outcome.errors


def code_of(source: Source) -> bytes:
    """Return `source.text.encode()`, with spaces in place of any markup around its code."""
    extract, data = _language(source.path).extract_code, source.text.encode()
    return extract(data) if extract else data


@lru_cache(_TREES_REMEMBERED)
def _remembered(source: Source) -> _Parse | str:
    """Failures are remembered too, as their reason, since they take the longest."""
    try:
        return _parse(source)
    except Unjudgeable as error:
        return str(error)


def _parse(source: Source) -> _Parse:
    language, data = _language(source.path), code_of(source)
    attempts = []
    is_given_away = any(sign in b"\n" + data for sign in language.giveaways)
    for name in language.grammars[:: -1 if is_given_away else 1]:
        tree = _parse_in_time(_grammar(name), data)
        attempts.append(_Parse(tree, _syntax(language.suffixes[0], name), len(_errors(tree))))
        if not tree.root_node.has_error:
            return attempts[-1]
    best = min(attempts, key=lambda attempt: attempt.errors)
    if not _is_balanced(best.tree, best.syntax, data):
        cause = " as UTF-8, which it is not" if "\ufffd" in source.text else ""
        raise Unjudgeable(f"does not parse{cause} (line {_error_line(best.tree.root_node)})")
    return best._replace(tree=_recovered(best.tree, data))


def _recovered(tree: Tree, data: bytes) -> Tree:
    """Where an error swallowed many lines, parse again without the declarations that caused it."""
    swallowed = max((last_row(error) - first_row(error) for error in _errors(tree)), default=0)
    if swallowed < _LINES_WORTH_RECOVERING or b"#if" in data:
        return tree
    deadline = time.thread_time() + _MAX_CPU_SECONDS

    def parses(piece: bytes) -> bool:
        return time.thread_time() > deadline or not _parse_in_time(tree.language, piece + b"\n").root_node.has_error

    rest = without_broken_declarations(data, parses)
    left_out = sum(old != new for old, new in zip(data.split(b"\n"), rest.split(b"\n"), strict=True))
    again = _parse_in_time(tree.language, rest)
    return again if left_out <= swallowed and not again.root_node.has_error else tree


def parsed_fragment(path: str, data: bytes) -> tuple[Tree, Syntax]:
    """Parse a piece of code with the grammar of a path, whatever errors it has."""
    language = _language(path)
    grammar = language.grammars[0]
    return _parse_in_time(_grammar(grammar), data), _syntax(language.suffixes[0], grammar)


def _errors(tree: Tree) -> list[Node]:
    errors, waiting = [], [tree.root_node]
    while waiting:
        node = waiting.pop()
        inner = [child for child in node.children if child.has_error] if node.has_error else []
        if node.is_error or (node.has_error and not inner):
            errors.append(node)
        waiting += inner
    return errors


def parse(source: Source) -> Tree:
    """The tree of `source.text.encode()`."""
    return parsed(source)[0]


def _readings(source: Source) -> list[Reading]:
    tree, syntax = parsed(source)
    data = source.text.encode()
    return [Reading(span, syntax, data) for span in split(tree.root_node, syntax)]


def function_nodes(source: Source) -> dict[Unit, Node]:
    return {each.unit(each.span): each.span.function for each in _readings(source) if each.span.function}


def comments(source: Source) -> list[tuple[int, str]]:
    """The first line and the text of each comment and docstring."""
    return [(first_row(node) + 1, each.text(node).rstrip()) for each in _readings(source) for node in each.comments]
