"""Splits a file into functions, class headings, imports and the statements between them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from boyscout.syntax.nodes import ROUTINES, Syntax, field, first_row, last_row, name_of, text
from boyscout.syntax.outline import Kind
from boyscout.values import Unjudgeable

MAX_UNITS = 10_000
MAX_SCOPES = 100
_TOP_LEVEL = "(top level)"
_NAME_LENGTH = 80
_RANKS = ("block", "import", "class", "function")
_LAMBDA = "lambda"
_CALLS = ("call_expression", "call")


@dataclass(slots=True, eq=False, repr=False)
class Span:
    """The nodes of one unit, and its rows."""

    nodes: list[Node]
    start: int
    end: int
    kind: Kind
    name: str
    owner: str
    """The qualified name of the class that it stands in, if any."""
    function: Node | None = None
    preface: bool = False
    """Whether it is only comments and annotations, which belong to what follows."""
    frame: bool = False
    """Whether it is only the heading or the end of something that holds units."""

    def takes(self, following: Span) -> bool:
        if following.start <= self.end or (self.preface and following.start == self.end + 1):
            return True
        return self.frame and following.frame and self.name == following.name

    def add(self, following: Span) -> None:
        self.nodes += following.nodes
        self.end = max(self.end, following.end)
        if self.preface or _RANKS.index(following.kind) > _RANKS.index(self.kind):
            self.kind, self.name, self.owner = following.kind, following.name, following.owner
            self.function, self.preface, self.frame = following.function, following.preface, following.frame


def split(root: Node, syntax: Syntax) -> list[Span]:
    spans: list[Span] = []
    for count, piece in enumerate(_Splitter(syntax).members(root, "", 0)):
        if count > MAX_UNITS:
            raise Unjudgeable(f"has more than {MAX_UNITS:,} declarations")
        if spans and spans[-1].takes(piece):
            spans[-1].add(piece)
        else:
            spans.append(piece)
    return spans


def _qualified(owner: str, name: str) -> str:
    return ".".join(filter(None, (owner, " ".join(name[:_NAME_LENGTH].split()))))


def _piece(node: Node, kind: Kind, owner: str, name: str = "") -> Span:
    return Span([node], first_row(node), last_row(node), kind, _qualified(owner, name) or _TOP_LEVEL, owner)


def _callee(call: Node) -> Node:
    return field(call, "function", "method") or call.children[0]


def _label(node: Node) -> str:
    """What a node calls the function, class or value in it."""
    if node.type not in _CALLS:
        return name_of(node) or text(field(node, "left", "key", "property", "type"))
    callee, arguments = _callee(node), field(node, "arguments")
    title = arguments.named_child(0) if arguments and arguments.named_child_count else None
    name = text(callee) if first_row(callee) == last_row(callee) else ""
    quoted = text(title).strip("\"'`") if title and title.type in ("string", "constant") else ""
    return f"{name}({quoted})" if quoted else name


def _function_name(path: list[Node]) -> str:
    # Ruby's `private def name` is a call, which does not name the method.
    labels = map(_label, path[-1:] if path[-1].type == "method" else path)
    name = next(filter(None, labels), path[-1].type.replace("_", " "))
    receiver = field(path[-1], "receiver")
    if receiver and receiver.named_child_count:
        return text(field(receiver.named_children[0], "type")).lstrip("*").partition("[")[0] + "." + name
    return name


class _Splitter:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax

    def members(self, body: Node, owner: str, depth: int) -> Iterator[Span]:
        if depth > MAX_SCOPES:
            raise Unjudgeable(f"nests classes and namespaces more than {MAX_SCOPES} deep")
        for child in body.children:
            if child.is_named:
                yield from self._member(child, owner, depth + 1)
            elif text(child).strip():
                yield self._frame(child, owner)

    def _member(self, node: Node, owner: str, depth: int) -> Iterator[Span]:
        path = self._unwrap(node)
        core = path[-1]
        role = self.syntax.role(core)
        if role in ("class", "namespace") or self._is_suite(path):
            name = "" if role == "namespace" and core.type != "mod_item" else next(filter(None, map(_label, path)), "")
            yield from self._open(path, self.syntax.body(core), _qualified(owner, name), depth)
        elif role == "body" or self._holds_functions(core, depth):
            yield from self._open(path[:-1], core, owner, depth)
        else:
            yield self._whole(path, owner)

    def _whole(self, path: list[Node], owner: str) -> Span:
        node, core = path[0], path[-1]
        role = self.syntax.role(core)
        if role in ROUTINES and core.type != _LAMBDA and not self._is_plain_property(core):
            piece = _piece(node, "function", owner, _function_name(path))
            piece.function = core
            return piece
        piece = _piece(node, "import" if role == "import" else "block", owner)
        piece.preface = role in ("comment", "annotation")
        return piece

    def _is_plain_property(self, node: Node) -> bool:
        accessors = field(node, "accessors")
        return accessors is not None and not any(field(each, "body") for each in accessors.named_children)

    def _open(self, path: list[Node], body: Node | None, owner: str, depth: int) -> Iterator[Span]:
        """The members of a body, between the frames of all that is around it."""
        around = [child for node in path for child in node.children if child not in path and child != body]
        if body is None and path:
            yield from (
                self.members(path[-1], owner, depth) if self._is_open_ended(path) else self._frames(path[:1], owner)
            )
        elif body:
            yield from self._frames([node for node in around if node.start_byte < body.start_byte], owner)
            yield from self.members(body, owner, depth)
            yield from self._frames([node for node in around if node.start_byte >= body.end_byte], owner)

    def _is_open_ended(self, path: list[Node]) -> bool:
        return len(path) == 1 and path[0].type == "file_scoped_namespace_declaration"

    def _frames(self, nodes: list[Node], owner: str) -> list[Span]:
        return [self._frame(node, owner) for node in sorted(nodes, key=lambda node: node.start_byte)]

    def _frame(self, node: Node, owner: str) -> Span:
        piece = _piece(node, "class" if owner else "block", owner)
        piece.preface = self.syntax.role(node) == "comment"
        piece.frame = not piece.preface
        return piece

    def _unwrap(self, node: Node) -> list[Node]:
        """The way from a statement down to the function, class or value that it is about."""
        path = [node]
        while (
            node.type in self.syntax.language.wrappers and len(path) < MAX_SCOPES and (parts := self.syntax.parts(node))
        ):
            is_invoked = node.type in _CALLS and self.syntax.role(self.syntax.bare(parts[0])) == _LAMBDA
            is_module_factory = is_invoked and any(self.syntax.role(each) == _LAMBDA for each in parts[-1].children)
            node = parts[0] if is_invoked and not is_module_factory else parts[-1]
            path.append(node)
        return path

    def _is_suite(self, path: list[Node]) -> bool:
        calls = [node for node in path if node.type in _CALLS]
        if (
            not calls
            or self.syntax.role(path[-1]) != _LAMBDA
            or self.syntax.role(self.syntax.body(path[-1])) != "block"
        ):
            return False
        callee = self.syntax.bare(_callee(calls[-1]))
        return self.syntax.role(callee) == _LAMBDA or not self.syntax.language.suites.isdisjoint(
            text(callee).split(".")[:2]
        )

    def _holds_functions(self, node: Node, depth: int) -> bool:
        waiting = [node] if depth < MAX_SCOPES // 2 else []
        while waiting:
            holder = waiting.pop()
            cores = (
                [self._unwrap(part)[-1] for part in holder.named_children]
                if holder.type in self.syntax.language.holders
                else []
            )
            if any(self._is_definition(core) for core in cores):
                return True
            waiting += cores
        return False

    def _is_definition(self, node: Node) -> bool:
        role = self.syntax.role(node)
        if role == _LAMBDA:
            return self.syntax.role(field(node, "body")) == "block"
        return role in ("function", "class", "namespace")
