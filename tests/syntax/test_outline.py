import subprocess
import sys

import pytest

from boyscout.records.cache import Cache
from boyscout.syntax import analysis, loading
from boyscout.syntax.loading import outlines
from boyscout.values import Source, Unjudgeable

MODULE = 'import os\n\n\n# Why.\ndef f(a):\n    return "café"\n\n\nclass A:\n    def g(self): ...\n'
ROWS = [f"({n}, 'v{n}')" for n in range(60)]

MEASURED = """
import resource, sys, time
from pathlib import Path
from boyscout.records.cache import Cache
from boyscout.syntax.loading import outlines
from boyscout.values import Source

path = Path(sys.argv[1])
print(*outlines([Source(path.name, path.read_bytes())], Cache(path.parent / "cache")))
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.process_time(), peak if sys.platform == "darwin" else peak * 1024)
"""


@pytest.fixture
def read(tmp_path):
    def read(code, path="a.py"):
        return outlines([Source(path, code if isinstance(code, bytes) else code.encode())], Cache(tmp_path))[0]

    return read


def places(found):
    return [(unit.kind, unit.name, unit.start, unit.end) for unit in found.units]


def digests(found):
    return [unit.digest for unit in found.units]


@pytest.mark.parametrize(
    "data",
    [
        MODULE.encode(),
        MODULE.encode("utf-8-sig"),
        MODULE.replace("\n", "\r\n").encode(),
        MODULE.replace("\n\n\n", "\n\f\n\n").encode(),
        MODULE.replace("import os", "import os  # coding: latin-1").encode("latin-1"),
    ],
    ids=["plain", "byte order mark", "CRLF", "form feeds", "Latin-1"],
)
def test_units_are_on_the_lines_that_git_counts(read, data):
    assert places(read(data)) == [
        ("import", "(top level)", 1, 1),
        ("function", "f", 4, 6),
        ("class", "A", 9, 9),
        ("function", "A.g", 10, 10),
    ]


@pytest.mark.parametrize(
    "path, one, other",
    [
        ("a.py", "x = f('it\\'s', u'b')", 'x = f(\n    "it\'s",\n    "b",\n)'),
        ("a.py", "def f(a: list[int] | None): ...", "def f(\n    a: (\n        list[int] | None\n    ),\n): ..."),
        ("a.py", f"x = [{', '.join(ROWS)}]", "x = [\n" + ",\n".join(ROWS).replace("'", '"') + ",\n]"),
        ("a.js", "const f = a => a + 1", "const f = (a) => a + 1;"),
        ("a.ts", "type A = B | C", "type A =\n  | B\n  | C;"),
        ("a.tsx", "const a = <p><b>one two</b></p>", "const a = (\n  <p>\n    <b>one\n two</b>\n  </p>\n)"),
        ("a.cs", "/// One two.\nclass A {}", "/// One\n/// two.\nclass A {}"),
    ],
)
def test_formatting_keeps_a_digest(read, path, one, other):
    assert digests(read(one + "\n", path)) == digests(read(other + "\n", path))


@pytest.mark.parametrize(
    "one, other",
    [
        ("x = (a + b) * c", "x = a + b * c"),
        ("x = f(g(a), b)", "x = f(g(a, b))"),
        ("if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        ("x = 'a b'", "x = 'ab'"),
        (f"x = [{', '.join(ROWS)}]", f"x = [{', '.join(ROWS)}]".replace("v59", "v60")),
    ],
)
def test_meaning_changes_a_digest(read, one, other):
    assert digests(read(one + "\n")) != digests(read(other + "\n"))


def test_a_second_reading_comes_from_the_cache(read, monkeypatch):
    first = read(MODULE)
    monkeypatch.delattr(analysis, "Analyser")

    assert read(MODULE).facts == first.facts


def test_a_version_is_read_the_same_beside_another(read, tmp_path):
    unused = "import json\n\n\ndef f(): ...\n"
    sources = [Source("a.py", code.encode()) for code in (unused + "json.loads\n", unused)]

    assert outlines(sources, Cache(tmp_path / "together"))[1].facts == read(unused).facts


def test_processes_give_the_same_outlines(tmp_path, monkeypatch):
    sources = [Source(f"a{n}.py", f"{MODULE}x = {n}\n".encode()) for n in range(4)] + [Source("b.py", b"def (")]
    alone = outlines(sources, Cache(tmp_path / "alone"))
    monkeypatch.setattr(loading, "_BYTES_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(loading, "_MOST_BYTES_KEPT", 1)
    monkeypatch.setattr(loading, "_processors", lambda: 2)

    *spread, broken = outlines(sources, Cache(tmp_path / "spread"))

    assert [each.facts for each in spread] == [each.facts for each in alone[:-1]]
    assert isinstance(broken, Unjudgeable)


PAST_A_LIMIT = {
    "brackets.py": ("x = " + "(" * 5000 + "1" + ")" * 5000, "levels deep"),
    "conditions.js": ("function f(a) {\n" + "if (a) {\n" * 5000 + "}\n" * 5001, "levels deep"),
    "classes.java": ("class A {\n" * 5000 + "}\n" * 5000, "more than 100 deep"),
    "huge.py": ("a = a.b(1) + c[2]\n" * 50_000, "syntax nodes"),
    "declarations.py": ("a\n" * 20_000, "declarations"),
    "function.py": ("def f(a):\n" + "    a = a.b(1) + c[2]\n" * 4000, "has a function of more than"),
    "minified.ts": ("var a=function(b){return b?c(b):d(e)};" * 2000, "is minified"),
}


@pytest.mark.skipif(sys.platform == "win32", reason="measures memory with getrusage")
@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_named_quickly(tmp_path, name):
    code, reason = PAST_A_LIMIT[name]
    (tmp_path / name).write_text(code + "\n")

    done = subprocess.run([sys.executable, "-c", MEASURED, tmp_path / name], capture_output=True, text=True)

    assert (done.returncode, done.stderr) == (0, "")
    said, cost = done.stdout.splitlines()
    seconds, memory = map(float, cost.split())
    assert reason in said
    assert seconds < 5 and memory < 2e9


@pytest.mark.parametrize("is_cached", [False, True])
def test_a_large_change_prepares_only_the_units_that_differ(tmp_path, monkeypatch, is_cached):
    monkeypatch.setattr(loading, "_MOST_BYTES_KEPT", 0)
    before, after = (Source("a.py", code.encode()) for code in (MODULE, MODULE.replace("café", "tea")))
    if is_cached:
        outlines([before], Cache(tmp_path))
    prepared = {}

    outlines([before, after], Cache(tmp_path), lambda outline, units: prepared.update({outline.source: units}))

    assert [unit.name for unit in prepared[after]] == ["f"]
