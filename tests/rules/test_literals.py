from tests.rules.examples import each_of, in_functions, lines

IN_FUNCTIONS = [
    (
        "magic-numbers",
        "py",
        "return a * 37 + b * 41 > a.p * 99 + 57",
        "# The carrier's tariff.\nb.go()\n# Per kilo.\nreturn a * 37 + b * 41 > a.p * 99 + 57",
    ),
    ("magic-numbers", "py", "return a * 37 + b * 41 > 99 * b.p + 57", "limit = 37 * 41 * 99\nreturn a(limit)"),
    (
        "magic-numbers",
        "py",
        "return a.status == 2 or a.status == 3 or b.role == 4 or b.role == 5",
        "return a.size == 2 or a.size == 3 or b.size == 4",
    ),
    ("magic-numbers", "js", lines("if (a.p > {n}) b = 0.{n}5;", 4), lines("a.go({{ rate: 0.{n}5 }}, b + 1);", 4)),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
