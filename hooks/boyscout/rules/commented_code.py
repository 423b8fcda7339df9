"""Code that is commented out.

Formulas, notes and examples often parse, so that proves nothing. It takes marks that only a program has, or the same
text as code in the earlier version. Only the latter lets a comment be deleted.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rewriting, Rule, Site
from boyscout.rules.comments import Line, Remark, remarks_in
from boyscout.syntax.nodes import first_row, last_row, text
from boyscout.syntax.reading import Reading
from boyscout.syntax.splices import Splice
from boyscout.values import Source, Unjudgeable, squeeze

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading
    from boyscout.syntax.editing import Editor

_KEYWORDS = word_set(
    """if elif else elsif for foreach while in not and or is return new const let var val final static public private
    await async def func fn fun function import from as with try except catch finally raise throw case switch unless
    do end mut range defer go yield lambda class void int None null nil True False true false puts echo assert
    protected internal unsigned struct pub auto using of pass break continue export typeof"""
)
_STRING = r"\"[^\"]*\"|'[^']*'|`[^`]*\$\{[^`]*`"
_OPENER = r"(?:if|elif|for|while|with|(?:async )?def|class|except|func|fn|function|fun) "
_NAME = r"[$@*]?[A-Za-z_][\w.$>\[\]'-]*(?:::\w+)*"
_ASSIGNS = rf"(?:{_NAME}, )*{_NAME}(?:: [\w\[\]<>]+)? (?:[-+*|]?=|:=) "
_MATHEMATICS = r"(?:sqrt|a?sin|a?cos|a?tan|log\d*|ln|exp|max|min|abs|floor|ceil|round|pow|sum|len|mod|gcd|mean)\("
_CALL = rf"(?:\w\.[A-Za-z_]\w+|(?<![\w.])(?!{_MATHEMATICS})[A-Za-z][a-z_]\w+!?)\("
# Each is a line that notes and formulas do not have.
_SURE_LINES = (
    r"(?:const|let|var|val|final|auto) (?:mut )?[\w{\[].* = .*",
    rf"(?:[\w<>\[\]*]+ )?{_ASSIGNS}.*(?:{_CALL}|''.*;$).*",
    rf"(?=.*\w\w\w.* = )(?:[\w<>\[\]*]+ )?{_ASSIGNS}.*;",
    r"(?:self\.|this\.|\$this->|@)\w+ (?:[-+|]?=) \S.*",
    rf"(?:return|raise|throw|await|defer|yield|assert) .*(?:{_CALL}|;$).*",
    r"(?:\w*[a-z]\w*(?:\.|->|::))*(?:print\w*!?|console\.\w+|[A-Za-z_]\w+(?=\(''|\(f''))\(.*\);?",
    r"(?:[$@]?\w+(?:\.|->|::))+\w+\(.*\);|[a-z]\w+!?\(.*\);|puts ''|[\w:]+ << .*;",
    r"from [\w.]+ import [\w, *]+|import .* from '';?",
)
_SURE_IN_A_FUNCTION = r"(?:[$@]?[a-z]\w*(?:\.|->))+\w+\(.*\)|[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+\(.*\)"
_NOTATION = r"[^\x00-\x7f]|\.\.\.[ )]|\w\^\w| [-=]> \S+$|<\w+>\W*$|`"
_INTRODUCES_AN_EXAMPLE = r"(?i):\s*$|\b(?:examples?|e\.g\.|usage|like|such as|equivalent|uncomment|instead of|same as)"
_CALLS_IT_OLD = r"(?i)\W*(?:old|previous|original|was|before|legacy|disabled|keep)\b(?: \S+){0,10}\s*"
# Tools read these: a script's metadata, Flow's types, a generator's markers, an example's output, an encoding.
_READ_BY_TOOLS = r"(?m)\A\s*::|^\s*(?:///|\[\[\[|\]\]\]|go:|#include|#cgo|(?:Unordered o|O)utput:)|coding[:=]"
_CHANGES_THE_NEXT_LINE = r"(?m)\\$|\\u000[aAdD]|\?>|\r"
_LINE_MARK = r"^\s*(?:#+|//+|/\*+|\*(?= ))|\*/\s*$"


def _commented_code(code: Reading, file: FileReading) -> Iterator[Match]:
    for remark in _plain_remarks(code):
        if dead := _dead_code(remark.prose, bool(code.span.function) and code.rows[remark.lines[0].row] > 0):
            yield Match(dead[0].row, dead[-1].row, size=len(dead))


def _plain_remarks(code: Reading) -> Iterator[Remark]:
    """Yield the comments that are neither documentation, nor beside code, nor for a tool."""
    is_cgo_preamble = not code.span.function and code.language.foreign_import in code.vocabulary
    for remark in code.once(remarks_in):
        if remark.is_documentation or remark.is_trailing or is_cgo_preamble:
            continue
        if not re.search(_READ_BY_TOOLS, "\n".join(line.text for line in remark.lines)):
            yield remark


def _dead_code(lines: list[Line], in_function: bool) -> list[Line]:
    """Return the longest run of code in a comment, unless the prose around it makes it an example."""
    written = [line for line in lines if line.text.strip()]
    runs = [list(run) for is_code, run in groupby(written, lambda line: _may_be_code(line.text)) if is_code]
    code = max(runs, key=len, default=[])
    if not _is_surely_code([_bare(line.text) for line in code], in_function):
        return []
    prose = [line.text for line in written if not _may_be_code(line.text)]
    if not prose or re.fullmatch(_CALLS_IT_OLD, " ".join(prose)):
        return code
    is_example = code[0].text.startswith(("  ", "\t")) or any(re.search(_INTRODUCES_AN_EXAMPLE, each) for each in prose)
    return [] if is_example or len(code) <= len(prose) else code


def _bare(line: str) -> str:
    """Empty a line's strings, and drop any comment at its end."""
    return re.split(r" (?:#|//) ", re.sub(_STRING, "''", line))[0].rstrip()


def _may_be_code(line: str) -> bool:
    bare = _bare(line).strip()
    if re.search(_NOTATION, bare) or bare.endswith((".", "?")) or re.match(r"[A-Z]{3,}\b[(:]", bare):
        return False
    # Code has two names in a row only where the first is a type.
    pairs = re.findall(r"\b(?=([a-z]\w*),? ([a-z]+) ([a-z]\w*))", bare.lower() if bare[-1:] not in ";{" else "")
    if any(_KEYWORDS.isdisjoint(words) for words in pairs) or re.match(r"[A-Z][a-z]+ [a-z]+ \w", bare):
        return False
    return bool(re.search(r"[=(){}\[\];]|^\S+,$", bare)) or bare.partition(" ")[0].rstrip(":") in _KEYWORDS


def _is_surely_code(lines: list[str], in_function: bool) -> bool:
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        statement = line.strip()
        if any(re.fullmatch(pattern, statement) for pattern in _SURE_LINES):
            return True
        if in_function and re.fullmatch(_SURE_IN_A_FUNCTION, statement) and not re.search(r"\w \w", statement):
            return True
        is_deeper = len(following) - len(following.lstrip()) > len(line) - len(line.lstrip())
        if is_deeper and re.fullmatch(_OPENER + r".*[:{]", statement):
            return True
        if re.match(_ASSIGNS, statement) and following.strip().startswith("return "):
            return True
    return False


def _switched_off(change: Rewriting) -> Iterator[tuple[Site, Match]]:
    """Find the comments that were code before the change, whatever they look like."""
    for old, new in change.edited.items():
        gone = {squeeze(line) for line in old.text.split("\n")} - {squeeze(line) for line in new.text.split("\n")}
        if gone.isdisjoint(_uncommented(line) for line in new.text.split("\n")):
            continue
        gone &= set(_code_lines(old.outline.source))
        file = new.file.reading
        known = {match.line for match in _commented_code(file.units[new.unit], file)}
        for remark in _plain_remarks(file.units[new.unit]):
            rows = [line.row for line in remark.lines if re.search(r"\w", line.text) and squeeze(line.text) in gone]
            if rows and known.isdisjoint(line.row for line in remark.lines):
                yield new, Match(rows[0], rows[-1], size=len(rows))


def _uncommented(line: str) -> str:
    return squeeze(re.sub(_LINE_MARK, "", line))


def _code_lines(source: Source) -> list[str]:
    """Return the lines on which a token of code starts, without their white space."""
    from boyscout.syntax.parse import parsed

    try:
        tree, syntax = parsed(source)
    except Unjudgeable:
        return []
    rows, waiting = set(), [tree.root_node]
    while waiting:
        node = waiting.pop()
        if node.child_count and syntax.role(node) not in ("comment", "string"):
            waiting += node.children
        elif syntax.role(node) != "comment":
            rows.add(first_row(node))
    return [squeeze(source.lines[row]) for row in rows]


def _delete(editor: Editor, rows: range) -> Iterator[Splice]:
    """Delete comments of which git holds every line as code. Nothing that the author wrote is then lost."""
    comments = editor.comments(editor.root)
    doomed = [node for node in comments if first_row(node) < rows.stop and last_row(node) >= rows.start]
    if not doomed or not editor.earlier or not all(map(editor.stands_alone, doomed)):
        return
    start = doomed[0].start_byte - len(editor.lead(doomed[0]).encode())
    end = (editor.data + b"\n").index(b"\n", editor.end(doomed[-1])) + 1
    lines = editor.between(start, end)
    if squeeze(lines) != squeeze("".join(map(text, doomed))) or re.search(_CHANGES_THE_NEXT_LINE, lines):
        return
    if {"", *_code_lines(editor.earlier)}.issuperset(map(_uncommented, lines.split("\n"))):
        leaves_two_gaps = editor.data[:start].endswith(b"\n\n") and editor.data.startswith(b"\n", end)
        yield Splice(start, end + leaves_two_gaps, "")


COMMENTED_CODE = Rule(
    id="commented-code",
    criterion="documentation",
    title="Code is commented out",
    problem="Code is commented out in {subject}.",
    fix="Delete it: version control remembers it.",
    why="""Nobody knows whether it is still needed, so nobody removes it, and it drifts away from the code around it.
        A comment counts only if it has the marks of a program, or was code before the change.""",
    example=Example(
        "def is_free(order):\n    # total = sum(order.prices)\n    # return total > 50\n"
        "    return order.total > FREE_FROM\n",
        "def is_free(order):\n    return order.total > FREE_FROM\n",
    ),
    find=_commented_code,
    compare=_switched_off,
    rewrite=_delete,
    needs="comment",
    in_tests=True,
)
