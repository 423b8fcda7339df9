"""Java."""

from __future__ import annotations

from typing import TYPE_CHECKING

from boyscout.languages.base import Conditions, Language, Phrases, Probes, says_private, word_set

if TYPE_CHECKING:
    from tree_sitter import Node


def _imported_names(statement: Node) -> list[Node]:
    name = statement.named_children[-1].child_by_field_name("name")
    return [name] if name and statement.type == "import_declaration" else []


LANGUAGE = Language(
    name="java",
    family="jvm",
    suffixes=(".java",),
    test_code=r"^import (?:static )?(?:org\.(?:junit|testng|mockito|assertj)|junit)\.|@(?:Parameterized)?Test\b",
    conditions=Conditions(
        " && ",
        needs_parentheses=True,
        opposites=(("==", "!="),),
        movable=word_set(
            """expression_statement return_statement throw_statement break_statement continue_statement if_statement
            for_statement enhanced_for_statement while_statement switch_expression try_statement
            try_with_resources_statement"""
        ),
        # Where a pattern's variable is in scope depends on the shape of the `if` around it.
        binds=lambda node: node.type == "instanceof_expression" and node.child_count > 3,
    ),
    skips_test=r"@(?:Disabled|Ignore)(?=\s)",
    assertions_are_errors=False,
    grammars=("java:language",),
    roles={
        "function": "method_declaration constructor_declaration compact_constructor_declaration static_initializer",
        "lambda": "lambda_expression",
        "class": "class_declaration interface_declaration enum_declaration record_declaration",
        "body": "class_body interface_body enum_body enum_body_declarations",
        "import": "import_declaration package_declaration",
        "comment": "line_comment block_comment",
        "string": "string_literal character_literal",
        "name": "identifier",
        "block": "block constructor_body",
        "if": "if_statement",
        "loop": "for_statement enhanced_for_statement while_statement do_statement",
        "switch": "switch_expression",
        "case": "switch_block_statement_group",
        "ternary": "ternary_expression",
        "catch": "catch_clause",
        "jump": "return_statement throw_statement break_statement continue_statement",
        "binary": "binary_expression",
        "collection": "array_initializer",
        "arguments": "argument_list",
        "assign": "assignment_expression update_expression",
        "declare": "variable_declarator",
    },
    casing="camel",
    exits=word_set("return throw break continue"),
    receivers=word_set("this"),
    bases=word_set("superclass interfaces"),
    iterators=word_set("forEach"),
    entry_points=word_set("main readObject writeObject readResolve writeReplace"),
    abstract_marks=word_set("interface abstract"),
    any_errors=word_set("Exception Throwable RuntimeException Error"),
    containers=word_set(
        "Map HashMap TreeMap LinkedHashMap ConcurrentHashMap List ArrayList LinkedList Set HashSet Deque Queue"
    ),
    mutators=word_set("add addAll put putIfAbsent merge remove clear"),
    is_private=says_private,
    imported_names=_imported_names,
    printers=word_set("out.println out.print out.printf .printStackTrace"),
    phrases=Phrases(boolean_comparison=("== true", "== false")),
    probes=Probes(
        call="$name.record($n, $value)",
        footer="""final class $name {
            private $name() {}
            static boolean record(int n, boolean value) {
                new java.io.File("$folder/" + n + value).mkdir();
                return value;
            }
        }""",
        prologue=r"(?:<.*>\s*)?(?:this|(?:[\w.]+\.)?super)\s*\(",
        binding=r"\binstanceof\s+(?:final\s+)?[\w.]+(?:<.*>|\[\])*(?:\s+\w|\()",
        arms=word_set("switch_rule"),
    ),
    directives=r"\$NON-NLS-|@deprecated\b|^//(?:DEPS|JAVA|SOURCES) ",
)
