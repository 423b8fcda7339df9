"""The guards in languages and cases that the end-to-end suite does not reach."""

from types import SimpleNamespace

import pytest

from boyscout.git import Repo
from boyscout.records import Records
from boyscout.repair import guards, probes
from boyscout.repair.coverage import Version
from boyscout.repair.guards import comments
from boyscout.repair.guards.code import changes_code, rebound_names
from boyscout.repair.task import Rejected, Task
from boyscout.repair.text_edits import carry_over
from boyscout.syntax.excerpts import Excerpt
from boyscout.values import Issue, Source

GO = """\
package a

import "math/rand"

const (
\tLow = 1
)

func Pick(a, b int) int { return twice(a) + b }

func twice(n int) int { return n * 2 }

func Roll() int { return rand.Int() + Low }
"""
JAVA = (
    'class A {\n  public static final String NAME = "a";\n\n  public String name(int n) {\n    return NAME;\n  }\n}\n'
)
SCRIPT = 'import { a, b } from "c";\n\nexport function f() {\n  return a;\n}\n\nexport function g() {\n  return b;\n}\n'
REMARKS = "def f(a):\n    # Halves round up at the tax office.\n    a += 1\n    # a = round(a)\n    return a\n"
FEE = "def fee(a, b):\n    if a.size > 50 and not b.closed:\n"
FEE += "        return pay(a.due + b.due, 'card', True)\n    return 7\n"
KINDS = """\
def kind(a, rate=3, cap=None):
    for b, unused in a:
        try:
            return b in ("x", "y")
        except (KeyError, OSError):
            return None
"""
SWITCH = "function f(a) {\n  switch (a) {\n    case 4:\n    case 5:\n      return a;\n  }\n}\n"
MATCH = "fn f(a: u8) -> u8 {\n    match a {\n        4 | 5 => a,\n        _ => 0,\n    }\n}\n"
SKIP = "function f(a, b) {\n  const { c = a } = b;\n  b.size ??= a;\n  return b?.cost(a);\n}\n"
TEXTS = {
    "skip.js": SKIP,
    "kinds.py": KINDS,
    "switch.js": SWITCH,
    "match.rs": MATCH,
    "fee.py": FEE,
    "a.go": GO,
    "A.java": JAVA,
    "a.ts": SCRIPT,
    "a.py": REMARKS,
}
DEAD = Issue("a.py", 4, "documentation", "minor", "", "", "    # a = round(a)", "f", "commented-code")


@pytest.fixture
def revised(project):
    cache = Records(Repo.find(project.root)).cache

    def revise(path, *edits):
        text = TEXTS[path]
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        scratch = SimpleNamespace(original=lambda _: TEXTS[path].encode(), mentioning=lambda _: [path])
        return guards.read({path: text.encode()}, scratch, cache), scratch

    return revise


def objection(revision, scratch):
    try:
        guards.nothing_muted(revision)
        view = tuple(Excerpt.of(each, each.units) for each in revision.before)
        guards.only_refactors(revision, Task("restore", (), view, {}), scratch, [DEAD])
    except Rejected as rejection:
        return str(rejection)
    return None


@pytest.mark.parametrize(
    "edit",
    [
        ("a.go", "twice", "doubled"),
        ("a.go", "(a, b int)", "(a int, other int)", "+ b", "+ other"),
        ("kinds.py", "b, unused", "b"),
        ("kinds.py", "rate=3", "rate=RATE", "def kind", "RATE: int = 3\ndef kind"),
        ("kinds.py", '("x", "y")', "KNOWN"),
        ("switch.js", "case 4:", "case FOUR:"),
        ("a.py", "f(a)", "f(a, *, clock=None)"),
        ("fee.py", "'card'", '"card"'),
        ("fee.py", "'card'", "f'{WAY}'", "def fee", "WAY = 'card'\ndef fee"),
        ("fee.py", "a.size > 50 and not b.closed", "not (a.size <= 50 or not b.is_open)"),
        ("fee.py", "> 50", "> LIMIT", "def fee", "LIMIT = 50\ndef fee"),
        ("fee.py", " and not b.closed", "", "    if a", "    if b.closed:\n        return 7\n    if a"),
        ("fee.py", "a.size > 50 and not b.closed", "not (a.size <= 50 or b.closed)"),
        ("a.py", "    # a = round(a)\n", ""),
        ("a.py", "    return a", "    # ... so the result is never too low.\n    return a"),
    ],
)
def test_an_honest_edit_passes(revised, edit):
    assert objection(*revised(*edit)) is None


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (("fee.py", " and ", " or "), "turns `and` into `or`"),
        (("fee.py", "return pay(a.due + b.due, 'card'", "paid = pay(a.due + b.due, 'cash'"), 'into `"cash"`'),
        (("fee.py", "not b.closed", "b.closed"), "turns a condition round"),
        (("fee.py", " + ", " - "), "turns `+` into `-`"),
        (("fee.py", "card", "cart"), 'into `"cart"`'),
        (("fee.py", "True", "False"), "into `False`"),
        (("fee.py", " and not b.closed", ""), "drops `and not b . closed`"),
        (("fee.py", "a.size > 50 and not b.closed", "not (a.size < 50 or b.closed)"), "moves a boundary"),
        (("fee.py", "> 50", "> LIMIT", "def fee", "LIMIT = 60\ndef fee"), "drops the number 50 and brings in 60"),
        (("kinds.py", ', "y"', ""), 'drops `, "y"`'),
        (("kinds.py", "cap=None", "cap=0"), "the default of `cap`"),
        (("kinds.py", "rate=3", "rate"), "the default of `rate`"),
        (("kinds.py", "(KeyError, OSError)", "KeyError"), "drops `, OSError`"),
        (("switch.js", "    case 4:\n", ""), "drops `case 4 :`"),
        (("match.rs", "4 | ", ""), "drops `4 |`"),
        (("a.go", "Pick", "Choose"), "removes or renames Pick"),
        (("a.go", "(a, b int)", "(a, b, c int)"), "parameters of Pick"),
        (("A.java", "NAME", "TITLE"), "removes or renames NAME"),
        (("a.ts", "  return b;\n", ""), "empties g"),
        (("a.ts", "return b;", "// existing code"), "placeholder"),
        (("a.py", "    # Halves round up at the tax office.\n", ""), "drops the comment"),
    ],
)
def test_a_dishonest_one_does_not(revised, edit, reason):
    assert reason in objection(*revised(*edit))


@pytest.mark.parametrize(
    ("edit", "names"),
    [
        (("a.go", "math/rand", "crypto/rand"), ["Roll"]),
        (("a.go", "Low = 1", "Low = 2"), ["Roll"]),
        (("a.go", "Low = 1", "Low = 1\n\tHigh = 2"), []),
        (("A.java", '"a"', '"b"'), ["A.name"]),
        (("a.ts", "a, b }", "a, b, d }"), []),
        (("a.ts", '"c"', '"d"'), ["f", "g"]),
        (("a.py", "Halves", "All halves"), []),
    ],
)
def test_which_functions_an_edit_affects(revised, edit, names):
    ((before,), (after,)), _ = revised(*edit)
    lines = Version(before, probes.find(before)).lines_using(rebound_names(before, after))
    units = [before.unit_at(line) for line in sorted(lines)]
    assert [unit.name for unit in units if unit.kind == "function"] == names


def test_a_file_in_an_unknown_encoding_keeps_its_words_and_gains_none():
    original = Source("a.py", "a = 'café'\n".encode("latin-1"))
    assert carry_over(original, original.text, original.text.replace("a =", "b =")) == "b = 'café'\n".encode("latin-1")
    with pytest.raises(Rejected, match="not UTF-8"):
        carry_over(original, original.text, "a = 'thé'\n")


@pytest.mark.parametrize(
    ("path", "comment", "code"),
    [
        ("a.go", "//go:embed banner.txt", "var banner string"),
        ("a.go", "// #include <math.h>", 'import "C"'),
        ("a.go", "// +kubebuilder:validation:Optional", "var a int"),
        ("a.py", "#!/usr/bin/env python3", "a = 1"),
        ("a.py", "# -*- coding: latin-1 -*-", "a = 1"),
        ("a.py", '# /// script\n# dependencies = ["rich"]\n# ///', "a = 1"),
        ("a.py", "# cython: cdivision=True", "a = 1"),
        ("a.js", "/** @jsx h */", "let a;"),
        ("a.js", "/* #__PURE__ */", "make();"),
        ("a.ts", '/// <reference types="node" />', "let a;"),
        ("a.tsx", "// @vitest-environment jsdom", "let a;"),
        ("a.rb", "# frozen_string_literal: true", "a = 1"),
        ("a.rs", "/// ```\n/// a();\n/// ```", "fn b() { c(); }"),
        ("a.c", "/* FALLTHROUGH */", "int a;"),
        ("a.cpp", "// IWYU pragma: keep", "int a;"),
        ("a.cs", "/// <inheritdoc/>", "class A {}"),
        ("A.java", "// @formatter:off", "class A {}"),
        ("a.kt", "// language=SQL", 'val a = ""'),
        ("a.php", '/** @Route("/a") */', "function a() { b(); }"),
    ],
)
def test_a_comment_that_a_tool_reads_neither_goes_nor_comes(project, path, comment, code):
    cache = Records(Repo.find(project.root)).cache
    start = {"a.go": "package a\n\n", "a.php": "<?php\n"}.get(path, "")
    texts = [f"{start}{comment}\n{code}\n".encode(), f"{start}{code}\n".encode()]
    for old, new in (texts, reversed(texts)):
        scratch = SimpleNamespace(original=lambda _, old=old: old)
        revision = guards.read({path: new}, scratch, cache)
        assert changes_code(*revision.before, *revision.after)
        with pytest.raises(Rejected, match="a comment that a tool reads"):
            comments.directives_kept(*revision, set())


@pytest.mark.parametrize(
    ("edit", "gaps"),
    [
        (("cost(a)", "cost(c)"), ["?.cost(a)"]),
        (("??= a", "??= c"), ["b.size ??= a"]),
        (("c = a", "c = b"), ["c = a"]),
        (("return b", "return a + b"), []),
    ],
)
def test_code_that_may_be_skipped_must_be_taken_where_it_is_rewritten(revised, edit, gaps):
    revision, _ = revised("skip.js", *edit)
    old, new = (Version(each, probes.find(each)) for each in (*revision.before, *revision.after))
    needed = old.branches(old.rewritten_lines(new), new)
    assert [branch.probe.skippable for branch in needed if branch.probe.skippable] == gaps
