from tests.rules.examples import each_of

LOAD = "def load(a, b):\n    rows = a.read(b).split()\n    return [row.strip() for row in rows]\n"
IN_FILES = [
    ("twin-function", "py", LOAD + LOAD.replace("load", "load_v2"), LOAD + "def load_v2(a):\n    return a.json()"),
    ("twin-function", "py", LOAD + "def load_wrapper(a, b):\n    return load(a, b)", LOAD + "def safe_load(a): ..."),
    ("pass-through", "py", LOAD + "x = load(1, 2)\nasync def get(a, b):\n    return await load(a=a, b=b)", LOAD),
    (
        "compatibility-parameter",
        "ts",
        "export function f(\n  a: A,\n  b?: B, // Kept for backwards compatibility\n) {\n  return a\n}",
        "export function f(\n  a: A,\n  b?: B, // Kept for backwards compatibility\n) {\n  return a ?? b\n}",
    ),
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
]


@each_of(IN_FILES)
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
