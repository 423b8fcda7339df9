"""Variables that are set and never read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from boyscout.languages import word_set
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.reading import Reading

_HIDDEN_USES = word_set("locals vars binding compact eval global nonlocal static by using")
_ON_PURPOSE = ("unused", "ignore")


def signs(reading: Reading) -> Iterator[RuleMatch]:
    if not reading.bindings or not _shows_every_use(reading):
        return
    counts = Counter(reading.tokens)
    for name, node in reading.bindings:
        is_unused = counts[name] == 1 and _is_meant_for_use(name) and name not in reading.strings
        if is_unused and reading.position(node) >= reading.body_start:
            yield reading.sign("unused-variable", node, name)


def _shows_every_use(reading: Reading) -> bool:
    """In C++ a variable may be there for its destructor alone."""
    if reading.span.function is None or reading.syntax.is_cpp:
        return False
    return "class" not in reading.vocabulary and _HIDDEN_USES.isdisjoint(reading.tokens[reading.body_start :])


def _is_meant_for_use(name: str) -> bool:
    return name.lstrip("$")[:1].islower() and name not in ("mut", "ref", "self") and not name.startswith(_ON_PURPOSE)
