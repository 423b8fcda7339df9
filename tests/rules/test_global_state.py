from tests.rules.examples import each_of, in_functions

IN_FUNCTIONS = [
    ("global-state", "js", "globalThis.last = a;", "return globalThis.last;"),
]

IN_FILES = [
    (
        "global-state",
        "py",
        "queue = None\ndef ship(a):\n    global queue\n    queue = a",
        "queue = None\ndef use_queue(a):\n    global queue\n    queue = a",
    ),
    (
        "global-state",
        "py",
        "class A:\n    seen = []\n    def f(cls, a):\n        cls.seen = [a]",
        "class A:\n    seen: list[int]\ndef f(a):\n    seen, rest = a\n    seen.append(rest)",
    ),
    (
        "global-state",
        "py",
        "seen = set()\n@router.put('/')\ndef f(a):\n    seen.add(a)",
        "router = APIRouter(tags=['a'], dependencies=[b])\n@router.put('/')\ndef f(a):\n    return router.add(a)",
    ),
    (
        "global-state",
        "py",
        "seen = {}\ndef check_domain(a):\n    seen[a] = 1",
        "seen = {}\ndef main(a):\n    seen[a] = 1",
    ),
    (
        "global-state",
        "js",
        "let n = 0;\nexport function f() { if (n > 1) go(); n += 1; }",
        "let told = false;\nexport function f(a) { if (!told) warn(a); told = true; }",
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
        "last = None\ndef f(key):\n    global last\n    last = load(key)\n    return last",
        "last = None\ndef f():\n    global last\n    if not last:\n        last = load()\n    return last",
    ),
    ("global-state", "go", "package a\nvar n int\nfunc F() { n++ }", "package a\nvar n int\nfunc init() { n++ }"),
]


@each_of(in_functions(IN_FUNCTIONS) + IN_FILES)
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
