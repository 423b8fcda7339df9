"""Finds the literals that flow into something named like a secret, and those that look random.

The search runs from the root down, and hands each node the name that its value ends up in. It goes by operators and
by the roles of nodes, so that it works alike in every grammar, and in what a grammar could only half read.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from boyscout.redact import CALLS_THAT_TAKE_SECRETS, HINTS, Suspicion, is_secret, random_spans, suspicion_of, words_of
from boyscout.syntax.nodes import ROUTINES, Syntax, ancestors, field, name_of, parameter_list, text
from boyscout.syntax.parse import parsed, parsed_fragment
from boyscout.values import Source, Unjudgeable

Span = tuple[int, int]
"""Byte offsets."""

_ASSIGNMENTS = frozenset(("=", ":=", ":", "=>", "||=", "??=", "?=", "+=", ".=", "to"))
_COMPARISONS = frozenset(("==", "===", "!=", "!==", "is"))
_FALLBACKS = ("||", "??", "or", "?:")
_TYPE_ARGUMENTS = ("type_arguments", "type_argument_list", "template_argument_list")
_FLAT_LISTS = ("token_tree", "jsx_opening_element", "jsx_self_closing_element", "ERROR")
_NEUTRAL_NAMES = r"(?:default|fallback|initial)(?:_?value)?|val(?:ue)?"
_LOOKUPS = (
    r"(?:^|_)(?:get(?!_bytes)|getenv|env|var|fetch|read|load|lookup|find|pop|input|prompt|getpass|require|open)(?:_|$)"
)
_TEXT_OPERATIONS = r"[lr]?(?:split|strip|partition)|replace|(?:starts|ends)_?with"
_COMPARING_CALLS = r"(?:^|_)(?:equals?|eq|compare|strn?cmp|strn?cpy|called_(?:once_)?with)(?:_|$)"
_CALLS_THAT_TAKE_SECRETS = f"(?:^|_)(?:{'|'.join(CALLS_THAT_TAKE_SECRETS)})(?:_|$)"
_TAKES_A_SECRET_SECOND = (
    r"(?:^|_)(?:login|log_in|sign_in|authenticate|(?:basic|digest)_auth|credentials?(?:_basic)?"
    r"|jwt_(?:sign|verify|encode|decode))$"
)
_CONSTRUCTS = r"(\w+)(?:\.|::)(?:new|from|of)$"
_QUOTED = (
    rb"""(?s)(?:\w{0,2}R"\w*\(|[\w@$]{0,3}\#*(?:"{3}|'{3}|["'`])|%[qQ]?\W)(.*?)(?:\)\w*"|"{3}|'{3}|\W)\#*(?:u8|s)?"""
)
_INTERPOLATION = rb"[$#]?\{[^{}\n]*\}"
_FRAGMENT = rb"(?m)^[ \t#/*>|+-]*((?:.{0,500}[(\[=,|?:]\n){0,3}.{0,500})"
_HINT = "|".join(HINTS).encode()
_WORD = rb"[\w\x80-\xff]+"
_RUN = rb"[\w\x80-\xff!@#$%^&*?~+=.-]{8,}"
_PARTS_OF_A_COMPLEX_PASSWORD = rb"(?=[^!@#$%^&*~]*[!@#$%^&*~])(?=\D*\d)(?=[^A-Z]*[A-Z])"
_LONGEST_NAME = 80
_SHORTEST_BYTE_ARRAY = 16
_ALIAS_ROUNDS = 3
_DEEPEST_KEY = 30


class Sink(NamedTuple):
    """What a value flows into."""

    suspicion: Suspicion = Suspicion.NONE
    name: str = ""

    def at_most(self, suspicion: Suspicion) -> Sink:
        return Sink(min(self.suspicion, suspicion), self.name)


_NOWHERE = Sink()
Flow = tuple[Node, Sink]


def in_file(source: Source) -> list[Span]:
    """Return the places of the secrets in `source.text.encode()`."""
    data = source.text.encode()
    try:
        tree, syntax = parsed(source)
    except Unjudgeable:
        return in_text(data)
    search = _Search(syntax, data)
    spans = search.run(tree.root_node)
    for start, end in search.prose:
        spans += _shifted(in_text(data[start:end]), start)
    return spans + in_text(data) if tree.root_node.has_error else spans


def in_text(data: bytes) -> list[Span]:
    """Search text that has no grammar of its own, by reading each suspicious line as code."""
    spans = _random(data)
    for match in re.finditer(_FRAGMENT, data):
        code = match[1]
        if re.search(rb"""["'`]""", code) and re.search(_HINT, code.lower()):
            spans += _shifted(_in_fragment(code), match.start(1))
    return spans


def _in_fragment(code: bytes) -> list[Span]:
    """Between them, these two grammars read the calls and assignments of most languages."""
    spans = []
    for path, data in (("fragment.ts", code), ("fragment.py", code.replace(b"`", b" "))):
        with suppress(Unjudgeable):
            tree, syntax = parsed_fragment(path, data)
            spans += _Search(syntax, data).run(tree.root_node)
    return spans


def _shifted(spans: list[Span], offset: int) -> list[Span]:
    return [(start + offset, end + offset) for start, end in spans]


def _random(data: bytes) -> list[Span]:
    # Latin-1 has one character for each byte, which keeps the offsets.
    return random_spans(data.decode("latin-1"))


class _Leads:
    """The places in a text near which a secret may be. The search passes over every node that holds none."""

    def __init__(self, data: bytes) -> None:
        self._lower = data.lower()
        self._is_lead = bytearray(len(data))
        places = [(start + end) // 2 for start, end in _random(data)]
        places += [match.start() for match in re.finditer(_HINT, self._lower)]
        may_be_password = re.compile(_PARTS_OF_A_COMPLEX_PASSWORD).match
        places += [(run.start() + run.end()) // 2 for run in re.finditer(_RUN, data) if may_be_password(run[0])]
        for place in places:
            self._is_lead[place] = True

    @cached_property
    def _places_of_words(self) -> dict[bytes, list[int]]:
        places = defaultdict(list)
        for match in re.finditer(_WORD, self._lower):
            places[match[0]].append(match.start())
        return places

    def add(self, name: str) -> None:
        """Add every mention of a name that has turned out to lead to a secret."""
        for word in re.findall(_WORD, name.encode().lower()):
            for place in self._places_of_words.pop(word, ()):
                self._is_lead[place] = True

    def are_in(self, node: Node) -> bool:
        return self._is_lead.find(True, node.start_byte, node.end_byte) >= 0


class _Search:
    def __init__(self, syntax: Syntax, data: bytes) -> None:
        self.syntax = syntax
        self.data = data
        self.prose: set[Span] = set()
        """Comments and long strings, which may hold code of their own."""
        self._aliases: dict[tuple[str, Node | None], Sink] = {}
        """Variables and Ruby's here documents whose value flows on into a secret, by their name and function."""
        self._parameters: dict[str, list[Sink]] = {}
        """The file's functions that take a secret."""
        self._leads = _Leads(data)

    def run(self, root: Node) -> list[Span]:
        for _ in range(_ALIAS_ROUNDS):
            known = len(self._aliases) + len(self._parameters)
            spans = list(self._walk(root))
            if known == len(self._aliases) + len(self._parameters):
                break
        return spans

    def _walk(self, root: Node) -> Iterator[Span]:
        waiting = [(root, _NOWHERE)]
        while waiting:
            node, sink = waiting.pop()
            if not sink.suspicion and not self._leads.are_in(node):
                continue
            role = self.syntax.role(node)
            if role == "comment":
                self.prose.add(node.byte_range)
            elif node.type == "heredoc_beginning":
                self._add_alias("<<" + text(node).strip("<~-'\""), None, sink)
            elif role == "string":
                yield from self._in_literal(node, sink)
                waiting += [(child, _NOWHERE) for child in node.named_children if child.named_child_count]
            elif sink.suspicion and _is_byte_array(node):
                yield node.named_children[0].start_byte, node.named_children[-1].end_byte
            elif node.named_child_count:
                waiting += self._flows(node, role, sink)
            elif sink.suspicion > Suspicion.RELATED and text(node).isidentifier():
                self._add_alias(text(node), self._function_around(node), sink)

    def _add_alias(self, name: str, function: Node | None, sink: Sink) -> None:
        self._aliases.setdefault((name, function), sink)
        self._aliases.setdefault((name, None), sink)
        self._leads.add(name)

    def _function_around(self, node: Node) -> Node | None:
        return next((each for each in ancestors(node) if self.syntax.role(each) in ROUTINES), None)

    def _alias(self, variable: Node) -> Sink:
        if (text(variable), None) not in self._aliases:
            return _NOWHERE
        return self._aliases.get((text(variable), self._function_around(variable)), _NOWHERE)

    def _in_literal(self, node: Node, sink: Sink) -> list[Span]:
        if node.type == "heredoc_body":
            sink = self._aliases.get(("<<" + text(node.children[-1]).strip(), None), sink)
        start, end = self._content(node)
        content = self.data[start:end]
        if re.search(rb"""["'\n]""", content):
            self.prose.add((start, end))
        spans = _random(content)
        if not sink.suspicion:
            return _shifted(spans, start)
        if re.search(_INTERPOLATION, content):
            spans += _fixed_parts(content, sink.at_most(Suspicion.RELATED))
        elif is_secret(" ".join(content.decode(errors="replace").strip().split("\n")), sink.name, sink.suspicion):
            spans.append((0, len(content)))
        return _shifted(spans, start)

    def _content(self, literal: Node) -> Span:
        if quoted := re.fullmatch(_QUOTED, self.data[literal.start_byte : literal.end_byte].rstrip()):
            return literal.start_byte + quoted.start(1), literal.start_byte + quoted.end(1)
        if literal.type == "heredoc_body":
            return literal.start_byte, literal.children[-1].start_byte
        return (field(literal, "value") or literal).byte_range

    def _flows(self, node: Node, role: str, sink: Sink) -> list[Flow]:
        """Say where the value of each child ends up, given where the node's own value does."""
        parts = node.named_children
        if role in ROUTINES:
            return self._function(node, sink)
        if role == "block":
            return self._block(parts, sink)
        if role in ("ternary", "if", "switch"):
            condition = field(node, "condition", "value")
            return [(part, _NOWHERE if part == condition else sink) for part in parts]
        if role == "case" or node.type in ("when_entry", "switch_expression_arm", "match_conditional_expression"):
            return [*((part, _NOWHERE) for part in parts[:-1]), (parts[-1], sink)]
        if self._is_collection(node) or node.type in _FLAT_LISTS:
            return self._items(node, sink)
        if arguments := self._arguments_of(parts):
            return self._call(node, arguments, sink)
        if flows := self._binding(node, sink):
            return flows
        return self._other(node, role, sink)

    def _items(self, node: Node, sink: Sink) -> list[Flow]:
        has_two = node.named_child_count == 2
        is_pair = has_two and self._is_collection(node) and self._is_collection(node.parent)
        flows = self._sequence(node, sink, Suspicion.PASSWORD if is_pair else Suspicion.RELATED)
        return _with_secret_second(flows) if has_two and sink.name == "auth" else flows

    def _other(self, node: Node, role: str, sink: Sink) -> list[Flow]:
        parts = node.named_children
        if node.type == "preproc_def":
            return [(part, self._sink(parts[0])) for part in parts[1:]]
        if role == "binary" and text(node.child(1)) in _FALLBACKS:
            return [(parts[0], sink), *((part, max(sink, self._wanted(parts[0]))) for part in parts[1:])]
        if role == "declare" and len(parts) > 1:
            return [(parts[0], _NOWHERE), *((part, self._sink(_declared_name(parts[-2]))) for part in parts[1:])]
        if sink.suspicion and _is_access(node):
            # In `"x".strip` the value comes first. In `settings["x"]` and `settings.x` there is none.
            first = sink if parts[0].named_child_count else _NOWHERE
            return [(parts[0], first), *((part, _NOWHERE) for part in parts[1:])]
        return [(part, sink) for part in parts]

    def _wanted(self, preferred: Node) -> Sink:
        """Return what a fallback stands in for, as in `env.PASSWORD || "x"` and `getenv("PASSWORD") or "x"`."""
        arguments = self._arguments_of(preferred.named_children)
        if arguments and arguments.named_child_count:
            return self._key(arguments.named_children[0])
        return self._sink(preferred)

    def _function(self, node: Node, sink: Sink) -> list[Flow]:
        name, parameters = name_of(node), parameter_list(node)
        declared = self.syntax.parts(parameters) if parameters else []
        sinks = [self._sink(_declared_name(each)) for each in declared if text(each) not in ("self", "cls", "&self")]
        if name and any(each.suspicion > Suspicion.KEY for each in sinks):
            self._parameters[name] = sinks
            self._leads.add(name)
        if name and not words_of(name).startswith("test_"):
            sink = Sink(suspicion_of(name), name)
        return [(part, _NOWHERE if part == parameters else sink) for part in node.named_children]

    def _block(self, parts: list[Node], sink: Sink) -> list[Flow]:
        """A block's value is that of its last statement. In a long one, that is seldom what the name stands for."""
        if len(parts) > 1:
            sink = sink.at_most(Suspicion.RELATED)
        return [*((part, _NOWHERE) for part in parts[:-1]), (parts[-1], sink)]

    def _binding(self, node: Node, sink: Sink) -> list[Flow]:
        """Handle assignments, declarations, keyword arguments, pairs and comparisons. Return nothing for the rest."""
        children = node.children
        position = self._operator_position(children)
        if not position:
            return []
        left = [child for child in children[:position] if child.is_named]
        right = [child for child in children[position + 1 :] if child.is_named]
        if not left or not right:
            return []
        if children[position].type in _COMPARISONS:
            return [(left[-1], self._compared(right[0])), *((part, self._compared(left[-1])) for part in right)]
        flows = [(part, _NOWHERE) for part in left if part.named_child_count]
        return flows + self._assigned(node, left, right, sink)

    def _operator_position(self, children: list[Node]) -> int:
        """Return 0 if there is no operator. The last one counts, since a colon may introduce a type."""
        for position in range(len(children) - 2, 0, -1):
            child = children[position]
            is_infix_word = child.type == "identifier" and text(child) == "to"
            if child.type in _ASSIGNMENTS or child.type in _COMPARISONS or is_infix_word:
                return position
        return 0

    def _assigned(self, node: Node, left: list[Node], right: list[Node], sink: Sink) -> list[Flow]:
        if self.syntax.role(right[-1]) == "block":
            return [(part, _NOWHERE) for part in right]
        targets, values = _unpacked(left[0]), _unpacked(right[-1])
        if len(targets) == 1 and node.type == "var_spec":
            targets = node.children_by_field_name("name")
        if len(targets) == len(values) > 1:
            return [(value, self._sink(target)) for target, value in zip(targets, values, strict=True)]
        if _is_neutral(self._name(left[-1])) and sink.suspicion:
            return [(part, sink) for part in right]
        named = max(self._sink(_declared_name(part)) for part in (*left, *targets))
        if self.syntax.role(right[-1]) in ("string", "name") and not self._is_collection(node.parent):
            named = max(named, self._alias(_declared_name(field(node, "name", "left", "declarator") or left[0])))
        return [(part, max(named, sink.at_most(Suspicion.RELATED))) for part in right]

    def _compared(self, other: Node) -> Sink:
        """`typeof secret` and `len(password)` are not the secret."""
        sink = self._sink(other)
        return _NOWHERE if other.type == "unary_expression" or sink.suspicion == Suspicion.KEY else sink

    def _arguments_of(self, parts: list[Node]) -> Node | None:
        for part in parts:
            if self.syntax.role(part) == "arguments" or part.type in ("annotation_argument_list", "token_tree"):
                return part
        return None

    def _call(self, node: Node, arguments: Node, sink: Sink) -> list[Flow]:
        parts = node.named_children
        position = parts.index(arguments)
        before, after = parts[:position], parts[position + 1 :]
        callee = self._name(before[-1]) if before else ""
        words = words_of(callee)
        if re.search(_COMPARING_CALLS, words):
            operands = [*_receivers(before), *arguments.named_children]
            compared = max((self._compared(operand) for operand in operands), default=_NOWHERE)
            return [(part, compared) for part in (*before, *arguments.named_children, *after)]
        spelt = self._spelt_callee(node, arguments)
        flows = self._passed(callee, arguments, max(sink, self._subject(spelt, arguments)))
        if re.search(_TAKES_A_SECRET_SECOND, words_of(spelt)):
            flows = _with_secret_second(flows)
        # What a trailing block gives is a default or a definition, as in `fetch("PASSWORD") { "x" }`.
        key = self._key(arguments.named_children[0]) if arguments.named_child_count else _NOWHERE
        flows += [(part, max(sink, key)) for part in after]
        return flows + [(part, sink if self._may_hold_literal(part) else _NOWHERE) for part in before]

    def _spelt_callee(self, call: Node, arguments: Node) -> str:
        start = max(call.start_byte, arguments.start_byte - _LONGEST_NAME)
        return self.data[start : arguments.start_byte].decode(errors="replace")

    def _subject(self, callee: str, arguments: Node) -> Sink:
        """Any argument may be the secret of a call that mentions one, as in `hmac.new("x")`."""
        if made := re.search(_CONSTRUCTS, callee):
            suspicion = suspicion_of(made[1])
            if suspicion == Suspicion.PASSWORD:
                return Sink(suspicion, made[1])
        if re.search(_CALLS_THAT_TAKE_SECRETS, words_of(callee)) or suspicion_of(callee) > Suspicion.KEY:
            return Sink(Suspicion.RELATED, callee)
        keys = (self._key(argument) for argument in arguments.named_children)
        return max(keys, default=_NOWHERE).at_most(Suspicion.RELATED)

    def _may_hold_literal(self, node: Node) -> bool:
        return node.named_child_count > 0 or self._is_string(node)

    def _passed(self, callee: str, arguments: Node, sink: Sink) -> list[Flow]:
        words = words_of(callee)
        if re.fullmatch(_TEXT_OPERATIONS, words):
            sink = sink.at_most(Suspicion.RELATED)
        is_lookup = re.search(_LOOKUPS, words)
        named = Sink(suspicion_of(callee), callee)
        sink = max(sink, named.at_most(Suspicion.RELATED) if is_lookup else named)
        flows = self._sequence(arguments, sink, Suspicion.PASSWORD)
        if flows and is_lookup:
            flows[0] = (flows[0][0], sink.at_most(Suspicion.RELATED))
        for index, parameter in enumerate(self._parameters.get(callee, [])[: len(flows)]):
            flows[index] = (flows[index][0], max(flows[index][1], parameter))
        return flows

    def _sequence(self, node: Node, sink: Sink, trust: Suspicion) -> list[Flow]:
        """An item that names a secret is the key of the next, as in `put("password", "x")`.

        `trust` limits what such a key says, since a list may also be one of names.
        """
        flows = []
        previous = earlier = _NOWHERE
        for child in node.children:
            if child.type in _ASSIGNMENTS:
                previous = Sink(suspicion_of(previous.name), previous.name)
            elif self.syntax.role(child) == "comment":
                flows.append((child, _NOWHERE))
            elif child.is_named:
                is_neutral = child.named_child_count > 1 and _is_neutral(self._name(child.named_children[0]))
                flows.append((child, max(sink, previous, earlier if is_neutral else _NOWHERE)))
                key = self._key(child)
                earlier = max(earlier, key)
                previous = key if key.name.startswith("-") else key.at_most(trust)
        return flows

    def _key(self, item: Node) -> Sink:
        """A string, a symbol or a constant names what follows it. A variable only stands near it."""
        for _ in range(_DEEPEST_KEY):
            if not item.named_child_count or self._is_string(item) or _is_access(item):
                break
            arguments = self._arguments_of(item.named_children)
            receivers = _receivers(item.named_children[:-1]) if arguments and not arguments.named_child_count else []
            item = (receivers or item.named_children)[-1]
        else:
            return _NOWHERE
        name = self._name(item)
        sink = Sink(suspicion_of(name), name)
        if self._is_string(item) or name.isupper() or name.startswith(":"):
            return sink
        return sink.at_most(Suspicion.RELATED)

    def _sink(self, target: Node) -> Sink:
        name = self._name(target)
        sink = Sink(suspicion_of(name), name)
        if not sink.suspicion and target.named_child_count > 1 and _is_access(target):
            owner = self._name(target.named_children[0])
            return Sink(suspicion_of(owner), owner).at_most(Suspicion.RELATED)
        return sink

    def _name(self, node: Node) -> str:
        """Return the last name in an expression: `b` for `a.b`, `a["b"]` and `a.b()`."""
        while not self._is_string(node):
            parts = [part for part in node.named_children if not self._says_nothing(part)]
            if not parts:
                break
            node = parts[-1]
        start, end = self._content(node) if self._is_string(node) else node.byte_range
        name = self.data[start:end].decode(errors="replace") if end - start <= _LONGEST_NAME else ""
        return "" if " " in name else name

    def _is_string(self, node: Node) -> bool:
        return self.syntax.role(node) == "string"

    def _is_collection(self, node: Node | None) -> bool:
        return self.syntax.role(node) == "collection"

    def _says_nothing(self, node: Node) -> bool:
        return self.syntax.role(node) in ("arguments", "comment") or node.type in _TYPE_ARGUMENTS


def _with_secret_second(flows: list[Flow]) -> list[Flow]:
    """What follows a user's name is their password, as in `login(user, "x")` and `auth=(user, "x")`."""
    if len(flows) > 1:
        flows[1] = (flows[1][0], max(flows[1][1], Sink(Suspicion.PASSWORD, "password")))
    return flows


def _is_neutral(name: str) -> bool:
    return re.fullmatch(_NEUTRAL_NAMES, words_of(name)) is not None


def _is_access(node: Node) -> bool:
    """Tell whether a node takes a member or an item of something."""
    return node.child_count > 1 and node.children[1].type in (".", "?.", "->", "::", "[", "bracketed_argument_list")


def _receivers(callee: list[Node]) -> list[Node]:
    """Some grammars put a method's receiver beside its name, and others around it."""
    return callee[:-1] if len(callee) != 1 else callee[0].named_children[:1]


def _declared_name(node: Node) -> Node:
    """Step from a declaration, which may have a type or a size, to its name."""
    while not _is_access(node) or node.type == "array_declarator":
        inner = field(node, "declarator", "name", "pattern")
        if not inner and node.type in ("typed_parameter", "variable_declaration", "parameter"):
            inner = node.named_child(0)
        if not inner:
            break
        node = inner
    return node


def _unpacked(node: Node) -> list[Node]:
    """Return the items of a tuple or a list pattern, or else the node itself."""
    if any(child.type == "," for child in node.children):
        return node.named_children
    return [node]


def _is_byte_array(node: Node) -> bool:
    if node.named_child_count < _SHORTEST_BYTE_ARRAY:
        return False
    return all(re.fullmatch(r"0[xX][\da-fA-F]{1,2}|\d{1,3}", text(item)) for item in node.named_children)


def _fixed_parts(template: bytes, sink: Sink) -> list[Span]:
    blanked = re.sub(_INTERPOLATION, lambda match: b" " * len(match[0]), template)
    parts = re.finditer(rb"\S+", blanked)
    return [part.span() for part in parts if is_secret(part[0].decode(errors="replace"), sink.name, sink.suspicion)]
