import pytest

from boyscout.repair.refactorers.builtin import rewrite
from boyscout.values import Issue, Source

FRAMES = {
    "py": "def f(a, b):\n%s\n",
    "js": "function f(a, b) {\n%s\n}\n",
    "ts": "function f(a: any, b: any) {\n%s\n}\n",
    "java": "class A { int f(Object a, int b) {\n%s\n} }\n",
    "go": "package a\n\nfunc f(a, b bool) int {\n%s\n}\n",
    "rs": "fn f(a: bool, b: bool) -> i32 {\n%s\n}\n",
    "cpp": "int f(A a, A b) {\n%s\n}\n",
}


def framed(suffix, body):
    """In a body, a broken bar stands for a line break."""
    return FRAMES[suffix] % "\n".join(line and f"  {line}" for line in body.split("¦"))


def mended(suffix, text, check):
    """Every line is accused, so that a rewrite is seen to decline for reasons of its own."""
    source = Source(f"a.{suffix}", text.encode())
    lines = range(1, len(source.lines))
    return rewrite(source, [Issue(source.path, line, "", "minor", "", "", check=check) for line in lines])


@pytest.fixture
def as_judged(verdict_of):
    def as_judged(suffix, text, check):
        issues = [issue for issue in verdict_of({}, {f"a.{suffix}": text}).issues if issue.check == check]
        assert issues
        return rewrite(Source(f"a.{suffix}", text.encode()), issues)

    return as_judged


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("py", "if a:¦  if b:¦    # why¦    g()¦¦    h()¦i()", "if a and b:¦  # why¦  g()¦¦  h()¦i()"),
        ("py", "if a or b:¦  if b if a else 0: g()", "if (a or b) and (b if a else 0): g()"),
        ("py", "if not a:¦  if b:¦    if a < 1:¦      g('é')", "if not a and b and (a < 1):¦  g('é')"),
        ("js", "if (a ?? b) {¦  if (a || b) {¦    g()¦  }¦}", "if ((a ?? b) && (a || b)) {¦  g()¦}"),
        ("ts", "if (a)¦  if (b as boolean) g();", "if (a && (b as boolean)) g();"),
        ("ts", "if (a || b!.c) {¦  if (b) {¦    g()¦  }¦}", "if ((a || b!.c) && b) {¦  g()¦}"),
        ("java", "if (a != null) {¦  if (b > 0 ? x : y) g();¦}", "if ((a != null) && (b > 0 ? x : y)) g();"),
        ("go", "if a {¦  if a || b {¦    g()¦  }¦}¦return 0", "if a && (a || b) {¦  g()¦}¦return 0"),
        ("rs", "if !a {¦  if b {¦    g();¦  }¦}¦0", "if !a && b {¦  g();¦}¦0"),
    ],
)
def test_nested_conditions_are_merged(as_judged, suffix, old, new):
    assert as_judged(suffix, framed(suffix, old), "nested-condition") == framed(suffix, new)


@pytest.mark.parametrize(
    ("suffix", "body"),
    [
        ("py", "if a:¦  if b:¦    g()¦else:¦  h()"),
        ("py", "if a:¦  if b:¦    g()¦  elif c:¦    h()"),
        ("py", "if a:  # why¦  if b:¦    g()"),
        ("py", "if a:¦  # why¦  if b:¦    g()"),
        ("py", "if a:¦  if b:¦    g('''¦      text''')"),
        ("py", f"if {'a' * 60}:¦  if {'b' * 60}:¦    g()"),
        ("js", "if (a) {¦  if (b) g()¦}¦[a] = b"),
        ("js", "if (a) {¦  if (b) {¦    g(`¦    `)¦  }¦}"),
        ("js", "if (a) {¦  if (b) { g() }¦  // why¦}"),
        ("js", "if (c) if (a) { if (b) g(); } else h();"),
        ("java", 'if (x) {¦  if (y) {¦    g("""¦    a""");¦  }¦}'),
        ("go", "if x := g(); x {¦  if b {¦    g()¦  }¦}"),
        ("go", "if a {¦  if x := g(); x {¦    g()¦  }¦}"),
        ("rs", "if let Some(x) = g() {¦  if b {¦    g();¦  }¦}"),
        ("rs", "if a {¦  #[cfg(unix)]¦  if b {¦    g();¦  }¦}"),
        ("cpp", "if (a) {¦  if (b) {¦    g();¦  }¦}"),
    ],
)
def test_a_merge_that_might_change_meaning_is_declined(suffix, body):
    assert mended(suffix, framed(suffix, body), "nested-condition") == framed(suffix, body)


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("py", "if a:¦  return  # a¦else:¦  # b¦  g()¦  h()  # c", "if a:¦  return  # a¦# b¦g()¦h()  # c"),
        ("py", "if a: raise b¦else: g(); h()", "if a: raise b¦g(); h()"),
        ("js", "if (a) {¦  return¦} else {¦  b = 1¦  g(b)¦}", "if (a) {¦  return¦}¦b = 1¦g(b)"),
        ("java", "if (x) throw e;¦else {¦  b++;¦  return b;¦}", "if (x) throw e;¦b++;¦return b;"),
        ("go", "if a {¦  return 0¦} else {¦  g()¦  return 1¦}", "if a {¦  return 0¦}¦g()¦return 1"),
    ],
)
def test_an_else_after_a_return_is_dropped(as_judged, suffix, old, new):
    assert as_judged(suffix, framed(suffix, old), "needless-else") == framed(suffix, new)


@pytest.mark.parametrize(
    ("suffix", "body"),
    [
        ("py", "if a:¦  g()¦else:¦  h()"),
        ("py", "if a:¦  g()¦elif b:¦  return¦else:¦  h()"),
        ("py", "if a:¦  return¦elif b:¦  g()¦else:¦  h()"),
        ("py", "if a:¦  return¦else:  # pragma: no cover¦  h()"),
        ("py", "if a:¦  return¦else:¦  h('''¦  text''')"),
        ("js", "if (a) {¦  return c¦} else {¦  const c = 1¦  g(c)¦}"),
        ("js", "if (a) {¦  return¦} else {¦  let {x: [c]} = b¦}¦g(c)"),
        ("js", "if (a) {¦  return¦} else {¦  const c = 1¦  g(c)¦}"),
        ("ts", "if (a) {¦  return¦} else {¦  using c = g()¦  h(c)¦}¦i()"),
        ("ts", "if (a) {¦  return¦} else {¦  await using c = g()¦  h(c)¦}¦i()"),
        ("java", "if (x) {¦  return 0;¦} else {¦  if (!(a instanceof String s)) return 1;¦}¦return s;"),
        ("js", "if (a) {¦  return¦} else {¦  function g() {}¦}"),
        ("js", "if (a) {¦  return¦} else {¦  g()¦}¦[a] = b"),
        ("js", "if (a) return b¦else {¦  [a] = b¦}"),
        ("js", "if (c) {¦  g()¦} else if (a) {¦  return¦} else {¦  h()¦}"),
        ("js", "while (b)¦  if (a) {¦    return¦  } else {¦    g()¦  }"),
        ("js", "if (a) {¦  return¦} else {¦  g() // why¦} h()"),
        ("java", "if (!(a instanceof String s)) {¦  return 0;¦} else {¦  g();¦}¦return s;"),
        ("java", "if (x) {¦  return 0;¦} else {¦  int size = 1;¦}¦return size;"),
        ("go", "if x := g(); x {¦  return 0¦} else {¦  h(x)¦}"),
        ("go", "if a {¦  return 0¦} else {¦  b, c := g()¦  h(c)¦}"),
        ("go", "if a {¦  return 0¦} else {¦  var c, b = g()¦}"),
        ("rs", "if let Some(x) = g() {¦  return x;¦} else {¦  h();¦}¦0"),
        ("rs", "if a {¦  return 0;¦} else {¦  let guard = lock();¦}¦g()"),
        ("rs", "if a {¦  return 0;¦} else {¦  cell.borrow().len()¦}"),
        ("rs", "let c = if a {¦  return 0;¦} else {¦  1¦};¦c"),
        ("rs", "#[cfg(unix)]¦if a {¦  return 0;¦} else {¦  g();¦}¦0"),
    ],
)
def test_an_else_that_matters_stays(suffix, body):
    assert mended(suffix, framed(suffix, body), "needless-else") == framed(suffix, body)


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("py", "if a:¦  g()¦else:¦  if b:¦    h()¦  else:¦    i()", "if a:¦  g()¦elif b:¦  h()¦else:¦  i()"),
        ("js", "if (a) {¦  g()¦} else {¦  if (b) {¦    h()¦  }¦}", "if (a) {¦  g()¦} else if (b) {¦  h()¦}"),
        ("go", "if a {¦  g()¦} else {¦  if b {¦    h()¦  }¦}", "if a {¦  g()¦} else if b {¦  h()¦}"),
    ],
)
def test_an_else_that_holds_only_an_if_joins_the_chain(as_judged, suffix, old, new):
    assert as_judged(suffix, framed(suffix, old), "lonely-if") == framed(suffix, new)


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("py", "if a is None:¦  # why¦  g()¦else:¦  raise b", "if a is not None:¦  raise b¦# why¦g()"),
        ("py", "if a == b:¦  g()¦else:¦  return", "if not (a == b):¦  return¦g()"),
        ("js", "if (a < b) {¦  g()¦} else {¦  return¦}", "if (!(a < b)) {¦  return¦}¦g()"),
        ("go", "if a != b {¦  g()¦} else {¦  return 0¦}¦return 1", "if a == b {¦  return 0¦}¦g()¦return 1"),
        ("ts", "if (a || b!.c) {¦  g()¦} else {¦  return¦}", "if (!(a || b!.c)) {¦  return¦}¦g()"),
        ("ts", "if (!a || b!.c) {¦  g()¦} else {¦  return¦}", "if (!(!a || b!.c)) {¦  return¦}¦g()"),
        ("py", "if a:  # why¦  g()¦else:¦  return", None),
        ("py", "if a:¦  g()¦else:¦  h()", None),
        ("js", "if (a) {¦  const c = 1¦} else {¦  return c¦}", None),
        ("rs", "if let Some(c) = g() {¦  h(c);¦} else {¦  return 0;¦}¦1", None),
    ],
)
def test_an_else_that_only_leaves_becomes_a_guard(suffix, old, new):
    assert mended(suffix, framed(suffix, old), "late-guard") == framed(suffix, new or old)


def test_deep_nesting_is_flattened_in_its_own_function_alone():
    old = "if a:¦  return¦else:¦  for c in b:¦    if c:¦      if a:¦        g()"
    other = "def g():\n  if a:\n    if b:\n      h()\n"
    issue = Issue("a.py", 7, "", "minor", "", "", check="deep-nesting")
    result = rewrite(Source("a.py", (framed("py", old) + other).encode()), [issue])
    assert result == framed("py", "if a:¦  return¦for c in b:¦  if c and a:¦    g()") + other


@pytest.mark.parametrize(("suffix", "text"), [("py", "def (:\n"), ("sh", "# a=1\n")])
def test_a_file_that_cannot_be_read_stays(suffix, text):
    assert mended(suffix, text, "commented-code") == text
