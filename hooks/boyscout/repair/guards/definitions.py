"""Guards on what a file offers to others, whose callers no test in this repository may know."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tree_sitter import Node

from boyscout.languages import Language, language_of
from boyscout.repair.guards.code import code_of
from boyscout.repair.sandbox.scratch import Scratch
from boyscout.repair.task import Rejected, Task
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.nodes import Syntax, descendants, parameter_list, text
from boyscout.syntax.outline import Outline, Unit
from boyscout.syntax.parse import function_nodes, parsed
from boyscout.syntax.splices import Splice, spliced
from boyscout.syntax.test_files import has_test_path
from boyscout.syntax.tokens import walk
from boyscout.values import Source

_DEFINITIONS = ("function", "class")
_FILLERS = ("pass", "...")


def kept(before: Sequence[Outline], after: Sequence[Outline], scratch: Scratch, task: Task) -> None:
    """Only a definition that is private or unsettled, and that nothing mentions any more, may go."""
    unsettled = task.unsettled
    _callers_in_scope(changed_names(before, after), scratch, task)
    defined = {unit.name for outline in after for unit in outline.units}
    by_path = {outline.path: outline for outline in after}
    for outline in before:
        for unit in outline.units:
            vanished = unit.kind in _DEFINITIONS and unit.name not in defined
            if vanished and not _may_go(outline, unit, scratch, by_path, unsettled):
                raise Rejected(f"it removes or renames {unit.name} in {outline.path}")
        if outline.language:
            _constants_kept(outline, by_path[outline.path], unsettled)
            _bodies_kept(outline, by_path[outline.path])
            _nothing_redefined(outline, by_path[outline.path])
            _signatures_kept(outline, by_path[outline.path], task)
            _defaults_kept(outline, by_path[outline.path], task)


def changed_names(before: Sequence[Outline], after: Sequence[Outline]) -> set[str]:
    """Return the names of the definitions that went, and of the functions whose calls have to change."""
    defined = {unit.name for outline in after for unit in outline.units}
    by_path = {outline.path: outline for outline in after}
    names: set[str] = set()
    constants: set[str] = set()
    for outline in before:
        if outline.language:
            constants |= _constants(outline)
            changed = [unit for unit in outline.units if unit.kind in _DEFINITIONS and unit.name not in defined]
            changed += _with_other_parameters(outline, by_path[outline.path], {}) if outline.path in by_path else []
            names.update(_called_name(outline, unit) for unit in changed)
    for outline in after:
        constants -= {name for code in code_of(outline) for name in code.defines}
    return names | constants


def _constants(outline: Outline) -> set[str]:
    blocks = [code for code in code_of(outline) if code.unit.kind == "block" and "=" in code.tokens]
    return {name for code in blocks for name in code.defines}


def _language(outline: Outline) -> Language:
    return parsed(outline.source)[1].language


def _called_name(outline: Outline, unit: Unit) -> str:
    owner, _, name = unit.name.rpartition(".")
    return owner.rpartition(".")[2] if name in _language(outline).constructors else name


def _callers_in_scope(changed: set[str], scratch: Scratch, task: Task) -> None:
    in_scope = {excerpt.path for excerpt in task.view}
    unsettled = {name.rpartition(".")[2] for name in (*task.unsettled, *task.loose_parameters)}
    for name in sorted(changed & unsettled):
        if others := [path for path in scratch.mentioning(name) if language_of(path) and path not in in_scope]:
            raise Rejected(f"it changes the name or the parameters of {name}, which {others[0]} may use")


def without_changed_calls(before: Sequence[Outline], after: Sequence[Outline]) -> tuple[list[Source], list[Source]]:
    """Return both sides with a blank for each call that had to change, so that what tests expect can be compared.

    Such a call may lose or rearrange its values, but a new value could hide a change of behaviour.
    """
    names = changed_names(before, after)
    if names:
        known = {unit.short_name for outline in before for unit in outline.units}
        code = [outline for outline in after if not has_test_path(outline.path)]
        names |= {unit.short_name for outline in code for unit in outline.units if unit.kind in _DEFINITIONS} - known
    old_values: set[str] = set()
    new_values: set[str] = set()
    old = [_blanked(outline, names, old_values) for outline in before]
    new = [_blanked(outline, names, new_values) for outline in after]
    if invented := new_values - old_values:
        raise Rejected(f"it makes a test pass another value than before: {min(invented)}")
    return old, new


def _blanked(outline: Outline, names: set[str], values: set[str]) -> Source:
    if not (names and outline.language and (outline.is_test or has_test_path(outline.path))):
        return outline.source
    tree, syntax = parsed(outline.source)
    blanks: list[Splice] = []
    for node in descendants(tree.root_node):
        if syntax.role(node) == "class":
            # Its bases look like the arguments of a call.
            continue
        arguments = next((child for child in node.children if syntax.role(child) == "arguments"), None)
        callee = re.search(r"\w+$", text(arguments.prev_sibling)) if arguments else None
        if arguments and callee and callee[0] in names and not (blanks and node.start_byte < blanks[-1].end):
            start = arguments.start_byte - len(callee[0].encode())
            blanks.append(Splice(start, node.end_byte, "call(" + "\n" * text(arguments).count("\n") + ")"))
            values.update(_literals(arguments, syntax))
    return Source(outline.path, spliced(outline.source.text.encode(), blanks))


def _literals(top: Node, syntax: Syntax) -> Iterator[str]:
    for leaf in walk([top], syntax)[0]:
        if syntax.role(leaf) == "string" or re.fullmatch(r"\d.*|[tT]rue|[fF]alse", text(leaf)):
            yield text(leaf).strip("\"'")


def _is_free(outline: Outline, unit: Unit, unsettled: Sequence[str]) -> bool:
    return unit.name in unsettled or _is_private(outline, unit)


def _is_private(outline: Outline, unit: Unit) -> bool:
    naming_line = outline.source.lines[Excerpt(outline, (unit,)).naming_line(unit) - 1]
    pattern = _language(outline).local_definition if outline.language else Language.local_definition
    return re.search(pattern, naming_line) is not None


def _may_go(
    outline: Outline, unit: Unit, scratch: Scratch, after: Mapping[str, Outline], unsettled: Sequence[str]
) -> bool:
    owner, _, name = unit.name.rpartition(".")
    if outline.language and name in _language(outline).constructors:
        # Nobody calls it by that name, and a class can do without one.
        return any(other.name == owner and _is_private(outline, other) for other in outline.units)
    if not _is_free(outline, unit, unsettled) or (outline.is_test and "test" in outline.text_of(unit).lower()):
        return False
    still_defined = any(other.short_name == name for o in after.values() for other in o.units)
    mentioned = any(re.search(rf"\b{re.escape(name)}\b", other.source.text) for other in after.values())
    return (still_defined or not mentioned) and set(scratch.mentioning(name)) <= after.keys()


def _constants_kept(before: Outline, after: Outline, unsettled: Sequence[str]) -> None:
    names = {name for code in code_of(after) for name in code.names}.union(unsettled)
    for code in code_of(before) if not before.is_test else ():
        name = code.defines[0] if code.unit.kind == "block" and code.defines and "=" in code.tokens else ""
        is_offered = name[:1].isupper() or code.tokens[:1] in (("export",), ("pub",), ("public",))
        if name and name not in names and is_offered and not _is_private(before, code.unit):
            raise Rejected(f"it removes or renames {name} in {before.path}")


def _bodies_kept(before: Outline, after: Outline) -> None:
    if emptied := (_empty_functions(after) - _empty_functions(before)) & {unit.name for unit in before.units}:
        raise Rejected(f"it empties {min(emptied)} in {before.path}")


def _empty_functions(outline: Outline) -> set[str]:
    syntax = parsed(outline.source)[1]
    bodies = {unit.name: syntax.statements(syntax.body(node)) for unit, node in function_nodes(outline.source).items()}
    return {
        name for name, body in bodies.items() if all(text(each) in _FILLERS or _is_docstring(each) for each in body)
    }


def _is_docstring(statement: Node) -> bool:
    return statement.type == "string" and text(statement).startswith(('"""', "'''"))


def _nothing_redefined(before: Outline, after: Outline) -> None:
    old, new = map(_bindings, (before, after))
    twice = [name for owner, name in new - old if (owner, name) in old and name.isidentifier()]
    if twice and _language(before).last_definition_wins:
        raise Rejected(f"it defines {twice[0]} again in {before.path}")


def _bindings(outline: Outline) -> Counter[tuple[str, str]]:
    """How often each class, or the top level, binds each name."""
    codes = (code for code in code_of(outline) if code.unit.kind != "class")
    return Counter((_owner(code.unit), name) for code in codes for name in code.defines[-1:])


def _owner(unit: Unit) -> str:
    if unit.kind == "function":
        return unit.name.rpartition(".")[0]
    return "" if unit.name.startswith("(") else unit.name


def loose_parameters(earlier: Outline, outline: Outline) -> dict[str, tuple[str, ...]]:
    """Return the parameters that a change added to older functions, or that it left them with no use for."""
    used_before = {unit.name: _uses(node) for unit, node in function_nodes(earlier.source).items()}
    found = {}
    for unit, function in function_nodes(outline.source).items():
        if (old := used_before.get(unit.name)) is not None:
            loose = [
                name for name, is_used in _uses(function).items() if name not in old or (old[name] and not is_used)
            ]
            found[unit.name] = tuple(loose)
    return {name: loose for name, loose in found.items() if loose}


def _uses(function: Node) -> dict[str, bool]:
    """Return each parameter, and whether the function mentions it again."""
    mentions = Counter(text(node) for node in descendants(function) if not node.child_count)
    return {name: mentions[name] > 1 for name in _names(_parameters(function))}


def _signatures_kept(before: Outline, after: Outline, task: Task) -> None:
    for unit in _with_other_parameters(before, after, task.loose_parameters):
        if not (before.is_test or _is_free(before, unit, task.unsettled)):
            raise Rejected(f"it changes the parameters of {unit.name} in {before.path}, which is public")


def _defaults_kept(before: Outline, after: Outline, task: Task) -> None:
    """Tests that always pass a value never use its default, and no probe shows that."""
    earlier, later = _defaults(before), _defaults(after)
    faulted = set(re.findall(r"\w+", " ".join(item.problem for item in task.items)))
    for (function, name), values in earlier.items():
        for new in later.get((function, name), values) - values:
            is_free = function in task.unsettled and not new
            if not (is_free or name in faulted or any(_stands_for(new, old, after) for old in values)):
                raise Rejected(f"it changes the default of `{name}` in {function} in {before.path}")


def _defaults(outline: Outline) -> dict[tuple[str, str], set[str]]:
    """Return each parameter's default, or "" for none. Overloads share a name, so there may be several."""
    found: dict[tuple[str, str], set[str]] = defaultdict(set)
    for unit, function in function_nodes(outline.source).items():
        for parameter in _parameters(function):
            values = [child.next_sibling for child in parameter.children if child.type == "="]
            found[unit.name, _names([parameter])[0]].add(_compact(text(values[0])) if values else "")
    return found


def _stands_for(new: str, old: str, outline: Outline) -> bool:
    """A parameter may gain a default, and a constant may take the place of one."""
    constant = re.escape(new.rpartition(".")[2])
    definition = rf"{constant}(?::[^=]+)?={re.escape(old)}(?![\d.])"
    return not old or bool(new and re.search(definition, _compact(outline.source.text)))


def _compact(code: str) -> str:
    return "".join(code.split()).replace("'", '"')


def _with_other_parameters(before: Outline, after: Outline, loose: Mapping[str, Sequence[str]]) -> list[Unit]:
    by_name, later = _language(before).calls_by_name, function_nodes(after.source)
    changed = []
    for unit, function in function_nodes(before.source).items():
        heirs = [_parameters(node) for other, node in later.items() if other.name == unit.name]
        dropped = set(loose.get(unit.name, ())).difference(*map(_names, heirs))
        needed = [parameter for parameter in _parameters(function) if _names([parameter])[0] not in dropped]
        if heirs and not any(_serves(needed, heir, by_name) for heir in heirs):
            changed.append(unit)
    return changed


def _parameters(function: Node) -> list[Node]:
    listed = parameter_list(function)
    parts = [part for part in listed.named_children if not part.is_extra] if listed else []
    # Go lets parameters share a type.
    return [each for part in parts for each in [part] * max(1, len(part.children_by_field_name("name")))]


def _serves(old: list[Node], new: list[Node], by_name: bool) -> bool:
    """Whether every call that the old parameters took is still good."""
    are_optional = all("=" in text(each) or text(each) == "*" for each in new[len(old) :])
    return len(new) >= len(old) and are_optional and (not by_name or _names(old) == _names(new[: len(old)]))


def _names(parameters: Iterable[Node]) -> list[str]:
    named = (each.child_by_field_name("name") or each for each in parameters)
    return [
        next((text(node) for node in descendants(each) if node.type in ("identifier", "name")), "") for each in named
    ]
