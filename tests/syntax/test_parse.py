import time

import pytest

from boyscout.syntax import parse as parsing
from boyscout.syntax.parse import comments, function_nodes, parse
from boyscout.values import Source, Unjudgeable


def source(path, code):
    return Source(path, code.encode())


@pytest.mark.parametrize(
    "path, code, names",
    [
        (
            "a.py",
            "class A:\n    @cached\n    def f(self):\n        def inner(): ...\nif X:\n    def g(): ...",
            ["A.f", "g"],
        ),
        ("a.js", "export const f = () => {};\nA.prototype.g = function () {};", ["f", "A.prototype.g"]),
        ("a.js", "describe('cart', () => {\n  it('adds', () => {});\n});", ["describe(cart).it(adds)"]),
        ("a.tsx", "export function F() {\n  return <p> </p>;\n}", ["F"]),
        ("a.java", "class A {\n  A() {}\n  class B {\n    void f() {}\n  }\n}", ["A.A", "A.B.f"]),
        ("a.go", "package a\nfunc (c *Cart[T]) Add() {}", ["Cart.Add"]),
        ("a.rs", "impl Cart {\n    fn add(&self) {}\n}", ["Cart.add"]),
        ("a.c", "#ifdef X\nstatic char *f(void) { return 0; }\n#endif", ["f"]),
        ("a.h", "namespace n {\nclass A {\n  void f() {}\n};\n}", ["A.f"]),
        ("a.cs", "namespace N;\nclass A {\n  int P { get; set; }\n  int F() => 1;\n}", ["A.F"]),
        ("a.rb", "module M\n  def self.f\n  end\nend", ["M.f"]),
        ("a.php", "<?php\nclass A {\n  function f() {}\n}", ["A.f"]),
        ("a.kt", "object A {\n  fun f() = 1\n}", ["A.f"]),
    ],
)
def test_functions_have_qualified_names(path, code, names):
    assert [unit.name for unit in function_nodes(source(path, code + "\n"))] == names


def test_comments_and_docstrings_have_their_lines():
    code = '# one\ndef f():\n    """two"""\n    return "# not one"  # three\n'

    assert comments(source("a.py", code)) == [(1, "# one"), (3, '"""two"""'), (4, "# three")]


@pytest.mark.parametrize(
    "path, code, reason",
    [
        ("a.py", "x = 1\ndef f(:\n", r"does not parse \(line 2\)"),
        ("a.rs", "fn f() {\n", "does not parse"),
        ("a.swift", "let a = 1\n", "no language"),
    ],
)
def test_what_cannot_be_parsed_says_why(path, code, reason):
    with pytest.raises(Unjudgeable, match=reason):
        parse(source(path, code))


def test_a_macro_that_defeats_the_grammar_spares_the_other_functions():
    code = "int f(void) { EACH(a, b) in c }\n\nint g(void) { return 1; }\n"

    assert "g" in [unit.name for unit in function_nodes(source("a.c", code))]


def test_a_parser_that_cannot_recover_is_stopped(monkeypatch):
    monkeypatch.setattr(parsing, "_MAX_CPU_SECONDS", 0.1)
    start = time.process_time()

    with pytest.raises(Unjudgeable, match="seconds to parse"):
        parse(source("a.kt", "fun a( {" * 50_000))
    assert time.process_time() - start < 2


def test_a_text_is_parsed_once():
    assert parse(source("a.py", "x = 1\n")) is parse(source("a.py", "x = 1\n"))
