"""What the hook asks a refactorer for, and what it hands over."""

import os
import stat
import threading

import pytest

from tests.repair.shop import CLEAN, JOINED, MENDED, NESTED, SLOPPY, TESTS
from tests.scripted import CLUMSY, MENDING, Scripted, asked, material

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")

SWALLOWING = "\n\ndef charge(till):\n    try:\n        till.charge()\n    except Exception:\n        pass\n"
WIDE = "\n\ndef add(a, b, c, d, e, f, g, h, i):\n    return a + b\n"
UNTESTED = {"shop.py": CLUMSY.partition("\n\n")[0] + "\n", "test_other.py": "def test_it():\n    assert 1\n"}
CALL = "add(1, 2, 3, 4, 5, 6, 7, 8, 9)"


def test_what_needs_a_change_of_behaviour_goes_to_the_author_and_the_rest_is_delivered(shop):
    checklist = shop.outside("checklist")
    shop.configure(f"mend(); write({str(checklist)!r}, sys.stdin.read())").stage({"shop.py": SLOPPY + SWALLOWING})
    report = shop.check()
    assert (report["verdict"], shop.project.read("shop.py")) == ("drop", MENDED + SWALLOWING)
    assert [item["unit"] for item in report["mended"]] == ["total"]
    assert {item["unit"] for item in report["issues"] if item["checklist"]} == {"charge"}
    assert "till.charge" not in checklist.read_text() and "except" not in checklist.read_text()
    assert "+" + JOINED.split("\n")[0] in report["diff"]


def test_no_refactorer_starts_if_every_item_is_for_the_author(shop):
    report = shop.configure("sys.exit('started')").stage({"shop.py": CLEAN + SWALLOWING}).check()
    assert "each item needs a change of behaviour" in report["repair"]


@pytest.mark.parametrize(
    ("call", "expected", "reason"),
    [
        ("add(1, 2)", "3", "Proved by"),
        ("add(1, 2)", "2 + 1", "changes or removes an assertion"),
        ("add(0, 3)", "3", "another value"),
    ],
)
def test_new_code_may_change_its_signature_with_its_callers(shop, call, expected, reason):
    tests = f"import other, shop\nassert shop.{CALL} == 3\nassert other.three() == 3\n"
    caller = f"import shop\n\n\ndef three():\n    return shop.{CALL}\n"
    shop.configure(
        f"edit(', c, d, e, f, g, h, i', ''); edit({CALL!r}, 'add(1, 2)', 'other.py');"
        f"edit('{CALL} == 3', '{call} == {expected}', 'test_shop.py')"
    )
    report = shop.stage({"shop.py": CLEAN + WIDE, "other.py": caller, "test_shop.py": tests}).check()
    assert reason in report["repair"]


def test_a_caller_that_is_left_behind_and_untested_keeps_the_patch_from_being_applied(shop):
    caller = f"import shop\n\n\ndef three():\n    return shop.{CALL}\n"
    shop.configure(f"edit(', c, d, e, f, g, h, i', ''); edit({CALL!r}, 'add(1, 2)', 'test_shop.py')")
    shop.stage({"shop.py": CLEAN + WIDE, "other.py": caller, "test_shop.py": f"import shop\nassert shop.{CALL} == 3\n"})
    assert "no test runs three in other.py" in shop.check()["repair"]


def test_a_saved_patch_is_private(shop):
    patch = shop.project.root / shop.configure().stage().check()["patch"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (patch, patch.parent)] == [0o600, 0o700]


def test_a_long_old_text_may_be_given_by_its_ends(shop, model):
    first, _, last = NESTED.splitlines()
    edit = {"path": "shop.py", "old": f"{first}\n⋮\n{last}\n", "new": JOINED}
    model.script = Scripted(Refactoring={"edits": [edit], "bugs": []})
    shop.configure().stage({"test_shop.py": TESTS})
    assert shop.project.boyscout("improve", "shop.py::total").returncode == 0
    assert shop.project.read("shop.py") == MENDED


def test_tests_are_written_from_the_untouched_code_while_the_refactor_is(shop, model):
    together = threading.Barrier(2, timeout=30)
    right, wrong = (
        "def test_right():\n    assert shop.double(4) == 8\n",
        "def test_wrong():\n    assert shop.double(1) == 3\n",
    )

    def refactoring(request):
        together.wait()
        return {"edits": [MENDING], "bugs": []}

    def new_tests(request):
        together.wait()
        assert "clumsy = number" in material(request) and "shop.py:6" in material(request)
        return {"path": "test_double.py", "content": f"import shop\n\n\n{wrong}\n\n{right}"}

    model.script = Scripted(Refactoring=refactoring, NewTests=new_tests)
    shop.project.commit(UNTESTED)
    shop.project.stage({"shop.py": CLUMSY})
    report = shop.check(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert report["verdict"] == "restored", report["repair"]
    assert "test_double.py::test_right" in report["repair"]
    assert shop.project.read("test_double.py") == f"import shop\n\n\n{right}"
    shop.project.git("add", "--all")
    before = len(asked(model))
    assert shop.check()["verdict"] == "pass"
    assert "Comparison" not in asked(model)[before:]


def test_written_tests_follow_a_function_to_its_new_name(shop, model):
    renaming = {"path": "shop.py", "old": "def double", "new": "def twice"}
    model.script = Scripted(
        Refactoring={"edits": [MENDING, renaming], "bugs": []},
        NewTests={
            "path": "test_new.py",
            "content": "import shop\n\n\ndef test_it():\n    assert shop.double(4) == 8\n",
        },
        Adaptation={"edits": [{"path": "test_new.py", "old": "double", "new": "twice"}]},
    )
    shop.project.commit(UNTESTED)
    report = shop.stage({"shop.py": CLUMSY, "test_shop.py": ""}).check(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert report["verdict"] == "restored", report["repair"]
    assert "shop.twice(4) == 8" in shop.project.read("test_new.py")


@pytest.mark.parametrize(("dropped", "verdict"), [("token", "restored"), ("spare", "drop")])
def test_an_older_function_may_lose_only_a_parameter_that_the_change_left_unused(shop, dropped, verdict):
    heading = "def total(prices, member, token=0, spare=0):"
    old, new = (text.replace("def total(prices, member):", heading) for text in (CLEAN, SLOPPY))
    shop.configure(f"mend(); edit(', {dropped}=0', '')")
    shop.project.commit({"shop.py": old.replace("sum(prices)", "sum(prices, token)")})
    assert shop.stage({"shop.py": new}).check()["verdict"] == verdict


def test_an_item_that_the_model_declines_goes_to_the_author_and_the_rest_is_delivered(shop, model):
    other = "\n\ndef half(number):\n    clumsy_too = number / 2\n    return clumsy_too\n"
    mended = {"evidence": "", "done": True, "instruction": ""}
    model.script = Scripted(Refactoring={"edits": [MENDING], "bugs": [], "declined": [2]}, Ticks={"item_1": mended})
    shop.project.commit({**UNTESTED, "test_shop.py": "import shop\ndef test_it():\n    assert shop.double(2) == 4\n"})
    shop.project.stage({"shop.py": CLUMSY + other})
    for _ in range(2):
        report = shop.check(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        assert (report["verdict"], [item["unit"] for item in report["mended"]]) == ("drop", ["double"])
    assert MENDING["new"] in shop.project.read("shop.py")
    assert asked(model).count("Refactoring") == 1
