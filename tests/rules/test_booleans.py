from tests.rules.examples import each_of, in_functions

IN_FUNCTIONS = [
    ("boolean-arguments", "go", "return a.Send(b, true, false)", "return a.Send(b, true)"),
    ("boolean-arguments", "py", "a(b, True, False)", "a(b, fast=True, safe=False)"),
    (
        "boolean-return",
        "php",
        "if ($a) { return true; } else { return false; }",
        "if ($a) { return true; } else { return $b; }",
    ),
    ("boolean-detour", "cpp", "return a ? true : false;", "return a ? true : b;"),
    (
        "boolean-detour",
        "py",
        "if a:\n    return True\nreturn False",
        "if b:\n    return False\nif a:\n    return True\nreturn False",
    ),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
