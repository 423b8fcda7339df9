from tests.rules.examples import each_of, in_functions

IN_FUNCTIONS = [
    ("unused-variable", "java", "int count = a.size(); return b;", "int unused = a.size(); return b;"),
    ("unused-variable", "py", "size = a()\nreturn b", "size = a()\nreturn f'{size}'"),
]

IN_FILES = [
    (
        "unused-function",
        "cs",
        "class A {\nprivate void Update() {}\n}",
        "class A : Behaviour {\nprivate void Update() {}\n}",
    ),
    ("unused-function", "go", "package a\nfunc helper() {}", "package a\nfunc init() {}"),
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


def test_a_private_function_that_another_file_uses_is_not_unused(project):
    project.commit({"main.py": "from util import _fold\n", "util.py": "SIZE = 1\n"})
    project.stage(
        {"util.py": "def _fold(text):\n    return text.casefold()\n\n\ndef _trim(text):\n    return text[1:]\n"}
    )

    assert [issue["problem"].split("`")[1] for issue in project.check("--no-refactor")["issues"]] == ["_trim"]
