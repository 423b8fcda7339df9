from tests.rules.examples import each_of, in_functions, lines

MODERN = lines("export function f{n}(a) {{ const b = a === {n}; return b; }}", 3) + "\n"
HANDLED = "try:\n    a()\nexcept {}:\n    {}"

IN_FUNCTIONS = [
    ("type-escape", "ts", "const c: any = a; return c;", "const c: unknown = a; return c;"),
    ("type-escape", "ts", "return a as any;", "return a as B;"),
    ("dynamic-code", "js", "return eval(a);", "return b.eval(a);"),
    ("none-comparison", "py", "if a == None:\n    b()", "if b.filter(a == None):\n    b()"),
    ("boolean-comparison", "java", "if (a.p == true) go();", "if (a.p == b.p) go();"),
    ("index-loop", "py", "for i in range(len(a)):\n    b(a[i])", "for i in range(len(a) - 1):\n    b(a[i], a[i + 1])"),
    ("bare-except", "py", "try:\n    a()\nexcept:\n    b()", HANDLED.format("Exception", "b()")),
    ("debug-leftover", "js", "debugger;", "return a.debugger;"),
    ("debug-leftover", "rs", "dbg!(a)", "debug!(a)"),
]

IN_FILES = [
    ("wildcard-import", "py", "from shop import *", "from shop import Order"),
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


@each_of(in_functions(IN_FUNCTIONS) + IN_FILES)
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
