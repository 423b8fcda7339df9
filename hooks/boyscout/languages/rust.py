"""Rust."""

from boyscout.languages.base import Conditions, Language, Phrases, Probes, word_set


def _is_private(name: str, heading: list[str], is_member: bool) -> bool:
    return not is_member and "pub" not in heading


LANGUAGE = Language(
    name="rust",
    suffixes=(".rs",),
    test_code=r"^#\[(?:\w+::)?(?:rs)?test\b|^#!\[cfg\(test\)\]",
    has_test_modules=True,
    # Nothing may leave its block, whose end decides when temporaries are dropped.
    conditions=Conditions(" && ", binds=lambda node: node.type == "let_condition"),
    skips_test=r"#\[ignore\]",
    grammars=("rust:language",),
    roles={
        "function": "function_item",
        "lambda": "closure_expression",
        "class": "impl_item trait_item",
        "namespace": "mod_item",
        "body": "declaration_list field_declaration_list",
        "import": "use_declaration extern_crate_declaration",
        "annotation": "attribute_item",
        "comment": "line_comment block_comment",
        "string": "string_literal raw_string_literal char_literal",
        "name": "identifier",
        "block": "block",
        "if": "if_expression",
        "else": "else_clause",
        "loop": "for_expression while_expression loop_expression",
        "switch": "match_expression",
        "case": "match_arm",
        "jump": "return_expression break_expression continue_expression",
        "binary": "binary_expression",
        "collection": "array_expression",
        "arguments": "arguments",
        "assign": "assignment_expression compound_assignment_expr",
        "declare": "let_declaration static_item",
    },
    casing="snake",
    exits=word_set("return break continue"),
    receivers=word_set("self"),
    constructors=word_set("new"),
    bases=word_set("trait"),
    iterators=word_set("for_each"),
    abstract_marks=word_set("trait"),
    containers=word_set("Vec HashMap HashSet BTreeMap VecDeque"),
    mutators=word_set("lock borrow_mut push insert"),
    forcing=word_set("unwrap"),
    fallible_calls=word_set("write create_dir create_dir_all copy rename"),
    returns_errors=True,
    is_private=_is_private,
    printers=word_set("println! print!"),
    phrases=Phrases(debugging=("dbg !",), boolean_comparison=("== true", "== false")),
    probes=Probes(
        call="""({
            let value: bool = $value;
            let _ = ::std::fs::create_dir(::std::format!("$folder/$n{}", value));
            value
        })""",
        before_value="{ $probe; $value }",
        prologue=r"#!?\[",
        binding=r"\blet\b",
        arms=word_set("match_arm"),
        guards=word_set("match_pattern"),
    ),
    directives=r"^//[@~]|\bcbindgen:",
    directive_blocks=r"(?m)^\s*//[/!] *```",
    local_definition=r"^(async )?(fn|struct|enum|const|static) ",
)
