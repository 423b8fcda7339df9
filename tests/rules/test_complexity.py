from tests.rules.examples import each_of, in_functions, lines

IN_FUNCTIONS = [
    ("complexity", "py", lines("if a.p{n}:\n    b.q{n}()", 16), lines("if a.p{n}:\n    b.q{n}()", 15)),
    (
        "complexity",
        "kt",
        lines("if (a.p{n} && b.p) b.q{n}()", 8),
        "when (a) {\n" + lines("{n} -> b.q{n}()", 30) + "\n}",
    ),
    ("long-function", "go", lines("a.Step{n}()", 41), lines("a.Step{n}()", 40)),
    ("long-function", "rb", lines("a.step{n}", 41), "[\n" + lines("[{n}, a],", 200) + "\n]"),
    (
        "deep-nesting",
        "c",
        "if (a) while (b) if (c) for (;;) f();",
        "if (a) f(); else if (b) g(); else if (c) h(); else if (d) i();",
    ),
    (
        "deep-nesting",
        "js",
        "if (a) b(() => { if (a.p) b(() => { if (a.q) go(); }); });",
        "b(() => { b(() => { b(() => { if (a) go(); }); }); });",
    ),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
