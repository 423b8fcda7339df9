from tests.rules.examples import each_of, in_functions

IN_FUNCTIONS = [
    ("unused-variable", "java", "int count = a.size(); return b;", "int unused = a.size(); return b;"),
    ("unused-variable", "py", "size = a()\nreturn b", "size = a()\nreturn f'{size}'"),
]

IN_FILES = [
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
]


@each_of(in_functions(IN_FUNCTIONS) + IN_FILES)
def test_a_check_faults_one_and_not_the_other(tells_apart, check, suffix, bad, good):
    tells_apart(check, suffix, bad, good)
