"""Classes that do too much, and abstractions with only one use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boyscout.languages import word_set
from boyscout.rules.base import Example, Limits, Match, Rule
from boyscout.syntax.nodes import field
from boyscout.syntax.reading import Reading

if TYPE_CHECKING:
    from boyscout.syntax.analysis import FileReading


_PUBLISHED = word_set("export pub public sealed")


def _headings(file: FileReading) -> dict[str, Reading]:
    """The first unit of each class, by the name of the class."""
    headings: dict[str, Reading] = {}
    for code in file.readings:
        if code.span.kind == "class":
            headings.setdefault(code.span.owner, code)
    return headings


def heading_of(code: Reading, file: FileReading) -> Reading | None:
    return file.once(_headings).get(code.span.owner)


def has_base(code: Reading, file: FileReading) -> bool:
    """Whether a method's class extends or implements anything, which may then dictate the method, or call it."""
    heading, bases = heading_of(code, file), code.language.bases
    for part in heading.span.nodes if heading else ():
        owner = part.parent
        if part.type in bases or (owner and field(owner, *bases)):
            return True
    return False


def _deciding_methods(file: FileReading) -> Counter[str]:
    return Counter(code.span.owner for code in file.readings if code.span.function and code.marks.get("if"))


def _large_class(code: Reading, file: FileReading) -> Iterator[Match]:
    if heading_of(code, file) is code and (size := file.once(_deciding_methods)[code.span.owner]):
        yield Match(0, 0, size=size)


def _lone_implementation(code: Reading, file: FileReading) -> Iterator[Match]:
    if code.language.abstract_marks.isdisjoint(code.vocabulary) or not _PUBLISHED.isdisjoint(code.vocabulary):
        return
    name = code.span.owner.rpartition(".")[2]
    heirs = []
    for owner, heading in file.once(_headings).items():
        if heading is not code and name in heading.vocabulary and not heading.vocabulary.isdisjoint(("class", "impl")):
            heirs.append(owner)
    if len(heirs) == 1 and heading_of(code, file) is code:
        yield Match(0, 0, heirs[0])


LARGE_CLASS = Rule(
    id="large-class",
    criterion="modularity",
    title="A class has too many methods with logic",
    problem="{subject} has {size} methods that make decisions; {limit}.",
    fix="Move a group of methods that share the same fields into a class of their own.",
    why="A class with dozens of jobs changes for dozens of reasons, and every method can disturb every field.",
    example=Example(
        "class Shop:\n    def price(self): ...\n    def ship(self): ...\n    ...  # and 30 more, on other subjects\n",
        "class Pricing:\n    def price(self): ...\n\n\nclass Shipping:\n    def ship(self): ...\n",
        is_abridged=True,
    ),
    find=_large_class,
    needs="heading",
    limits=Limits("methods", 30, nit=10, major=100, step=20, growth=10),
)

LONE_IMPLEMENTATION = Rule(
    id="lone-implementation",
    criterion="simplicity",
    title="An interface has one implementation",
    problem="{subject} is abstract, and `{detail}` is all that implements it here.",
    fix="Use the concrete type until a second one is needed.",
    why="An abstraction with one use is a guess at the future, and doubles what each change must touch.",
    example=Example("interface Rule {}\nclass Discount implements Rule {}\n", "class Discount {}\n", "ts"),
    find=_lone_implementation,
    needs="heading",
    weight=0,
    haste=2,
)
