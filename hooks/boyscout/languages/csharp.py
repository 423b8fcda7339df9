"""C#."""

from boyscout.languages.base import Language, Probes, says_private, word_set

LANGUAGE = Language(
    name="csharp",
    suffixes=(".cs",),
    test_code=r"^using (?:Xunit|NUnit|Moq|Microsoft\.VisualStudio\.TestTools)\b"
    r"|\[(?:Fact|Theory|Test(?:Method|Case)?)\b",
    skips_test=r'\[Ignore\]|Skip = ""',
    grammars=("c_sharp:language",),
    roles={
        "function": """method_declaration constructor_declaration destructor_declaration operator_declaration
            conversion_operator_declaration local_function_statement property_declaration indexer_declaration""",
        "lambda": "lambda_expression anonymous_method_expression",
        "class": "class_declaration interface_declaration enum_declaration record_declaration struct_declaration",
        "namespace": "namespace_declaration file_scoped_namespace_declaration",
        "body": "declaration_list",
        "import": "using_directive",
        "comment": "comment documentation_comment",
        "string": """string_literal raw_string_literal character_literal verbatim_string_literal
            interpolated_string_expression preproc_arg""",
        "name": "identifier",
        "block": "block",
        "if": "if_statement",
        "loop": "for_statement foreach_statement while_statement do_statement",
        "switch": "switch_statement switch_expression",
        "case": "switch_section",
        "ternary": "conditional_expression",
        "catch": "catch_clause",
        "jump": "return_statement throw_statement break_statement continue_statement throw_expression",
        "binary": "binary_expression",
        "collection": "initializer_expression",
        "arguments": "argument_list",
        "assign": "assignment_expression postfix_unary_expression",
        "declare": "variable_declarator",
        "global": "global_statement",
    },
    wrappers=word_set("global_statement"),
    holders=word_set("preproc_if preproc_else"),
    casing="camel",
    exits=word_set("return throw break continue"),
    receivers=word_set("this"),
    bases=word_set("base_list"),
    iterators=word_set("ForEach"),
    entry_points=word_set("Main"),
    abstract_marks=word_set("interface abstract"),
    any_errors=word_set("Exception"),
    containers=word_set("Dictionary ConcurrentDictionary List HashSet Queue Stack"),
    mutators=word_set("Add AddRange TryAdd Remove Clear Enqueue Push"),
    is_private=says_private,
    printers=word_set("Console.WriteLine Console.Write"),
    probes=Probes(
        call="$name.Record($n, $value)",
        footer="""static class $name {
            public static bool Record(int n, bool value) {
                global::System.IO.Directory.CreateDirectory("$folder/" + n + (value ? "true" : "false"));
                return value;
            }
        }""",
        binding=r"\b(?:is|out)\b",
        blocks=word_set("preproc_if preproc_else preproc_elif"),
        clauses=word_set("preproc_region preproc_endregion preproc_pragma identifier"),
        arms=word_set("switch_expression_arm arrow_expression_clause"),
    ),
    directives=r"<(?:auto-?generated|inheritdoc|include)\b",
    calls_by_name=True,
)
