"""Kotlin."""

from boyscout.languages.base import Language, Probes, says_private, word_set


def _is_platform_variant(words: list[str], in_same_folder: bool) -> bool:
    return "actual" in words


LANGUAGE = Language(
    name="kotlin",
    family="jvm",
    suffixes=(".kt", ".kts"),
    test_code=r"^import (?:org\.junit|kotlin\.test|io\.kotest|io\.mockk)\.|@(?:Parameterized)?Test\b",
    skips_test=r"@(?:Disabled|Ignore)(?=\s)",
    assertions_are_errors=False,
    grammars=("kotlin:language",),
    roles={
        "function": "function_declaration secondary_constructor anonymous_initializer",
        "lambda": "anonymous_function lambda_literal",
        "class": "class_declaration object_declaration companion_object",
        "body": "class_body enum_class_body",
        "import": "package_header import",
        "comment": "line_comment block_comment",
        "string": "string_literal character_literal multiline_string_literal",
        "name": "identifier",
        "block": "block function_body",
        "if": "if_expression",
        "loop": "for_statement while_statement do_while_statement",
        "switch": "when_expression",
        "catch": "catch_block",
        "jump": "return_expression throw_expression",
        "binary": "binary_expression",
        "arguments": "value_arguments",
        "assign": "assignment unary_expression",
        "declare": "property_declaration",
    },
    wrappers=word_set("call_expression annotated_lambda"),
    suites=word_set("describe context"),
    casing="camel",
    returns_last_value=True,
    exits=word_set("return throw break continue"),
    receivers=word_set("this"),
    bases=word_set("delegation_specifiers"),
    iterators=word_set("forEach forEachIndexed repeat"),
    abstract_marks=word_set("interface abstract"),
    any_errors=word_set("Exception Throwable RuntimeException Error"),
    singletons=word_set("object_declaration companion_object"),
    containers=word_set(
        "mutableListOf mutableMapOf mutableSetOf hashMapOf HashMap ArrayList ConcurrentHashMap MutableList MutableMap"
    ),
    mutators=word_set("add addAll put remove clear"),
    forcing=word_set("!!"),
    is_private=says_private,
    is_platform_variant=_is_platform_variant,
    printers=word_set("print println .printStackTrace"),
    probes=Probes(
        call='kotlin.run { $value }.also { java.io.File("$folder/$n" + it).mkdir() }',
        before_value="kotlin.run { $probe; $value }",
        prologue=r"contract\s*\{",
        binding=r"\b(?:null|is|isNullOr\w+)\b",
        blocks=word_set("lambda_literal"),
        clauses=word_set("lambda_parameters"),
        arms=word_set("when_entry function_body"),
    ),
    calls_by_name=True,
)
