"""C. Its tables cover C++ too, since a header may be in either."""

from boyscout.languages.base import Language, Probes, word_set


def _is_private(name: str, heading: list[str], is_member: bool) -> bool:
    return not is_member and "static" in heading


def _is_platform_variant(words: list[str], in_same_folder: bool) -> bool:
    """No program could link two functions of one name, unless they are static."""
    return "static" not in words


LANGUAGE = Language(
    name="c",
    family="c",
    suffixes=(".c", ".h"),
    test_code=r"^\s*(?:TEST(?:_F|_P|_CASE)?|SCENARIO|START_TEST|BOOST_\w+_TEST_CASE)\(|\b(?:TEST|CU)_ASSERT\w*\("
    r"|#include .(?:gtest/|gmock/|catch2?[/.]|doctest|cmocka|unity\.h|check\.h)"
    r"|^(?:static )?void test_\w+\((?:void)?\)",
    grammars=("c:language", "cpp:language"),
    roles={
        "function": "function_definition",
        "lambda": "lambda_expression",
        "class": "class_specifier struct_specifier",
        "namespace": "namespace_definition linkage_specification",
        "body": "declaration_list field_declaration_list",
        "import": "preproc_include",
        "comment": "comment",
        "string": "string_literal raw_string_literal char_literal preproc_arg",
        "name": "identifier",
        "block": "compound_statement",
        "if": "if_statement",
        "else": "else_clause",
        "loop": "for_statement for_range_loop while_statement do_statement",
        "switch": "switch_statement",
        "case": "case_statement",
        "ternary": "conditional_expression",
        "catch": "catch_clause",
        "jump": "return_statement throw_statement break_statement continue_statement",
        "binary": "binary_expression",
        "collection": "initializer_list",
        "arguments": "argument_list",
        "assign": "assignment_expression update_expression",
        "declare": "init_declarator",
    },
    wrappers=word_set("template_declaration"),
    holders=word_set("preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef ERROR"),
    casing="",
    giveaways=(b"\nnamespace ", b"\nclass "),
    with_destructors=(".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"),
    headers=(".h", ".hh", ".hpp", ".hxx"),
    static_tests=word_set("constexpr consteval"),
    exits=word_set("return throw break continue"),
    has_terse_names=True,
    receivers=word_set("this void"),
    bases=word_set("base_class_clause"),
    any_errors=word_set("exception ..."),
    containers=word_set("map unordered_map set unordered_set vector deque list queue"),
    mutators=word_set("push_back emplace_back push insert emplace erase clear"),
    is_private=_is_private,
    is_platform_variant=_is_platform_variant,
    printers=word_set("printf puts cout"),
    probes=Probes(
        call='$name(($value) ? 1 : 0, "$folder/${n}true", "$folder/${n}false")',
        before_value="($probe, $value)",
        true="1",
        header="static int $name(int value, const char *if_true, const char *if_false);",
        # Headers come last, since a file may define macros that change them.
        footer="""#ifndef ${name}_defined
        #define ${name}_defined
        #include <errno.h>
        #include <stdio.h>
        static int $name(int value, const char *if_true, const char *if_false) {
            int saved = errno;
            FILE *file = fopen(value ? if_true : if_false, "a");
            if (file) fclose(file);
            errno = saved;
            return value;
        }
        #endif""",
        binding=r"^[\w:<>]+[\s*&]+\w+\s*=[^=]|;",
        blocks=word_set("preproc_if preproc_ifdef preproc_else preproc_elif"),
        clauses=word_set("preproc_def preproc_function_def preproc_call preproc_include identifier"),
    ),
    directives=r"(?i:\bfalls?[ -]?thr(?:ough|u)\b)|\b(?:NOTREACHED|ARGSUSED|IWYU\ pragma|TRANSLATORS)\b|^/\*@",
    local_definition=r"\bstatic\b",
)
