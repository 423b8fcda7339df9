from tests.rules.examples import each_of, in_functions

IN_FUNCTIONS = [
    ("commented-code", "py", "# b = a.load(1)\npass", "# For example:\n#     b = a.load(1)\npass"),
    ("commented-code", "py", "# if a:\n#     return True\npass", "# if in doubt:\n#     ask the caller for it\npass"),
    ("commented-code", "py", "# b = a * 100\npass", "# cents = dollars * 100, rounded\npass"),
    ("commented-code", "py", "# b = None\npass", "# default = unlimited\npass"),
    ("commented-code", "java", "// return parse(a);\nreturn b;", "// Equivalent to Integer.parseInt(a);\nreturn b;"),
    ("commented-code", "js", "// a.use(path, handler)\nb();", "// a.use(path, any handler)\nb();"),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
