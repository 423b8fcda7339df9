"""Go."""

from boyscout.languages.base import Conditions, Language, Phrases, Probes, word_set


def _is_private(name: str, heading: list[str], is_member: bool) -> bool:
    return not is_member and name[:1].islower()


def _is_platform_variant(words: list[str], in_same_folder: bool) -> bool:
    """One package can define a name twice only in files that are built for different platforms."""
    return in_same_folder


LANGUAGE = Language(
    name="go",
    suffixes=(".go",),
    test_code=r"\*testing\.[TB]\b",
    foreign_import='"C',
    test_names=r".*_test\.go",
    conditions=Conditions(
        " && ",
        opposites=(("==", "!="),),
        movable=word_set(
            """expression_statement return_statement break_statement continue_statement assignment_statement
            inc_statement dec_statement send_statement go_statement defer_statement if_statement for_statement
            expression_switch_statement type_switch_statement select_statement"""
        ),
    ),
    skips_test=r"(?<=\n\t)t\.Skip(?:Now)?\(\)",
    grammars=("go:language",),
    roles={
        "function": "function_declaration method_declaration",
        "lambda": "func_literal",
        "body": "field_declaration_list",
        "import": "import_declaration package_clause",
        "comment": "comment",
        "string": "raw_string_literal interpreted_string_literal rune_literal",
        "name": "identifier",
        "block": "block statement_list",
        "if": "if_statement",
        "loop": "for_statement",
        "switch": "expression_switch_statement type_switch_statement select_statement",
        "jump": "return_statement break_statement continue_statement",
        "binary": "binary_expression",
        "collection": "literal_value",
        "arguments": "argument_list",
        "assign": "assignment_statement inc_statement dec_statement",
        "declare": "short_var_declaration var_spec",
    },
    casing="camel",
    exits=word_set("return break continue"),
    has_terse_names=True,
    receivers=frozenset(),
    entry_points=word_set("main init"),
    containers=word_set("map"),
    mutators=word_set("Store Delete"),
    fallible_calls=word_set(
        "Unmarshal Decode Atoi ReadFile ReadAll WriteFile MkdirAll Open OpenFile Create Query Exec"
    ),
    returns_errors=True,
    is_private=_is_private,
    is_platform_variant=_is_platform_variant,
    printers=word_set("fmt.Println fmt.Printf println"),
    phrases=Phrases(boolean_comparison=("== true", "== false")),
    probes=Probes(
        call='$name("$n", bool($value))',
        header='import boyscoutos "os"',
        footer="""func $name(n string, value bool) bool {
            _ = boyscoutos.Mkdir("$folder/" + n + map[bool]string{true: "true", false: "false"}[value], 0700)
            return value
        }""",
        above_header="package ",
        guards=word_set("for_clause"),
    ),
    directives=r"^//(?:[a-z0-9]+:\S|(?:export|extern|line|sys|sysnb)\s)|^// ?\+\w",
    directive_blocks=r'(?m)^import "C"|^\s*// (?:Unordered o|O)utput:|^\s*// (?:swagger:|@Router )',
    local_definition=r"^(func (\(.*?\) )?|type |var |const )[a-z_]",
)
