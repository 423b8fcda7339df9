"""Python."""

from __future__ import annotations

import sys
import warnings
from typing import TYPE_CHECKING

from boyscout.languages.base import Conditions, Language, Phrases, Probes, word_set

if TYPE_CHECKING:
    from tree_sitter import Node


def _is_private(name: str, heading: list[str], is_member: bool) -> bool:
    # A subclass or a framework may call a method whose name starts with an underscore.
    return not is_member and name.startswith("_") and not name.startswith("__")


def _is_invalid(text: str) -> bool:
    import ast

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return False


def _imported_names(statement: Node) -> list[Node]:
    if statement.type == "future_import_statement":
        return []
    names = statement.children_by_field_name("name")
    return [name.child_by_field_name("alias") or name.children[0] for name in names]


LANGUAGE = Language(
    name="python",
    suffixes=(".py", ".pyi", ".pyw"),
    # A runner collects `test_*` functions. One that is not a test, as in an A/B test, returns its result.
    test_code=r"^\s*(?:import|from) (?:pytest|unittest|django\.test|hypothesis)\b|^\s*class \w+\(.*TestCase\b"
    r"|^([ \t]*)(?:async )?def test\w*\((?!.*(?:\n\1[ \t)].*|\n){0,60}?\n\1(?:    |  |\t)return [^N])",
    test_names=r"conftest\.py",
    conditions=Conditions(" and ", "not ", "el", opposites=(("is", "is not"), ("in", "not in"))),
    skips_test=r"""@(?:pytest\.mark\.|unittest\.)?(?:skip|xfail)(?:\((?:reason=)?(?:""|'')?\))?(?=\s)|"""
    r"pytest\.skip\(\)",
    is_invalid=_is_invalid,
    grammars=("python:language",),
    roles={
        "function": "function_definition",
        "lambda": "lambda",
        "class": "class_definition",
        "import": "import_statement import_from_statement future_import_statement",
        "annotation": "decorator",
        "comment": "comment",
        "string": "string",
        "name": "identifier",
        "block": "block",
        "if": "if_statement",
        "elif": "elif_clause",
        "else": "else_clause",
        "loop": "for_statement while_statement",
        "switch": "match_statement",
        "ternary": "conditional_expression",
        "catch": "except_clause",
        "jump": "return_statement raise_statement break_statement continue_statement",
        "binary": "boolean_operator comparison_operator binary_operator",
        "collection": "list tuple set dictionary",
        "union": "union_type",
        "arguments": "argument_list",
        "assign": "assignment augmented_assignment",
        "global": "global_statement",
        "comprehension": "list_comprehension set_comprehension dictionary_comprehension generator_expression",
    },
    wrappers=word_set("decorated_definition"),
    holders=word_set("if_statement elif_clause else_clause try_statement except_clause block"),
    casing="snake",
    assignment_declares=True,
    has_docstrings=True,
    has_block_scope=False,
    condition_in_the_middle=True,
    static_tests=word_set("TYPE_CHECKING version_info platform"),
    exits=word_set("return raise break continue"),
    receivers=word_set("self cls"),
    constructors=word_set("__init__ __new__"),
    bases=word_set("superclasses"),
    plain_decorators=word_set("staticmethod classmethod abstractmethod cache lru_cache contextmanager"),
    abstract_marks=word_set("ABC"),
    any_errors=word_set("Exception BaseException"),
    containers=word_set("list dict set defaultdict OrderedDict deque Counter"),
    mutators=word_set("append extend insert add update setdefault remove discard clear pop"),
    class_containers_are_shared=True,
    defaults_are_shared=True,
    may_ignore_named_errors=True,
    is_private=_is_private,
    standard_modules=sys.stdlib_module_names,
    imported_names=_imported_names,
    printers=word_set("print input"),
    phrases=Phrases(
        debugging=("breakpoint (", ". set_trace ("),
        null_comparison=("== None", "!= None"),
        boolean_comparison=("== True", "== False"),
        index_loop=("in range ( len (",),
        bare_handler=("except :",),
        wildcard_import=("import *",),
    ),
    probes=Probes(
        call="_boyscout_probe($n, ($value))",
        before_value="($probe and ($value))",
        true="True",
        header="probe.py",
        above_header=r"""#!|#.*coding[:=]|[rRuU]?["']|from __future__""",
        prologue=r"""[rRuU]?["']""",
        clauses=word_set("case_clause"),
        guards=word_set("if_clause"),
        indents=True,
    ),
    directives=r"# ?(?:%%|(?:type|cython|distutils|pyright|mypy|ruff|isort|pragma|doctest):)",
    directive_blocks=r"(?m)^# /// \w",
    local_definition=r"\b(def|class) _(?!_\w+__)|^\s*_",
    calls_by_name=True,
    last_definition_wins=True,
)
