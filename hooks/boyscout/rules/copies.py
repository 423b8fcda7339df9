"""Logic that stands in two places, whatever its variables are called."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import cycle, islice, pairwise
from posixpath import dirname

from boyscout.languages import language_of
from boyscout.rules.base import Example, Limits, Match, Rewriting, Rule, Site
from boyscout.rules.inlining import HELPER_SIZE
from boyscout.rules.token_runs import GRAM, Run, Text, grown, is_call, variety
from boyscout.syntax.outline import grams, letter
from boyscout.values import Place

COPY_SIZE = Limits("copied_tokens", 32, nit=22, major=120, step=10)
PASTED_SIZE = Limits("pasted_tokens", 22)
"""The limit for a block that one change writes twice, for a whole function, and for a passage written three times."""
_STRIDE = 3
_RIVALS = 8
_LEAST_PIECE = 9
_LEAST_RUN = 13
_LONGEST_GAP = 4
_LONGEST_EDIT = 25
_GAP_COST = 10
_SMALL_GAP_COST = 4
_MOST_OF_IT = 0.85
_LARGER = 1.5
_LEAST_STATEMENTS = 4
_LEAST_WORK = 2
_LEAST_PASTED_STATEMENTS = 3
_UNUSED_CHARACTERS = range(0x10000, 0x110000)
_TOKEN = r"""(?s)"{3}.*?"{3}|'{3}.*?'{3}|`[^`]*`|/\*.*?\*/|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|[\w$]+|\S"""
_PLAIN_NAME = r"\$?[^\W\d]{1,40}\d?"
_MOST_DIFFERENCES = 4
_MOST_TOKENS_COMPARED = 2000


class Index:
    """The code seen so far. Each text is compared with what came before it, so that a pair is reported once."""

    def __init__(self, known: Iterable[Site] = ()) -> None:
        self._places: defaultdict[str, list[tuple[Text, int]]] = defaultdict(list)
        for site in known:
            self._add(_text(site))

    def _add(self, text: Text) -> None:
        shape = text.shape
        for start in range(0, len(shape) - GRAM + 1, _STRIDE):
            places = self._places[shape[start : start + GRAM]]
            if len(places) < _RIVALS:
                places.append((text, start))

    def take(self, text: Text) -> list[list[Run]]:
        """Add a text, and return the runs that it shares with each other one, or with itself, the most first."""
        starts = self._familiar(grams(text.shape, GRAM))
        self._add(text)
        by_partner: defaultdict[Site, list[Run]] = defaultdict(list)
        for run in self._runs(text, starts):
            by_partner[run.other.site].append(run)
        shared = [_telling(runs) for partner, runs in by_partner.items() if not _are_variants(text.site, partner)]
        return sorted(filter(None, shared), key=_total, reverse=True)

    def _familiar(self, pieces: list[str]) -> list[int]:
        """Where a text has a piece that was seen before, elsewhere or in itself."""
        firsts = dict(zip(reversed(pieces), range(len(pieces) - 1, -1, -1), strict=True))
        if len(firsts) == len(pieces) and self._places.keys().isdisjoint(firsts):
            return []
        return [start for start, piece in enumerate(pieces) if piece in self._places or firsts[piece] < start]

    def _runs(self, text: Text, starts: list[int]) -> Iterator[Run]:
        covered = tried = 0
        for start in starts:
            run = self._longest(text, start, covered) if start >= tried else None
            if run and run.size >= _LEAST_PIECE:
                covered = tried = run.start + run.length
                yield run
            elif run:
                tried = run.start + run.length - GRAM

    def _longest(self, text: Text, start: int, floor: int) -> Run | None:
        rivals = self._places.get(text.shape[start : start + GRAM], ())
        runs = [
            grown(text, start, other, place, floor)
            for other, place in rivals
            if other is not text or place + GRAM <= start
        ]
        return max(runs, key=lambda run: run.size, default=None)


def _text(site: Site) -> Text:
    return Text(site, site.facts.words, site.facts.shape)


def _telling(runs: list[Run]) -> list[Run]:
    """A short run is a common turn of phrase, unless only a small edit parts it from the next."""
    joined = {run.start for pair in pairwise(runs) if _adjoin(*pair) for run in pair}
    return [run for run in runs if run.size >= _LEAST_RUN or run.start in joined]


def _adjoin(first: Run, second: Run, gap: int = _LONGEST_GAP) -> bool:
    distances = (second.start - first.start, second.other_start - first.other_start)
    return all(0 <= distance - first.length <= gap for distance in distances)


def _total(runs: list[Run]) -> int:
    return sum(run.size for run in runs)


def _are_variants(one: Site, other: Site) -> bool:
    """Whether they are one function, written for two platforms: no build could hold both."""
    language = language_of(one.outline.path)
    if one.unit.name != other.unit.name or one.file is other.file or not language or not language.is_platform_variant:
        return False
    return language.is_platform_variant(one.text.split(), dirname(one.outline.path) == dirname(other.outline.path))


def _statements(site: Site, runs: list[Run]) -> set[str]:
    """The shapes of the statements that start within the runs. Rows of data all have the same one."""
    facts, shapes = site.facts, set()
    bounds = [*facts.statements, len(facts.shape)]
    for run in runs:
        for index in range(bisect_left(bounds, run.start), bisect_left(bounds, run.start + run.length - 1)):
            shapes.add(facts.shape[bounds[index] : bounds[index + 1]])
    return shapes - {""}


def _lines(site: Site, start: int, end: int) -> tuple[int, int]:
    rows = site.facts.rows
    return bisect_right(rows, start) - 1, bisect_right(rows, end - 1) - 1


def _passage(site: Site, runs: list[Run]) -> list[Run]:
    """The largest row of runs that follow one another in both places, with only small edits between them."""
    passages = [[runs[0]]]
    for earlier, run in pairwise(runs):
        overlaps_itself = run.other.site == site and run.other_start + run.length > passages[-1][0].start
        if overlaps_itself or not _adjoin(earlier, run, _LONGEST_EDIT):
            passages.append([])
        passages[-1].append(run)
    return max(passages, key=_total)


def _work(site: Site, runs: list[Run]) -> int:
    """How many different statements do more than test and leave. Handlers open with the same guards by custom."""
    language = language_of(site.outline.path)
    guards = tuple(map(letter, ("if", "unless", "else", *(language.exits if language else ()))))
    return sum(not shape.startswith(guards) for shape in _statements(site, runs))


def _differences_in(passage: list[Run]) -> int:
    """Each would be a parameter of the shared function, so it counts once more than in `Run.size`."""
    tokens = sum(variety(run.other.shape[run.other_start :][: run.length]) for run in passage)
    gaps = sum(_SMALL_GAP_COST if _adjoin(*pair) else _GAP_COST for pair in pairwise(passage))
    return tokens - _total(passage) + gaps


def _match(site: Site, passage: list[Run], size: int, is_plain: bool) -> Match:
    first, last, other = passage[0], passage[-1], passage[0].other.site
    top, bottom = _lines(other, first.other_start, last.other_start + last.length)
    place = Place(other.outline.path, other.unit.start + top, other.unit.start + bottom)
    where = "earlier in itself" if other == site else f"`{other.unit.name}`"
    line, end = _lines(site, first.start, last.start + last.length)
    original = other.outline.source.excerpt(place.start, place.end)
    detail = f"{where} ({place.path}:{place.start}-{place.end})"
    return Match(line, end, detail, size, is_plain=is_plain, original=original, related=place)


def copies_among(sites: Iterable[Site], index: Index) -> Iterator[tuple[Site, Match]]:
    """The worst copy that each site holds of any that came before it."""
    for site in sites:
        text = _text(site)
        matches = [match for runs in index.take(text) if (match := _copy(text, runs))]
        if matches:
            yield site, max(matches, key=lambda match: (match.is_plain, match.size))


def _copy(text: Text, runs: list[Run]) -> Match | None:
    site, passage = text.site, _passage(text.site, runs)
    size = _total(passage) - _differences_in(passage)
    limit, statements = COPY_SIZE.under(site.file.rubric).minor, len(_statements(site, passage))
    is_long = size > limit and statements >= _LEAST_STATEMENTS and _work(site, passage) >= _LEAST_WORK
    # Overloads, and methods that implement the same interface, are alike for a reason.
    if passage[0].other.site != site and passage[0].other.site.short_name == site.short_name:
        return _match(site, passage, size, is_plain=False) if is_long else None
    if is_long or (statements and (_is_whole_function(text, passage) or _is_written_thrice(site, runs, passage))):
        return _match(site, passage, size, is_plain=True)
    return _match(site, passage, min(size, int(limit)), is_plain=False) if statements > 1 else None


def _is_whole_function(text: Text, passage: list[Run]) -> bool:
    """Whether a call of the other function could stand here, or the passage is nearly all that the other does."""
    site, other, size = text.site, passage[0].other.site, _total(passage)
    if other == site or not site.unit.kind == other.unit.kind == "function":
        return False
    if size > HELPER_SIZE.under(site.file.rubric).minor and is_call(text, passage[0]):
        return True
    is_most = size > PASTED_SIZE.under(site.file.rubric).minor and size >= _MOST_OF_IT * variety(other.facts.shape)
    # A guard that already has a function of its own, in the same file, is no longer a custom to repeat.
    is_helper = (
        other.file is site.file and len(_statements(site, passage)) > 1 and site.facts.size > _LARGER * other.facts.size
    )
    return is_most and (is_helper or _work(site, passage) >= _LEAST_WORK)


def _is_written_thrice(site: Site, runs: list[Run], passage: list[Run]) -> bool:
    run = max(passage, key=lambda each: each.size)
    if run.other.site != site or run.size - _differences_in([run]) <= PASTED_SIZE.under(site.file.rubric).minor:
        return False
    repeats = [each for each in runs if abs(each.other_start - run.other_start) <= _LONGEST_GAP]
    return len(repeats) > 1 and len(_statements(site, [run])) > 1


def _pasted_blocks(change: Rewriting) -> Iterator[tuple[Site, Match]]:
    """Compares only what the change wrote, so that code which two functions already shared neither hides nor adds."""
    growth = {new: new.facts.size - old.facts.size for old, new in change.edited.items()}
    growth.update({new: new.facts.size for new in change.added})
    if len(growth) < 2 or max(growth.values()) < _LEAST_RUN:
        return
    index = Index()
    for text in _written_texts(change):
        for runs in index.take(text):
            other, passage = runs[0].other.site, _passage(text.site, runs)
            # Code that was only renamed or rewritten in two old copies makes neither of them longer.
            has_grown = max(growth[text.site], growth[other]) >= _total(passage) / 2
            if has_grown and other.unit.name != text.site.unit.name and _is_pasted(text.site, passage):
                yield text.site, _match(text.site, passage, _total(passage), is_plain=True)
                break


def _written_texts(change: Rewriting) -> Iterator[Text]:
    """Each function, with a character that matches nothing in the place of every token that it had before."""
    blanks = map(chr, cycle(_UNUSED_CHARACTERS))
    earlier = {new: set(grams(old.facts.shape, GRAM)) for old, new in change.edited.items()}
    moved = set().union(*earlier.values(), *(grams(old.facts.shape, GRAM) for old in change.removed))
    for site in (*earlier, *change.added):
        known, shape, done = earlier.get(site, moved), list(site.facts.shape), 0
        for start, gram in enumerate(grams(site.facts.shape, GRAM)):
            if gram in known:
                first, done = max(start, done), start + GRAM
                shape[first:done] = islice(blanks, done - first)
        yield Text(site, site.facts.words, "".join(shape))


def _is_pasted(site: Site, passage: list[Run]) -> bool:
    """Two functions that differ in whether they wait cannot easily share their steps."""
    # Every token counts here: rows of data, which `Run.size` discounts, are all one statement to `_work`.
    size = sum(run.length for run in passage) - 2 * _differences_in(passage)
    if size <= PASTED_SIZE.under(site.file.rubric).minor or _waits(site) != _waits(passage[0].other.site):
        return False
    return _work(site, passage) >= _LEAST_PASTED_STATEMENTS


def _waits(site: Site) -> bool:
    return re.search(r"\bawait\b|\basync (for|with)\b", site.text) is not None


def _differences(site: Site, match: Match, passing: int) -> str:
    """Only names are quoted: a literal may be a secret."""
    from difflib import SequenceMatcher

    theirs, mine = _tokens(match.original), _tokens(site.quote(match))
    changes: dict[str, None] = {}
    for kind, start, end, my_start, my_end in SequenceMatcher(None, theirs, mine, autojunk=False).get_opcodes():
        if kind == "replace" and end - start == my_end - my_start:
            changes.update(dict.fromkeys(map(_difference, theirs[start:end], mine[my_start:my_end])))
        elif kind != "equal":
            changes["a few other words"] = None
    lines = f"Lines {site.unit.start + match.line}-{site.unit.start + match.end}"
    if not changes:
        return f"{lines} are the same as the other place, word for word."
    shown = sorted(changes, key=lambda change: not change.startswith("`"))
    more = ", and more" if len(shown) > _MOST_DIFFERENCES else ""
    return f"{lines} differ from the other place in: {', '.join(shown[:_MOST_DIFFERENCES])}{more}."


def _tokens(code: str) -> list[str]:
    without_comments = re.sub(r"(?m)(?:^|\s)(?:#|//) .*", "", code)
    return re.findall(_TOKEN, without_comments)[:_MOST_TOKENS_COMPARED]


def _difference(theirs: str, mine: str) -> str:
    if re.fullmatch(_PLAIN_NAME, theirs) and re.fullmatch(_PLAIN_NAME, mine):
        return f"`{mine}` for `{theirs}`"
    return "literal values" if mine[0] in "\"'`" or mine[0].isdigit() else "a few other words"


_TOTAL = """\
def order_total(order):
    total = 0
    for line in order.lines:
        if line.quantity <= 0:
            raise ValueError(line.sku)
        total += line.price * line.quantity - line.discount
    return round(total + order.shipping_cost(), 2)
"""
_COMMANDS = "def export(site):\n    site.export()\n{0}\n\ndef build(site):\n    site.build()\n{0}"
_ANNOUNCING = """\
    gist = create_gist(site.folder, public=site.is_public)
    preview = PREVIEW_ADDRESS.format(gist.id)
    site.links.append(preview)
    announce(site.owner, gist.url, preview)
"""

COPY = Rule(
    id="copy",
    criterion="duplication",
    title="Logic is repeated from elsewhere",
    problem="{subject} repeats logic from {detail}.",
    fix="Keep it in one function that both places call, with what differs as its parameters.",
    why="""A fix made in one copy is forgotten in the other. Renamed variables do not hide a copy. Markup, rows of data
        and tests are left out.""",
    example=Example(f"{_TOTAL}\n\n{_TOTAL.replace('order', 'quote')}", _TOTAL),
    advise=_differences,
    limits=COPY_SIZE,
    bulk=True,
    haste=2,
)

PASTED_BLOCK = Rule(
    id="pasted-block",
    criterion="duplication",
    title="One new block was written into several functions",
    problem="This change writes the same block into {subject} and into {detail}.",
    fix="Move the block into one function, and call that from each place.",
    why="The copies are born together and will have to change together. This is the cheapest moment to share them.",
    example=Example(_COMMANDS.format(_ANNOUNCING), _COMMANDS.format("")),
    compare=_pasted_blocks,
    limits=PASTED_SIZE,
    advise=_differences,
)
