"""What the rest of boyscout needs to know about a language."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node


def word_set(table: str) -> frozenset[str]:
    return frozenset(table.split())


# The parts that a node of a syntax tree can play. Checks ask for these, and never for one grammar's kinds of node.
REQUIRED_ROLES = word_set("function comment string name block if loop jump binary arguments assign")
OPTIONAL_ROLES = word_set(
    """lambda class namespace body import annotation elif else switch case ternary catch collection union declare global
    markup comprehension"""
)


class Phrases(NamedTuple):
    """How the language spells constructs that checks look for. A space parts the tokens of each spelling."""

    debugging: tuple[str, ...] = ()
    dynamic_code: tuple[str, ...] = ()
    type_escape: tuple[str, ...] = ()
    null_comparison: tuple[str, ...] = ()
    boolean_comparison: tuple[str, ...] = ()
    index_loop: tuple[str, ...] = ()
    bare_handler: tuple[str, ...] = ()
    wildcard_import: tuple[str, ...] = ()
    legacy_declaration: tuple[str, ...] = ()
    loose_equality: tuple[str, ...] = ()


class Probes(NamedTuple):
    """The code that records which branches a test takes. It is planted in a scratch copy only.

    In each template `$folder` is where to record, and `$name` is a name that no other file uses.
    """

    call: str
    """An expression that yields `$value`, and creates a file named `$n` and then "true" or "false"."""
    before_value: str = ""
    """An expression that evaluates `$probe`, and then yields a `$value` of any type."""
    true: str = "true"
    header: str = ""
    footer: str = ""
    """What goes at the top and at the end of a file. A name that starts with `probe.` is that of a template file."""
    above_header: str = ""
    """A pattern for what has to stay at the top of a file."""
    prologue: str = ""
    """A pattern for the statements ahead of which nothing may stand."""
    binding: str = ""
    """A pattern for the conditions that bind a name or narrow a type, and so cannot be wrapped in a call."""
    blocks: frozenset[str] = frozenset()
    """Kinds of node, other than blocks, whose children are statements."""
    clauses: frozenset[str] = frozenset()
    """Kinds of node that stand among statements, but are none."""
    arms: frozenset[str] = frozenset()
    """Kinds of node whose last child runs only sometimes, and may be an expression."""
    guards: frozenset[str] = frozenset()
    """Kinds of node, other than ifs and loops, that hold a condition."""
    wraps_any_value: bool = False
    """Whether `call` and `before_value` may stand around a default, or around what comes before `?.`."""
    indents: bool = False
    """Whether a statement that starts a line needs that line to itself."""


class Conditions(NamedTuple):
    """What the built-in rewrites need to know. Set it only with a differential test that runs the real toolchain."""

    conjunction: str = ""
    negation: str = "!"
    else_if: str = "else "
    """What turns the `if` that follows it into an else-if."""
    needs_parentheses: bool = False
    """Whether every condition stands in parentheses."""
    opposites: tuple[tuple[str, str], ...] = ()
    """Operators of which each always gives the negation of the other. Orderings never do, because of NaN."""
    movable: frozenset[str] = frozenset()
    """Where blocks have scope: the kinds of statement that declare nothing, and so may leave their block."""
    binds: Callable[[Node], bool] = lambda node: False
    """Whether a node binds a name although it is no declaration. No `if` that holds one is rewritten."""


_NO_PHRASES = Phrases()
_NO_CONDITIONS = Conditions()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Language:
    """Every language sets the fields that have no default. A default means that it lacks the feature."""

    name: str
    suffixes: tuple[str, ...]

    # Tests and rewrites.
    test_code: str
    """A pattern for what only tests hold, such as the import of a test framework."""
    test_names: str = ""
    """A pattern for the names of files that the toolchain itself takes for tests."""
    skips_test: str = ""
    """A pattern for what skips a test always, and gives no reason."""
    focuses_test: str = ""
    """A pattern for what makes the runner skip all other tests."""
    assertions_are_errors: bool = True
    """Whether a handler for the usual base class of errors also catches a failed assertion."""
    has_test_modules: bool = False
    """Whether an annotation can make a module of tests inside any file."""
    conditions: Conditions = _NO_CONDITIONS

    # Parsing.
    grammars: tuple[str, ...]
    """Each is `module:function`. A file that the first cannot parse is tried with the next."""
    giveaways: tuple[bytes, ...] = ()
    """What shows that the last grammar should be tried first, since the first would misread the file without error."""
    is_invalid: Callable[[str], bool] | None = None
    """Asks the language's own parser. Without it, an error in balanced brackets is put down to the grammar."""
    extract_code: Callable[[bytes], bytes] | None = None
    """Where code is embedded in markup: returns the file with spaces in place of the markup."""
    roles: Mapping[str, str]
    """The kinds of node that play each role."""
    wrappers: frozenset[str] = frozenset()
    """Kinds of node that only dress the function or class at their end."""
    holders: frozenset[str] = frozenset()
    """Kinds of node, other than classes, that may hold functions which are units of their own."""
    suites: frozenset[str] = frozenset()
    """The calls whose callback is no function to a reader, but a file within the file."""
    comment_marks: str = "#/*!"
    """The characters that open a comment, or a line within one."""
    has_docstrings: bool = False
    foreign_import: str = ""
    """The token of an import that makes the comment above it code in another language."""

    # Control flow.
    exits: frozenset[str]
    """The words that start a statement which leaves its block."""
    returns_last_value: bool = False
    """Whether a block's last expression is its value."""
    iterators: frozenset[str] = frozenset()
    """The methods whose callback is the body of a loop."""
    callbacks_nest: bool = False
    """Whether callbacks are how it waits, so that they deepen the nesting as conditions do."""
    condition_in_the_middle: bool = False
    """Whether a conditional expression starts with its first value."""
    static_tests: frozenset[str] = frozenset()
    """Words that make a compiler or a type checker decide an `if`, and skip the other branch."""

    # Functions and classes.
    casing: str
    """How functions and variables are named by custom: "snake", "camel", or "" where projects differ."""
    has_terse_names: bool = False
    """Whether local variables of one letter are the custom."""
    receivers: frozenset[str]
    """The names by which a method reaches its own object or class."""
    constructors: frozenset[str] = frozenset()
    entry_points: frozenset[str] = frozenset({"main"})
    """The functions that the runtime calls."""
    bases: frozenset[str] = frozenset()
    """The fields of a class, or the kinds of its children, that name what it extends or implements."""
    abstract_marks: frozenset[str] = frozenset()
    plain_decorators: frozenset[str] = frozenset()
    """The decorators that do not hand a function over to a framework."""
    is_private: Callable[[str, list[str], bool], bool]
    """Takes a function's name, the tokens before its body, and whether it is a member of a class."""
    headers: tuple[str, ...] = ()
    """The suffixes of files that become part of other files."""
    is_platform_variant: Callable[[list[str], bool], bool] | None = None
    """Takes the words of a function that another file also defines, and whether the two files share a folder."""

    # Variables and imports.
    assignment_declares: bool = False
    has_block_scope: bool = True
    top_level_is_state: bool = False
    """Whether a file is a component, whose top-level variables are its own state and are seen by its markup."""
    with_destructors: tuple[str, ...] = ()
    """The suffixes of files in which a variable may be there for its destructor alone."""
    defaults_are_shared: bool = False
    """Whether a parameter's default value is made once for all calls."""
    containers: frozenset[str] = frozenset()
    mutators: frozenset[str] = frozenset()
    """The methods that change one of the containers."""
    global_objects: frozenset[str] = frozenset()
    global_prefixes: tuple[str, ...] = ()
    singletons: frozenset[str] = frozenset()
    """Kinds of class that have only one instance."""
    class_containers_are_shared: bool = False
    """Whether all instances share a container that is assigned in the body of their class."""
    imported_names: Callable[[Node], list[Node]] | None = None
    """The names that an import binds. None where the compiler reports those that are unused."""
    standard_modules: frozenset[str] = frozenset()
    """The modules of the standard library, where a function can import one for itself."""
    implicit_imports: frozenset[str] = frozenset()
    """Imported names that compiled code may use although the source does not."""

    # Errors.
    any_errors: frozenset[str] = frozenset()
    """The types that a handler names in order to catch everything."""
    handlers_catch_everything: bool = False
    may_ignore_named_errors: bool = False
    """Whether an empty handler for one named error is an idiom, since no compiler forces it on the author."""
    optional_services: frozenset[str] = frozenset()
    """What the platform may refuse to a program, which is expected to go on without it."""
    returns_errors: bool = False
    fallible_calls: frozenset[str] = frozenset()
    """The calls of the standard library whose last result is an error."""
    forcing: frozenset[str] = frozenset()
    """What takes a value that may be missing, and crashes if it is."""

    # Library and idiom.
    printers: frozenset[str]
    """What writes to the console: `name`, `name!`, `receiver.name`, or `.name` on any receiver."""
    phrases: Phrases = _NO_PHRASES
    family: str = ""
    """A name shared by languages whose files call one another's functions."""

    # Proving a repair.
    probes: Probes
    local_definition: str = r"\bprivate\b"
    """A pattern for the line that names a definition which no other file can use."""
    calls_by_name: bool = False
    """Whether a caller may name a parameter, so that its name is part of the interface."""
    last_definition_wins: bool = False
    directives: str = ""
    """A pattern for the comments that its tools read, beside those that all languages share."""
    directive_blocks: str = ""
    """A pattern that shows, in a run of comments or the line below it, that a tool reads all of the run."""


def says_private(name: str, heading: list[str], is_member: bool) -> bool:
    return "private" in heading
