from tests.rules.examples import each_of, in_functions, lines

IN_FUNCTIONS = [
    (
        "complex-condition",
        "java",
        "if (a.p && a.q || b.p && b.q || a.r && b.r || a.s && b.s) go();",
        "if (a.p || a.q || b.p || b.q || a.r || b.r || a.s || b.s) go();",
    ),
    (
        "packed-comprehension",
        "py",
        "return [x if x.p else b for y in a if y for x in y if x]",
        "return [x for y in a for x in y if x.p and x.q and x.r]",
    ),
    (
        "nested-ternary",
        "js",
        "return a ? 1 : b ? 2 : a.p ? 3 : a.q ? 4 : 5;",
        "return a ? <A /> : b ? <B /> : a.p ? <C /> : <D />;",
    ),
    ("nested-ternary", "js", "return a ? (b ? 1 : 2) : b ? 3 : 4;", "return a ? 1 : b ? 2 : 3;"),
    (
        "if-ladder",
        "js",
        lines("if (a === {n}) return 'v{n}'; else", 4) + " return b;",
        lines("if (a === {n}) return go{n}(); else", 4) + " return b;",
    ),
    ("empty-branch", "py", "if a:\n    pass\nelse:\n    b()", "if a:\n    pass  # Done by the caller.\nelse:\n    b()"),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
