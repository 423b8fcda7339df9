from tests.rules.examples import each_of


def parameters(count):
    return ", ".join(f"part{n}" for n in range(count))


IN_FILES = [
    ("long-parameters", "py", f"def f({parameters(6)}): ...", f"def f(self, {parameters(5)}, *, fast=True): ..."),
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
