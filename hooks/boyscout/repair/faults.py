"""Plants faults that compile, and fail only when they run, to prove that the tests reach a function."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from string import Template
from typing import NamedTuple

from tree_sitter import Node

from boyscout.syntax.nodes import Syntax, field, first_row, text
from boyscout.syntax.outline import Unit
from boyscout.syntax.parse import function_nodes, parsed
from boyscout.syntax.splices import Splice, after, before, instead, lead, spliced
from boyscout.values import Source, Unjudgeable

# Tracebacks and compiler errors quote source lines, so the source holds only the halves.
_HALVES = ('"boyscout-"', '"planted-fault"')
MARKER = "".join(half.strip('"') for half in _HALVES)

# Each fires if $n is 0, in a way that no compiler takes for unreachable code. $a and $b are the marker's halves.
_JAVASCRIPT = 'if ("x".length > $n) { %s.console.error($a + $b); throw new globalThis.Error($a + $b); }'
_TYPESCRIPT = _JAVASCRIPT % "(globalThis as unknown as { console: { error(text: string): void } })"
_C = 'if (sizeof("") > $n) { fputs($a $b "\\n", stderr); abort(); }'
_FAULTS = {
    "python": """"x"[$n:] and __import__("builtins").exec("""
    """'import sys; print($a + $b, file=sys.stderr); raise BaseException($a + $b)', {})""",
    "javascript": _JAVASCRIPT % "globalThis",
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
    "java": 'if ("x".length() > $n) { System.err.println($a + $b); throw new java.lang.Error($a + $b); }',
    # Nothing can recover from a panic in another goroutine.
    "go": "if 1 > $n { go func() { panic($a + $b) }(); select {} };",
    # Only a literal message is allowed in a const fn.
    "rust": 'if "x".len() > $n { panic!(concat!($a, $b)); }',
    "c": _C,
    "cpp": _C,
    "csharp": 'if ("x".Length > $n) '
    "{ global::System.Console.Error.WriteLine($a + $b); global::System.Environment.FailFast($a + $b); }",
    "ruby": 'if "x".size > $n then $$stderr.puts($a + $b); ::Kernel.raise(::Exception, $a + $b) end;',
    "php": r'if (\strlen("x") > $n) { \error_log($a . $b); throw new \Error($a . $b); }',
    "kotlin": 'if ("x".length > $n) { kotlin.io.println($a + $b); throw kotlin.Error($a + $b) };',
}
# What has to stay first in a body.
_SCRIPT_PROLOGUE = r"""super\s*\(|["']use [\w ]+["'];?$"""
_PROLOGUES = {
    "javascript": _SCRIPT_PROLOGUE,
    "typescript": _SCRIPT_PROLOGUE,
    "tsx": _SCRIPT_PROLOGUE,
    "java": r"(?:<.*>\s*)?(?:this|(?:[\w.]+\.)?super)\s*\(",
    "rust": r"#!\[|//!|/\*!",
    "kotlin": r"contract\s*\{",
}
_C_HEADERS = "\n#include <stdio.h>\n#include <stdlib.h>\n#line {line}\n"
_PYTHON_STRINGS = ("string", "concatenated_string")
_PYTHON_COMPOUND = r"(?:if|for|while|try|with|match)_statement|\w+_definition"
_CSHARP_VOID = ("constructor_declaration", "destructor_declaration")


class _Site(NamedTuple):
    function: Node
    fault: str
    syntax: Syntax
    data: bytes


def plant(source: Source, units: Sequence[Unit], armed: bool = True) -> str:
    """The text with a fault that prints MARKER at the start of each function. One that is not armed never fires."""
    _, syntax = parsed(source)
    language, data, functions = syntax.language.name, source.text.encode(), function_nodes(source)
    fault = Template(_FAULTS[language]).substitute(n=0 if armed else 1, a=_HALVES[0], b=_HALVES[1])
    planter = _PLANTERS.get(language, _in_block_or_arrow)
    splices = []
    for unit in dict.fromkeys(units):
        planted = planter(_Site(functions[unit], fault, syntax, data)) if unit in functions else []
        if not planted:
            raise Unjudgeable(f"has no function body in `{unit.name}` (line {unit.start}) to plant a fault in")
        splices += planted
    return spliced(data, splices).decode()


def _in_braces(site: _Site, body: Node | None) -> list[Splice]:
    if body is None or not text(body).startswith("{"):
        return []
    prologue = _PROLOGUES.get(site.syntax.language.name)
    opening = [part for part in body.named_children if prologue and re.match(prologue, text(part))]
    if not opening:
        return [after(body.children[0], f" {site.fault}")]
    ended = site.syntax.language.name == "rust" or text(opening[-1]).endswith(";")
    return [after(opening[-1], f"{'' if ended else ';'} {site.fault}")]


def _in_block_or_arrow(site: _Site) -> list[Splice]:
    body = site.syntax.body(site.function)
    if body and site.function.type == "arrow_function" and _is_expression(site, body):
        return [before(body, f"{{ {site.fault} return "), after(body, "; }")]
    return _in_braces(site, body)


def _is_expression(site: _Site, body: Node) -> bool:
    return site.syntax.role(body) != "block"


def _in_python(site: _Site) -> list[Splice]:
    body = site.syntax.body(site.function)
    first = next(iter(site.syntax.parts(body)), None) if body else None
    if first is None:
        return []
    if site.syntax.bare(first).type in _PYTHON_STRINGS:
        return [after(first, f"; {site.fault}")]
    separator = f"\n{lead(site.data, first)}" if re.fullmatch(_PYTHON_COMPOUND, first.type) else "; "
    return [before(first, site.fault + separator)]


def _in_ruby(site: _Site) -> list[Splice]:
    body = field(site.function, "body")
    if body and _is_expression(site, body):
        return [before(body, f"({site.fault} "), after(body, ")")]
    return [before(body or site.function.children[-1], f"{site.fault} ")]


def _in_kotlin(site: _Site) -> list[Splice]:
    if site.function.type == "lambda_literal":
        opening = [child for child in site.function.children if child.type in ("{", "->")]
        return [after(opening[-1], f" {site.fault}")]
    body = site.syntax.body(site.function)
    if body and body.type == "function_body":
        inner = site.syntax.parts(body)[-1]
        if inner.type != "block":
            return [before(inner, f"{site.fault.rstrip(';')} else ("), after(inner, ")")]
        body = inner
    return _in_braces(site, body)


def _in_c(site: _Site) -> list[Splice]:
    body = field(site.function, "body") or _child(site.function, "try_statement")
    body = field(body, "body") if body and body.type == "try_statement" else body
    if body is None:
        return []
    constant = any(text(child) == "constexpr" for child in site.function.children)
    fault = f"if (!__builtin_is_constant_evaluated()) {{ {site.fault} }}" if constant else site.fault
    top = _outermost(site.function)
    headers = before(top, _C_HEADERS.format(line=first_row(top) + 1))
    # The inner block keeps declarations ahead of statements, as C89 demands.
    return [headers, after(body.children[0], f" {fault} {{"), before(body.children[-1], "} ")]


def _outermost(node: Node) -> Node:
    """The declaration around a node, ahead of which a header can be included."""
    top = node
    while node.parent:
        top = top if node.type.startswith("preproc_") else node
        node = node.parent
    return top


def _in_csharp(site: _Site) -> list[Splice]:
    accessors = field(site.function, "accessors")
    members = site.syntax.parts(accessors) if accessors else [site.function]
    return [splice for member in members for splice in _in_csharp_member(site, member)]


def _in_csharp_member(site: _Site, member: Node) -> list[Splice]:
    arrow = _child(member, "arrow_expression_clause")
    if arrow is None:
        return _in_braces(site, site.syntax.body(member))
    throws = site.syntax.parts(arrow)[0].type == "throw_expression"
    opening, closing = f"{{ {site.fault}{'' if throws or _is_void(member) else ' return'}", " }"
    if member.type in ("property_declaration", "indexer_declaration"):
        opening, closing = "{ get " + opening, " } }"
    return [instead(arrow.children[0], opening), after(member, closing)]


def _is_void(member: Node) -> bool:
    if member.type == "accessor_declaration":
        return _child(member, "get") is None
    returns = text(field(member, "returns", "type"))
    is_async = any(text(child) == "async" for child in member.children)
    return member.type in _CSHARP_VOID or returns == "void" or (is_async and "<" not in returns)


def _child(node: Node, kind: str) -> Node | None:
    return next((child for child in node.children if child.type == kind), None)


_PLANTERS: dict[str, Callable[[_Site], list[Splice]]] = {
    "python": _in_python,
    "ruby": _in_ruby,
    "kotlin": _in_kotlin,
    "c": _in_c,
    "cpp": _in_c,
    "csharp": _in_csharp,
}
