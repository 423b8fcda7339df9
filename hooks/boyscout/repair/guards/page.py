"""A restyled page keeps its text and controls: only how they are presented may change."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, zip_longest

from boyscout.repair.guards import is_setting
from boyscout.repair.task import Files, Rejected, Task
from boyscout.values import ALLOW_MARK, Screenshot, Source, squeeze

_STYLE_SHEETS = (".css", ".scss", ".sass", ".less", ".styl", ".pcss")
_STYLE_BLOCK = re.compile(r"(?is)<style\b[^<>]*>.*?</style>|(?:\bcss|\bstyled[.(][\w.()]*|\bstyles:\s*\[?\s*)`[^`]*`")
# A quoted value may hold a template's expressions, and those may hold quotes.
_TEMPLATE_TAG = r"\{\{[^{}]*\}\}|\{%[^%]*%\}"
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_VALUE = rf""""(?:{_TEMPLATE_TAG}|[^"{{]|\{{(?![{{%]))*"|'[^']*'|{_BRACES}|[\w-]+(?=[\s>])"""
_STYLE_ATTRIBUTE = re.compile(rf"(?<=\s)(?:class|className|style|sx)=(?:{_VALUE})")
_WRAPPER = re.compile(r"</?(?:div|span)\s*>")
_VIEWPORT = re.compile(r"""<meta\s+name=["']?viewport\b[^<>]*>""")
_STYLE_LITERAL = re.compile(r"""(?<=:)\s*(["'])(?:#[0-9a-fA-F]{3,8}|-?[\d.]+(?:px|r?em))\1""")
_HIDING = re.compile(
    r"""(?ix) \bdisplay \W{1,4} none | \bvisibility \W{1,4} (?:hidden|collapse) | \bpointer-?events \W{1,4} none
    | (?<![\w-]) (?:opacity|font-?size|(?:max-?)?(?:height|width)) \W{1,4} 0+(?:\.0+)?(?:px|r?em|%)? (?![\w.])
    | (?<![\w-]) color \W{1,4} transparent | \bscale\(0\) | -(?:\d{4,}|999)(?:px|r?em)
    | \bclip \W{1,4} rect | \binset\((?:50|100)%\)
    | (?<![:\s]) (?:["']|\s+) (?:\w+:)? (?:hidden|invisible|sr-only|d-none|visually-hidden|opacity-0) (?=["'\s])"""
)
_COMMENT = re.compile(r"(?s)/\*.*?(?:\*/|\Z)")
_BEFORE_A_SELECTOR = re.compile(r"(?i)[};`]|<style\b[^<>]*>")
_GENERATED_TEXT = re.compile(r"""(?<![\w-])content\s*:\s*(["'][^"'\n]*\w[^"'\n]*["'])""")
_RESOURCE = re.compile(r"(?i)\burl\([^()]*\)|@import\b[^;\n]*")
_QUOTED_WORDS = 6


def only_restyles(edited: Files, task: Task, committed: Mapping[str, Source]) -> None:
    for excerpt in task.view:
        before = excerpt.outline.source
        after = Source(before.path, edited.get(before.path, before.data))
        if is_setting(before.path) and after != before:
            raise Rejected(f"it edits {before.path}, which holds settings")
        if after.text.count(ALLOW_MARK) != before.text.count(ALLOW_MARK):
            raise Rejected(f"it adds or removes an allow comment in {before.path}")
        content_kept(before, after, committed.get(before.path))


def content_kept(before: Source, after: Source, committed: Source | None) -> None:
    """`committed` is the version before the author's change. Going back to its styles is always allowed."""
    if not _is_style_sheet(after):
        _same_content(before, after)
    known = [before, committed] if committed else [before]
    hides_more = _count(_HIDING, after).total() > max(_count(_HIDING, source).total() for source in known)
    if hides_more or _hidden_selectors(after).difference(*map(_hidden_selectors, known)):
        raise Rejected(f"it hides something in {after.path}, and the page must keep its text and controls")
    if all(_count(_GENERATED_TEXT, after) != _count(_GENERATED_TEXT, source) for source in known):
        raise Rejected(f"it changes the text that `content` adds in {after.path}")
    for resource in _count(_RESOURCE, after):
        if all(resource not in _count(_RESOURCE, source) for source in known):
            raise Rejected(f"it loads something new in {after.path}: {resource}")


def _is_style_sheet(source: Source) -> bool:
    return source.path.lower().endswith(_STYLE_SHEETS)


def _hidden_selectors(source: Source) -> set[str]:
    """A rule that was there already hides more once it is given another selector."""
    styles = source.text if _is_style_sheet(source) else "".join(_STYLE_BLOCK.findall(source.text))
    found: set[str] = set()
    for above, rule in pairwise(_COMMENT.sub("", styles).split("{")):
        if _HIDING.search(rule.partition("}")[0]):
            selectors = _BEFORE_A_SELECTOR.split(above)[-1]
            found.update(map(squeeze, selectors.split(",")))
    return found


def _count(pattern: re.Pattern[str], source: Source) -> Counter[str]:
    return Counter(map(squeeze, pattern.findall(source.text)))


def _same_content(before: Source, after: Source) -> None:
    old, new = _content(before), _content(after)
    for index, (one, other) in enumerate(zip_longest(old, new)):
        if one != other:
            near = " ".join(old[index : index + _QUOTED_WORDS] or new[index : index + _QUOTED_WORDS])
            raise Rejected(f"it changes more than styles in {after.path}, whose text and controls must stay: {near}")


def _content(source: Source) -> list[str]:
    """The words and signs of a template or component, without its styling."""
    text = source.text
    for styling in (_STYLE_BLOCK, _STYLE_ATTRIBUTE, _WRAPPER, _VIEWPORT, _STYLE_LITERAL):
        text = styling.sub(" ", text)
    return re.findall(r"\w+|\S", text)


def same_pages(before: Sequence[Screenshot], after: Iterable[Screenshot]) -> None:
    """Every page is still rendered, and where `render_command` saved its text, that is the same."""
    later = {screenshot.name: screenshot for screenshot in after}
    for screenshot in before:
        if screenshot.name not in later:
            raise Rejected(f"after it, `render_command` no longer saves {screenshot.name}")
        if squeeze(screenshot.text) != squeeze(later[screenshot.name].text):
            raise Rejected(f"it changes the text or the controls that {screenshot.name} shows")
