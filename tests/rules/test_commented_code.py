import pytest

from boyscout.repair.refactorers.builtin import rewrite
from boyscout.values import Source
from tests.rules.examples import each_of, faults, in_functions
from tests.rules.test_rewrites import framed

IN_FUNCTIONS = [
    ("commented-code", "py", "# b = a.load(1)\npass", "# For example:\n#     b = a.load(1)\npass"),
    ("commented-code", "py", "# if a:\n#     return True\npass", "# if in doubt:\n#     ask the caller for it\npass"),
    ("commented-code", "py", "# b = a * 100\n# return b\npass", "# cents = dollars * 100, rounded\npass"),
    ("commented-code", "py", "# self.b = None\npass", "# default = unlimited\npass"),
    ("commented-code", "java", "// return parse(a);\nreturn b;", "// Equivalent to Integer.parseInt(a);\nreturn b;"),
    ("commented-code", "js", "// a.use(path, handler)\nb();", "// a.use(path, any handler)\nb();"),
]
NOTES = [
    *["O(1)", "O(n log n)", "E = 1/2 * m * v^2", "P(A|B) = P(B|A) * P(A) / P(B)", "amount = 0..100", "y = sqrt(x)"],
    *["best[i] = max(best[i - 1], x)", "TODO(ann): remove (ID-42)", "SAFETY: len(a) > 0;", "计算总价(含税)"],
    *["total = 单价 * count(items)", "[[[cog emit(rows) ]]]", "return early (nothing to do)", "region(helpers)"],
]


@each_of(in_functions(IN_FUNCTIONS))
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)


@pytest.mark.parametrize(("suffix", "mark"), [("py", "#"), ("js", "//"), ("go", "//")])
def test_notes_and_formulas_are_not_code(verdict_of, suffix, mark):
    files = {f"a{index}.{suffix}": framed(suffix, f"{mark} {note}¦g()") for index, note in enumerate(NOTES)}
    assert not faults(verdict_of({}, files), "commented-code")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", '# /// script\n# dependencies = ["httpx"]\n# tool = make("x")\n# ///\nx = 1\n'),
        ("a.go", 'package a\n\n// int twice(int n) {\n//   return n * 2;\n// }\nimport "C"\n'),
        ("a.go", 'package a\n\nimport (\n\t// int total = count(1);\n\t"C"\n)\n'),
        ("a.js", "/*:: const money = make(1); */\nfunction f() {}\n"),
    ],
)
def test_what_a_tool_reads_is_not_dead(verdict_of, path, text):
    assert not faults(verdict_of({}, {path: text}), "commented-code")


@pytest.mark.parametrize(
    ("suffix", "earlier", "now", "mended"),
    [
        ("py", "b = a * 100¦g(b)", "# why¦¦# b = a * 100¦¦g(b)", "# why¦¦g(b)"),
        ("js", "a.go(1);¦h(b);¦g()", "/*¦a.go(1);¦h(b);¦*/¦g()", "g()"),
        ("cpp", "run(a);¦return 0;", "// run(a);¦return 0;", "return 0;"),
        ("py", "g(b)", "# b = a.load(1)¦g(b)", None),
        ("py", "b = a.load(1)¦g(b)", "# b = a.load(1)  # too slow¦g(b)", None),
        ("py", "g('''¦b = a.load(1)¦''')", "# b = a.load(1)¦g(b)", None),
    ],
)
def test_it_is_deleted_only_if_git_holds_it_as_code(verdict_of, suffix, earlier, now, mended):
    path = f"a.{suffix}"
    earlier, now, mended = (framed(suffix, body) for body in (earlier, now, mended or now))
    issues = verdict_of({path: earlier}, {path: now}).checklist

    assert [issue.check for issue in issues] == ["commented-code"]
    assert rewrite(Source(path, now.encode()), issues, Source(path, earlier.encode())) == mended
