"""What coding agents often write, in its several phrasings, beside the careful code that looks most like it."""

import pytest


def python(handler, docstring=""):
    return f"def load(db):\n    {docstring}\n    try:\n        return db.all()\n    except Exception as e:\n" + "".join(
        f"        {line}\n" for line in handler.split("; ")
    )


def effect(body, more=""):
    return (
        "export function Cart({ lines }) {\n  const [count, setCount] = useState(0);\n"
        f"  useEffect(() => {{ {body} }}, [lines]);\n  return <p {more}>{{count}}</p>;\n}}"
    )


GO = "package a\nfunc All(db DB) {} {{\n\tall, err := db.All()\n"
GO += "\tif err != nil {{\n\t\tlog.Print(err)\n\t\treturn {}\n\t}}\n\treturn all\n}}"
RUST = "fn all(db: Db) -> Vec<A> {{\n match db.all() {{\n  Ok(all) => all,\n"
RUST += '  Err(e) => {{ eprintln!("{{e}}"); {} }}\n }}\n}}'
CSHARP = "class A {{ List<B> All() {{ try {{ return db.All(); }} "
CSHARP += "catch (Exception e) {{ _logger.{}(e); return new List<B>(); }} }} }}"
PROMISE = "export function all() {{ return get().catch((e) => {{ console.error(e); {}; }}); }}"
TOTAL = "def total(cart):\n    {}\n    return cart.sum()\n"
STEPS = """def summary(orders):
    # First, we filter out the cancelled orders
    active = [o for o in orders if not o.cancelled]
    # Now calculate the total amount
    total = sum(o.amount for o in active)
    # {}
    count = len(active)
    # {}
    return total, count
"""

CASES = [
    (
        "logged-failure",
        "py",
        python("log.warning(e); return None"),
        python("log.warning(e); return None", '"""None on failure."""'),
    ),
    (
        "logged-failure",
        "py",
        python("log.error(e); return {'total': 0, 'all': []}"),
        python("log.error(e); return {'error': e}"),
    ),
    (
        "logged-failure",
        "py",
        python("db.rollback(); log.error(e); return []"),
        python("db.rollback(); log.error(e); raise"),
    ),
    (
        "logged-failure",
        "py",
        python("# Log the error; log.error(e); return []"),
        python("# Banners are optional; log.error(e); return []"),
    ),
    ("logged-failure", "go", GO.format("[]A", "nil"), GO.format("([]A, error)", "nil, err")),
    ("logged-failure", "rs", RUST.format("Vec::new()"), RUST.format("db.cached()")),
    ("logged-failure", "cs", CSHARP.format("LogError"), CSHARP.format("LogDebug")),
    ("logged-failure", "js", PROMISE.format("return []"), PROMISE.format("throw e")),
    ("broad-handler", "py", python("log.error(e); return False"), python("log.error(e); raise")),
    (
        "swallowed-error",
        "js",
        "function f(a) { try { store.setItem(a); } catch {} }",
        "function f(a) { try { localStorage.setItem(a); } catch {} }",
    ),
    (
        "debug-leftover",
        "py",
        TOTAL.format('print("cart:", cart)'),
        "import argparse\n" + TOTAL.format('print("cart:", cart)'),
    ),
    ("debug-leftover", "py", TOTAL.format('print(">>> got it", cart)'), TOTAL.format('print("Adding up", cart)')),
    (
        "debug-leftover",
        "py",
        TOTAL.format("\n    ".join(['log.debug(f"cart = {cart}")'] * 3)),
        TOTAL.format('log.debug(f"cart = {cart}")'),
    ),
    (
        "debug-leftover",
        "ts",
        "export function total(cart) { console.log(cart); return cart.sum; }",
        "export function showTotal(cart) { console.log(cart); return cart.sum; }",
    ),
    ("debug-leftover", "rs", "fn total(cart: Cart) { dbg!(cart); }", "#[test]\nfn total() { dbg!(cart); }"),
    (
        "running-commentary",
        "py",
        STEPS.format("Count the active ones", "Hand back the answer"),
        STEPS.format("Free ones count too, because of tax", "The order must be this"),
    ),
    (
        "twin-function",
        "py",
        TOTAL.format("") + "def total_v2(cart, tax):\n    return total(cart) + tax",
        TOTAL.format("") + "def gross(cart, tax):\n    return total(cart) + tax",
    ),
    (
        "derived-state",
        "jsx",
        effect("setCount(lines.length);"),
        effect("setCount(lines.length);", "onClick={() => setCount(0)}"),
    ),
    ("derived-state", "jsx", effect("setCount(size(lines));"), effect("load(lines).then((all) => setCount(all));")),
    ("derived-state", "jsx", effect("if (lines) setCount(1); else setCount(0);"), effect("if (lines) setCount(1);")),
]


@pytest.mark.parametrize(("check", "suffix", "bad", "good"), CASES, ids=[f"{case[0]}-{case[1]}" for case in CASES])
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
