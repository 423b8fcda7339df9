"""Guards on comments: those that a tool reads or that say something stay, and none stands in for code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from tree_sitter import Node

from boyscout.repair.task import Rejected
from boyscout.syntax import nodes
from boyscout.syntax.assertions import mutings
from boyscout.syntax.outline import Outline
from boyscout.syntax.parse import comments, parsed
from boyscout.syntax.tokens import walk
from boyscout.values import Issue, Source, squeeze

_STANDS_FOR_CODE = re.compile(
    r"""(?imx)
    \b(?: rest\ of\ (?:the\ |this\ )?(?:code|function|method|class|file|body|logic|implementation) | todo
        | (?:existing|original|previous|remaining|other)\ (?:code|logic|implementation|methods|functions) )\b
    | ^\W* (?:\w+\ ){0,2}? (?:(?:is|are|stays?|remains?)\ )? (?:unchanged|as\ before|omitted|goes\ here) \W*$
    | ^[\#/*\s]* (?:\.\.\.|…) (?:\W*\b\w+\b){0,3} \W*$
    """
)
_IS_A_STUB = re.compile(r"(?m)\bNotImplemented(?:Error|Exception)\b|\b(?:todo|unimplemented)!|^\s*⋮")
_GIVES_A_REASON = re.compile(
    r"(?i)\b(because|since|so that|otherwise|avoid|prevent|workaround|must|never|cannot|can't|don't|do not|why|due to)"
)
# In any language: an interpreter, an editor's or a formatter's mode, a licence, or the edge of a generated part.
_DIRECTIVE = re.compile(
    r"""(?x) ^\#! | -\*-.*-\*- | ^\W*(?:vim?|coding|language)[:=] | \bSPDX-[\w-]+: | \[\[\[ | \]\]\] | @generated
    | ^\W*(?:clang-format\ |fmt:\ ?|@formatter:|spotless:|yapf:\ ?)(?:on|off|enable|disable)\b
    | ^\W*(?:\[?(?:BEGIN|START|END)\b|(?i:(?:end)?region)\b(?!\ [a-z]))"""
)
_WORD = r"[A-Z]?[a-z]{4,}|[A-Z]{3,}|\d{3,}|[^\W\x00-\x7f]+"
_SHARE_KEPT = 0.6
_STEM = 5


def _words(text: str) -> set[str]:
    """Stems of the longer words, with identifiers taken apart."""
    return {word.lower().rstrip("s")[:_STEM] for word in re.findall(_WORD, text)}


def _comments(outline: Outline) -> list[tuple[int, str]]:
    return comments(outline.source) if outline.language else []


def directives(outline: Outline) -> list[Node]:
    """Return the comments that a compiler or another tool reads."""
    if not outline.language:
        return []
    tree, syntax = parsed(outline.source)
    own = re.compile(re.sub(r"\n\s*", "", syntax.language.directives) or "(?!)")
    found: list[Node] = []
    for run in _runs(walk([tree.root_node], syntax)[1]["comment"]):
        marked = [
            comment for comment in run if own.search(nodes.text(comment)) or _DIRECTIVE.search(nodes.text(comment))
        ]
        is_block = syntax.language.directive_blocks and re.search(
            syntax.language.directive_blocks, _with_next_line(run, outline)
        )
        found += run if is_block else marked
    return found


def _runs(found: Iterable[Node]) -> list[list[Node]]:
    """Group the comments that stand on lines in a row."""
    runs: list[list[Node]] = []
    for comment in found:
        if not runs or nodes.first_row(comment) > nodes.last_row(runs[-1][-1]) + 1:
            runs.append([])
        runs[-1].append(comment)
    return runs


def _with_next_line(run: Sequence[Node], outline: Outline) -> str:
    return outline.source.excerpt(nodes.first_row(run[0]) + 1, nodes.last_row(run[-1]) + 2)


def directives_kept(before: Iterable[Outline], after: Iterable[Outline], faulted: set[str]) -> None:
    """No test can be trusted to notice these, so a refactor leaves them alone. `faulted` are suppressions to remove."""
    old, new = _directive_texts(before), _directive_texts(after)
    for form in sorted(old.keys() - new.keys()):
        if faulted.isdisjoint(mutings(Source("", old[form].encode()))):
            raise Rejected(f"it changes or removes a comment that a tool reads: {old[form]}")
    for form in sorted(new.keys() - old.keys()):
        raise Rejected(f"it adds a comment that a tool reads: {new[form]}")


def _directive_texts(outlines: Iterable[Outline]) -> dict[str, str]:
    texts = [nodes.text(comment).strip() for outline in outlines for comment in directives(outline)]
    return {" ".join(text.split()): text.partition("\n")[0] for text in texts}


def no_placeholders(before: Iterable[Outline], after: Iterable[Outline]) -> None:
    old, new = ([found for outline in side for found in _placeholders(outline)] for side in (before, after))
    if len(new) > len(old):
        added = next((text for text in new if text not in old), new[-1])
        raise Rejected(f"it puts a placeholder in place of code: {added.strip()}")


def _placeholders(outline: Outline) -> list[str]:
    text = outline.source.text
    remarks = [each for _, each in _comments(outline)] if outline.language else re.findall(r"(?:#|//|<!--) .*", text)
    lines = (line for remark in remarks if not remark.endswith(("'", '"')) for line in remark.split("\n"))
    return [*filter(_STANDS_FOR_CODE.search, lines), *_IS_A_STUB.findall(text)]


def comments_kept(before: Iterable[Outline], after: Sequence[Outline], items: Sequence[Issue]) -> None:
    """A comment may be reworded, and one that only labels code may become a name. The checklist may doom others."""
    in_comments = _words(" ".join(text for outline in after for _, text in _comments(outline)))
    anywhere = _words(" ".join(outline.source.text for outline in after))
    defined = {unit.name for outline in after for unit in outline.units}
    for outline in before:
        faults = [item for item in items if item.path == outline.path and _is_about_a_comment(item)]
        for line, text in _comments(outline):
            said, pool = _words(text), in_comments if _GIVES_A_REASON.search(text) else anywhere
            if len(said & pool) < _SHARE_KEPT * len(said) and not _may_go(outline, line, text, faults, defined):
                raise Rejected(f"it drops the comment at {outline.path}:{line}: {text.strip().splitlines()[0]}")


def _may_go(outline: Outline, line: int, text: str, faults: Sequence[Issue], defined: set[str]) -> bool:
    if any(_quotes(item, line, text if item.check else _paragraph(outline, line, text)) for item in faults):
        return True
    has_lost_its_place = outline.name_at(line) not in defined or any(_is_beside(outline, line, each) for each in faults)
    return has_lost_its_place and not _GIVES_A_REASON.search(text)


def _paragraph(outline: Outline, line: int, comment: str) -> str:
    """A line comment with those right above and below it. A model quotes only a part of what it faults."""
    lines = outline.source.lines
    if not _is_comment_line(lines[line - 1]) or "\n" in comment:
        return comment
    above = takewhile(_is_comment_line, reversed(lines[: line - 1]))
    return "\n".join([*reversed(list(above)), *takewhile(_is_comment_line, lines[line - 1 :])])


def _is_comment_line(line: str) -> bool:
    return line.lstrip().startswith(("#", "/", "*"))


def _is_about_a_comment(item: Issue) -> bool:
    is_said = item.criterion == "documentation" or item.check == "commented-code" or "comment" in item.problem
    return is_said or bool(suppressions_in(item))


def suppressions_in(item: Issue) -> set[str]:
    """Those that a model quotes, and so faults. No built-in check is about one."""
    return set() if item.check else set(mutings(Source("", item.quote.encode("utf-8", "replace"))))


def _quotes(item: Issue, line: int, comment: str) -> bool:
    """A later round's item has the lines of a draft, so its words count as well."""
    quote = squeeze(item.quote)
    if quote:
        return quote in squeeze(comment) or squeeze(comment) in quote
    return line <= item.line <= line + comment.count("\n")


def _is_beside(outline: Outline, line: int, item: Issue) -> bool:
    """A model faults a function's comments by one example; a built-in check faults one run of them."""
    if not item.check:
        return outline.name_at(line) == item.unit
    first, last = sorted((line, item.line))
    return all(map(_is_comment_line, outline.source.lines[first - 1 : last]))
