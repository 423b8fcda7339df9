"""The languages that the built-in judge reads, as tables. Nothing here loads a grammar."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

# The part that each kind of node plays. Grammars name most things alike, so one table serves them all, and a
# language lists only the kinds that mean something else in it. The role "" is no part at all.
ROLES = {
    "function": """function_definition function_declaration generator_function_declaration method_definition
        method_declaration constructor_declaration compact_constructor_declaration destructor_declaration
        operator_declaration conversion_operator_declaration local_function_statement function_item method
        singleton_method secondary_constructor anonymous_initializer static_initializer""",
    "lambda": """lambda arrow_function function_expression generator_function lambda_expression func_literal
        closure_expression anonymous_method_expression anonymous_function lambda_literal do_block""",
    "class": """class_definition class_declaration abstract_class_declaration interface_declaration enum_declaration
        record_declaration struct_declaration trait_declaration object_declaration companion_object impl_item
        trait_item class_specifier struct_specifier class singleton_class""",
    "namespace": """namespace_definition namespace_declaration file_scoped_namespace_declaration internal_module
        mod_item linkage_specification""",
    "body": """class_body interface_body enum_body enum_body_declarations enum_class_body declaration_list
        field_declaration_list enum_declaration_list""",
    "import": """import_statement import_from_statement future_import_statement import_declaration use_declaration
        extern_crate_declaration preproc_include using_directive namespace_use_declaration package_declaration
        package_clause package_header""",
    "annotation": "attribute_item decorator",
    "comment": "comment line_comment block_comment documentation_comment",
    "string": """string template_string string_literal raw_string_literal interpreted_string_literal char_literal
        character_literal rune_literal verbatim_string_literal interpolated_string_expression encapsed_string
        multiline_string_literal heredoc heredoc_body nowdoc regex jsx_text preproc_arg""",
    "name": "identifier variable_name shorthand_property_identifier shorthand_property_identifier_pattern",
    "block": """block statement_block compound_statement constructor_body statement_list colon_block function_body
        body_statement block_body then do""",
    "if": "if_statement if_expression if unless if_modifier unless_modifier",
    "elif": "elif_clause else_if_clause elsif",
    "else": "else_clause else",
    "loop": """for_statement for_in_statement enhanced_for_statement foreach_statement for_range_loop while_statement
        do_statement do_while_statement for_expression while_expression loop_expression for while until
        while_modifier until_modifier""",
    "switch": """match_statement switch_statement switch_expression expression_switch_statement type_switch_statement
        select_statement match_expression when_expression case case_match""",
    "case": """switch_case switch_default case_statement default_statement switch_section switch_block_statement_group
        match_arm""",
    "ternary": "conditional_expression ternary_expression conditional",
    "catch": "except_clause catch_clause catch_block rescue rescue_modifier",
    "jump": """return_statement raise_statement throw_statement break_statement continue_statement return_expression
        throw_expression break_expression continue_expression return break next""",
    "binary": "binary_expression binary boolean_operator comparison_operator binary_operator",
    "collection": """list tuple set dictionary array object hash literal_value initializer_list array_initializer
        array_expression initializer_expression""",
    "union": "union_type",
    "arguments": "argument_list arguments value_arguments",
    "assign": """assignment augmented_assignment assignment_expression augmented_assignment_expression
        assignment_statement compound_assignment_expr operator_assignment update_expression inc_statement
        dec_statement postfix_unary_expression""",
    "declare": "variable_declarator init_declarator short_var_declaration var_spec let_declaration static_item",
    "global": "global_statement global_declaration",
}


class Language(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    grammars: tuple[str, ...]
    """Each is `module:function`. A file that the first cannot parse is tried with the next."""
    roles: Mapping[str, str]
    casing: str = ""
    """How functions and variables are named by custom: "snake", "camel", or "" where projects differ."""
    lenient: bool = False
    """Whether valid code is known to defeat the grammar, so that an error in balanced brackets is not believed."""
    wrappers: str = ""
    """Kinds of node that only dress the function or class at their end."""
    holders: str = ""
    """Kinds of node, other than classes, that may hold functions which are units of their own."""
    assignment_declares: bool = False
    giveaways: tuple[bytes, ...] = ()
    """What shows that the last grammar should be tried first, since the first would misread the file without error."""


_JAVASCRIPT = Language(
    "javascript",
    (".js", ".jsx", ".mjs", ".cjs"),
    ("javascript:language", "typescript:language_tsx"),
    {"namespace": "module"},
    casing="camel",
    wrappers="""export_statement lexical_declaration variable_declaration variable_declarator expression_statement
        assignment_expression field_definition public_field_definition pair parenthesized_expression call_expression
        arguments unary_expression ambient_declaration""",
    holders="object statement_block if_statement else_clause",
)
_TYPESCRIPT = _JAVASCRIPT._replace(
    name="typescript", suffixes=(".ts", ".mts", ".cts"), grammars=("typescript:language_typescript",), lenient=True
)
_C = Language(
    "c",
    (".c", ".h"),
    ("c:language", "cpp:language"),
    {},
    lenient=True,
    wrappers="template_declaration",
    holders="preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef ERROR",
    giveaways=(b"\nnamespace ", b"\nclass "),
)

LANGUAGES = (
    Language(
        "python",
        (".py", ".pyi", ".pyw"),
        ("python:language",),
        {},
        casing="snake",
        wrappers="decorated_definition",
        holders="if_statement elif_clause else_clause try_statement except_clause block",
        assignment_declares=True,
    ),
    _JAVASCRIPT,
    _TYPESCRIPT,
    _TYPESCRIPT._replace(name="tsx", suffixes=(".tsx",), grammars=("typescript:language_tsx",)),
    Language("java", (".java",), ("java:language",), {}, casing="camel"),
    Language("go", (".go",), ("go:language",), {}, casing="camel"),
    Language("rust", (".rs",), ("rust:language",), {}, casing="snake", lenient=True),
    _C,
    _C._replace(name="cpp", suffixes=(".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), grammars=("cpp:language",)),
    Language(
        "csharp",
        (".cs",),
        ("c_sharp:language",),
        {"function": "property_declaration indexer_declaration"},
        casing="camel",
        lenient=True,
        wrappers="global_statement",
        holders="preproc_if preproc_else preproc_elif",
    ),
    Language(
        "ruby",
        (".rb", ".rake"),
        ("ruby:language",),
        {"lambda": "block", "class": "module", "": "lambda"},
        casing="snake",
        wrappers="call argument_list",
        holders="if unless then else body_statement",
        assignment_declares=True,
    ),
    Language(
        "php",
        (".php",),
        ("php:language_php",),
        {"declare": "property_element"},
        holders="if_statement compound_statement",
        assignment_declares=True,
    ),
    Language(
        "kotlin",
        (".kt", ".kts"),
        ("kotlin:language",),
        {"import": "import", "declare": "property_declaration", "assign": "unary_expression"},
        casing="camel",
        lenient=True,
        wrappers="call_expression annotated_lambda",
    ),
)

SCRIPT_LANGUAGES = ("javascript", "typescript", "tsx")
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def word_set(table: str) -> frozenset[str]:
    return frozenset(table.split())


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path[path.rfind(".") :].lower())
