import pytest

from boyscout.syntax.analysis import Analyser
from boyscout.syntax.test_files import is_test
from boyscout.values import Source


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/helpers.py", "def make():\n    return 1\n"),
        ("shop/test_cart.py", "def test_total():\n    assert total() == 1\n"),
        ("shop/tests.py", "from django.test import TestCase\n"),
        ("cart_test.go", "package cart\n"),
        ("src/cart.spec.ts", "it('adds', () => {});\n"),
        ("spec/cart_spec.rb", "RSpec.describe Cart do\nend\n"),
        ("CartTest.java", "class CartTest { @Test void adds() {} }\n"),
    ],
)
def test_a_test_is_known_by_its_place_or_by_its_name_and_content(path, text):
    assert is_test(Source(path, text.encode()))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("api/spec.py", "def schema():\n    return {}\n"),
        ("experiments/ab_test.py", "def variant(user):\n    return user.id % 2\n"),
        ("src/spec/parser.ts", "export function parse(text) { return /a/.test(text); }\n"),
        ("OrderSpec.java", "class OrderSpec { boolean matches(Order order) { return true; } }\n"),
        ("health.py", "def test_connection():\n    return ping()\n"),
    ],
)
def test_a_name_alone_does_not_make_a_test(path, text):
    assert not is_test(Source(path, text.encode()))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("api/spec.py", "def check(reply):\n    assert_valid(reply)\n    expect(reply)\n"),
        ("experiments/ab_test.py", "def test_significance(a, b):\n    assert a\n\n    return t_test(a, b)\n"),
        ("ABTest/Split.cs", "class Split { bool Pick(int id) => id % 2 == 0; }\n"),
        ("src/ab-test.ts", "export const isOn = (name) => test('on', name);\n"),
    ],
)
def test_words_that_tests_use_do_not_make_a_test(path, text):
    assert not is_test(Source(path, text.encode()))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("#[test]\nfn f() {}", True),
        ("#[tokio::test]\nfn f() {}", True),
        ("#[cfg(test)]\nmod checks {\n    fn f() {}\n}", True),
        ("#[cfg(not(test))]\nfn f() {}", False),
        ("#[cfg_attr(test, automock)]\nfn f() {}", False),
        ('#[cfg(any(test, feature = "x"))]\nfn f() {}', False),
        ("mod test {\n    fn f() {}\n}", False),
    ],
)
def test_an_annotation_makes_a_test_only_if_it_says_so(code, expected):
    analyser = Analyser()
    facts = analyser.facts(analyser.read(Source("src/a.rs", code.encode())))
    assert [each.test for unit, each in facts.items() if unit.kind == "function"] == [expected]
