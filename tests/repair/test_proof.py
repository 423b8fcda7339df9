"""A refactor is applied only if the project's own tests are seen to run it."""

import json
import os
import shutil
import sysconfig
import venv
from pathlib import PurePosixPath

import pytest

from boyscout.repair.sandbox.runners import Command, detect
from boyscout.repair.sandbox.suites import Suite
from tests.repair.shop import CLEAN, SLOPPY, TESTS

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")

NESTED = "    if (a > 0) {\n        if (b > 0) {\n            return a;\n        }\n    }\n"
BARE = NESTED.replace("(", "").replace(")", "")
# Stands in for Maven and Gradle, which need the network.
LAUNCHER = "#!/bin/sh\njavac -d out src/Shop.java src/ShopTest.java && java -ea -cp out ShopTest\n"
JAVA_TEST = "class ShopTest { public static void main(String[] args) { assert Shop.pick(1, 1) == 1; } }\n"
# The tool, the source with a place for the sloppy lines, those lines, and the other files.
PROJECTS = {
    "npm": (
        ("shop.js", "exports.pick = function (a, b) {\n%s    return b;\n};\n", NESTED),
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps({"scripts": {"test": "node shop.test.js"}}),
            "shop.test.js": 'require("same")(require("./shop").pick(1, 1), process.env.CI ? 1 : 0);\n',
        },
    ),
    "go": (
        ("shop.go", "package shop\n\nfunc Pick(a, b int) int {\n%s    return b\n}\n", BARE),
        {
            "go.mod": "module shop\n",
            "shop_test.go": 'package shop\nimport "testing"\n'
            "func TestPick(t *testing.T) { if Pick(1, 1) != 1 { t.Fail() } }\n",
        },
    ),
    "cargo": (
        ("src/lib.rs", "pub fn pick(a: i32, b: i32) -> i32 {\n%s    b\n}\n", BARE),
        {
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
            "tests/pick.rs": "#[test]\nfn picks() { assert_eq!(shop::pick(1, 1), 1); }\n",
        },
    ),
    "javac": (
        ("src/Shop.java", "class Shop {\n  static int pick(int a, int b) {\n%s    return b;\n  }\n}\n", NESTED),
        {"pom.xml": "<project/>\n", "mvnw": LAUNCHER, "src/ShopTest.java": JAVA_TEST},
    ),
}


@pytest.mark.parametrize("tool", PROJECTS)
def test_a_project_is_restored_under_its_own_tests(shop, tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    (path, source, sloppy), files = PROJECTS[tool]
    shop.project.write(files)
    for launcher in shop.project.root.glob("mvnw"):
        launcher.chmod(0o755)
    shop.project.commit({**files, path: source % "", ".gitignore": "node_modules\n"})
    shop.project.write({"node_modules/same/index.js": 'module.exports = require("assert").equal;\n'})
    shop.project.stage({path: source % sloppy})
    report = shop.check(CARGO_TARGET_DIR=str(shop.outside("target")))
    assert (report["verdict"], shop.edits()) == ("restored", path), report["repair"]
    assert not shop.outside("target").exists()


@pytest.mark.parametrize("folder", ["src", "lib/python"])
def test_an_editable_install_does_not_lead_the_tests_to_the_real_tree(shop, folder):
    root = shop.project.root
    venv.create(root / ".venv", symlinks=True)
    (site,) = root.glob(".venv/lib/*/site-packages")
    (site / "shop.pth").write_text(f"{root / folder}\n{sysconfig.get_path('purelib')}\n")
    shop.project.commit({".gitignore": ".venv\n", f"{folder}/shop.py": CLEAN, "tests/test_shop.py": TESTS})
    shop.project.stage({f"{folder}/shop.py": SLOPPY})
    report = shop.check(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert report["verdict"] == "restored", report["repair"]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("python -S -c 'import shop'", "no test runs total"),
        ("! grep -q exec shop.py", "no test runs total"),
        (None, "no tests were found"),
    ],
)
def test_what_no_test_runs_is_only_offered(shop, command, reason):
    shop.configure(test_command=command).project.git("rm", "-q", "test_shop.py")
    shop.project.stage({"shop.py": SLOPPY})
    report = shop.check()
    assert (report["verdict"], shop.edits()) == ("drop", "")
    assert reason in report["repair"]
    shop.project.git("apply", "--check", report["patch"])


def test_with_red_tests_the_refactorer_never_starts(shop):
    started = shop.outside("started")
    shop.configure(f"write({str(started)!r}, '')").stage({"test_shop.py": TESTS.replace("91", "92")})
    assert "the tests fail before any refactoring" in shop.check()["repair"]
    assert not started.exists()


def test_a_slow_suite_is_narrowed(shop):
    shop.configure(test_command=None).project.commit({"test_slow.py": "import time\ntime.sleep(60)\n"})
    report = shop.stage().check("--deadline", "16", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert report["verdict"] == "restored", report["repair"]


def test_one_that_is_known_to_be_slow_is_not_started_again(shop):
    runs = shop.outside("runs")
    shop.configure(test_command=f"echo run >> {runs}; sleep 60").stage()
    for _ in range(2):
        assert "too long to prove" in shop.check("--deadline", "3")["repair"]
    assert runs.read_text() == "run\n"


@pytest.mark.parametrize(
    ("files", "source", "command"),
    [
        ("pom.xml a/b/pom.xml", "a/b/A.java", Command("mvn -B -q test")),
        ("a/pom.xml a/mvnw", "a/b/A.java", Command("./mvnw -B -q test", "a")),
        ("settings.gradle.kts gradlew a/build.gradle.kts", "a/A.kt", Command("./gradlew --quiet test")),
        ("a/build.gradle", "a/A.java", Command("gradle --quiet test", "a")),
        ("go.mod a/go.mod", "a/a.go", Command("go test -failfast ./...", "a", "go")),
        ("package.json", "a.js", None),
    ],
)
def test_the_build_of_a_source_is_found(project, files, source, command):
    project.write(dict.fromkeys(files.split(), ""))
    assert detect(project.root, PurePosixPath(source), os.environ) == command


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (Command("go test ./...", tool="go"), "go test ./a"),
        (Command("npm test", "a", "npm"), "npm test -- ./b.test.ts"),
        (Command("pytest", tool="pytest"), "pytest ./test_b.py"),
        (Command("make test"), None),
    ],
)
def test_runners_are_told_which_tests_to_run(command, line):
    narrowed = Suite((command,), {}, ("a/b.go",)).narrowed(["a/b.test.ts", "test_b.py", "conftest.py"])
    assert (narrowed and narrowed.commands[0].line) == line
