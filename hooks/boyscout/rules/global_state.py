"""Functions that change state which outlives them and is not theirs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at_token
from boyscout.rules.names import words_of
from boyscout.syntax.nodes import field, name_of, parameter_list, text
from boyscout.syntax.reading import ACCESSORS, Reading

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_LONGEST_DECLARATION = 20
_LONGEST_SETTER = 3
_SETTING = word_set("set clear reset")
_WRITES = word_set("= += -= *= /= |= ++ --")
_SETTING_UP = word_set("init initialize initializer setup configure register")


class _Shared(NamedTuple):
    variables: frozenset[str]
    containers: frozenset[str] = frozenset()
    """Those that a method such as `put` surely changes. On a client or a router it may mean anything."""
    members: frozenset[str] = frozenset()


def _global_state(code: Reading, file: FileReading) -> Iterator[Match]:
    if not code.span.function:
        return
    written = _marked_as_global(code) | _written(code, file.once(_shared))
    if not written or _sets_up(code):
        return
    for name, position in written.items():
        if not _is_its_setter(code, name) and not _is_set_once(code, name) and not _is_memo(code, name):
            yield at_token(code, position, name)


def _is_its_setter(code: Reading, variable: str) -> bool:
    """A short function that is named for the variable, or for setting it, hides nothing from its caller."""
    statements = code.syntax.statements(code.syntax.body(code.span.function or code.span.nodes[-1]))
    if sum(code.syntax.role(each) != "global" for each in statements) > _LONGEST_SETTER:
        return False
    return not _SETTING.union(words_of(variable)).isdisjoint(words_of(code.span.name.rpartition(".")[2]))


def _shared(file: FileReading) -> _Shared:
    """Where the grammar lost its way, locals and members may seem to stand at the top level."""
    is_global = all(code.sound for code in file.readings) and not file.language.top_level_is_state
    variables, containers = set(file.language.global_objects), set(file.language.global_objects)
    members: set[str] = set()
    for code in file.readings:
        names = _declared_for_all(code) if is_global or "static" in code.vocabulary else []
        variables.update(names)
        if code.span.owner and not file.language.global_prefixes:
            members.update(names)
        if names and _is_container(code):
            containers.update(names)
    return _Shared(frozenset(variables), frozenset(containers), frozenset(members))


def _is_container(declaration: Reading) -> bool:
    """Whether the declared type, or the value, is a list, a map or the like. The arguments of a call do not count."""
    tokens = declaration.tokens[:_LONGEST_DECLARATION]
    if any(
        token == "=" and following in ("[", "{") for token, following in pairwise(tokens[: _first_call(declaration)])
    ):
        return True
    is_made = "make" in tokens or "new" in tokens
    return not declaration.language.containers.isdisjoint(tokens if is_made else tokens[: _first_call(declaration)])


def _first_call(code: Reading) -> int:
    """The position after the name of the first function that a unit calls."""
    return min((position for position in code.called if position), default=len(code.tokens)) + 1


def _declared_for_all(code: Reading) -> list[str]:
    """The variables that a unit declares for its whole file, or for every instance of its class."""
    span, language = code.span, code.language
    if span.kind not in ("block", "class") or code.marks["block"] or not code.tokens:
        return []
    if span.owner and not _is_static(code):
        return []
    if language.global_prefixes:
        # Only constants reach into functions without a prefix.
        return [name for name in code.tokens[:1] if name.isupper()]
    last = next((node for node in reversed(span.nodes) if node.is_named), span.nodes[-1])
    return [name for name, _ in code.bindings] or [text(field(last, "name", "property")) or name_of(last)]


def _is_static(member: Reading) -> bool:
    if "static" in member.vocabulary or (member.language.class_containers_are_shared and _is_container(member)):
        return True
    body = member.span.nodes[-1].parent
    return body is not None and body.parent is not None and body.parent.type in member.language.singletons


def _sets_up(code: Reading) -> bool:
    """Setting a program up, or filling a registry, needs state that outlives the call."""
    name = code.span.name.rpartition(".")[2]
    is_constructor = name in code.language.constructors or code.span.owner.endswith(name)
    return is_constructor or name in code.language.entry_points or not _SETTING_UP.isdisjoint(words_of(name))


def _is_set_once(code: Reading, variable: str) -> bool:
    """A variable that is tested and then filled is a latch if it only becomes true, or made once if nothing varies."""
    writes = [index for index, pair in enumerate(pairwise(code.tokens)) if pair[0] == variable and pair[1] in _WRITES]
    is_tested = any(variable in code.tokens_of(field(node, "condition")) for node in code.marks["if"])
    if not is_tested or len(writes) != 1 or code.tokens[writes[0] + 1] != "=" or not code.span.function:
        return False
    is_latch = code.tokens[writes[0] + 2].lower() == "true"
    return is_latch or code.language.receivers.issuperset(code.tokens_of(parameter_list(code.span.function)))


def _is_memo(code: Reading, variable: str) -> bool:
    """A function that looks into a variable, fills it if need be and returns the result is remembering results."""
    wanted = frozenset([variable])
    first_write = min(_changed_positions(code, _Shared(wanted, wanted)), default=0)
    declared = {
        position for node in code.marks["global"] for position in range(code.position(node), code.end_position(node))
    }
    lookups = [position for position in code.positions(wanted) if code.body_start <= position < first_write]
    if declared.issuperset(lookups) or not code.chains:
        return False
    answers = [tokens[1] for jump in code.marks["jump"] if len(tokens := code.tokens_of(jump, 2)) == 2]
    return variable in answers or len(answers) > 1


def _marked_as_global(code: Reading) -> dict[str, int]:
    """The variables that a keyword or a prefix makes global, and that the function assigns or changes."""
    marked = {name for node in code.marks["global"] for name in code.tokens_of(node)[1:]}
    if prefixes := code.language.global_prefixes:
        marked.update(word for word in code.vocabulary if word.startswith(prefixes))
    positions = sorted(_changed_positions(code, _Shared(frozenset(marked), frozenset(marked)))) if marked else []
    return {code.tokens[position]: position for position in reversed(positions)}


def _written(code: Reading, shared: _Shared) -> dict[str, int]:
    if shared.variables.isdisjoint(code.vocabulary):
        return {}
    positions = sorted(_changed_positions(code, shared), reverse=True)
    own = _own_names(code) if positions else set()
    reached = [position for position in positions if _can_reach(code, position, shared)]
    return {code.tokens[position]: position for position in reached if code.tokens[position] not in own}


def _can_reach(code: Reading, position: int, shared: _Shared) -> bool:
    """Where assignment declares, it makes a local of a bare name, and a bare name never means a member of a class."""
    if not code.language.assignment_declares or code.tokens[position - 1] in ACCESSORS:
        return True
    is_used_in_place = not {"[", "<<", *ACCESSORS}.isdisjoint(code.tokens[position + 1 : position + 2])
    return is_used_in_place and code.tokens[position] not in shared.members


def _own_names(code: Reading) -> set[str]:
    own = {"_", *(name for name, _ in code.bindings)}
    for function in (*code.marks["function"], *code.marks["lambda"]):
        own.update(code.tokens_of(parameter_list(function)))
    return own


def _changed_positions(code: Reading, shared: _Shared) -> Iterator[int]:
    tokens = code.tokens
    for node in code.marks["assign"]:
        root = _root(code, code.position(field(node, "left", "argument") or node))
        # To set a field of a store, an application or a reference is to use it as it is meant to be used.
        is_field = tokens[root + 1 : root + 2] == ["."] and tokens[root] not in shared.containers
        if tokens[root] in shared.variables and not is_field and not _WRITES.isdisjoint(code.tokens_of(node)):
            yield root
    for position in code.positions(shared.containers):
        following = [token for token in tokens[position + 1 : position + 3] if token not in ACCESSORS]
        is_argument = code.data.startswith(b")", code.starts[position] + len(tokens[position]))
        if position < code.body_start or tokens[position - 1] in ACCESSORS or is_argument:
            continue
        if following and following[0] in code.language.mutators:
            yield position


def _root(code: Reading, position: int) -> int:
    """The variable at the start of an assignment's target, past the class that it may be reached through."""
    first, *rest = code.tokens[position : position + 3] or [""]
    is_class = first in (code.span.owner.rpartition(".")[2], "cls") or rest[:1] == ["::"]
    if is_class and len(rest) == 2:
        return position + 2
    return min(position + (first in ("++", "--")), len(code.tokens) - 1)


GLOBAL_STATE = Rule(
    id="global-state",
    criterion="testability",
    title="A function changes global state",
    problem="{subject} changes the global `{detail}`, so its calls depend on one another.",
    fix="Pass the state in and return the result, or keep it in an object that the caller owns.",
    why="""What the function does then depends on every call before it, in tests as well. Functions that set a program
        up, remember their results, or make a value once on first use are left alone.""",
    example=Example(
        "_seen = {}\n\n\ndef remember(order):\n    _seen[order.id] = total(order)\n",
        "def remember(seen, order):\n    seen[order.id] = total(order)\n",
    ),
    find=_global_state,
    needs="function",
    once=True,
    changes_behaviour=True,
    weight=0,
    haste=1,
)
