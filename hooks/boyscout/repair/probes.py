"""Plants probes that record which statements run, and which way each operand of a condition goes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from tree_sitter import Node

from boyscout.assets import TEMPLATES
from boyscout.syntax import nodes
from boyscout.syntax.nodes import ROUTINES, first_row, last_row, text
from boyscout.syntax.outline import Outline
from boyscout.syntax.parse import parsed
from boyscout.syntax.splices import Splice, lead, spliced
from boyscout.values import Source

_LOGICAL = ("&&", "||", "and", "or")
_NEGATIONS = ("!", "not")
_CONSTANTS = ("true", "false", "True", "False", "0", "1")
_BRANCHING = ("if", "elif", "loop")
_CONDITIONAL = (*ROUTINES, *_BRANCHING, "switch", "catch")
_NO_STATEMENTS = ("annotation", "function", "case", "catch", "else", "elif")
_SKIPPING_ASSIGNMENTS = ("??=", "||=", "&&=")
_OPTIONAL_ACCESS = re.compile(rb"\s*(?:\?\.|&\.|\?->)(?!\d)(?P<call>\()?")
_CHAIN_LINK = re.compile("call|member|subscript|navigation|access|invocation")
_VALUE = "\0"


@dataclass(eq=False)
class Probe:
    """A statement or an expression that may not run, or an operand that may go either way."""

    source: Source
    node: Node
    lines: range
    """The lines in which a change has to be proved by this probe."""
    template: str
    """The code that replaces the node, with `$value` for the node. It is empty where the language has no way."""
    parent: Probe | None
    """The probe of the statement around it."""
    is_operand: bool = False
    steers_parent: bool = False
    """Whether it is in the condition of that statement."""
    skippable: str = ""
    """The code that runs only if this operand is true, such as a default or the rest of a chain after `?.`."""
    children: list[Probe] = field(default_factory=list, repr=False)

    @property
    def line(self) -> int:
        return first_row(self.node) + 1


def find(outline: Outline) -> list[Probe]:
    """Return a file's probes, each after those that are around it."""
    return list(_Finder(outline.source).probes()) if outline.language else []


def plant(source: Source, numbered: Sequence[tuple[int, Probe]], folder: Path) -> str:
    """Return the file's text with the probes in it."""
    tree, syntax = parsed(source)
    spelling = syntax.language.probes
    names = {"folder": folder.as_posix(), "name": f"BoyscoutProbe{numbered[0][0]}"}
    openings, closings = [], []
    for number, probe in numbered:
        code = Template(probe.template).substitute(names, n=number, value=_VALUE)
        opening, _, closing = code.partition(_VALUE)
        openings.append(Splice(probe.node.start_byte, probe.node.start_byte, opening))
        closings.append(Splice(probe.node.end_byte, probe.node.end_byte, closing))
    # Markup may stand around the code, so these go by the tree and not by the ends of the file.
    top, bottom = _end_of_preamble(tree.root_node, spelling.above_header, syntax), tree.root_node.children[-1].end_byte
    helpers = [
        Splice(place, place, f"\n{_helper(template, names)}\n")
        for place, template in ((top, spelling.header), (bottom, spelling.footer))
        if template
    ]
    # Where several meet, what ends there comes first, from the inside out.
    return spliced(source.text.encode(), [*reversed(closings), *helpers, *openings]).decode()


def _helper(template: str, names: dict[str, str]) -> str:
    if template.startswith("probe."):
        template = (TEMPLATES / "probes" / template).read_text(encoding="utf-8")
    return Template(template).substitute(names)


def _end_of_preamble(root: Node, pattern: str, syntax: nodes.Syntax) -> int:
    end = root.children[0].start_byte
    for child in root.named_children:
        if pattern and re.match(pattern, text(child)):
            end = child.end_byte
        elif syntax.role(child) != "comment":
            break
    return end


def _parts(node: Node) -> list[Node]:
    """A comment or a line continuation may stand anywhere."""
    return [child for child in node.named_children if not child.is_extra]


def _lines(first: Node, last: Node) -> range:
    return range(first_row(first) + 1, last_row(last) + 2)


class _Finder:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._data = source.text.encode()
        self._tree, self._syntax = parsed(source)
        self._spelling = self._syntax.language.probes
        self._ran = re.sub(r"(?<!\$)\$value", self._spelling.true, self._spelling.call)
        self._operands: dict[Node, tuple[range, bool]] = {}
        """The operands that lie ahead, each with the lines of its condition and whether that steers a statement."""

    def probes(self) -> Iterator[Probe]:
        waiting: list[tuple[Node, Probe | None]] = [(self._tree.root_node, None)]
        while waiting:
            node, parent = waiting.pop()
            if (node.is_extra and not node.is_error) or self._syntax.role(node) == "comment":
                continue
            if probe := self._run_probe(node, parent):
                if parent:
                    parent.children.append(probe)
                parent = probe
                yield probe
            self._note_conditions(node)
            if node in self._operands:
                yield self._operand_probe(node, parent)
            elif skippable := self._receiver_probe(node, parent) or self._default_probe(node, parent):
                yield skippable
            waiting += [(child, parent) for child in reversed(node.named_children)]

    def _run_probe(self, node: Node, parent: Probe | None) -> Probe | None:
        template = self._template(node)
        if template is None:
            return None
        return Probe(self._source, node, _lines(self._heading(node), node), template, parent)

    def _template(self, node: Node) -> str | None:
        """How to record that a node runs. None if that needs no probe of its own, and empty if there is no way."""
        holder = node.parent
        if holder is None or node.type in self._spelling.blocks or node.type in self._spelling.clauses:
            return None
        if node.is_error:
            return ""
        if self._syntax.role(node) == "catch" and not self._syntax.statements(self._syntax.body(node)):
            return ""
        if self._is_body(node, holder):
            return self._body_template(node)
        if not self._is_statement(node, holder):
            return None
        if self._syntax.role(node.prev_named_sibling) == "annotation":
            # An attribute would apply to the probe, and may switch the statement off.
            return ""
        indent = lead(self._data, node)
        if self._spelling.indents and not indent.strip():
            return f"{self._ran}\n{indent}$value"
        return f"{self._ran}; $value"

    def _body_template(self, body: Node) -> str | None:
        if self._is_block(body) or self._syntax.role(body) in ("else", "elif"):
            return None
        if body.type.endswith("statement"):
            return f"{{ {self._ran}; $value }}"
        return self._spelling.before_value.replace("$probe", self._ran)

    def _is_body(self, node: Node, holder: Node) -> bool:
        """Whether the node is all that a branch, a loop or a function runs."""
        role = self._syntax.role(holder)
        if holder.type in self._spelling.arms:
            return node == _parts(holder)[-1]
        if role == "binary":
            return nodes.operator(holder) == "??" and node == nodes.field(holder, "right")
        if holder.type == "pair" and self._syntax.role(holder.parent) == "comprehension":
            return node == nodes.field(holder, "value")
        if role == "comprehension":
            return node == nodes.field(holder, "body") and node.type != "pair"
        if role == "else" or (role == "if" and node == nodes.field(holder, "alternative")):
            return node.type.endswith("statement") and self._syntax.role(node) != "if"
        has_body = role in _BRANCHING or role in ROUTINES
        return has_body and node == nodes.field(holder, "consequence", "body") and node.type not in self._spelling.arms

    def _is_statement(self, node: Node, holder: Node) -> bool:
        role = self._syntax.role(node)
        if role in _NO_STATEMENTS or self._is_block(node) or self._must_stay_first(node):
            return False
        if self._syntax.role(holder) == "case":
            return node.type.endswith(("statement", "declaration"))
        if not self._is_block(holder) and holder.type not in self._spelling.blocks:
            return False
        return node != nodes.field(holder, "condition") and self._may_not_run(node)

    def _may_not_run(self, statement: Node) -> bool:
        """What stands right in a file or a class runs whenever that is loaded."""
        return any(self._syntax.role(outer) in _CONDITIONAL for outer in nodes.ancestors(statement))

    def _must_stay_first(self, node: Node) -> bool:
        return bool(self._spelling.prologue and re.match(self._spelling.prologue, text(node)))

    def _heading(self, statement: Node) -> Node:
        """The first statement of a function, loop, case or handler also stands for the heading above it."""
        node = statement
        while node.parent and self._is_block(node.parent):
            if _parts(node.parent)[0] != node:
                return statement
            node = node.parent
        holder = node.parent
        if holder is None or self._syntax.role(holder) == "if":
            return node
        is_first_of_case = self._syntax.role(holder) == "case" and not self._follows_a_statement(node)
        return holder if node != statement or is_first_of_case else statement

    def _follows_a_statement(self, node: Node) -> bool:
        previous = node.prev_named_sibling
        return previous is not None and previous.type.endswith(("statement", "declaration"))

    def _note_conditions(self, node: Node) -> None:
        role = self._syntax.role(node)
        if role == "ternary":
            middle = _parts(node)[1] if self._syntax.language.condition_in_the_middle else None
            self._note_operands(middle or nodes.field(node, "condition"), _lines(node, node), False)
        elif role in _BRANCHING or node.type in self._spelling.guards:
            condition = nodes.field(node, "condition")
            if node.type in self._spelling.guards and node.children[0].type == "if":
                condition = _parts(node)[0]
            if condition:
                self._note_operands(condition, _lines(condition, condition), role in _BRANCHING)
        elif self._is_logical(node):
            # Where its value is wanted, only the left operand decides what runs.
            self._note_operands(_parts(node)[0], _lines(node, node), False)

    def _is_block(self, node: Node) -> bool:
        return self._syntax.role(node) == "block"

    def _is_logical(self, node: Node) -> bool:
        return self._syntax.role(node) == "binary" and nodes.operator(node) in _LOGICAL

    def _note_operands(self, condition: Node | None, lines: range, steers: bool) -> None:
        waiting = [condition] if condition else []
        while waiting:
            node = self._syntax.bare(waiting.pop())
            is_negation = node.child_count == 2 and node.children[0].type in _NEGATIONS
            if self._is_logical(node) or is_negation:
                waiting += _parts(node)
            elif text(node) not in _CONSTANTS and not node.type.endswith("statement"):
                self._operands.setdefault(node, (lines, steers))

    def _operand_probe(self, node: Node, parent: Probe | None) -> Probe:
        lines, steers = self._operands[node]
        binds = self._spelling.binding and re.search(self._spelling.binding, text(node))
        return Probe(self._source, node, lines, "" if binds else self._spelling.call, parent, True, steers)

    def _receiver_probe(self, node: Node, parent: Probe | None) -> Probe | None:
        """Return the probe of `a` in `a?.b(c)`."""
        access, chain = _OPTIONAL_ACCESS.match(self._data, node.end_byte), node.parent
        if access is None or chain is None or chain.end_byte <= access.end():
            return None
        while chain.parent and chain.parent.start_byte == node.start_byte and _CHAIN_LINK.search(chain.parent.type):
            chain = chain.parent
        # A method that is taken out of `a.b?.()` loses its object.
        is_method = access["call"] and node.named_child_count
        template = self._spelling.call if self._spelling.wraps_any_value and not is_method else ""
        rest = self._data[node.end_byte : chain.end_byte].decode()
        return Probe(self._source, node, _lines(node, chain), template, parent, is_operand=True, skippable=rest)

    def _default_probe(self, node: Node, parent: Probe | None) -> Probe | None:
        """Return the probe of `b` in `a ??= b`, and in the pattern `{ a = b }`."""
        holder, operator = node.parent, node.prev_sibling
        if holder is None or operator is None:
            return None
        is_in_pattern = operator.type == "=" and holder.type.endswith("assignment_pattern")
        # TypeScript has `?:` in its types too.
        is_elvis = operator.type == "?:" and self._syntax.role(holder) == "binary"
        if not (is_in_pattern or is_elvis or operator.type in _SKIPPING_ASSIGNMENTS):
            return None
        template = self._spelling.before_value.replace("$probe", self._ran) if self._spelling.wraps_any_value else ""
        lines = _lines(holder, holder)
        return Probe(self._source, node, lines, template, parent, is_operand=True, skippable=text(holder))
