from tests.judges.builtin.verdicts import checks
from tests.rules.examples import each_of

PY = "import pytest\n%s\ndef test_total():\n    %s"
JS = "import { it } from 'vitest'\n%s('adds', () => {\n  %s\n})"
GO = "package a\nfunc TestTotal(t *testing.T) {\n\t%s\n}"
JAVA = "class A {\n  %s\n  @Test void adds() {\n    %s\n  }\n}"
TRY = "try:\n        assert total() == 5\n    except %s"
CASES = [
    ("skipped-test", "test.py", PY % ("@pytest.mark.skip", "f()"), PY % ("@pytest.mark.skip(reason='no VAT')", "f()")),
    ("skipped-test", "test.py", PY % ("", "pytest.skip()"), PY % ("", "f('pytest.skip()')")),
    ("skipped-test", "test.js", JS % ("it.skip", "f()"), JS % ("// Needs the VAT rates.\nit.skip", "f()")),
    ("skipped-test", "test.go", GO % "t.Skip()", GO % "if short {\n\t\tt.Skip()\n\t}"),
    ("skipped-test", "test.java", JAVA % ("@Disabled", ""), JAVA % ('@Disabled("no VAT")', "")),
    ("skipped-test", "rs", "#[test]\n#[ignore]\nfn adds() {}", '#[test]\n#[ignore = "slow"]\nfn adds() {}'),
    ("focused-test", "test.ts", JS % ("describe.only", "f()"), JS % ("describe", "query.only('a')")),
    ("swallowed-assertion", "test.py", PY % ("", TRY % "AssertionError: log()"), PY % ("", TRY % "OSError: log()")),
    ("swallowed-assertion", "test.py", PY % ("", TRY % "Exception: pass"), PY % ("", TRY % "Exception: pytest.fail()")),
    (
        "swallowed-assertion",
        "test.js",
        JS % ("it", "try { expect(f()).toBe(5) } catch (e) {}"),
        JS % ("it", "try { expect(f()).toBe(5) } catch (e) { expect(e.code).toBe(1) }"),
    ),
    ("trivial-assertion", "test.py", PY % ("", "assert f() == 5 or True"), PY % ("", "assert f() is True")),
    ("trivial-assertion", "test.js", JS % ("it", "expect(true).toBe(true)"), JS % ("it", "expect(true).toBe(false)")),
    ("trivial-assertion", "test.java", JAVA % ("", "assertTrue(true);"), JAVA % ("", "assertEquals(true, f());")),
]


@each_of(CASES)
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)


def test_assertions_may_move_to_a_helper_but_not_vanish(verdict_of):
    before = {"test_a.py": PY % ("", "result = total([2, 3])\n    assert result.sum == 5")}

    assert checks(verdict_of(before, {"test_a.py": PY % ("", "result = total([2, 3])")})) == ["lost-assertions"]
    assert not checks(verdict_of(before, {"test_a.py": PY % ("", "check_sum(total([2, 3]))")}))
