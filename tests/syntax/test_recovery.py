"""Code that a grammar cannot read is named, and the rest of its file is judged."""

import pytest

from tests.judges.builtin.conftest import empty_repo, verdict_of
from tests.judges.builtin.verdicts import checks

__all__ = ["empty_repo", "verdict_of"]

NESTED = "if (a) {\n    if (b) {\n      run()\n    }\n  }"
# § stands for a line that the grammar cannot read.
FILES = {
    "a.java": ("class A {\n void f() {\n  §\n }\n void g() {\n  %s\n }\n}\n", "if (e instanceof E.Paid(int c)) {}"),
    "a.go": ("package a\n\nfunc f() {\n  §\n}\n\nfunc g() {\n  %s\n}\n", "p := new(a + 1)"),
    "a.js": ("export function f() {\n  §\n}\n\nexport function g() {\n  %s\n}\n", "x |> g(y)"),
    "a.ts": (
        "export function f() {\n  §\n}\n\nexport function g() {\n  %s\n}\n",
        'let q: import("x").Y[] = run(); go(q);',
    ),
    "a.kt": ("fun f() {\n  §\n}\n\nfun g() {\n  %s\n}\n", "when (a) { is B if b -> run()\n  else -> run() }"),
    "a.py": ("class A:\n def f(self):\n  §\n\n def g(self):\n  %s\n", "if x $ y\n    run()"),
}


@pytest.mark.parametrize("path", FILES)
def test_the_rest_is_judged_and_what_was_left_is_named(verdict_of, path):
    frame, unreadable = FILES[path]
    nested = {"a.py": "if a:\n    if b:\n      run()", "a.java": NESTED.replace("run()", "run();")}.get(path, NESTED)
    before = (frame % "run();").replace("§", "run();")
    verdict = verdict_of({path: before}, {path: (frame % nested).replace("§", unreadable)})

    assert checks(verdict) == ["nested-condition"]
    assert [skip.named and "the rest was judged" in skip.reason for skip in verdict.skipped] == [True]


@pytest.mark.parametrize("path", FILES)
def test_an_edit_in_unreadable_code_is_never_taken_for_a_move(verdict_of, path):
    frame, unreadable = FILES[path]
    before, after = ((frame % "run();").replace("§", f"{unreadable}\n  {call};") for call in ("one()", "two()"))

    assert [skip.named for skip in verdict_of({path: before}, {path: after}).skipped] == [True]


def test_unreadable_code_that_a_change_leaves_alone_is_not_named(verdict_of):
    frame, unreadable = FILES["a.kt"]
    before, after = ((frame % call).replace("§", unreadable) for call in ("one()", "two()"))

    assert not verdict_of({"a.kt": before}, {"a.kt": after}).skipped


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("A.vue", '<template>\n  <user-card @click="add" />\n</template>'),
        ("A.svelte", "{#if a}\n{add()}\n{/if}"),
    ],
)
def test_the_script_of_a_component_is_judged_at_its_own_lines(verdict_of, path, markup):
    script = "import UserCard from './U.vue'\nlet count = 0\nfunction add(a: A, b: B) {\n  count += 1\n  %s\n}"
    opening = '<!--\n<script>(</script>\n-->\n<script setup lang="ts" generic="T extends A<B>">'
    component = f"{markup}\n{opening}\n{script}\n</script>\n"
    verdict = verdict_of({}, {path: component % NESTED})

    assert [(issue.check, issue.line) for issue in verdict.issues] == [("nested-condition", 12)]
    assert not verdict.skipped
