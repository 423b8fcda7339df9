"""A refactor is applied only if the project's own tests take every branch that it rewrites."""

import json
import os
import shutil
import sysconfig
import time
import venv

import pytest

from tests.repair.shop import CLEAN, MENDED, PYTHON, SLOPPY, TESTS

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
        ("python -S -c 'import shop'", "no test runs total in shop.py"),
        ("! grep -q probe shop.py", "no test runs"),
        (f"{PYTHON} test_shop.py; true", "passes even when shop.py is broken"),
        (None, "no tests were found"),
    ],
)
def test_what_no_test_vouches_for_is_only_offered(shop, command, reason):
    shop.configure(test_command=command).stage()
    if not command:
        shop.project.git("rm", "-qf", "test_shop.py")
    report = shop.check()
    assert (report["verdict"], shop.edits()) == ("drop", "")
    assert reason in report["repair"]
    shop.project.git("apply", "--check", report["patch"])


def without(*calls):
    return "".join(line for line in TESTS.splitlines(keepends=True) if not any(call in line for call in calls))


@pytest.mark.parametrize(
    ("refactorer", "tests", "reason"),
    [
        ("mend(); edit(' and ', ' or ')", without("[100], True", "[101], False"), "no test makes `member` false"),
        ("mend(); edit(' and (result > 100)', '')", without("[100], True"), "no test makes `result > 100` false"),
        ("mend(); edit('-= 10', '-= len(prices)')", without("[101], True"), "no test makes `result > 100` true"),
        (
            "mend(); edit('    return r', '    if result < 0:\\n        return 0\\n    return r')",
            TESTS,
            "`result < 0` true",
        ),
        ("mend(); edit('100):', '100) or result < 0:')", TESTS, "`result < 0` true"),
    ],
)
def test_a_branch_that_no_test_takes_is_not_rewritten(shop, refactorer, tests, reason):
    report = shop.configure(refactorer).stage({"test_shop.py": tests}).check()
    assert (report["verdict"], shop.edits()) == ("drop", "")
    assert reason in report["repair"]


def test_a_branch_that_the_patch_leaves_alone_needs_no_test(shop):
    source = SLOPPY.replace("    result = sum", "    if not prices:\n        return 0\n    result = sum")
    report = shop.configure("mend()").stage({"shop.py": source}).check()
    assert report["verdict"] == "restored", report["repair"]


def test_with_a_red_test_command_the_refactorer_never_starts(shop):
    started = shop.outside("started")
    shop.configure(f"write({str(started)!r}, '')").stage({"test_shop.py": TESTS + "    raise OSError('no disk')\n"})
    repair = shop.check()["repair"]
    assert "the tests fail before any refactoring" in repair
    assert "OSError: no disk" in repair
    assert not started.exists()


def test_slow_tests_that_never_reach_the_code_are_not_waited_for(shop):
    slow = "import time\n\n\ndef test_a_slow_one():\n    time.sleep(60)\n"
    shop.configure(test_command=None).project.commit(
        {"test_far.py": "import time\ntime.sleep(60)\n", "test_shop.py": slow}
    )
    started = time.monotonic()
    report = shop.stage({"test_shop.py": slow + TESTS}).check("--deadline", "30", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert (report["verdict"], shop.project.read("shop.py")) == ("restored", MENDED), report["repair"]
    assert "Proved by test_shop.py::test_total," in report["repair"]
    assert time.monotonic() - started < 30


def test_the_tests_that_reach_a_function_are_remembered(shop):
    log = shop.outside("order")
    logging = f"\nopen({str(log)!r}, 'a').write(__name__ + ' ')\n"
    hidden = "from front import due\n\n\ndef test_due():\n    assert due([101], True) == 91\n"
    files = {"front.py": "from shop import total as due\n", "test_z.py": hidden + logging, "test_a.py": logging}
    shop.configure(test_command=None).project.commit(files)
    for source in (SLOPPY, SLOPPY.replace("Staff", "Clerks")):
        log.write_text("")
        shop.project.stage({"shop.py": source})
        assert shop.check(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")["verdict"] == "restored"
    assert log.read_text().split()[0] == "test_z"


def test_a_command_that_is_known_to_be_slow_is_not_started_again(shop):
    runs = shop.outside("runs")
    shop.configure(test_command=f"echo run >> {runs}; sleep 60").stage()
    for _ in range(2):
        assert "too long to prove" in shop.check("--deadline", "4")["repair"]
    assert runs.read_text() == "run\n"


def test_markup_cannot_be_probed_so_a_patch_of_it_is_only_offered(shop):
    component = "<p>{count > 1}</p>\n<script>\nfunction one() {\n%s  return 1;\n}\n</script>\n"
    remark = "  if (a) {\n    if (b) {\n      return 2;\n    }\n  }\n"
    shop.configure(f"edit({remark!r}, '', 'A.svelte'); edit('>{{', '>{{!', 'A.svelte')", test_command="true")
    shop.project.commit({"A.svelte": component % ""})
    shop.project.stage({"A.svelte": component % remark})
    report = shop.check()
    assert (report["verdict"], shop.edits()) == ("drop", "")
    assert "out of scope" in report["repair"] or "no probe can be planted" in report["repair"]


def test_in_a_slow_file_the_tests_that_name_the_code_run_first(shop):
    slow = "".join(f"def test_slow_{number}():\n    time.sleep(20)\n" for number in range(9))
    files = {"test_shop.py": f"import time\n{slow}{TESTS}", "pytest.ini": "[pytest]\naddopts = -n 2\n"}
    shop.configure(test_command=None).project.commit(files)
    shop.project.stage({"shop.py": SLOPPY})
    report = shop.check("--deadline", "30")
    assert report["verdict"] == "restored", report["repair"]
