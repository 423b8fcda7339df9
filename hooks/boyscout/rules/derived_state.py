"""State of a React component that an effect only copies from other values."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading

# An effect that waits, cleans up, or reads the page or the clock, has something to do that rendering cannot.
_OUTSIDE_WORLD = word_set(
    "await async then return new try current window document navigator localStorage sessionStorage Date random"
)


def _derived_state(code: Reading, file: FileReading) -> Iterator[Match]:
    if "useEffect" not in code.vocabulary:
        return
    # The tokens of a declaration are `[ value setter ] = useState`.
    states = {code.tokens[place - 3]: code.tokens[place - 4] for place in code.positions(frozenset(["useState"]))}
    for call in code.marks["arguments"]:
        parts = code.syntax.parts(call) if code.tokens[code.position(call) - 1] == "useEffect" else []
        if len(parts) != 2 or not parts[1].named_child_count:
            continue
        effect = code.tokens_of(parts[0])
        setters = sorted(states.keys() & effect)
        is_pure = _OUTSIDE_WORLD.isdisjoint(effect) and not any(states[setter] in effect for setter in setters)
        if setters and is_pure and all(_derives(code, parts[0], setter) for setter in setters):
            yield at(code, call, states[setters[0]])


def _derives(code: Reading, effect: Node, setter: str) -> bool:
    """Tell whether only the effect sets a state, and does so on every path, at once, and from other values."""
    inside = range(code.position(effect), code.end_position(effect))
    uses = code.positions(frozenset([setter]))[1:]
    if not all(use in inside and use in code.called for use in uses):
        return False
    callbacks = [node for node in code.marks["lambda"] if node != effect and code.position(node) in inside]
    if any(setter in code.tokens_of(node) for node in callbacks) or any(code.tokens[use + 2] == "=>" for use in uses):
        return False
    partial = [arms[0].node for arms, otherwise in code.chains if not otherwise]
    return not any(setter in code.tokens_of(node) for node in partial)


DERIVED_STATE = Rule(
    id="derived-state",
    criterion="simplicity",
    title="An effect only copies values into state",
    problem="{subject} keeps `{detail}` in state, though an effect only works it out from other values.",
    fix="Work it out while rendering, with `useMemo` if that is slow, and remove the state and the effect.",
    why="The component renders twice for each change, and the first time it shows a stale value.",
    example=Example(
        "export function Cart({ lines }) {\n  const [count, setCount] = useState(0);\n  useEffect(() => {\n"
        "    setCount(lines.length);\n  }, [lines]);\n  return <p>{count}</p>;\n}\n",
        "export function Cart({ lines }) {\n  return <p>{lines.length}</p>;\n}\n",
        "jsx",
    ),
    find=_derived_state,
    needs="lambda",
    style=True,
    changes_behaviour=True,
)
