"""What each sign means: its criterion, its weight, and the words for it."""

from __future__ import annotations

from typing import NamedTuple


class Rule(NamedTuple):
    criterion: str
    problem: str
    """May use {subject}, {detail}, {size} and {limit}."""
    suggestion: str
    weight: float = 1
    """Its debt. A rule that weighs nothing raises nits."""
    measure: str = ""
    """The family of limits that grades its size; its debt is then by the step."""
    above: str = ""
    """The limit that its size must pass."""
    in_tests: bool = False
    """Whether it is as unusual in tests as elsewhere."""
    style: bool = False
    """Whether teams differ on it, so that a change which follows its file's habit adds nothing."""
    bulk: bool = False
    """Whether well-kept code gathers some of it simply by being long."""
    once: bool = False
    """Whether it counts once a file for each detail, however many functions have it."""


COPY = "copy"
INLINED = "inlined-helper"
MERGED = "merged-functions"
UNNAMED = "unnamed-constant"
UNUSED = "unused-function"
DECISIONS = "decisions"
CONSTANT = "constant"

RULES = {
    "complexity": Rule(
        "readability",
        "{subject} has a cognitive complexity of {size}; the limit is {limit}.",
        "Return early from the special cases, and move each nested block into a function named for what it does.",
        measure="complexity",
        bulk=True,
    ),
    "deep-nesting": Rule(
        "readability",
        "{subject} nests conditions and loops {size} deep; the limit is {limit}.",
        "Turn the outer conditions into guard clauses, or move the inner loop into its own function.",
        measure="nesting",
        in_tests=True,
    ),
    "complex-condition": Rule(
        "readability",
        "A condition in {subject} mixes {size} logical operators.",
        "Give each part of it a name, as a variable or a small predicate.",
        measure="operators",
    ),
    "nested-ternary": Rule(
        "readability",
        "{subject} nests conditional expressions.",
        "Use if statements or a look-up table.",
        weight=0.5,
        above="repeats",
        style=True,
    ),
    "boolean-arguments": Rule(
        "readability",
        "{subject} steers a call with a row of bare true and false.",
        "Name the arguments, or give each behaviour its own function.",
        weight=0.5,
        style=True,
    ),
    "vague-name": Rule(
        "readability",
        "{subject} uses names that say nothing: {detail}.",
        "Name each for what it holds or does.",
        weight=0.5,
    ),
    "cryptic-names": Rule(
        "readability",
        "{subject} has {size} one-letter variables: {detail}.",
        "Name each for what it holds.",
        weight=0.5,
        above="letters",
        style=True,
    ),
    "nested-condition": Rule(
        "simplicity",
        "An `if` in {subject} holds nothing but another `if`.",
        "Join the two conditions with a logical and.",
        style=True,
    ),
    "needless-else": Rule(
        "simplicity",
        "An `else` in {subject} follows a branch that always leaves.",
        "Drop the `else` and move its body out one level.",
        style=True,
    ),
    "even-else": Rule(
        "simplicity",
        "An `else` in {subject} follows a branch that always leaves.",
        "Drop the `else` and move its statement out one level.",
        weight=0,
    ),
    "lonely-if": Rule(
        "simplicity",
        "An `else` in {subject} holds nothing but an `if`.",
        "Make it an else-if of the chain above.",
        style=True,
    ),
    "boolean-return": Rule(
        "simplicity",
        "{subject} branches only to answer true or false.",
        "Return the condition itself.",
    ),
    "boolean-detour": Rule(
        "simplicity",
        "{subject} tests a condition only to choose between true and false.",
        "Use the condition itself.",
        weight=0.5,
    ),
    "late-guard": Rule(
        "readability",
        "The real work of {subject} is nested under an `if` whose `else` only leaves.",
        "Invert the condition and leave first, as a guard clause.",
        weight=0.5,
    ),
    "if-ladder": Rule(
        "simplicity",
        "{subject} maps one value to another through {size} branches of an `if`.",
        "Use a look-up table, or the language's switch or match.",
        style=True,
    ),
    "needless-handler": Rule(
        "simplicity",
        "{subject} catches an error only to throw it again.",
        "Remove the handler.",
    ),
    "unused-import": Rule(
        "simplicity", "`{detail}` is imported and never used.", "Remove the import.", weight=0.5, style=True
    ),
    "empty-branch": Rule(
        "simplicity",
        "A branch in {subject} does nothing.",
        "Remove the branch, inverting the condition if need be.",
        weight=0.5,
    ),
    "unused-variable": Rule(
        "simplicity",
        "{subject} sets `{detail}` and never reads it.",
        "Remove the variable, and keep the call only if it has an effect.",
        weight=0.5,
    ),
    UNUSED: Rule(
        "simplicity",
        "{subject} is private, and nothing in its file uses it.",
        "Remove it.",
        weight=0.5,
        style=True,
    ),
    "needless-indirection": Rule(
        "simplicity",
        "{subject} is private, and only passes its parameters on to another function.",
        "Call that function directly.",
        style=True,
    ),
    "needless-split": Rule(
        "simplicity",
        "{subject} only passes its parameters on to a function beside it.",
        "Keep one of the two.",
        weight=0.5,
        style=True,
    ),
    "lone-implementation": Rule(
        "simplicity",
        "{subject} is abstract, and `{detail}` is all that implements it here.",
        "Use the concrete type until a second one is needed.",
        weight=0.5,
        style=True,
    ),
    "long-function": Rule(
        "modularity",
        "{subject} has {size} statements; the limit is {limit}.",
        "Split it into its steps, each a function with a name.",
        measure="statements",
        bulk=True,
    ),
    "mixed-jobs": Rule(
        "modularity",
        "{subject} makes decisions and also works with {detail}.",
        "Keep the decisions in a function of plain values, and give each kind of input and output its own.",
        weight=0.5,
    ),
    MERGED: Rule(
        "modularity",
        "{subject} has swallowed {detail}, and is now long or involved.",
        "Give each step its own function again.",
    ),
    "large-class": Rule(
        "modularity",
        "{subject} has {size} methods that make decisions; the limit is {limit}.",
        "Move a group of methods that share the same fields into a class of their own.",
        measure="methods",
    ),
    COPY: Rule(
        "duplication",
        "{subject} repeats logic from {detail}.",
        "Keep it in one function that both places call, with what differs as its parameters.",
        measure="copied_tokens",
        bulk=True,
    ),
    INLINED: Rule(
        "duplication",
        "The body of `{detail}` is gone from its function, and stands in {size} places instead, as in {subject}.",
        "Keep the function, and call it from each of them.",
    ),
    "long-parameters": Rule(
        "changeability",
        "{subject} takes {size} parameters; the limit is {limit}.",
        "Group those that travel together into one value, or split the function.",
        measure="parameters",
    ),
    "long-constructor": Rule(
        "changeability",
        "{subject} takes {size} parameters; the limit for a constructor is {limit}.",
        "Group those that travel together into one value, or split the class.",
        measure="constructor_parameters",
    ),
    "swallowed-error": Rule(
        "changeability",
        "{subject} swallows an error without a word.",
        "Handle it, pass it on, or catch only the error that is expected and say why it is safe to ignore.",
    ),
    "hidden-failure": Rule(
        "changeability",
        "{subject} turns any error into an empty answer.",
        "Catch only the error that is expected, or report the others.",
        style=True,
    ),
    "quiet-failure": Rule(
        "changeability",
        "{subject} ignores an error without saying why.",
        "Say in a comment why that is safe, or handle the error.",
        weight=0.5,
        style=True,
    ),
    "discarded-error": Rule(
        "changeability",
        "{subject} discards the result of a call that may have failed.",
        "Check it, or say in a comment why the call cannot fail.",
        weight=0.5,
        style=True,
    ),
    "forced-values": Rule(
        "changeability",
        "{subject} forces {size} values that may be missing, and any of them can crash it.",
        "Pass the failure on to the caller.",
        weight=0.5,
        style=True,
    ),
    "printed-error": Rule(
        "changeability",
        "{subject} prints an error instead of handling it.",
        "Pass the error on, or report it through the project's logger.",
        weight=0.5,
        style=True,
    ),
    "magic-value": Rule(
        "changeability",
        "{detail} is written out {size} times in this file's logic.",
        "Give it a name, as one constant.",
        weight=0.5,
        above="repeats",
        once=True,
    ),
    "magic-numbers": Rule(
        "changeability",
        "{subject} computes with unnamed numbers: {detail}.",
        "Give each a name that says what it stands for.",
        measure="numbers",
    ),
    UNNAMED: Rule(
        "changeability",
        "{subject} writes out the value of `{detail}`, which it used to call by name.",
        "Use the named constant.",
    ),
    "type-escape": Rule(
        "changeability",
        "{subject} switches the type checker off.",
        "Give the value its real type, or narrow it from `unknown`.",
        weight=0.5,
        style=True,
    ),
    "mutable-default": Rule(
        "changeability",
        "{subject} has a mutable default value, which all of its calls share.",
        "Default to None, and make the value inside the function.",
        style=True,
    ),
    "dynamic-code": Rule(
        "changeability",
        "{subject} runs text as code.",
        "Parse the data, or look the function up in a table.",
        style=True,
    ),
    "global-state": Rule(
        "testability",
        "{subject} changes the global `{detail}`, so its calls depend on one another.",
        "Pass the state in and return the result, or keep it in an object that the caller owns.",
        once=True,
    ),
    "hard-wired-io": Rule(
        "testability",
        "{subject} is wired to a fixed path or address.",
        "Take it as a parameter or from the settings.",
        weight=0.5,
        style=True,
    ),
    "ambient-input": Rule(
        "testability",
        "{subject} reads {detail} in the middle of its decisions.",
        "Read it in the caller and pass the value in.",
        weight=0,
    ),
    "naming-style": Rule(
        "idiom",
        "`{detail}` is not spelt like the names around it.",
        "Use the casing that the rest of the file uses.",
        style=True,
    ),
    "none-comparison": Rule(
        "idiom", "{subject} compares with None by value.", "Use `is` or `is not`.", 0.5, style=True
    ),
    "boolean-comparison": Rule(
        "idiom", "{subject} compares a value with true or false.", "Test the value itself.", 0.5, style=True
    ),
    "index-loop": Rule(
        "idiom", "{subject} loops over `range(len(...))`.", "Loop over the items, or use `enumerate`.", 0.5, style=True
    ),
    "bare-except": Rule(
        "idiom", "A bare `except` in {subject} also catches Ctrl-C.", "Name the errors to catch.", 0.5, style=True
    ),
    "wildcard-import": Rule(
        "idiom", "A wildcard import hides where names come from.", "Import the names that are used.", 0.5, style=True
    ),
    "legacy-var": Rule("idiom", "{subject} uses `var` in a file of `let` and `const`.", "Use `const` or `let`.", 0.5),
    "loose-equality": Rule("idiom", "{subject} uses `==` in a file of `===`.", "Use `===`.", 0.5),
    "debug-leftover": Rule("idiom", "A debugging aid is left in {subject}.", "Remove it.", in_tests=True),
    "commented-code": Rule(
        "documentation",
        "Code is commented out in {subject}.",
        "Delete it: version control remembers it.",
        in_tests=True,
    ),
    "history-comment": Rule(
        "documentation",
        'A comment in {subject} tells how the code came to be ("{detail}").',
        "Say why the code is as it is, and leave its history to the commit message.",
    ),
    "plan-comment": Rule(
        "documentation",
        "A comment in {subject} holds a plan.",
        "Do it, or move it to the issue tracker.",
        weight=0,
        in_tests=True,
    ),
    "restating-comment": Rule(
        "documentation",
        "A comment in {subject} only repeats the code.",
        "Delete it, or say why the code does this.",
        weight=0,
    ),
    "running-commentary": Rule(
        "documentation",
        "{size} comments in {subject} only repeat the code.",
        "Delete them, and keep comments for what the code cannot say.",
        weight=0.5,
        above="repeats",
    ),
}

SUSPECTED_BUGS = {
    "identical-branches": "Both branches of this condition do the same.",
    "repeated-condition": "An earlier branch has the same condition, so this one never runs.",
    "unreachable-code": "This never runs: the statement before it always leaves.",
    "self-comparison": "Both sides of this operator are the same.",
    "logged-secret": "`{detail}` looks like a credential, and is written to a log or the console.",
}
