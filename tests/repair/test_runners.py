"""Each known runner is found, says which tests reach the code, and leaves out red ones that do not."""

import json
import os
import shutil
import venv
from pathlib import PurePosixPath

import pytest

from boyscout.repair.sandbox.runners import Command, detect
from tests.repair.shop import CLEAN, SLOPPY
from tests.repair.test_proof import PROJECTS

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")

CASES = """\
from {framework} import {base}

from shop import total


class Cases({base}):
    def test_near(self):
        self.assertEqual(total([101], True), NEAR)

    def test_far(self):
        self.assertEqual("far", "away")
"""
UNITTEST = CASES.format(framework="unittest", base="TestCase")
MANAGE = """\
import sys
from django.conf import settings
from django.core.management import execute_from_command_line
settings.configure()
execute_from_command_line(sys.argv)
"""
SCRIPT_TESTS = """\
const assert = require("node:assert");
const { pick } = require("./shop.js");
describe("shop", () => {
  it("near", () => assert.equal(pick(1, 1), NEAR));
  it("far", () => assert.equal("far", "away"));
});
"""
VITEST = SCRIPT_TESTS.replace('const { pick } = require("./shop.js")', 'import { pick } from "./shop.js"')
PYTHON = ("shop.py", CLEAN, SLOPPY, "91")


def other(tool, old="", new=""):
    path, source, sloppy = PROJECTS[tool][0]
    return path, source.replace(old, new) % "", source.replace(old, new) % sloppy, "1"


def package(script):
    return {"package.json": json.dumps({"scripts": {"test": "npm run unit", "unit": script}})}


# The program that it needs, the source, the other files, and the name of the test that reaches the source.
RUNNERS = {
    "pytest": ("pytest", PYTHON, {"test_shop.py": UNITTEST}, "test_shop.py::Cases::test_near"),
    "unittest": ("python", PYTHON, {"tests/test_shop.py": UNITTEST}, "tests/test_shop.py::Cases::test_near"),
    "django": (
        "django-admin",
        PYTHON,
        {"manage.py": MANAGE, "app/tests.py": CASES.format(framework="django.test", base="SimpleTestCase")},
        "app/tests.py::Cases::test_near",
    ),
    "node": (
        "node",
        other("npm"),
        {
            **package("node --test *.test.js"),
            "a.test.js": 'const { describe, it } = require("node:test");\n' + SCRIPT_TESTS,
        },
        "a.test.js::near",
    ),
    "jest": ("jest", other("npm"), {**package("jest --coverage"), "a.test.js": SCRIPT_TESTS}, "a.test.js::shop near"),
    "mocha": (
        "mocha",
        other("npm"),
        {**package("mocha -R dot"), "test/a.js": SCRIPT_TESTS.replace("./", "../")},
        "test/a.js::shop near",
    ),
    "vitest": (
        "vitest",
        other("npm", "exports.pick =", "export const pick ="),
        {**package("tsc --noEmit && vitest --run --globals"), "a.test.js": VITEST},
        "a.test.js::shop near",
    ),
    "go": (
        "go",
        other("go"),
        {
            "go.mod": "module example.com/shop\n",
            "shop_test.go": 'package shop\nimport "testing"\nfunc TestFar(t *testing.T) { t.Error("far") }\n'
            'func TestNear(t *testing.T) { if n := Pick(1, 1); n != NEAR { t.Error(n, "is not", NEAR) } }\n',
        },
        "TestNear",
    ),
    "cargo": (
        "cargo",
        other("cargo"),
        {
            "Cargo.toml": PROJECTS["cargo"][1]["Cargo.toml"],
            "tests/pick.rs": "#[test]\nfn near() { assert_eq!(shop::pick(1, 1), NEAR); }\n"
            "#[test]\nfn far() { panic!() }\n",
        },
        "near",
    ),
}


def checked(shop, name, expected=None):
    program, (path, clean, sloppy, right), files, _ = RUNNERS[name]
    found = shutil.which(program) or pytest.skip(f"{program} is not installed")
    files = {file: text.replace("NEAR", expected or right) for file, text in files.items()}
    shop.project.commit({**files, path: clean, ".gitignore": ".venv\n"})
    if name == "unittest":
        venv.create(shop.project.root / ".venv", symlinks=True)
    shop.project.stage({path: sloppy})
    return shop.check(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PATH=os.path.dirname(found) + os.pathsep + os.environ["PATH"])


@pytest.mark.parametrize("name", RUNNERS)
def test_a_red_test_that_never_reaches_the_code_is_named_and_left_out(shop, name):
    report = checked(shop, name)
    assert report["verdict"] == "restored", report["repair"]
    proved, _, left_out = report["repair"].partition("Left out")
    assert f"Proved by {RUNNERS[name][3]}," in proved
    assert "far" in left_out.lower()


@pytest.mark.parametrize("name", RUNNERS)
def test_a_red_test_that_reaches_the_code_stops_the_loop_and_is_quoted(shop, name):
    repair = checked(shop, name, expected="777")["repair"]
    assert "the tests fail before any refactoring" in repair
    assert f"{RUNNERS[name][3]} says" in repair
    assert "777" in repair


def manifest(script, **more):
    return json.dumps({"scripts": {"test": script}, **more})


@pytest.mark.parametrize(
    ("files", "source", "command"),
    [
        ("pom.xml a/b/pom.xml", "a/b/A.java", Command("mvn -B -q test")),
        ("a/pom.xml a/mvnw", "a/b/A.java", Command("./mvnw -B -q test", "a")),
        ("settings.gradle.kts gradlew a/build.gradle.kts", "a/A.kt", Command("./gradlew --quiet test")),
        ("a/build.gradle", "a/A.java", Command("gradle --quiet test", "a")),
        ("go.mod a/go.mod", "a/a.go", Command("go test -failfast ./...", "a", "go", "go test")),
        ("package.json", "a.js", None),
        ({"a/package.json": manifest("tape"), "pnpm-lock.yaml": ""}, "a/a.js", Command("pnpm test", "a")),
        (
            {"package.json": manifest("ava", devEngines={"packageManager": {"name": "pnpm"}})},
            "a.js",
            Command("pnpm test"),
        ),
        ({"package.json": manifest("tape"), "yarn.lock": ""}, "a.js", Command("tape")),
        (
            {"package.json": manifest("tsc && jest"), "pnpm-lock.yaml": ""},
            "a.ts",
            Command("pnpm test", ".", "jest", "jest", True),
        ),
        (
            {"package.json": manifest("TZ=UTC jest"), "pnpm-lock.yaml": ""},
            "a.ts",
            Command("pnpm test", ".", "jest", "TZ=UTC jest"),
        ),
    ],
)
def test_the_tests_of_a_source_are_found(project, tmp_path, files, source, command):
    project.write(dict.fromkeys(files.split(), "") if isinstance(files, str) else files)
    (tmp_path / "pnpm").touch(0o755)
    assert detect(project.root, PurePosixPath(source), {"PATH": str(tmp_path)}) == command


def test_a_script_runs_whole_where_its_tests_need_its_build(shop):
    path, clean, sloppy, _ = other("npm")
    tests = 'require("node:test")(() => require("assert").equal(require("./built.js").pick(1, 1), 1));\n'
    shop.project.commit({**package("cp shop.js built.js && node --test"), "a.test.js": tests, path: clean})
    shop.project.stage({path: sloppy})
    assert "Proved by `npm test`" in shop.check()["repair"]
