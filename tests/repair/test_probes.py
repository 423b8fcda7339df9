"""Probes compile, leave behaviour as it is, and record just the branches that are taken."""

import doctest

import pytest

from boyscout.languages import LANGUAGES
from boyscout.repair import probes
from boyscout.syntax.loading import outline_all
from boyscout.syntax.nodes import text
from boyscout.values import Source
from tests.toolchains import build

SCRIPT = """\
#!/usr/bin/env node
"use strict";
class Box extends Object { constructor() { super() } }
const add = (a) => (b) => a + b
function pick(yes, no) {
  'use strict'
  if (yes && !(no || both(no))) return add(1)(2)
  else if (unseen(1)) unseen(2);
  for (const each of [unseen(3)]) unseen(each)
  function unseen(n) { return n > 9 }
}
function both(n) {
  switch (n) { case false: break; default: return "never" }
  try { new Box() } catch (error) { return "never" }
  const box = { size: 1, get() { return this.size } }, { size = "never" } = box
  box.size ||= "never"
  if (box?.get() !== box.get?.() || [null][0]?.size.more?.size) return "never"
  return n ?? "never"
}
console.log(pick(true, false))
"""
# In each, `yes` is only ever true and `no` only false, and no test runs what says "never" or "unseen".
PROGRAMS = {
    "a.py": '''\
# coding: utf-8
"""Doc."""
from __future__ import annotations
class Box:
    size: int = 1
    @staticmethod
    def one_line(len): return len  # é
def pick(yes, no):
    "Doc."
    global seen
    if yes \\
    and not (no or Box.one_line(0)):
        seen = [n for n in (1, 2) if (m := n) > 1] + ["never" for _ in ()]
    elif no is None: return "never"
    for _ in ():
        print("never")
    sizes = {n: "never" for n in ()}
    try:
        match yes:
            case True if yes: pass
            case _: print("never")
    except OSError:
        print("never")
    while True:
        return 3 if yes else 0
print(pick(True, False))
''',
    "a.js": SCRIPT,
    "a.ts": "declare const console: { log(n: unknown): void };\n"
    "type Some<T> = { [Key in keyof T]?: T[Key] };\n"
    'function pick(yes: string | null, no: boolean): number { if (yes && !no) { return yes.length } throw "never" }\n'
    'console.log(pick("abc", false));\n',
    "A.java": """\
public class A {
    final int n;
    A() { this(3); }
    A(int n) { /* why */ super(); this.n = n; }
    static int pick(boolean yes, boolean no, Object any) {
        if (!(any instanceof String text)) return "never".length();
        if (yes && !no) text.length(); else "never".length();
        switch (text) { case "": break; default: "never".length(); }
        switch (text) { case "" -> text.length(); default -> { "never".length(); } }
        while (true) { return yes ? new A().n : 0; }
    }
    public static void main(String[] args) { System.out.println(pick(true, false, "")); }
}
""",
    "a.go": """\
// Package main is small.
package main

import "fmt"

func pick(yes, no bool) int {
\tdefer func() { recover() }()
\tif n := 1; yes && !no {
\t\tswitch n {
\t\tcase 1:
\t\t\tfallthrough
\t\tcase 2:
\t\t\treturn 3
\t\tdefault:
\t\t\tprintln("never")
\t\t}
\t} else {
\t\tprintln("never")
\t}
\tpanic("never")
}
func main() { fmt.Println(pick(true, false)) }
""",
    "a.rs": """\
fn pick(yes: bool, no: bool) -> usize {
    #![allow(unused)]
    #[cfg(any())]
    compile_error!("off");
    let twice = |n: usize| n * 2;
    if let Some(n) = Some(1) { twice(n); }
    if yes && !no {
        match twice(1) { 2 if yes => 3, _ => "never".len() }
    } else {
        "never".len()
    }
}
fn main() { println!("{}", pick(true, false)); }
""",
    "a.c": """\
#define _GNU_SOURCE
#include <stdio.h>
static int pick(int yes, const char *no) {
#ifndef OTHER
    if (yes && !no) return 3; else puts("never");
#endif
    switch (yes) { case 1: return puts("never"); default: return puts("never"); }
}
int main(void) { printf("%d\\n", pick(1, 0)); return 0; }
""",
    "a.cpp": """\
#include <cstdio>
#include <memory>
namespace shop {
template <class T> struct Box {
    T n;
    Box() : n(3) {}
    T get() const noexcept { return n; }
};
int pick(std::unique_ptr<int> yes, bool no) try {
    if (int *n = yes.get()) *n = 1;
    if (yes && !no) return Box<int>().get();
    return std::puts("never");
} catch (...) { return std::puts("never"); }
}
int main() { std::printf("%d\\n", shop::pick(std::make_unique<int>(), false)); }
""",
    "a.cs": """\
class A {
    static int Three => 3;
    static int Pick(bool yes, bool no) {
        if (int.TryParse("1", out var n) && yes && !no) return Three * n;
        switch (n) { case 1: return "never".Length; }
        return "never".Length;
    }
    static void Main() { System.Console.WriteLine(Pick(true, false)); }
}
""",
    "a.rb": """\
def endless(n) = n + 1
def pick(yes, no)
  # why
  return "never" unless yes
  begin
    [1].each { |n| endless(n) }
  ensure
    endless(1)
  end
  if yes && !no
    case 1 when 1 then endless(2) else "never" end
  else
    "never"
  end
rescue ArgumentError
  "never"
end
puts pick(true, nil)
""",
    "a.php": """\
<?php
declare(strict_types=1);
namespace Shop;
function pick($yes, $no) {
    $same = fn ($n) => $n;
    if ($yes && !$no) return match (1) { 1 => $same(3), default => "never" };
    else { return "never"; }
}
echo pick("a", null), "\\n";
""",
    "a.kt": """\
fun twice(n: Int) = n * 2
fun pick(yes: Boolean, no: Boolean, text: String?): Int {
    if (text == null) return 0
    listOf(text.length).forEach { n -> twice(n) }
    if (yes && !no) {
        return when (twice(1)) { 2 -> 3; else -> "never".length }
    }
    return "never".length
}
fun main() { println(pick(true, false, "")) }
""",
}
PROGRAMS["a.tsx"] = PROGRAMS["a.ts"]


class NoCache:
    def get(self, key):
        return None

    def put(self, key, value):
        pass


def planted(name, program, folder):
    source = Source(name, program.encode())
    found = [probe for probe in probes.find(outline_all([source], NoCache())[source]) if probe.template]
    return found, probes.plant(source, list(enumerate(found)), folder)


def test_every_language_has_a_program():
    suffixes = {name[name.index(".") :] for name in PROGRAMS}
    assert all(suffixes.intersection(language.suffixes) for language in LANGUAGES if not language.extract_code)


def test_the_probes_of_a_component_stay_inside_its_script(tmp_path):
    start, end = "<template><p/></template>\n<script setup>\n", "\n</script>\n<style></style>\n"
    _, program = planted("a.vue", f"{start}function three() {{ return 3 }}\nconsole.log(three()){end}", tmp_path)
    assert build(tmp_path, "a.js", program.removeprefix(start).removesuffix(end))().stdout == "3\n"
    assert (tmp_path / "0true").exists()


@pytest.mark.parametrize("name", PROGRAMS)
def test_probes_record_the_branches_that_are_taken(tmp_path, name):
    marks = tmp_path / "marks"
    marks.mkdir()
    found, program = planted(name, PROGRAMS[name], marks)
    done = build(tmp_path, name, program)()
    assert (done.returncode, done.stdout) == (0, "3\n"), program
    outcomes = {
        probe: {outcome for outcome in ("true", "false") if (marks / f"{number}{outcome}").exists()}
        for number, probe in enumerate(found)
    }
    for operand, outcome in (("yes", "true"), ("no", "false")):
        own = [outcomes[probe] for probe in found if probe.is_operand and text(probe.node).lstrip("$") == operand]
        assert set().union(*own) == {outcome}
    for line, code in enumerate(PROGRAMS[name].split("\n"), 1):
        if "never" in code or "unseen(" in code:
            assert any(probe.line == line and not outcomes[probe] for probe in found), code


def test_a_doctest_survives_and_reaches_the_probes(tmp_path):
    names = {}
    program = 'def one():\n    """\n    >>> one()\n    1\n    """\n    if True:\n        return 1\n'
    exec(planted("a.py", program, tmp_path)[1], names)
    (example,) = doctest.DocTestParser().get_examples(names["one"].__doc__)
    assert eval(example.source, names) == 1
    assert sorted(mark.name for mark in tmp_path.iterdir()) == ["0true", "1true"]
