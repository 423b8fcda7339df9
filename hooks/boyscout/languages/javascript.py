"""JavaScript, with JSX. Its tables cover TypeScript too, whose grammar reads files that have Flow types."""

from __future__ import annotations

from typing import TYPE_CHECKING

from boyscout.languages.base import Conditions, Language, Phrases, Probes, word_set

if TYPE_CHECKING:
    from tree_sitter import Node


def _is_private(name: str, heading: list[str], is_member: bool) -> bool:
    if is_member:
        return "private" in heading
    return heading[:1] in (["function"], ["async"], ["const"])


def _imported_names(node: Node) -> list[Node]:
    if node.type == "identifier":
        return [node]
    if alias := node.child_by_field_name("alias"):
        return [alias]
    return [name for child in node.named_children for name in _imported_names(child)]


LANGUAGE = Language(
    name="javascript",
    family="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    test_code=r"""^\s*(?:describe|it|test|suite|Deno\.test)(?:\.\w+)*(?:\(\s*["'`].*(?:=>|function|,$)|\.each[(`])"""
    r"""|(?:from |require\()["'](?:vitest|jest|chai|mocha|ava|(?:node:|bun:)?test|(?:node:)?assert(?:/strict)?)["']"""
    r"""|["']@(?:testing-library/|jest/|playwright/test)|^\s*expect\(.*\)\.(?:to|not)""",
    conditions=Conditions(
        " && ",
        needs_parentheses=True,
        opposites=(("===", "!=="), ("==", "!=")),
        movable=word_set(
            """expression_statement return_statement throw_statement break_statement continue_statement if_statement
            for_statement for_in_statement while_statement switch_statement try_statement"""
        ),
        # The grammars read `using x = ...` as an assignment.
        binds=lambda node: not node.child_count and node.text == b"using",
    ),
    skips_test=r"""(?:(?:it|test|describe|suite)\.skip|xit|xtest|xdescribe)\(\s*["'`]""",
    focuses_test=r"""(?:(?:it|test|describe|suite|context)(?:\.\w+)?\.only(?:\.each)?\(|(?:fit|fdescribe)\(["'`])""",
    grammars=("javascript:language", "typescript:language_tsx"),
    roles={
        "function": "function_declaration generator_function_declaration method_definition",
        "lambda": "arrow_function function_expression generator_function",
        "class": "class_declaration abstract_class_declaration interface_declaration enum_declaration class",
        "namespace": "internal_module module",
        "body": "class_body interface_body enum_body",
        "import": "import_statement",
        "annotation": "decorator",
        "comment": "comment",
        "string": "string template_string regex jsx_text",
        "name": "identifier shorthand_property_identifier shorthand_property_identifier_pattern",
        "block": "statement_block",
        "if": "if_statement",
        "else": "else_clause",
        "loop": "for_statement for_in_statement while_statement do_statement",
        "switch": "switch_statement",
        "case": "switch_case switch_default",
        "ternary": "ternary_expression",
        "catch": "catch_clause",
        "jump": "return_statement throw_statement break_statement continue_statement",
        "binary": "binary_expression",
        "collection": "array object",
        "union": "union_type",
        "arguments": "arguments",
        "assign": "assignment_expression augmented_assignment_expression update_expression",
        "declare": "variable_declarator",
        "markup": "jsx_element jsx_self_closing_element",
    },
    wrappers=word_set(
        """export_statement lexical_declaration variable_declaration variable_declarator expression_statement
            assignment_expression field_definition public_field_definition pair parenthesized_expression call_expression
            arguments unary_expression ambient_declaration"""
    ),
    holders=word_set("object statement_block if_statement else_clause"),
    suites=word_set("describe context suite define"),
    casing="camel",
    callbacks_nest=True,
    exits=word_set("return throw break continue"),
    receivers=word_set("this"),
    constructors=word_set("constructor"),
    bases=word_set("class_heritage"),
    iterators=word_set("forEach"),
    abstract_marks=word_set("interface abstract"),
    implicit_imports=word_set("React h jsx Fragment"),
    containers=word_set("Map Set WeakMap WeakSet Array"),
    mutators=word_set("push unshift splice add set delete clear pop shift"),
    global_objects=word_set("globalThis"),
    handlers_catch_everything=True,
    optional_services=word_set("localStorage sessionStorage navigator"),
    is_private=_is_private,
    imported_names=_imported_names,
    printers=word_set("console.log"),
    phrases=Phrases(
        debugging=("debugger",),
        dynamic_code=("eval (",),
        type_escape=("as any", ": any"),
        legacy_declaration=("var",),
        loose_equality=("==",),
    ),
    probes=Probes(
        call="$name($n, ($value))",
        before_value="($probe, ($value))",
        # A condition that is wrapped in a call no longer narrows types.
        header="// @ts-nocheck",
        footer="probe.js",
        wraps_any_value=True,
        above_header="#!",
        prologue=r"""super\s*\(|["']use [\w ]+["']""",
    ),
    directives=r"""/// *<(?:reference|amd)|//[#@] *source|[#@]__[A-Z_]+__|\bwebpack[A-Z]\w+:|/\*!
        |@(?:jsx\w*|flow|ts-\w+|vite-ignore|(?:jest|vitest)-environment|ngInject|license|preserve|internal)\b
        |/\* *(?:eslint|globals?|exported)\b|/\* *(?:GraphQL|HTML|css) *\*/""",
    local_definition=r"^(async )?(function|const|let|class)\b|\bprivate\b|^\s*#",
    last_definition_wins=True,
)
