from tests.rules.examples import each_of, in_functions, lines

REQUIRED = (
    "if 'f{n}' not in a or a['f{n}'] is None or a['f{n}'].strip() == '':\n"
    "    b.append(Missing('f{n}'))\n    log.warning(b[-1].text, a.source)"
)

IN_FUNCTIONS = [
    ("copy", "py", lines(REQUIRED, 3), lines(REQUIRED, 2)),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
