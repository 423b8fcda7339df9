from tests.rules.examples import each_of, in_functions, lines

IN_FUNCTIONS = [
    (
        "mixed-jobs",
        "py",
        "for row in open(a):\n    if row:\n        print(row)",
        "for row in a:\n    if row:\n        print(row)",
    ),
    ("hard-wired-io", "py", "return open('/var/shop/orders')", "return open(a)"),
    ("ambient-input", "py", lines("if a.p{n}:\n    b(time.time())", 3), "return time.time()"),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
