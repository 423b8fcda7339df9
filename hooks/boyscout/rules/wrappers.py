"""Functions and parameters that are there so that other code need not change: wrappers, twins and leftovers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Match, Rule, at
from boyscout.rules.classes import has_base
from boyscout.rules.names import words_of
from boyscout.rules.parameters import chosen_parameters
from boyscout.rules.unused import is_chosen, is_private
from boyscout.syntax.nodes import descendants, first_row, parameter_list, text
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_AROUND_A_CALL = word_set("{ } return = => . -> end await * ** ...")
_VERSION_SUFFIXES = word_set("safe safely new fixed improved enhanced old legacy final robust")
# Libraries offer `safe_load` beside `load` on purpose, so "safe" counts only as an afterthought at the end.
_VERSION_PREFIXES = word_set("improved enhanced robust")
# These may also name another thing, as a type does, so a likeness is not enough.
_WRAPPER_SUFFIXES = word_set("copy wrapper helper")
_SPREAD = r"[(,]\s*(\*\*?|\.\.\.)\w"
_SHARE_OF_A_TWIN = 0.4
_SMALLEST_TWIN = 10
_KEPT_FOR_COMPATIBILITY = (
    r"(?i)backwards?[ -]compat|\b(?:kept|keep|retained|left|here|accepted)\b.{0,30}\bcompat|\bno longer (?:used|needed)"
    r"|\b(?:unused|ignored|not used)\b.{0,30}\b(?:compat|legacy)"
)
_WORDS_OF_AN_EXCUSE = ("compat", "no longer", "legacy")
_PAST = r"(?i)backward|legacy|no longer|any ?more|\bold|existing call"
_FITS_AN_INTERFACE = r"(?i)\b(?:interface|signature|protocol|api) compat|compat\w+ with\b"


def _forwards_to(code: Reading) -> str:
    """Return the function that a function passes its own parameters to, if that is all that it does."""
    function, calls = code.span.function, code.marks["arguments"]
    if function is None or not 0 < len(calls) < 3 or not (passed := code.tokens_of(calls[-1])):
        return ""
    ignored = _AROUND_A_CALL | code.language.receivers
    body = [token for token in code.tokens[code.body_start :] if token not in ignored]
    # Passing by keyword, as in `size=size`, names each parameter twice.
    names = [name for name, _ in groupby(token for token in passed if token not in ignored)]
    is_all = names and [name for name, _ in groupby(body[1:])] == names
    if not is_all or len(names) != chosen_parameters(code, function):
        return ""
    parameters = set(code.tokens_of(parameter_list(function)))
    # Gathering arguments into a list, or spreading one out, is work.
    if re.findall(_SPREAD, text(parameter_list(function))) != re.findall(_SPREAD, code.text(calls[-1])):
        return ""
    return body[0] if parameters.issuperset(names) and body[0] not in parameters else ""


def _uses(file: FileReading, name: str) -> list[bool]:
    """For each mention of a name in the body of a unit, whether it is a call."""
    wanted, uses = frozenset([name]), []
    for code in file.readings:
        uses += [position in code.called for position in code.positions(wanted) if position >= code.body_start]
    return uses


def _needless_indirection(code: Reading, file: FileReading) -> Iterator[Match]:
    if code.span.function and code.once(_forwards_to) and is_private(code, file):
        uses = _uses(file, code.span.name.rpartition(".")[2])
        # A function that is passed as a value may be there to fit what takes it.
        if uses and all(uses) and not _has_a_purpose(code):
            yield at(code, code.span.function)


def _has_a_purpose(code: Reading) -> bool:
    """A decorator adds something to the call, as a cache does. A comment in the body may give another reason."""
    is_explained = any(code.position(comment) >= code.body_start for comment in code.marks["comment"])
    return is_explained or "@" in code.heading


def _needless_split(code: Reading, file: FileReading) -> Iterator[Match]:
    """A public function that is only another name for a neighbour that nothing else calls. A comment may say why."""
    target = "" if code.comments else code.once(_forwards_to)
    if not target or not code.span.function or is_private(code, file) or not is_chosen(code):
        return
    neighbour = f"{code.span.owner}.{target}".lstrip(".")
    is_beside = any(each.span.function and each.span.name == neighbour for each in file.readings)
    if is_beside and neighbour != code.span.name and sum(_uses(file, target)) == 1:
        yield at(code, code.span.function)


def _functions_by_words(file: FileReading) -> dict[tuple[str, ...], Reading]:
    return {_spelling(code): code for code in file.readings if code.span.function}


def _spelling(code: Reading) -> tuple[str, ...]:
    return (code.span.owner, *words_of(code.span.name.rpartition(".")[2]))


def _original_of(code: Reading, file: FileReading) -> Reading | None:
    """Return `load` for `load_v2`, `loadSafe` or `improved_load`, if the file has it."""
    owner, *words = _spelling(code)
    if len(words) > 2 and words[-2] == "v" and words[-1].isdigit():
        words = words[:-2]
    elif len(words) > 1 and words[-1] in _VERSION_SUFFIXES | _WRAPPER_SUFFIXES:
        words = words[:-1]
    elif len(words) > 1 and words[0] in _VERSION_PREFIXES:
        words = words[1:]
    else:
        return None
    return file.once(_functions_by_words).get((owner, *words))


def _second_version(code: Reading, file: FileReading) -> Iterator[Match]:
    """A twin repeats much of its original, or only wraps it. A name alone is no evidence."""
    original = _original_of(code, file) if is_chosen(code) else None
    if not original or not code.span.function:
        return
    name = original.span.name.rpartition(".")[2]
    is_numbered = code.span.name[-1].isdigit()
    wraps_it = code.once(_forwards_to) == name or ((is_numbered or code.marks["catch"]) and name in code.vocabulary)
    own, theirs = (set(pairwise(each.tokens[each.body_start :])) for each in (code, original))
    is_alike = len(own & theirs) >= _SHARE_OF_A_TWIN * max(len(theirs), _SMALLEST_TWIN)
    if wraps_it or (is_alike and _spelling(code)[-1] not in _WRAPPER_SUFFIXES):
        yield at(code, code.span.function, name)


def _is_a_choice(code: Reading, file: FileReading, original: str) -> bool:
    """Code that branches, and names both versions, offers them as alternatives."""
    both = {code.span.name.rpartition(".")[2], original}
    for other in file.readings:
        branches = other.chains or other.marks["ternary"]
        if other is not code and branches and both.issubset(other.tokens[other.body_start :]):
            return True
    return False


def _twin(code: Reading, file: FileReading) -> list[Match]:
    return [match for match in _second_version(code, file) if not _is_a_choice(code, file, match.detail)]


def _alternative(code: Reading, file: FileReading) -> list[Match]:
    return [match for match in _second_version(code, file) if _is_a_choice(code, file, match.detail)]


def _pass_through(code: Reading, file: FileReading) -> Iterator[Match]:
    """Find a second public name for a public neighbour. A private neighbour may be shared by several entry points."""
    target = code.once(_forwards_to)
    if not target or not code.span.function or is_private(code, file) or not is_chosen(code) or has_base(code, file):
        return
    neighbour = file.once(_functions_by_words).get((code.span.owner, *words_of(target)))
    if not neighbour or neighbour.span.name == code.span.name or target.startswith("_") or is_private(neighbour, file):
        return
    is_deprecated = any("deprecated" in code.text(comment).lower() for comment in code.comments)
    if not is_deprecated and not _original_of(code, file) and not list(_needless_split(code, file)):
        yield at(code, code.span.function, target)


def _compatibility_parameters(code: Reading, file: FileReading) -> Iterator[Match]:
    listed = parameter_list(code.span.function) if code.span.function and code.comments else None
    if not listed or not is_chosen(code):
        return
    excuses = _excuses(code, has_base(code, file))
    used = _used_names(code) if excuses else set()
    for parameter in code.syntax.parts(listed) if excuses else ():
        name = text(next((node for node in descendants(parameter) if code.syntax.role(node) == "name"), None))
        mention = rf"(?<!\w){re.escape(name)}\b|(?i:\b(?:param|arg)(?:eter|ument)?s?\b)"
        is_excused = any(row == first_row(parameter) or re.search(mention, line) for row, line in excuses)
        if name and is_excused and name not in used and name not in code.strings:
            yield at(code, parameter, name)


def _used_names(code: Reading) -> set[str]:
    """Leave out a mention that only silences a linter, as `del name` and `_ = name` do."""
    used = set(code.language.receivers)
    for position in range(code.body_start, len(code.tokens)):
        if code.tokens[position - 1] not in ("del", "void") and code.tokens[position - 2 : position] != ["_", "="]:
            used.add(code.tokens[position])
    return used


def _excuses(code: Reading, may_override: bool) -> list[tuple[int, str]]:
    """Return the lines of comments which say that something is kept only for old callers, with their rows."""
    found = []
    for comment in code.comments:
        said = code.text(comment)
        if not any(word in said.lower() for word in _WORDS_OF_AN_EXCUSE):
            continue
        for row, line in enumerate(said.split("\n"), first_row(comment)):
            # A method that speaks of compatibility alone may be standing in for that of another class.
            must_fit = re.search(_FITS_AN_INTERFACE, line) or (may_override and not re.search(_PAST, line))
            if re.search(_KEPT_FOR_COMPATIBILITY, line) and not must_fit:
                found.append((row, line))
    return found


NEEDLESS_INDIRECTION = Rule(
    id="needless-indirection",
    criterion="simplicity",
    title="A private function only passes its parameters on",
    problem="{subject} is private, and only passes its parameters on to another function.",
    fix="Call that function directly.",
    why="The reader has to open it to learn that it adds nothing.",
    example=Example(
        "def _calculate(order):\n    return total(order)\n\n\ndef is_free(order):\n"
        "    return _calculate(order) > FREE_FROM\n",
        "def is_free(order):\n    return total(order) > FREE_FROM\n",
    ),
    find=_needless_indirection,
    needs="function",
    style=True,
)

NEEDLESS_SPLIT = Rule(
    id="needless-split",
    criterion="simplicity",
    title="A function is only another name for its neighbour",
    problem="{subject} only passes its parameters on to a function beside it.",
    fix="Keep one of the two.",
    why="Two names for one job suggest a difference that is not there.",
    example=Example(
        "def load(path):\n    return _load(path)\n\n\ndef _load(path):\n    return path.read_text()\n",
        "def load(path):\n    return path.read_text()\n",
    ),
    find=_needless_split,
    needs="function",
    weight=0,
    haste=1,
)

PASS_THROUGH = Rule(
    id="pass-through",
    criterion="simplicity",
    title="A public function is a second name for another",
    problem="{subject} only passes its parameters on to `{detail}`, which is public too.",
    fix="Call that function directly, or mark this one as deprecated.",
    why="Callers must guess which of two names to use, and both have to be kept.",
    example=Example(
        'def load(path):\n    return path.read_text()\n\n\ndef load_file(path):\n    """Load a file."""\n'
        "    return load(path)\n",
        "def load(path):\n    return path.read_text()\n",
    ),
    find=_pass_through,
    needs="function",
    weight=0,
    haste=2,
)

TWIN_FUNCTION = Rule(
    id="twin-function",
    criterion="duplication",
    title="A function has a `_v2` or `_safe` twin",
    problem="{subject} is a second version of `{detail}`, which is still there.",
    fix="Change the first version instead, and update its callers.",
    why="Callers must guess which version is right, and a fix to one is forgotten in the other.",
    example=Example(
        "def load(path):\n    return parse(path)\n\n\ndef load_safe(path):\n    try:\n        return load(path)\n"
        "    except OSError:\n        return []\n",
        "def load(path):\n    try:\n        return parse(path)\n    except OSError:\n        return []\n",
    ),
    find=_twin,
    needs="function",
    style=True,
    changes_behaviour=True,
)

ALTERNATIVE_VERSION = Rule(
    id="alternative-version",
    criterion="duplication",
    title="A caller chooses between two versions of a function",
    problem="{subject} is a second version of `{detail}`, and a caller chooses between them.",
    fix="If both must stay, move what they share into one function.",
    why="Both may be needed, but a fix to one is easily forgotten in the other.",
    example=Example(
        "def fee(order):\n    return order.fee\n\n\ndef fee_v2(order):\n    return fee(order) + order.tax\n\n\n"
        "def due(order):\n    return fee_v2(order) if order.taxed else fee(order)\n",
        "def due(order):\n    return order.fee + order.tax if order.taxed else order.fee\n",
    ),
    find=_alternative,
    needs="function",
    weight=0,
    changes_behaviour=True,
)

COMPATIBILITY_PARAMETER = Rule(
    id="compatibility-parameter",
    criterion="simplicity",
    title="A parameter is kept only for compatibility",
    problem="{subject} ignores `{detail}`, and keeps it only for compatibility.",
    fix="Remove it and update the callers. If it is published, warn those who still pass it.",
    why="Callers go on passing a value in the belief that it does something.",
    example=Example(
        "def total(order, rounding=None):\n    # rounding is kept for backward compatibility\n    return order.sum()\n",
        "def total(order):\n    return order.sum()\n",
    ),
    find=_compatibility_parameters,
    needs="function",
    changes_behaviour=True,
)
