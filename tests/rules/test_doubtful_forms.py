"""A check blocks in its unmistakable form. Code that only looks like that form gets a nit."""

import pytest

JS = "export async function load(a) {{ try {{ return {}; }} catch (e) {{ console.{}(e); return {}; }} }}"
PYTHON = "def load(db):\n    try:\n        return db.all()\n    except Exception as e:\n        {}\n        return []"
GO = "package a\nfunc All(db DB) []A {{\n\tall, err := db.All()\n"
GO += "\tif err != nil {{\n\t\tlog.{}(err)\n\t\treturn nil\n\t}}\n\treturn all\n}}"
TRACE = "    print('[DEBUG] step', a)\n"
TWINS = "def fee(a):\n    return a.fee\ndef fee_v2(a):\n    return fee(a) + a.tax\ndef due(a):\n    return "
ROWS = "def rows(a):\n    return [{} for x in a if x.p and any(y.q for y in x if y)]"
SENDS = "export function send(text) {{ console.log({}); }}"

CASES = [
    ("debug-leftover", "stray-print", "js", SENDS.format("'text', text"), SENDS.format("text")),
    (
        "logged-failure",
        "broad-handler",
        "js",
        JS.format("await get(a)", "error", "null"),
        JS.format("parse(a)", "error", "null"),
    ),
    (
        "logged-failure",
        "broad-handler",
        "js",
        JS.format("parse(a)", "error", "[]"),
        JS.format("parse(a)", "warn", "[]"),
    ),
    (
        "logged-failure",
        "broad-handler",
        "py",
        PYTHON.format("log.error(e)"),
        PYTHON.format("log.error(e); log.info('Using all')"),
    ),
    ("logged-failure", "quiet-failure", "go", GO.format("Error"), GO.format("Warn")),
    ("debug-leftover", "stray-print", "py", "def main(a):\n" + TRACE * 2, "def main(a):\n" + TRACE * 8),
    ("debug-leftover", "stray-print", "py", "def total(a):\n" + TRACE * 8, "def main(a):\n" + TRACE * 8),
    ("twin-function", "alternative-version", "py", TWINS + "fee_v2(a)", TWINS + "fee_v2(a) if a.taxed else fee(a)"),
    ("packed-comprehension", "long-filter", "py", ROWS.format("x.a if x.b else x.c"), ROWS.format("x")),
]


@pytest.mark.parametrize(("check", "nit", "suffix", "plain", "doubtful"), CASES, ids=[case[0] for case in CASES])
def test_a_doubtful_form_is_only_a_nit(tells_apart, check, nit, suffix, plain, doubtful):
    tells_apart(check, suffix, plain, doubtful)
    tells_apart(nit, suffix, doubtful, plain)


def test_a_wrapper_that_carries_a_decorator_is_needed(tells_apart):
    wrapper = "def _cached(a):\n    return load(a)\nn = _cached(b)"
    tells_apart("needless-indirection", "py", wrapper, "@lru_cache(maxsize=10)\n" + wrapper)


def test_the_fields_of_a_call_that_stand_one_to_a_line_are_not_packed(tells_apart):
    fields = [f"{name}=x.{name} if x.known else None," for name in "pqrst"]
    rows = "def rows(a):\n    return [Row({}) for x in a]"
    tells_apart("packed-comprehension", "py", rows.format(" ".join(fields)), rows.format("\n".join(fields)))
