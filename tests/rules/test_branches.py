from tests.rules.examples import each_of, in_functions

GUARDED = "if a:\n    for item in b:\n        use(item)\nelse:\n    raise Error"

IN_FUNCTIONS = [
    (
        "needless-else",
        "ts",
        "if (a) { return; } else { b.go(); }\ndone();",
        "if (a) { return; } else { using c = b.lock(); b.go(); }\ndone();",
    ),
    (
        "needless-else",
        "py",
        "if a:\n    return None\nelse:\n    b()\n    return b",
        "if a:\n    return a.p\nelse:\n    b()\n    return b",
    ),
    (
        "nested-condition",
        "py",
        "if a == 1:\n    if b:\n        go()",
        "if a == 1:\n    if b:\n        go()\nif a == 2:\n    stop()",
    ),
    (
        "needless-else",
        "cpp",
        "if (a) { return 0; } else { b.go(); }",
        "if (int c = a.p(); c) { return 0; } else { b.go(c); }",
    ),
    (
        "needless-else",
        "cpp",
        "if (a) { return 0; } else { b.go(); }",
        "if constexpr (A::p) { return 0; } else { b.go(); }",
    ),
    (
        "needless-else",
        "py",
        "if a:\n    return 1\nelse:\n    b()",
        "if sys.platform == 'win32':\n    return 1\nelse:\n    b()",
    ),
    (
        "needless-else",
        "ts",
        "if (a) { return; } else { b.go(); }\ndone();",
        "if (a) { return; } else { const c = b.go(); c(); }\ndone();",
    ),
    ("needless-else", "js", "if (a) { return; } else { b.go(); }", "if (a) { next(); } else { b.go(); }"),
    ("needless-else", "rb", "if a\n  next\nelse\n  b.go\nend", "if a\n  b.stop\nelse\n  b.go\nend"),
    ("late-guard", "py", GUARDED, "if a:\n    use(b)\nelse:\n    raise Error"),
    (
        "nested-condition",
        "py",
        "if a:\n    if b:\n        go()",
        "if a:\n    # Costly, so it comes second.\n    if b:\n        go()",
    ),
    ("nested-condition", "rs", "if a { if b { go(); } }", "if let Some(c) = a { if c { go(); } }"),
    (
        "needless-else",
        "go",
        "if a.P {\nreturn nil\n} else {\nb.Go()\n}",
        "if c := a.P(); c {\nreturn nil\n} else {\nb.Go(c)\n}",
    ),
    ("even-else", "py", "if a:\n    return 1\nelse:\n    return b", "if a:\n    return 1\nreturn b"),
    ("lonely-if", "cs", "if (a) F(); else { if (b) G(); }", "if (a) F(); else if (b) G();"),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
