"""An `if` that lies deeper than it need, and the rewrites that lift it. Each declines where it is in doubt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at
from boyscout.syntax.nodes import Arm, Chain, descendants, field, first_row, last_row
from boyscout.syntax.reading import Reading
from boyscout.syntax.splices import Splice
from boyscout.syntax.tokens import QUOTE

if TYPE_CHECKING:
    from tree_sitter import Node

    from boyscout.syntax.analysis import FileReading
    from boyscout.syntax.editing import Editor


_BINDERS = word_set("let := = ;")
_LONGEST_JOINED_CONDITION = 20
_LONGEST_ASIDE = 4
_LONGEST_ALTERNATIVE = 5
_NO_RESULT = word_set("None null nil nullptr NULL undefined false False err 0 - 1 [ ] { }")
_WIDTH = 100
_NESTS = ("if", "unless", "for", "while", "try", "switch")
_STATEMENT_IFS = word_set("if_statement if_expression if unless")


def exits(code: Reading, statement: Node) -> bool:
    if code.syntax.role(statement) == "if" or statement.type.endswith("_modifier"):
        return False
    return not code.language.exits.isdisjoint(code.tokens_of(statement, 1))


def _only_if(code: Reading, body: Node | None) -> Chain | None:
    statements = code.syntax.statements(body)
    if len(statements) != 1 or statements[0].type not in _STATEMENT_IFS:
        return None
    chain = code.syntax.chain(statements[0])
    return chain if chain.arms else None


def _is_simple(chain: Chain) -> bool:
    return len(chain.arms) == 1 and chain.otherwise is None


def _is_fixed_in_place(code: Reading, arm: Arm) -> bool:
    """Whether the condition declares a name for its branches, or is decided by a compiler or a type checker."""
    if field(arm.node, "initializer") or arm.condition.type in ("condition_clause", "declaration"):
        return True
    heading = code.tokens[code.position(arm.node) : code.end_position(arm.condition)]
    return "let" in heading or not code.language.static_tests.isdisjoint(heading)


def _is_value(code: Reading, node: Node) -> bool:
    return code.tokens[code.position(node) - 1] in ("=", "return", "=>", "->")


class _Fork(NamedTuple):
    """An `if` statement with one `else`, which could change places or go."""

    node: Node
    otherwise: Node
    taken: list[Node]
    rest: list[Node]


def _forks(code: Reading) -> list[_Fork]:
    forks = []
    for (first, *others), otherwise in code.chains:
        if otherwise and not others and not _is_fixed_in_place(code, first) and not _is_value(code, first.node):
            taken, rest = code.syntax.statements(first.body), code.syntax.statements(otherwise)
            if taken and rest:
                forks.append(_Fork(first.node, otherwise, taken, rest))
    return forks


def _only_leaves(code: Reading, statements: list[Node]) -> bool:
    return len(statements) == 1 and exits(code, statements[0])


def _needs_its_scope(code: Reading, fork: _Fork) -> bool:
    """Without the `else`, a name that it declares would live longer, or meet another of the same spelling."""
    if not code.language.has_block_scope:
        return False
    inside = range(code.position(fork.otherwise), code.end_position(fork.otherwise))
    declared = frozenset(name for name, node in code.bindings if code.position(node) in inside)
    # One grammar reads `using x = ...` as an assignment.
    has_declaration = any("declaration" in each.type or "using" in code.tokens_of(each, 2) for each in fork.rest)
    if not declared and not has_declaration:
        return False
    statement = fork.node.parent if fork.node.parent and fork.node.parent.type == "expression_statement" else fork.node
    if statement.next_named_sibling:
        return True
    return any(position < code.position(fork.node) for position in code.positions(declared))


def _nested_condition(code: Reading, file: FileReading) -> Iterator[Match]:
    for chain in code.chains if len(code.chains) > 1 else ():
        inner = _only_if(code, chain.arms[0].body) if _is_simple(chain) else None
        if not inner or not _is_simple(inner) or _is_one_of_a_row(code, chain.arms[0]):
            continue
        if _can_be_joined(code, chain.arms[0], inner.arms[0]):
            yield at(code, chain.arms[0].node)


def _is_one_of_a_row(code: Reading, arm: Arm) -> bool:
    """Several `if`s that compare one subject with different values are cases, and read best in the same form."""
    is_comparison = code.syntax.role(arm.condition) == "binary"
    return is_comparison and code.once(_subjects)[tuple(code.tokens_of(arm.condition)[:-1])] > 1


def _subjects(code: Reading) -> Counter[tuple[str, ...]]:
    return Counter(tuple(code.tokens_of(chain.arms[0].condition)[:-1]) for chain in code.chains)


def _can_be_joined(code: Reading, outer: Arm, inner: Arm) -> bool:
    if code.comments_between(outer.node.start_byte, inner.node.start_byte):
        return False
    if _is_fixed_in_place(code, outer) or _is_fixed_in_place(code, inner):
        return False
    joined = code.tokens_of(outer.condition) + code.tokens_of(inner.condition)
    return len(joined) <= _LONGEST_JOINED_CONDITION and _BINDERS.isdisjoint(joined)


def _gives_up(code: Reading, leaving: Node) -> bool:
    """Whether a statement leaves with no result but a failure or a fixed text."""
    word, *value = code.tokens_of(leaving)
    return word != "return" or _NO_RESULT.issuperset(value) or (len(value) == 1 and value[0].startswith(QUOTE))


def _is_guard(code: Reading, fork: _Fork) -> bool:
    """Whether the first branch is a slight special case, and not one of two alternatives."""
    if not exits(code, fork.taken[-1]) or _only_leaves(code, fork.rest):
        return False
    size = sum(each.descendant_count for each in fork.taken)
    is_slight = len(fork.taken) == 1 and size < 2 * fork.otherwise.descendant_count
    return is_slight and (_gives_up(code, fork.taken[0]) or len(fork.rest) > _LONGEST_ALTERNATIVE)


def _needless_else(code: Reading, file: FileReading) -> Iterator[Match]:
    for fork in code.once(_forks):
        if _is_guard(code, fork) and not _needs_its_scope(code, fork):
            yield at(code, fork.otherwise)


def _even_else(code: Reading, file: FileReading) -> Iterator[Match]:
    for fork in code.once(_forks):
        if exits(code, fork.taken[-1]) and not _is_guard(code, fork) and not _needs_its_scope(code, fork):
            yield at(code, fork.otherwise)


def _late_guard(code: Reading, file: FileReading) -> Iterator[Match]:
    for fork in code.once(_forks):
        is_work = len(fork.taken) > _LONGEST_ASIDE or any(each.type.startswith(_NESTS) for each in fork.taken)
        if is_work and _only_leaves(code, fork.rest) and _gives_up(code, fork.rest[0]):
            yield at(code, fork.node)


def _lonely_if(code: Reading, file: FileReading) -> Iterator[Match]:
    for arms, otherwise in code.chains:
        inner = _only_if(code, otherwise) if otherwise else None
        if not otherwise or not inner or _is_fixed_in_place(code, arms[-1]) or field(inner.arms[0].node, "initializer"):
            continue
        node = inner.arms[0].node
        # An if and an else that each hold one if are a two-by-two table.
        if not code.comments_between(otherwise.start_byte, node.start_byte) and not _only_if(code, arms[-1].body):
            yield at(code, node)


def _merged(editor: Editor, outer: Node) -> Splice | None:
    inner = editor.only_if(field(outer, "consequence"))
    if inner is None or editor.comments(outer) != editor.comments(inner):
        return None
    first, second = _short_condition(editor, outer), _short_condition(editor, inner)
    moved = editor.moved_out(inner, inner, editor.indent(outer))
    if not first or not second or moved is None or field(outer, "alternative") or field(inner, "alternative"):
        return None
    head = editor.between(outer.start_byte, first.start_byte) + editor.both(first, second)
    if len(editor.lead(outer) + head) > max(_WIDTH, *map(len, editor.source.lines)):
        return None
    merged = head + moved.removeprefix(editor.between(inner.start_byte, second.end_byte))
    return Splice(outer.start_byte, editor.end(outer), merged) if _ends_safely(editor, inner) else None


def _short_condition(editor: Editor, node: Node) -> Node | None:
    """Return the condition of an `if` that declares nothing, if it fits on the line of the `if`."""
    condition = field(node, "condition")
    if condition is None or editor.between(node.start_byte, condition.start_byte).strip() != "if":
        return None
    return condition if first_row(node) == last_row(condition) and not editor.comments(condition) else None


def _ends_safely(editor: Editor, statement: Node) -> bool:
    """Without the brace that was around it, a statement that has no semicolon could run on into the next."""
    last = [node for node in descendants(statement) if node.end_byte == statement.end_byte]
    if not editor.syntax.language.has_block_scope or last[-1].type == ";":
        return True
    around = [node for node in last if node.is_named]
    return all(editor.syntax.role(node) in ("if", "else", "block") for node in around)


def _else_of(node: Node) -> Node | None:
    return next((child for child in node.children if child.type in ("else", "else_clause")), None)


def _without_else(editor: Editor, node: Node) -> Splice | None:
    """Let the statements of an `else` follow an `if` whose branch always leaves."""
    keyword, taken = _else_of(node), editor.statements(field(node, "consequence"))
    if not keyword or not taken or editor.syntax.role(taken[-1]) != "jump" or not editor.may_hoist_else(node):
        return None
    contents, indent = editor.contents(field(node, "alternative")), editor.indent(node)
    # A comment beside the `else` speaks of it, and one before or after its block would be lost.
    for comment in editor.comments(node):
        is_beside = first_row(comment) == first_row(keyword) and comment.start_byte > keyword.start_byte
        if is_beside or keyword.start_byte < comment.start_byte < contents[0].start_byte:
            return None
    moved = editor.moved_out(contents[0], contents[-1], indent)
    if moved is None:
        return None
    return Splice(len(editor.data[: keyword.start_byte].rstrip()), editor.end(node), f"\n{indent}{moved}")


def _as_else_if(editor: Editor, node: Node) -> Splice | None:
    keyword = _else_of(node)
    inner = editor.only_if(node.children_by_field_name("alternative")[-1]) if keyword else None
    if not keyword or not inner or inner.parent in (node, keyword):
        return None
    moved = editor.moved_out(inner, inner, editor.indent(keyword))
    in_else = [comment for comment in editor.comments(node) if comment.start_byte > keyword.start_byte]
    if moved is None or in_else != editor.comments(inner) or not _ends_safely(editor, inner):
        return None
    return Splice(keyword.start_byte, editor.end(node), editor.conditions.else_if + moved)


def _inverted(editor: Editor, node: Node) -> Splice | None:
    """Swap the two branches of an `if`."""
    condition, keyword = _short_condition(editor, node), _else_of(node)
    if not condition or not keyword or editor.syntax.role(field(node, "alternative")) == "elif":
        return None
    first = editor.between(condition.end_byte, keyword.start_byte)
    second = editor.between(keyword.start_byte + len("else"), editor.end(node))
    are_blocks = all(branch.strip().startswith("{") and branch.strip().endswith("}") for branch in (first, second))
    if editor.syntax.language.has_block_scope and not are_blocks:
        return None
    gap = first[len(first.rstrip()) :]
    swapped = f"{editor.opposite(condition)}{second}{gap}else{first.rstrip()}"
    return Splice(condition.start_byte, editor.end(node), swapped)


def _as_guard(editor: Editor, node: Node) -> Splice | None:
    """Turn an `else` that only leaves into a guard clause."""
    swap = _inverted(editor, node) if len(editor.statements(field(node, "alternative"))) == 1 else None
    swapped = editor.after(swap) if swap else None
    if not swapped:
        return None
    for twin in swapped.ifs(range(first_row(node), first_row(node) + 1)):
        if twin.start_byte == node.start_byte and (drop := _without_else(swapped, twin)):
            return Splice(node.start_byte, editor.end(node), swapped.between(node.start_byte, drop.start) + drop.text)
    return None


def _starting_at(editor: Editor, rows: range) -> list[Node]:
    return [node for node in editor.ifs(rows) if first_row(node) == rows.start]


def _merge(editor: Editor, rows: range) -> list[Splice | None]:
    return [_merged(editor, node) for node in _starting_at(editor, rows)]


def _guard_first(editor: Editor, rows: range) -> list[Splice | None]:
    return [_as_guard(editor, node) for node in _starting_at(editor, rows)]


def _drop_else(editor: Editor, rows: range) -> Iterator[Splice | None]:
    for node in editor.ifs(rows):
        if (otherwise := field(node, "alternative")) and first_row(otherwise) == rows.start:
            yield _without_else(editor, node)


def _join_else(editor: Editor, rows: range) -> Iterator[Splice | None]:
    for node in editor.ifs(rows):
        for otherwise in node.children_by_field_name("alternative")[-1:]:
            if (inner := editor.only_if(otherwise)) and first_row(inner) == rows.start:
                yield _as_else_if(editor, node)


def flatten(editor: Editor, rows: range) -> Iterator[Splice | None]:
    """Offer each rewrite that takes a level of nesting out of these rows."""
    for node in reversed(list(editor.ifs(rows))):
        yield _merged(editor, node)
        otherwise = field(node, "alternative")
        if otherwise and _nests(editor, otherwise):
            yield _without_else(editor, node) or _as_else_if(editor, node)
        elif otherwise and _nests(editor, field(node, "consequence") or otherwise):
            yield _as_guard(editor, node)


def _nests(editor: Editor, branch: Node) -> bool:
    return any(editor.syntax.role(inner) in ("if", "loop", "switch", "catch") for inner in descendants(branch))


NESTED_CONDITION = Rule(
    id="nested-condition",
    criterion="simplicity",
    title="An `if` holds only another `if`",
    problem="An `if` in {subject} holds nothing but another `if`.",
    fix="Join the two conditions with a logical and.",
    why="The second level suggests that something happens between the two tests, and nothing does.",
    example=Example(
        "def ship(order):\n    if order.paid:\n        if order.packed:\n            order.send()\n",
        "def ship(order):\n    if order.paid and order.packed:\n        order.send()\n",
    ),
    find=_nested_condition,
    rewrite=_merge,
    needs="if",
    style=True,
)

NEEDLESS_ELSE = Rule(
    id="needless-else",
    criterion="simplicity",
    title="Work sits in an `else` after a branch that leaves",
    problem="An `else` in {subject} follows a branch that always leaves.",
    fix="Drop the `else` and move its body out one level.",
    why="Once the special case has left, the main path reads best unindented.",
    example=Example(
        "def ship(order):\n    if not order.paid:\n        return\n    else:\n        order.send()\n",
        "def ship(order):\n    if not order.paid:\n        return\n    order.send()\n",
    ),
    find=_needless_else,
    rewrite=_drop_else,
    needs="if",
    style=True,
)

EVEN_ELSE = Rule(
    id="even-else",
    criterion="simplicity",
    title="An `else` follows one of two like branches that leaves",
    problem="An `else` in {subject} follows a branch that always leaves.",
    fix="Drop the `else` and move its body out one level.",
    why="The `else` adds nothing, though some like the symmetry of two like branches.",
    example=Example(
        "def fee(order):\n    if order.express:\n        return FAST\n    else:\n        return SLOW\n",
        "def fee(order):\n    if order.express:\n        return FAST\n    return SLOW\n",
    ),
    find=_even_else,
    rewrite=_drop_else,
    needs="if",
    weight=0,
    haste=1,
    is_linted=True,
)

LATE_GUARD = Rule(
    id="late-guard",
    criterion="readability",
    title="The special case comes last",
    problem="The real work of {subject} is nested under an `if` whose `else` only leaves.",
    fix="Invert the condition and leave first, as a guard clause.",
    why="The reader carries the condition through all of the work before learning what happens when it fails.",
    example=Example(
        "def pack(order):\n    if order.paid:\n        for line in order.lines:\n            pick(line)\n"
        "    else:\n        raise Unpaid(order)\n",
        "def pack(order):\n    if not order.paid:\n        raise Unpaid(order)\n"
        "    for line in order.lines:\n        pick(line)\n",
    ),
    find=_late_guard,
    rewrite=_guard_first,
    needs="if",
    weight=0.5,
    haste=1,
)

LONELY_IF = Rule(
    id="lonely-if",
    criterion="simplicity",
    title="An `else` holds only an `if`",
    problem="An `else` in {subject} holds nothing but an `if`.",
    fix="Make it an else-if of the chain above.",
    why="The cases are alternatives to one another, and a chain shows that where nesting hides it.",
    example=Example(
        "def ship(order):\n    if order.express:\n        fly(order)\n    else:\n        if order.heavy:\n"
        "            drive(order)\n",
        "def ship(order):\n    if order.express:\n        fly(order)\n    elif order.heavy:\n        drive(order)\n",
    ),
    find=_lonely_if,
    rewrite=_join_else,
    needs="if",
    weight=0,
    haste=1,
    is_linted=True,
)
