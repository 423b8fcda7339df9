"""Each check, with code that it faults and the nearest code that it does not. `samples/` has the twelve languages."""

import pytest

from boyscout.rules.history import narration
from boyscout.rules.table import INLINED, MERGED, RULES, SUSPECTED_BUGS, UNNAMED
from tests.judges.builtin.features import SLOPPY

FRAMES = {
    "py": "def run(a, b):\n    @\n",
    "js": "export function run(a, b) {\n    @\n}\n",
    "ts": "export function run(a: A, b: B) {\n    @\n}\n",
    "java": "class Job {\n  Object run(A a, B b) {\n    @\n  }\n}\n",
    "go": "package job\n\nfunc Run(a A, b B) error {\n    @\n}\n",
    "rs": "pub fn run(a: A, b: B) -> R {\n    @\n}\n",
    "c": "int run(int a, int b) {\n    @\n}\n",
    "cpp": "int run(A a, B b) {\n    @\n}\n",
    "cs": "class Job {\n  object Run(A a, B b) {\n    @\n  }\n}\n",
    "rb": "def run(a, b)\n    @\nend\n",
    "php": "<?php\nfunction run($a, $b) {\n    @\n}\n",
    "kt": "fun run(a: A, b: B): Any {\n    @\n}\n",
}


def lines(template, count):
    return "\n".join(template.format(n=n) for n in range(count))


def parameters(count):
    return ", ".join(f"part{n}" for n in range(count))


METHOD = "    def step{n}(self):\n        if self.a{n}:\n            go{n}()"
MODERN = lines("export function f{n}(a) {{ const b = a === {n}; return b; }}", 3) + "\n"
GUARDED = "if a:\n    for item in b:\n        use(item)\nelse:\n    raise Error"
REQUIRED = "if 'f{n}' not in a or a['f{n}'] is None or a['f{n}'].strip() == '':\n    b.append('no f{n}')"
HANDLED = "try:\n    a()\nexcept {}:\n    {}"

# The check, the language, and two bodies of a function.
IN_FUNCTIONS = [
    ("complexity", "py", lines("if a.p{n}:\n    b.q{n}()", 16), lines("if a.p{n}:\n    b.q{n}()", 15)),
    (
        "complexity",
        "kt",
        lines("if (a.p{n} && b.p) b.q{n}()", 8),
        "when (a) {\n" + lines("{n} -> b.q{n}()", 30) + "\n}",
    ),
    ("long-function", "go", lines("a.Step{n}()", 41), lines("a.Step{n}()", 40)),
    ("long-function", "rb", lines("a.step{n}", 41), "[\n" + lines("[{n}, a],", 200) + "\n]"),
    (
        "deep-nesting",
        "c",
        "if (a) while (b) if (c) for (;;) f();",
        "if (a) f(); else if (b) g(); else if (c) h(); else if (d) i();",
    ),
    (
        "complex-condition",
        "java",
        "if (a.p && a.q || b.p && b.q || a.r && b.r) go();",
        "if (a.p || a.q || b.p || b.q || a.r || b.r) go();",
    ),
    ("nested-ternary", "js", "return a ? (b ? 1 : 2) : 3;", "return a ? 1 : b ? 2 : 3;"),
    ("vague-name", "py", "data2 = a()\nreturn data2", "sha256 = a()\nreturn sha256"),
    (
        "cryptic-names",
        "py",
        "p = 1\nq = p\nr = q\ns = r\nt = s\nreturn t",
        "i = 1\nj = i\nk = j\nx = k\ny = x\nreturn y",
    ),
    ("boolean-arguments", "go", "return a.Send(b, true, false)", "return a.Send(b, true)"),
    ("boolean-arguments", "py", "a(b, True, False)", "a(b, fast=True, safe=False)"),
    ("late-guard", "py", GUARDED, "if a:\n    use(b)\nelse:\n    raise Error"),
    (
        "nested-condition",
        "py",
        "if a:\n    if b:\n        go()",
        "if a:\n    # Costly, so it comes second.\n    if b:\n        go()",
    ),
    ("nested-condition", "rs", "if a { if b { go(); } }", "if let Some(c) = a { if c { go(); } }"),
    (
        "needless-else",
        "go",
        "if a.P {\nreturn nil\n} else {\nb.Go()\n}",
        "if c := a.P(); c {\nreturn nil\n} else {\nb.Go(c)\n}",
    ),
    ("even-else", "py", "if a:\n    return 1\nelse:\n    return b", "if a:\n    return 1\nreturn b"),
    ("lonely-if", "cs", "if (a) F(); else { if (b) G(); }", "if (a) F(); else if (b) G();"),
    (
        "boolean-return",
        "php",
        "if ($a) { return true; } else { return false; }",
        "if ($a) { return true; } else { return $b; }",
    ),
    ("boolean-detour", "cpp", "return a ? true : false;", "return a ? true : b;"),
    (
        "boolean-detour",
        "py",
        "if a:\n    return True\nreturn False",
        "if b:\n    return False\nif a:\n    return True\nreturn False",
    ),
    (
        "if-ladder",
        "js",
        lines("if (a === {n}) return 'v{n}'; else", 4) + " return b;",
        lines("if (a === {n}) return go{n}(); else", 4) + " return b;",
    ),
    ("empty-branch", "py", "if a:\n    pass\nelse:\n    b()", "if a:\n    pass  # Done by the caller.\nelse:\n    b()"),
    ("unused-variable", "java", "int count = a.size(); return b;", "int unused = a.size(); return b;"),
    ("unused-variable", "py", "size = a()\nreturn b", "size = a()\nreturn f'{size}'"),
    (
        "needless-handler",
        "py",
        HANDLED.format("Error", "raise"),
        HANDLED.format("Error", "raise") + "\nexcept Exception:\n    b()",
    ),
    ("swallowed-error", "py", HANDLED.format("Exception", "pass"), HANDLED.format("KeyError", "pass")),
    (
        "swallowed-error",
        "js",
        "try { a(); } catch (e) { /* ignore errors */ }",
        "try { a(); } catch (e) { /* Old browsers lack it. */ }",
    ),
    ("swallowed-error", "go", "n, _ := strconv.Atoi(a)\nreturn b(n)", "n, _ := a.Lookup(b)\nreturn b(n)"),
    ("hidden-failure", "py", HANDLED.format("Exception", "return []"), HANDLED.format("OSError", "return []")),
    ("quiet-failure", "rb", "a.go rescue nil", "a.go rescue b"),
    ("quiet-failure", "go", "if err != nil {\nreturn nil\n}", "if err != nil {\nreturn err\n}"),
    ("discarded-error", "rs", "let _ = a.save();", "let _ = a.send(b);"),
    (
        "printed-error",
        "py",
        HANDLED.format("Exception as e", "print(e)"),
        HANDLED.format("Exception as e", "print(e)\n    raise"),
    ),
    ("magic-value", "py", "a(b * 37, b + 37, 37 - b)", "a(b * 100, b + 100, 100 - b)"),
    ("magic-numbers", "py", "return a * 37 + b * 41 > 99", "limit = 37 * 41 * 99\nreturn a(limit)"),
    (
        "magic-numbers",
        "py",
        "return a.status == 2 or a.status == 3 or b.role == 4",
        "return a.size == 2 or a.size == 3 or b.size == 4",
    ),
    ("magic-numbers", "js", lines("if (a.p > {n}) b = 0.{n}5;", 3), lines("a.go({{ rate: 0.{n}5 }}, b + 1);", 3)),
    ("forced-values", "rs", "a.p().unwrap().q().unwrap().r().unwrap()", "a.p()?.q()?.r().unwrap()"),
    ("discarded-error", "go", "json.Unmarshal(a, &b)", "return json.Unmarshal(a, &b)"),
    (
        "deep-nesting",
        "js",
        "if (a) b(() => { if (a.p) b(() => { if (a.q) go(); }); });",
        "b(() => { b(() => { b(() => { if (a) go(); }); }); });",
    ),
    ("copy", "py", lines(REQUIRED, 3), lines(REQUIRED, 2)),
    ("global-state", "js", "globalThis.last = a;", "return globalThis.last;"),
    ("type-escape", "ts", "const c: any = a; return c;", "const c: unknown = a; return c;"),
    ("type-escape", "ts", "return a as any;", "return a as B;"),
    ("dynamic-code", "js", "return eval(a);", "return b.eval(a);"),
    (
        "mixed-jobs",
        "py",
        "for row in open(a):\n    if row:\n        print(row)",
        "for row in a:\n    if row:\n        print(row)",
    ),
    ("hard-wired-io", "py", "return open('/var/shop/orders')", "return open(a)"),
    ("ambient-input", "py", lines("if a.p{n}:\n    b(time.time())", 3), "return time.time()"),
    (
        "naming-style",
        "py",
        "lineCount = a\nline_size = b\nreturn lineCount, line_size",
        "lineCount = a\nreturn lineCount",
    ),
    ("none-comparison", "py", "return a == None", "return a is None"),
    ("boolean-comparison", "java", "return a.p == true;", "return a.p == b.p;"),
    ("index-loop", "py", "for i in range(len(a)):\n    b(a[i])", "for i in range(len(a) - 1):\n    b(a[i], a[i + 1])"),
    ("bare-except", "py", "try:\n    a()\nexcept:\n    b()", HANDLED.format("Exception", "b()")),
    ("debug-leftover", "js", "debugger;", "return a.debugger;"),
    ("debug-leftover", "py", "print('DEBUG', a)", "if b.debug:\n    print('DEBUG', a)"),
    ("debug-leftover", "rs", "dbg!(a)", "debug!(a)"),
    ("commented-code", "py", "# b = a.load(1)\npass", "# For example:\n#     b = a.load(1)\npass"),
    ("commented-code", "py", "# if a:\n#     return True\npass", "# if in doubt:\n#     ask the caller for it\npass"),
    ("commented-code", "py", "# b = a * 100\npass", "# cents = dollars * 100, rounded\npass"),
    ("commented-code", "py", "# b = None\npass", "# default = unlimited\npass"),
    ("commented-code", "java", "// return parse(a);\nreturn b;", "// Equivalent to Integer.parseInt(a);\nreturn b;"),
    ("commented-code", "js", "// a.use(path, handler)\nb();", "// a.use(path, any handler)\nb();"),
    ("plan-comment", "c", "/* TODO: check b */\nreturn a;", "/* The caller checks b. */\nreturn a;"),
    ("restating-comment", "py", "# return the total\nreturn a.total", "# Tax is added later.\nreturn a.total"),
    (
        "running-commentary",
        "py",
        lines("# load the item\na.load_item({n})", 3),
        lines("# load the item\na.load_item({n})", 2),
    ),
]

# The same, with two whole files.
IN_FILES = [
    ("long-parameters", "py", f"def f({parameters(6)}): ...", f"def f(self, {parameters(5)}, *, fast=True): ..."),
    (
        "long-constructor",
        "js",
        f"class A {{\nconstructor({parameters(8)}) {{}}\n}}",
        f"class A {{\nconstructor({parameters(7)}) {{}}\n}}",
    ),
    ("large-class", "py", "class A:\n" + lines(METHOD, 31), "class A:\n" + lines(METHOD, 30)),
    ("mutable-default", "py", "def f(seen=[]): ...", "def f(seen=()): ..."),
    ("wildcard-import", "py", "from shop import *", "from shop import Order"),
    ("unused-import", "py", "import json\ndef f(): ...", "import json  # noqa\ndef f(): ..."),
    (
        "unused-import",
        "ts",
        "import { a as load } from 'x';\nexport function f() {}",
        "import { a as load } from 'x';\nexport function f() { load(); }",
    ),
    (
        "unused-import",
        "java",
        "import a.Cart;\nclass A {\nvoid f() {}\n}",
        "import a.Cart;\nclass A {\n/** {@link Cart} */\nvoid f() {}\n}",
    ),
    ("unused-function", "py", "def _helper(): ...", "def _helper(): ...\nHOOKS = ['_helper']"),
    ("unused-function", "ts", "class A {\nprivate helper() {}\n}", "class A {\nconstructor(private b: B) {}\n}"),
    (
        "needless-indirection",
        "py",
        "def _size(a):\n    return len(a)\nn = _size(b)",
        "def _size(a):\n    return len(a)\nb.sort(key=_size)",
    ),
    (
        "needless-split",
        "py",
        "def post(a):\n    return _cost(a)\ndef _cost(a):\n    a.go()",
        "def post(a):\n    return _cost(a)\ndef rail(b):\n    return _cost(b)\ndef _cost(a):\n    a.go()",
    ),
    (
        "needless-split",
        "py",
        "def load(a):\n    return _load(a)\ndef _load(a):\n    a.go()",
        "def load(a):\n    return _load(a, 1)\ndef _load(a, n):\n    a.go(n)",
    ),
    (
        "lone-implementation",
        "ts",
        "interface Rule {}\nclass One implements Rule {}",
        "interface Rule {}\nclass One implements Rule {}\nclass Two implements Rule {}",
    ),
    (
        "global-state",
        "js",
        "const seen = new Map();\nexport function f(a) { seen.delete(a); }",
        "const api = client();\nexport function f(a) { api.delete(a); }",
    ),
    (
        "global-state",
        "py",
        "count = 0\ndef f():\n    global count\n    count += 1",
        "count = 0\ndef f():\n    count = 1\n    return count",
    ),
    (
        "global-state",
        "py",
        "last = None\ndef f(key):\n    global last\n    if not last:\n        last = load(key)\n    return last",
        "last = None\ndef f():\n    global last\n    if not last:\n        last = load()\n    return last",
    ),
    ("global-state", "go", "package a\nvar n int\nfunc F() { n++ }", "package a\nvar n int\nfunc init() { n++ }"),
    (
        "legacy-var",
        "js",
        MODERN + "export function g() { var c = 1; return c; }",
        "export function g() { var c = 1; return c; }",
    ),
    (
        "loose-equality",
        "js",
        MODERN + "export function g(a) { return a == 1; }",
        MODERN + "export function g(a) { return a == null; }",
    ),
]

BUGS = [
    ("identical-branches", "py", "if a:\n    b(1)\nelse:\n    b(1)", "if a:\n    b(1)\nelse:\n    b(2)"),
    (
        "repeated-condition",
        "go",
        "if a > 1 {\nf()\n} else if a > 1 {\ng()\n}",
        "if a() {\nf()\n} else if a() {\ng()\n}",
    ),
    ("unreachable-code", "java", "return a;\nb.close();", "if (b.p) return a;\nb.close();"),
    ("unreachable-code", "py", "return a\nb()", "return\nyield"),
    ("self-comparison", "js", "return a.size === a.size;", "return a.next() === a.next();"),
    ("self-comparison", "c", "return a == 'x' || a == 'x';", "return a == '\"' || a == '\\'';"),
    ("logged-secret", "py", "log.info('as %s', a.password)", "log.info('as %s', len(a.password))"),
    ("logged-secret", "py", "log.info('as {}'.format(password))", "log.info('as {}'.format(hide(password)))"),
    ("logged-secret", "py", "log.info('as %s', a['password'])", "log.info('password', a['name'])"),
    ("logged-secret", "js", "console.log({ user, password });", "console.log({ password: '***' });"),
    ("identical-branches", "py", "return b if a else b", "return a if a else b"),
    ("identical-branches", "js", "return a ? b : b;", "return b ? a : b;"),
    ("logged-secret", "rs", 'println!("{api_key}");', 'println!("no api_key");'),
]


def framed(rows):
    return [
        (check, suffix, *(FRAMES[suffix].replace("@", body.replace("\n", "\n    ")) for body in bodies))
        for check, suffix, *bodies in rows
    ]


def table(rows):
    return pytest.mark.parametrize("check, suffix, bad, good", rows, ids=[f"{row[0]}-{row[1]}" for row in rows])


@pytest.fixture
def read(verdict_of):
    def read(path, code):
        verdict = verdict_of({}, {path: code + "\n"}, whole=True)
        assert not verdict.skipped
        return verdict

    return read


@table(framed(IN_FUNCTIONS) + IN_FILES)
def test_a_check_fires_on_one_and_not_on_the_other(read, check, suffix, bad, good):
    def faults(code):
        issues = read(f"job.{suffix}", code).issues
        return [
            issue for issue in issues if issue.check == check and (issue.severity != "nit" or not RULES[check].weight)
        ]

    assert not faults(good)
    assert faults(bad)
    assert all(issue.quote.split("\n")[0] == bad.split("\n")[issue.line - 1] for issue in faults(bad))


@table(framed(BUGS))
def test_a_suspected_bug_is_a_finding_and_no_issue(read, check, suffix, bad, good):
    verdict = read(f"job.{suffix}", bad)

    assert [each.problem.endswith(SUSPECTED_BUGS[check].rpartition("}")[2]) for each in verdict.findings] == [True]
    assert not verdict.checklist
    assert not read(f"job.{suffix}", good).findings


def test_every_check_is_tried():
    tried = {row[0] for row in (*IN_FUNCTIONS, *IN_FILES, *BUGS)} | {feature.check for feature in SLOPPY}

    assert {*RULES, *SUSPECTED_BUGS} - tried == {INLINED, MERGED, UNNAMED}, "these need two versions: see test_changes"


@pytest.mark.parametrize(
    "comment",
    [
        "Changed from a list to a set",
        "Updated to handle empty input",
        "Fixed the off-by-one error",
        "Now uses the cache",
        "This function now also validates the name",
        "We used to retry here",
        "Previously, this returned None",
        "No longer needed after the migration",
        "Timeout (was 30)",
        "Task 4: add paging",
        "Made static per code review.",
        "NEW: bulk mode",
        "We no longer round here",
        "Now rounds to cents",
        "Added for SHOP-482",
        "Fixed bug where the discount was ignored",
        "Previously we used the legacy rounding",
    ],
)
def test_a_comment_tells_history(comment):
    assert narration(comment, is_documentation=False)


@pytest.mark.parametrize(
    "comment",
    [
        "Updated by the scheduler on every tick",
        "Fixed width, so that columns line up",
        "The buffer is now empty",
        "Now we can release the lock",
        "Used to sort the rows",
        "Now results are sorted",
        "Now process the rest",
        "We no longer need the lock",
        "Restore the previously active tab",
        "Drop entries that are no longer valid",
        "New connections wait in the queue",
        "Deprecated: previously this was the default",
        "The order ships after review by a manager",
    ],
)
def test_a_comment_tells_of_the_running_program(comment):
    assert not narration(comment, is_documentation=False)
