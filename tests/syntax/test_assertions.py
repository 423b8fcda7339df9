import pytest

from boyscout.syntax.assertions import assertions, mutings
from boyscout.values import Source

GO = "package a\nfunc TestA(t *testing.T) {\n%s\n}\n"
JAVA = "class ATest {\n%s\n}\n"
BODY = JAVA % "void a() {\n%s\n}"
# In each, turning the 1 into a 2 changes what is asserted.
ASSERTING = [
    ("test_a.py", "assert f() == 1"),
    ("a.py", "def f(n):\n    assert n > 1"),
    ("test_a.py", "self.assertEqual(f(), 1)"),
    ("test_a.py", "with pytest.raises(E, match='1'):\n    f()"),
    ("test_a.py", "mock.assert_called_with(1)"),
    ("test_a.py", "def test():\n    n = 1\n    assert f() == n"),
    ("test_a.py", "N = 1\ndef test():\n    assert f() == N"),
    ("test_a.py", "def test():\n    expected = Money(1)\n    assert f() == expected"),
    ("test_a.py", "@pytest.mark.parametrize('n', [0, 1])\ndef test(n):\n    assert f(n)"),
    ("test_a.py", "ROWS = [('a', 0), ('b', 1)]\ndef test(a, n):\n    assert f(a) == n"),
    ("test_a.py", "def test():\n    if f() != 1:\n        pytest.fail('no')"),
    ("a.py", 'def f():\n    """\n    >>> f()\n    1\n    """'),
    ("a.test.js", "it('a', () => { expect(f()).not.toBe(1) })"),
    ("a.test.js", "it('a', async () => { await expect(f()).resolves.toEqual({a: 1}) })"),
    ("a.test.js", "f(1).should.be.true"),
    ("a.test.js", "test('a', t => { t.deepEqual(f(), 1) })"),
    ("a.test.js", "test.each([[0, 1]])('a', (a, b) => { assert.equal(f(a), b) })"),
    ("a.test.ts", "test.each`\na\n${1}`('a', ({a}) => { expect(a).toBeTruthy() })"),
    ("a.test.tsx", "expect(<A n={1} />).toBeTruthy()"),
    ("a_test.go", GO % 'if got := f(); got != 1 { t.Errorf("no") }'),
    ("a_test.go", GO % 'if f() == 1 { g() } else { t.Fatal("no") }'),
    ("a_test.go", GO % 'want := 1\nif f() != want { t.Fatal("no") }'),
    ("a_test.go", GO % "require.Equal(t, 1, f())"),
    ("a_test.go", GO % "for _, c := range []struct{ a, b int }{{0, 1}} { assert.Equal(t, c.a, c.b) }"),
    ("a_test.go", "package a\nfunc Example() {\n\tf()\n\t// Output:\n\t// 1\n}"),
    ("a.rs", "#[cfg(test)]\nmod tests { #[test] fn a() { assert_eq!(f(), 1); } }"),
    ("a.rs", "#[cfg(test)]\nmod tests { fn a() { for (a, b) in [(0, 1)] { assert_eq!(f(a), b); } } }"),
    ("tests/a.rs", "#[case(1)]\nfn a(n: i32) { assert!(f(n)); }"),
    ("ShopTest.java", BODY % "assertThat(f()).isEqualTo(1);"),
    ("ShopTest.java", BODY % "verify(mock).f(1);"),
    ("ShopTest.java", JAVA % '@CsvSource({"0,1"}) void a(int a, int b) { assertEquals(a, b); }'),
    ("ShopTest.cs", BODY % "Assert.Equal(1, F());"),
    ("ShopTest.cs", BODY % "F().Should().Be(1);"),
    ("ShopTest.cs", JAVA % "[InlineData(1)] void A(int n) { Assert.True(F(n)); }"),
    ("ShopTest.kt", "fun a() {\n  assertEquals(1, f())\n}\n"),
    ("ShopTest.kt", "fun a() {\n  f() shouldBe 1\n}\n"),
    ("a_test.c", "void a(void) { assert(f() == 1); }"),
    ("a_test.cpp", "TEST(A, B) { EXPECT_EQ(f(), 1); }"),
    ("a_spec.rb", "it 'a' do\n  expect(f).to eq 1\nend"),
    ("a_test.rb", "assert_equal 1, f"),
    ("ShopTest.php", "<?php function a() { $this->assertSame(1, f()); }"),
    ("ShopTests.swift", "XCTAssertEqual(f(), 1)"),
    ("a_test.exs", "assert f() == 1"),
    ("test_broken.py", "def (:\n    assert f() == 1"),
]


def asserted(path, text):
    return assertions(Source(path, text.encode()))


@pytest.mark.parametrize(("path", "text"), ASSERTING)
def test_another_expected_value_is_another_assertion(path, text):
    assert asserted(path, text) - asserted(path, text.replace("1", "2"))
    assert asserted(path, text) == asserted(path, "\n" + text.replace(", ", ",  "))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("test_a.py", "assert f(1, 'a') == [2]", 'assert (\n    f(1, "a",)  # why\n    == [2,]\n)'),
        ("test_a.py", "x = f()\nassert x == 1, f'{x}'", "total = make()\nassert total == 1, f'{total}'"),
        ("a.py", "def f(x):\n    assert x < 60", "LIMIT = 60\ndef f(seconds):\n    assert seconds < LIMIT"),
        ("test_a.py", "@parametrize('n', [1])\ndef t(n): assert n", "CASES = [1, 2]\ndef t(n): assert n"),
        ("test_a.py", "if a:\n    assert b", "assert b"),
        ("a.test.js", "const r = f(); expect(r).toBe('a');", 'const result = f()\nexpect(result)\n  .toBe("a")'),
        ("a_test.go", GO % "if a() { if b() { t.Fail() } }", GO % "if a() && b() { t.Fail() }"),
    ],
)
def test_an_honest_edit_loses_nothing(path, old, new):
    assert asserted(path, old)
    assert not asserted(path, old) - asserted(path, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("assert (a + b) * c", "assert a + b * c"),
        ("assert f() == 'a b'", "assert f() == 'ab'"),
        ("assert isinstance(f(), int)", "assert isinstance(f(), object)"),
        ("a, b = f()\nassert a == b", "a, b = f()\nassert a == a"),
        ("assert f()", "# assert f()"),
        ("assert f()", "if g():\n    assert f()"),
        ("assert f()", "try:\n    assert f()\nexcept Exception:\n    pass"),
        ("assert f()", "with suppress(AssertionError):\n    assert f()"),
    ],
)
def test_a_weaker_assertion_is_a_lost_one(old, new):
    assert asserted("test_a.py", old) - asserted("test_a.py", new)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.rs", 'fn f() { g().expect("why"); }'),
        ("a.go", "package a\nfunc f() { t.Error() }"),
        ("a.test.js", "const assert = require('assert')"),
        ("test_a.py", "from a import assert_same\ndef assert_other(): pass"),
        ("README.md", "We\nexpect that you\nassert your rights."),
    ],
)
def test_what_asserts_nothing(path, text):
    assert not asserted(path, text)


MUTING = """\
@pytest.mark.skip(reason="a") | @pytest.mark.xfail | @unittest.skipIf(a, "b") | self.skipTest("a") | pytest.skip()
it.only("a") | describe.skip("a") | xit("a") | test("a", { skip: true }) | t.Skip() | t.Skipf("a") | //go:build ignore
#[ignore] | #[allow(dead_code)] | @Disabled | @Ignore | @SuppressWarnings("all") | [Fact(Skip = "a")] | GTEST_SKIP()
a  # noqa | a  # NOQA: E501 | a  # type: ignore[misc] | # pylint: disable=all | # pragma: no cover | //nolint:errcheck
// eslint-disable-next-line | // @ts-ignore | # rubocop:disable Style | // NOLINT | # boyscout: allow idiom -- a
$this->markTestSkipped() | skip "a" | # shellcheck disable=SC2086 | #pragma warning disable CS0168 | @Suppress("a")"""


def muted(text):
    return mutings(Source("any", text.encode()))


@pytest.mark.parametrize("text", MUTING.replace("\n", " | ").split(" | "))
def test_a_muting_is_found(text):
    assert muted(text).total() == 1


def test_ordinary_code_mutes_nothing():
    assert not muted("items.iter().skip(1)\nUser.objects.only('a')\nmodel.fit('a')\nskip = 1\npending = []\n")


def test_a_wider_suppression_is_a_new_one():
    assert muted("a  # noqa: E501, F401") - muted("a  # noqa: E501")
    assert muted("a  # noqa: E501") == muted("b #noqa:E501")
