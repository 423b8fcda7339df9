from tests.rules.examples import each_of, in_functions, lines

IN_FUNCTIONS = [
    ("plan-comment", "c", "/* TODO: check b */\nreturn a;", "/* The caller checks b. */\nreturn a;"),
    ("restating-comment", "py", "# return the total\nreturn a.total", "# Tax is added later.\nreturn a.total"),
    (
        "running-commentary",
        "py",
        lines("# load the item\na.load_item({n})", 4),
        lines("# load the item\na.load_item({n})", 3),
    ),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
