from tests.rules.examples import each_of, in_functions

IN_FUNCTIONS = [
    ("vague-name", "py", "data2 = a()\nreturn data2", "sha256 = a()\nreturn sha256"),
    (
        "naming-style",
        "py",
        "lineCount = a\nline_size = b\nreturn lineCount, line_size",
        "lineCount = a\nreturn lineCount",
    ),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
