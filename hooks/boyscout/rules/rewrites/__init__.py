"""Rewrites that cannot change behaviour. Each declines where it is not sure of that."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from boyscout.rules.rewrites.dead_code import without_dead_code
from boyscout.rules.rewrites.elses import drop_else, join_else
from boyscout.rules.rewrites.inverting import invert
from boyscout.rules.rewrites.merging import merge
from boyscout.rules.rewrites.parsed_file import ParsedFile
from boyscout.syntax.nodes import ROUTINES, descendants, field, first_row, last_row
from boyscout.syntax.parse import parsed
from boyscout.syntax.splices import Splice, spliced
from boyscout.values import Issue, Source, Unjudgeable

_Rewrite = Callable[[ParsedFile, Node], Splice | None]

# In the others, operators can be overloaded, or a preprocessor can give the text another shape than its tree has.
_LANGUAGES = ("python", "javascript", "typescript", "tsx", "java", "go", "rust")
_OF_A_FUNCTION = ("deep-nesting", "complexity")
_NESTING = ("if", "loop", "switch", "catch")


def rewrite(source: Source, issues: Iterable[Issue]) -> str:
    """The text after whichever rewrites mend, or help with, the issues."""
    try:
        page = _page(source.path, source.text.encode())
    except Unjudgeable:
        return source.text
    # No rewrite moves a line above its own, so from the bottom up each issue's line is still true.
    for row, issue in sorted(((_top_row(page, issue), issue) for issue in issues), key=lambda pair: -pair[0]):
        page = _mended(page, row, issue)
    return page.data.decode()


def _page(path: str, data: bytes) -> ParsedFile:
    tree, syntax = parsed(Source(path, data))
    return ParsedFile(path, data, tree.root_node, syntax)


def _mended(page: ParsedFile, row: int, issue: Issue) -> ParsedFile:
    if issue.check == "commented-code":
        return _first_sound(page, [without_dead_code(page, issue)]) or page
    if page.language not in _LANGUAGES:
        return page
    if issue.check in _BY_CHECK:
        mend, marked = _BY_CHECK[issue.check]
        meant = (node for node in _ifs(page, page.root) if row in map(first_row, marked(page, node)[:1]))
        return _first_sound(page, (mend(page, node) for node in meant)) or page
    while issue.check in _OF_A_FUNCTION and (flatter := _first_sound(page, _flattenings(page, row))):
        page = flatter
    return page


def _guard_first(page: ParsedFile, node: Node) -> Splice | None:
    """An `else` that only leaves becomes a guard clause."""
    is_late = len(page.statements(field(node, "alternative"))) == 1
    inverted = _first_sound(page, [invert(page, node)]) if is_late else None
    twins = [each for each in _ifs(inverted, inverted.root) if each.start_byte == node.start_byte] if inverted else []
    dropped = drop_else(inverted, twins[0]) if inverted and twins else None
    if not inverted or not dropped:
        return None
    return Splice(node.start_byte, page.end(node), inverted.between(node.start_byte, dropped.start) + dropped.text)


def _first_sound(page: ParsedFile, splices: Iterable[Splice | None]) -> ParsedFile | None:
    for splice in filter(None, splices):
        try:
            result = _page(page.path, spliced(page.data, [splice]))
        except Unjudgeable:
            continue
        if result.root.has_error <= page.root.has_error:
            return result
    return None


def _ifs(page: ParsedFile, top: Node) -> list[Node]:
    return [node for node in descendants(top) if page.syntax.role(node) == "if" and not node.has_error]


def _top_row(page: ParsedFile, issue: Issue) -> int:
    """The first row that mending an issue may change."""
    row = issue.line - 1
    function = _function_at(page, row) if issue.check in _OF_A_FUNCTION else None
    return first_row(function) if function else row


def _function_at(page: ParsedFile, row: int) -> Node | None:
    functions = (node for node in descendants(page.root) if page.syntax.role(node) in ROUTINES)
    return next((node for node in functions if first_row(node) <= row <= last_row(node)), None)


def _flattenings(page: ParsedFile, row: int) -> Iterator[Splice | None]:
    function = _function_at(page, row)
    for node in reversed(_ifs(page, function)) if function else ():
        yield merge(page, node)
        otherwise = field(node, "alternative")
        if otherwise and _nests(page, otherwise):
            yield drop_else(page, node) or join_else(page, node)
        elif otherwise and _nests(page, field(node, "consequence") or otherwise):
            yield _guard_first(page, node)


def _nests(page: ParsedFile, branch: Node) -> bool:
    return any(page.syntax.role(inner) in _NESTING for inner in descendants(branch))


def _itself(_: ParsedFile, node: Node) -> list[Node]:
    return [node]


def _its_else(_: ParsedFile, node: Node) -> list[Node]:
    return node.children_by_field_name("alternative")


def _inside_its_else(page: ParsedFile, node: Node) -> list[Node]:
    return page.statements(field(node, "alternative"))


# The rewrite for each check, and the part of an `if` at which that check points.
_BY_CHECK: dict[str, tuple[_Rewrite, Callable[[ParsedFile, Node], list[Node]]]] = {
    "nested-condition": (merge, _itself),
    "late-guard": (_guard_first, _itself),
    "needless-else": (drop_else, _its_else),
    "even-else": (drop_else, _its_else),
    "lonely-if": (join_else, _inside_its_else),
}
