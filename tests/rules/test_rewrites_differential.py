"""Random programs must do the same, in the same order, after every rewrite that applies to them."""

import random
from typing import NamedTuple

import pytest

from boyscout.repair.refactorers.builtin import rewrite
from boyscout.values import Issue, Source
from tests.toolchains import build

FUNCTIONS = 50
CHECKS = ("nested-condition", "needless-else", "lonely-if", "late-guard")
COMPARISONS = ("ask(N) == ask(N)", "!ask(N) != ask(N)", "ask(N) == ask(N) || ask(N)")


class Dialect(NamedTuple):
    """`ask` prints its number and answers with one bit of the input; `say` only prints."""

    program: str
    function: str
    call: str
    declare: str
    conditions: tuple = ("ask(N)", "!ask(N)", "ask(N) || ask(N)", "ask(N) && ask(N)", "ask(N) == ask(N)")
    test: str = "if (%s) {"
    end: str = ";"


DIALECTS = {
    "a.py": Dialect(
        "def say(n): print(n)\ndef ask(n): say(n); return bits >> n %% 5 & 1\n%s\nfor bits in range(32): %s\n",
        "def f%d():\n  v0 = v1 = v2 = 0\n%s\n",
        "f%d();",
        "v%d = N",
        (
            "ask(N)",
            "not ask(N)",
            "not ask(N) == ask(N)",
            "ask(N) is ask(N)",
            "ask(N) or ask(N)",
            "ask(N) if ask(N) else ask(N)",
            "v0 := ask(N)",
        ),
        "if %s:",
        "",
    ),
    "a.js": Dialect(
        "let bits, v0 = 0, v1 = 0, v2 = 0\nconst say = console.log, ask = (n) => (say(n), bits >> n %% 5 & 1)\n"
        "%s\nfor (bits = 0; bits < 32; bits++) { %s }\n",
        "function f%d() {\n%s\n}\n",
        "try { f%d() } catch (e) { say(e.name) }",
        "let v%d = N",
        ("ask(N)", "ask(N) || ask(N)", "ask(N) ? ask(N) : ask(N)", "ask(N), ask(N)", "ask(N) ?? ask(N)", *COMPARISONS),
        end="",
    ),
    "A.java": Dialect(
        "public class A {\nstatic int bits, v0, v1, v2;\nstatic void say(int n) { System.out.println(n); }\n"
        "static boolean ask(int n) { say(n); return (bits >> n %% 5 & 1) > 0; }\n"
        "%s\npublic static void main(String[] args) { for (; bits < 32; bits++) { %s } }\n}\n",
        "static void f%d() {\n%s\n}\n",
        "f%d();",
        "int v%d = N",
        ("ask(N)", "!ask(N)", "ask(N) ^ ask(N)", "ask(N) ? ask(N) : ask(N)", *COMPARISONS),
    ),
    "a.go": Dialect(
        "package main\nvar bits, v0, v1, v2 int\nfunc say(n int) { println(n) }\n"
        "func ask(n int) bool { say(n); return bits>>(n%%5)&1 > 0 }\n"
        "%s\nfunc main() { for ; bits < 32; bits++ { %s } }\n",
        "func f%d() {\n%s\n}\n",
        "f%d();",
        "v%d := N",
        ("ask(N)", "!ask(N)", "ask(N) || ask(N)", "v0 := N; ask(v0)", *COMPARISONS),
        "if %s {",
        "",
    ),
    "a.rs": Dialect(
        '#![allow(unused)]\nstruct Loud(i32);\nimpl Drop for Loud { fn drop(&mut self) { println!("{}", -self.0); } }\n'
        'fn say(n: i32) { println!("{}", n); }\n%s\nfn main() { for bits in 0..32 { %s } }\n',
        "fn f%d(bits: i32) {\n  let ask = |n: i32| { say(n); bits >> n %% 5 & 1 > 0 };\n%s\n}\n",
        "f%d(bits);",
        "let v%d = Loud(N)",
        ("ask(N)", "ask(N) || ask(N)", "ask(Loud(N).0)", "let true = ask(Loud(N).0)"),
        "if %s {",
    ),
}
# The grammar misreads `a || b!.c` and `using`, without reporting an error.
DIALECTS["unchecked.ts"] = DIALECTS["a.js"]._replace(
    program="Symbol.dispose ??= Symbol()\nconst box = (n) => ({ on: ask(n), [Symbol.dispose]() { say(-n) } })\n"
    + DIALECTS["a.js"].program.replace("console.log", "(n) => console.log(n.on ?? n)"),
    declare="using v%d = box(N)",
    conditions=("ask(N)", "ask(N) || box(N)!.on", "!box(N)!.on || box(N)!.on", "ask(N) as boolean", *COMPARISONS),
)


class Writer:
    def __init__(self, name):
        self.name, self.dialect, self.random = name, DIALECTS[name], random.Random(name)

    def program(self):
        bodies = ("\n".join(self.block(1, ())) for _ in range(FUNCTIONS))
        functions = "".join(self.dialect.function % each for each in enumerate(bodies))
        first, *rest = functions.split("N")
        numbered = first + "".join(f"{number}{text}" for number, text in enumerate(rest))
        return self.dialect.program % (numbered, " ".join(self.dialect.call % number for number in range(FUNCTIONS)))

    def block(self, depth, declared, leaves=False):
        is_last = depth > self.random.choice((1, 2, 3, 3))
        lines = self.simple(declared) if is_last or self.random.random() < 0.2 else []
        declared = (*declared, *lines[:1])
        if not is_last:
            lines += self.branching(depth, declared)
        if self.random.random() < 0.2:
            lines += self.simple(None)
        return [f"  {line}" for line in lines + [f"return{self.dialect.end}"] * leaves]

    def simple(self, declared):
        number, end = self.random.randrange(3), self.dialect.end
        use = f"say({'N' if self.name == 'a.rs' else f'v{number}'}){end}"
        declaration = self.dialect.declare % number + end
        # Java forbids shadowing a local variable.
        is_taken = declared is None or (self.name == "A.java" and declaration in declared)
        return [use] if is_taken or self.random.random() < 0.5 else [declaration, use]

    def branching(self, depth, declared):
        has_else, is_python = self.random.random() < 0.45, self.name == "a.py"
        is_late_guard = self.random.random() < 0.25
        lines = [self.dialect.test % self.random.choice(self.dialect.conditions)]
        lines += self.block(depth + 1, declared, leaves=has_else and not is_late_guard)
        if has_else:
            otherwise = [f"  return{self.dialect.end}"] if is_late_guard else self.block(depth + 1, declared)
            lines += ["else:" if is_python else "} else {", *otherwise]
        return lines if is_python else [*lines, "}"]


@pytest.mark.parametrize("name", DIALECTS)
def test_old_and_new_code_do_the_same(tmp_path, name):
    old = Writer(name).program()
    branches = [number for number, line in enumerate(old.split("\n"), 1) if "if " in line or "else" in line]
    issues = [Issue(name, line, "", "minor", "", "", check=check) for line in branches for check in CHECKS]
    new = rewrite(Source(name, old.encode()), issues)
    assert new.count("else") < old.count("else") - 3 or name == "a.rs"
    assert new.count("if ") < old.count("if ") - 3
    before, after = build(tmp_path / "old", name, old)(), build(tmp_path / "new", name, new)()
    assert before.returncode == after.returncode == 0
    assert before.stdout.split() == after.stdout.split()
