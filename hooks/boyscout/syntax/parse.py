"""Syntax trees, and what the loop needs from them."""

from __future__ import annotations

import ast
import importlib
import time
import warnings
from contextlib import suppress
from functools import cache, lru_cache

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Tree

from boyscout.languages import Language, language_of
from boyscout.syntax.nodes import Syntax, first_row
from boyscout.syntax.outline import Unit
from boyscout.syntax.reading import Reading
from boyscout.syntax.tokens import walk
from boyscout.syntax.units import split
from boyscout.values import Source, Unjudgeable

MAX_NODES = 500_000
_MAX_CPU_SECONDS = 2
_CHUNK = 4096
_TREES_REMEMBERED = 32
_BRACKETS = (("{", "}"), ("(", ")"), ("[", "]"))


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

    def read(offset: int, _: object) -> bytes:
        return data[offset : offset + _CHUNK] if time.thread_time() < deadline else b""

    tree = Parser(grammar).parse(read)
    if time.thread_time() >= deadline:
        raise Unjudgeable(f"takes more than {_MAX_CPU_SECONDS} seconds to parse")
    if tree.root_node.descendant_count > MAX_NODES:
        raise Unjudgeable(f"has more than {MAX_NODES:,} syntax nodes")
    # A tree reads the text of its nodes through the same function, which must then give all of it.
    deadline = float("inf")
    return tree


def _error_line(node: Node) -> int:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return first_row(node) + 1


def _is_plausible(tree: Tree, syntax: Syntax, data: bytes) -> bool:
    """Whether errors are more likely the grammar's than the author's. The branches of an `#if` need not balance."""
    if syntax.language.name == "python":
        return _is_python(data)
    # The grammars take a bare `&` in JSX for an error.
    if not syntax.language.lenient and not (syntax.language.name == "javascript" and b"</" in data):
        return False
    if b"#if" in data or all(data.count(ord(opening)) == data.count(ord(closing)) for opening, closing in _BRACKETS):
        return True
    leaves, _ = walk([tree.root_node], syntax)
    kinds = [leaf.type for leaf in leaves if not leaf.is_missing]
    return all(kinds.count(opening) == kinds.count(closing) for opening, closing in _BRACKETS)


def _is_python(data: bytes) -> bool:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return bool(ast.parse(data.decode()))
    return False


def parsed(source: Source) -> tuple[Tree, Syntax]:
    """Return the file's syntax tree. Callers share it, and so must not edit it."""
    outcome = _remembered(source)
    if isinstance(outcome, str):
        raise Unjudgeable(outcome)
    return outcome


@lru_cache(_TREES_REMEMBERED)
def _remembered(source: Source) -> tuple[Tree, Syntax] | str:
    """Failures are remembered too, as their reason, since they take the longest."""
    try:
        return _parse(source)
    except Unjudgeable as error:
        return str(error)


def _parse(source: Source) -> tuple[Tree, Syntax]:
    language, data = _language(source.path), source.text.encode()
    attempts = []
    is_given_away = any(sign in b"\n" + data for sign in language.giveaways)
    for name in language.grammars[:: -1 if is_given_away else 1]:
        tree = _parse_in_time(_grammar(name), data)
        attempts.append((tree, _syntax(language.suffixes[0], name)))
        if not tree.root_node.has_error:
            return attempts[-1]
    tree, syntax = min(attempts, key=lambda attempt: _error_count(attempt[0]))
    if not _is_plausible(tree, syntax, data):
        cause = " as UTF-8, which it is not" if "\ufffd" in source.text else ""
        raise Unjudgeable(f"does not parse{cause} (line {_error_line(tree.root_node)})")
    return tree, syntax


def parsed_fragment(path: str, data: bytes) -> tuple[Tree, Syntax]:
    """Parse a piece of code with the grammar of a path, whatever errors it has."""
    language = _language(path)
    grammar = language.grammars[0]
    return _parse_in_time(_grammar(grammar), data), _syntax(language.suffixes[0], grammar)


def _error_count(tree: Tree) -> int:
    count, waiting = 0, [tree.root_node]
    while waiting:
        node = waiting.pop()
        count += node.is_error or node.is_missing
        waiting.extend(child for child in node.children if child.has_error)
    return count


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
