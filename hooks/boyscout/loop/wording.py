"""Guards on comments: those that say something stay, and none stands in for code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from boyscout.loop.values import Rejected
from boyscout.scope.parse import comments
from boyscout.scope.values import Outline
from boyscout.values import Issue

_PLACEHOLDER = re.compile(
    r"""(?imx)
    (?:\#|//|/\*|<!--) .* \b(?: rest\ of\ (?:the\ )?\w+ | (?:existing|original|previous|remaining)\ (?:code|logic|implementation)
                           | unchanged | as\ before | omitted | todo )\b
    | (?:\#|//|/\*) \s* \.\.\.
    | \b(?: NotImplementedError | NotImplementedException | todo! | unimplemented! | ⋮ )
    | ^\s* ⋮
    """
)
_GIVES_A_REASON = re.compile(
    r"(?i)\b(because|since|so that|otherwise|avoid|prevent|workaround|must|never|cannot|can't|don't|do not|why|due to)"
)
_SHARE_KEPT = 0.6
_STEM = 5


def _words(text: str) -> set[str]:
    """Stems of the longer words, with identifiers taken apart."""
    return {word.lower().rstrip("s")[:_STEM] for word in re.findall(r"[A-Z]?[a-z]{4,}|[A-Z]{4,}|[^\W\x00-\x7f]+", text)}


def no_placeholders(before: Iterable[Outline], after: Iterable[Outline]) -> None:
    old, new = ([found for o in side for found in _PLACEHOLDER.findall(o.source.text)] for side in (before, after))
    if len(new) > len(old):
        added = next((text for text in new if text not in old), new[-1])
        raise Rejected(f"it puts a placeholder in place of code: {added.strip()}")


def comments_kept(before: Iterable[Outline], after: Sequence[Outline], items: Sequence[Issue]) -> None:
    """A comment may be reworded, and one that only labels code may become a name. The checklist may doom others."""
    in_comments = _words(
        " ".join(text for outline in after if outline.language for _, text in comments(outline.source))
    )
    anywhere = _words(" ".join(outline.source.text for outline in after))
    for outline in (outline for outline in before if outline.language):
        for line, text in comments(outline.source):
            gives_reason = bool(_GIVES_A_REASON.search(text))
            said = _words(text)
            kept = said & (in_comments if gives_reason else anywhere)
            if len(kept) < _SHARE_KEPT * len(said) and not _is_doomed(outline, line, text, items):
                raise Rejected(f"it drops the comment at {outline.path}:{line}: {text.strip().splitlines()[0]}")


def _is_doomed(outline: Outline, line: int, text: str, items: Iterable[Issue]) -> bool:
    unit = outline.unit_at(line)
    lines = range(line, line + text.count("\n") + 1)
    for item in (item for item in items if item.path == outline.path):
        about_comments = (
            item.criterion == "documentation" or item.check == "commented-code" or "comment" in item.problem
        )
        quoted = item.line <= lines[-1] and line <= item.line + item.quote.count("\n")
        nearby = unit is not None and unit.name == item.unit and not _GIVES_A_REASON.search(text)
        if about_comments and (quoted or nearby):
            return True
    return False
