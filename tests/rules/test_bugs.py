from tests.rules.examples import each_of, in_functions

IN_FUNCTIONS = [
    ("self-comparison", "go", "return a < a", "return a == a"),
    ("self-comparison", "py", "return a.x == a.x", "# Only NaN fails this.\nreturn a.x == a.x"),
    ("identical-branches", "py", "if a:\n    b(1)\nelse:\n    b(1)", "if a:\n    b(1)\nelse:\n    b(2)"),
    (
        "repeated-condition",
        "go",
        "if a > 1 {\nf()\n} else if a > 1 {\ng()\n}",
        "if a() {\nf()\n} else if a() {\ng()\n}",
    ),
    ("unreachable-code", "java", "return a;\nb.close();", "if (b.p) return a;\nb.close();"),
    ("unreachable-code", "py", "return a\nb()", "return\nyield"),
    ("self-comparison", "js", "return a.size === a.size;", "return a.next() === a.next();"),
    ("self-comparison", "c", "return a == 'x' || a == 'x';", "return a == '\"' || a == '\\'';"),
    ("logged-secret", "py", "log.info('as %s', a.password)", "log.info('as %s', len(a.password))"),
    ("logged-secret", "py", "log.info('as {}'.format(password))", "log.info('as {}'.format(hide(password)))"),
    ("logged-secret", "py", "log.info('as %s', a['password'])", "log.info('password', a['name'])"),
    ("logged-secret", "js", "console.log({ user, password });", "console.log({ password: '***' });"),
    ("identical-branches", "py", "return b if a else b", "return a if a else b"),
    ("identical-branches", "js", "return a ? b : b;", "return b ? a : b;"),
    ("logged-secret", "rs", 'println!("{api_key}");', 'println!("no api_key");'),
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
