from tests.rules.examples import each_of


def parameters(count):
    return ", ".join(f"part{n}" for n in range(count))


IN_FILES = [
    (
        "long-parameters",
        "py",
        "def ship(a, b, c, d, e, f, g): ...",
        "@click.command()\ndef ship(a, b, c, d, e, f, g): ...",
    ),
    (
        "long-parameters",
        "py",
        "def ship(a, b, c, d, e, f, g): ...",
        "def ship(a, b, c, d, g, e=Option(1), f=Option(2)): ...",
    ),
    (
        "long-parameters",
        "py",
        "class A:\n    @staticmethod\n    def ship(a, b, c, d, e, f, g): ...",
        "class A(Base):\n    def ship(self, a, b, c, d, e, f, g): ...",
    ),
    (
        "long-parameters",
        "rs",
        "impl A {\nfn ship(a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8) {}\n}",
        "impl Ship for A {\nfn ship(a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8) {}\n}",
    ),
    (
        "long-parameters",
        "rs",
        "fn ship(a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8) {}",
        "#[command]\nfn ship(a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8) {}",
    ),
    (
        "long-parameters",
        "java",
        "class A {\nvoid ship(int a, int b, int c, int d, int e, int f, int g) {}\n}",
        "class A implements B {\npublic void ship(int a, int b, int c, int d, int e, int f, int g) {}\n}",
    ),
    (
        "long-parameters",
        "cs",
        "class A {\nvoid Ship(int a, int b, int c, int d, int e, int f, int g) {}\n}",
        "class A : IShip {\npublic void Ship(int a, int b, int c, int d, int e, int f, int g) {}\n}",
    ),
    (
        "long-parameters",
        "ts",
        "class A {\nship(a, b, c, d, e, f, g) {}\n}",
        "class A extends B {\nship(a, b, c, d, e, f, g) {}\n}",
    ),
    (
        "long-parameters",
        "rb",
        "class A\ndef ship(a, b, c, d, e, f, g)\nend\nend",
        "class A < B\ndef ship(a, b, c, d, e, f, g)\nend\nend",
    ),
    (
        "mutable-default",
        "py",
        "def f(self, seen={}):\n    self.seen = seen",
        "def f(self, seen={}):\n    seen = dict(seen)\n    seen.update(self.all)",
    ),
    ("mutable-default", "py", "def f(k, seen={}):\n    seen[k] = 1", "def f(k, seen={}):\n    return seen[k]"),
    ("long-parameters", "py", f"def f({parameters(7)}): ...", f"def f(self, {parameters(6)}, *, fast=True): ..."),
    (
        "long-constructor",
        "js",
        f"class A {{\nconstructor({parameters(8)}) {{}}\n}}",
        f"class A {{\nconstructor({parameters(7)}) {{}}\n}}",
    ),
    ("mutable-default", "py", "def f(seen=[]):\n    seen.append(1)", "def f(seen=[]):\n    return len(seen)"),
]


@each_of(IN_FILES)
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
