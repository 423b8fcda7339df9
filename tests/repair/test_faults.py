import doctest

import pytest

from boyscout.repair.faults import MARKER, plant
from boyscout.syntax.parse import function_nodes
from boyscout.values import Source, Unjudgeable
from tests.toolchains import build

TYPESCRIPT = """\
declare const process: { argv: string[] };
class Base { constructor(public n: number) {} }
class Box extends Base {
  size = 1;
  constructor(n: number) { super(n) }
  get twice(): number { return this.n * 2; }
}
const pair = (n: number): { n: number } => ({ n });
function never(): never { throw new Error("no"); }
function main() {
  if (process.argv[2]) pair(new Box(1).twice);
  if (process.argv[3]) never();
}
main();
"""
# Each program calls its other functions only when it is given an argument.
PROGRAMS = {
    "a.py": """\
import sys
def one_line(len): return len  # é
def compound(n):
    # why
    for i in range(n):
        yield i
async def documented():
    "Doc."
def decorates():
    @staticmethod
    def inner(): ...
def main():
    try:
        sys.argv[1:] and one_line(list(compound(2))) and decorates()
    except Exception:
        pass
main()
""",
    "a.js": """\
class Box extends Object { constructor() { super() } }
const add = (a) => (b) => a + b
const strict = function () { 'use strict'
  if (this !== undefined) throw new Error("sloppy") }
function* count() { yield 1 }
function main() { if (process.argv[2]) { new Box(); add(1)(2); strict(); [...count()] } }
main()
""",
    "a.ts": TYPESCRIPT,
    "a.tsx": TYPESCRIPT,
    "A.java": """\
public class A {
    final int n;
    A() { this(1); }
    A(int n) { /* why */ super(); this.n = n; }
    int get() { return n; }
    void nothing() {}
    public static void main(String[] args) {
        try { if (args.length > 0) new A().get(); } catch (Exception e) { return; }
    }
}
""",
    "a.go": """\
package main

import "os"

type box struct{}

func (box) get() int { return 1 }
func nothing()       {}
func main() {
\tdefer func() { recover() }()
\tif len(os.Args) > 1 {
\t\tbox{}.get()
\t\tnothing()
\t}
}
""",
    "a.rs": """\
const fn twice(n: i32) -> i32 { n * 2 }
fn deref(n: &i32) -> i32 {
    #![allow(unused)]
    //! Doc.
    *n
}
fn main() { if std::env::args().count() > 1 { deref(&twice(1)); } }
""",
    "a.c": """\
#define _GNU_SOURCE
#ifndef GUARD
static int twice(int n) {
#ifndef OTHER
    int result = n * 2;
#endif
    return result + (__LINE__ != 7);
}
#endif
int main(int argc, char **argv) { return argc > 1 && argv ? twice(0) : 0; }
""",
    "a.cpp": """\
namespace shop {
constexpr int twice(int n) { return n * 2; }
static_assert(twice(2) == 4);
template <class T> struct Box {
    T n;
    Box() : n(1) {}
    T get() const noexcept { return n; }
};
int guarded(int n) try { return twice(n); } catch (...) { return 0; }
}
int main(int argc, char **) { return argc > 1 ? shop::guarded(shop::Box<int>().get() - 1) : 0; }
""",
    "a.cs": """\
using System.Threading.Tasks;
class A {
    int n;
    A(int n) => this.n = n;
    A() : this(1) {}
    int Twice => n * 2;
    int N { get => n; set { n = value; } }
    int M { get { return n; } set => n = value; }
    int this[int i] => i;
    void Set() => N = M = Twice;
    int Never() => throw new System.Exception();
    async Task Wait() => await Task.Yield();
    async Task<int> Get() => await Task.FromResult(1);
    static void Main(string[] args) { try { if (args.Length > 0) new A().Set(); } catch {} }
}
""",
    "a.rb": """\
def endless(n) = n + 1
def empty; end
def guarded(n)
  # why
  [n].first
rescue ArgumentError
  0
end
def main
  guarded(endless(1)) && empty if ARGV.any?
rescue => e
end
main
""",
    "a.php": """\
<?php
namespace Shop;
class Box { function __construct() {} function each() { yield 1; } }
function main($argc) { try { if ($argc > 1) (new Box())->each(); } catch (\\Exception $e) {} }
main($argc);
""",
    "a.kt": """\
class Box(val n: Int) {
    constructor() : this(1) {
        println(n)
    }
    fun twice() = n * 2
    fun later() = { n }
    fun get(): Int {
        return (n)
    }
}
fun main(args: Array<String>) {
    try { if (args.size > 0) Box().twice() } catch (e: Exception) {}
}
""",
}


def planted(name, text, armed=True):
    source = Source(name, text.encode())
    return plant(source, [unit for unit in function_nodes(source) if "main" not in unit.name.lower()], armed)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_fault_compiles_and_fails_only_when_it_runs(tmp_path, name):
    text = planted(name, PROGRAMS[name])
    assert MARKER not in text
    run = build(tmp_path, name, text)
    idle, reached = run(), run("reach")
    assert (idle.returncode, idle.stdout) == (0, "")
    assert reached.returncode != 0
    assert MARKER in reached.stdout


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_fault_that_is_not_armed_never_fires(tmp_path, name):
    done = build(tmp_path, name, planted(name, PROGRAMS[name], armed=False))("reach")
    assert done.returncode == 0, done.stdout
    assert MARKER not in done.stdout


@pytest.mark.parametrize("name", sorted(set(PROGRAMS) - {"a.py", "a.c", "a.cpp"}))
def test_lines_keep_their_numbers(name):
    assert planted(name, PROGRAMS[name]).count("\n") == PROGRAMS[name].count("\n")


def test_a_doctest_survives_and_reaches_the_fault():
    names = {}
    exec(planted("a.py", 'def one():\n    """\n    >>> one()\n    1\n    """\n    if True:\n        return 1\n'), names)
    (example,) = doctest.DocTestParser().get_examples(names["one"].__doc__)
    with pytest.raises(BaseException, match=MARKER):
        eval(example.source, names)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("A.java", "interface A {\n  int f();\n}\n"),
        ("a.go", "package a\nfunc f() int\n"),
        ("a.cpp", "A::A() = default;\n"),
        ("a.cs", "abstract class A {\n  public abstract int F();\n}\n"),
        ("a.kt", "interface A {\n  fun f(): Int\n}\n"),
        ("a.php", "<?php interface A {\n  function f();\n}\n"),
    ],
)
def test_a_function_with_no_body(name, text):
    with pytest.raises(Unjudgeable, match="has no function body in"):
        planted(name, text)
