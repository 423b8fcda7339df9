import json

import pytest

from tests.endpoint import in_turn
from tests.samples import CLEAN, NESTED, NESTED_TESTS, TESTS, settings
from tests.scripted import CLUMSY, CLUMSY_TESTS, MENDING, Scripted, asked, material


def improve(project, *args):
    done = project.boyscout("improve", "--format", "json", *args)
    assert done.stdout, done.stderr
    return {**json.loads(done.stdout), "exit": done.returncode}


def edit(old, new, path="shop.py"):
    return {"edits": [{"path": path, "old": old, "new": new}], "bugs": []}


@pytest.fixture
def clumsy(shop, model):
    shop.commit({"shop.py": CLUMSY, "test_shop.py": CLUMSY_TESTS})
    return shop


def test_it_shows_the_scores_round_by_round_and_can_be_undone(shop):
    shop.commit({"shop.py": NESTED, "test_shop.py": NESTED_TESTS})
    done = shop.boyscout("improve", "shop.py")
    assert done.returncode == 0 and "round 0" in done.stdout and "round 1" in done.stdout
    assert shop.git("status", "--porcelain") == "M shop.py"
    shop.shell(done.stdout.splitlines()[-1])
    assert shop.read("shop.py") == NESTED


def test_good_code_is_left_alone(shop):
    report = improve(shop, "shop.py")
    assert (report["exit"], len(report["rounds"]), report["patch"]) == (0, 1, "")


@pytest.mark.parametrize("scope", [["shop.py::double"], ["--commit", "HEAD"], ["--about", "twice a number"]])
def test_each_kind_of_scope_finds_the_function(clumsy, model, scope):
    model.script = Scripted(Names={"names": ["shop.py::double", "made.py::up"]})
    report = improve(clumsy, *scope)
    assert (report["exit"], report["scope"][0]) == (0, "shop.py::double")
    assert "clumsy" not in clumsy.read("shop.py")


def test_without_a_model_a_feature_is_found_by_its_words(shop):
    shop.commit({"shop.py": NESTED, "test_shop.py": NESTED_TESTS})
    assert improve(shop, "--about", "what ships today")["scope"] == ["shop.py::ships_today"]


def test_each_round_has_a_fresh_judge(clumsy, model):
    improve(clumsy, "shop.py")
    assert asked(model) == ["Assessment", "Refactoring", "Assessment"]
    first, _, second = model.requests
    assert first["messages"][0] == second["messages"][0] and len(second["messages"]) == 2
    assert "awkward" not in material(second)


def test_a_plateau_ends_it_and_the_best_round_is_kept(clumsy, model):
    clumsy.commit({"shop.py": CLUMSY.replace("    return clumsy", "    clumsy_too = clumsy\n    return clumsy_too")})
    better = edit("    clumsy_too = clumsy\n    return clumsy_too", "    return clumsy")
    worse = edit("    return clumsy", "    clumsy_again = clumsy\n    return clumsy_again")
    model.script = Scripted(Refactoring=in_turn(better, worse, edit("clumsy_again = clumsy", "clumsy_again = +clumsy")))
    report = improve(clumsy, "shop.py")
    assert (report["exit"], len(report["rounds"])) == (1, 4) and "no gain" in report["ending"]
    assert clumsy.read("shop.py") == CLUMSY


def test_a_suspected_bug_that_keeps_the_score_down_stops_it(clumsy, model):
    clumsy.commit({"shop.py": CLUMSY.replace("clumsy =", "risky = clumsy =")})
    report = improve(clumsy, "shop.py")
    assert report["exit"] == 1 and "suspected bug" in report["ending"] and asked(model) == ["Assessment"]
    assert "risky" in clumsy.read(".boyscout/findings.md")


def test_it_stops_when_the_refactorer_leaves_the_rest_for_a_bug(clumsy, model):
    bug = {"file": "shop.py", "quote": "return clumsy", "problem": "It may fail."}
    model.script = Scripted(Refactoring={"edits": [], "bugs": [bug]})
    report = improve(clumsy, "shop.py")
    assert "suspects a bug" in report["ending"] and asked(model).count("Refactoring") == 1


def test_a_finding_is_saved_once_at_its_line_in_the_result(clumsy, model):
    clumsy.commit({"shop.py": CLUMSY + "\n\nrisky = 1\n"})
    (finding,) = improve(clumsy, "shop.py")["findings"]
    assert clumsy.read("shop.py").split("\n")[finding["line"] - 1] == "risky = 1"


def test_untested_code_gets_characterisation_tests_with_its_patch(clumsy, model):
    clumsy.commit({"test_shop.py": TESTS})
    idle = {"path": "test_double.py", "content": TESTS}
    model.script = Scripted(NewTests=in_turn(idle, {"path": "test_double.py", "content": CLUMSY_TESTS}))
    assert improve(clumsy, "shop.py")["exit"] == 0
    assert asked(model).count("NewTests") == 2 and clumsy.read("test_double.py") == CLUMSY_TESTS


def test_what_tests_have_not_proved_is_only_offered(clumsy, model):
    clumsy.commit({"test_shop.py": TESTS})
    model.script = Scripted(NewTests={"path": "../test_outside.py", "content": CLUMSY_TESTS})
    report = improve(clumsy, "shop.py")
    assert report["exit"] == 1 and "no test runs double" in report["repair"]
    assert not clumsy.git("status", "--porcelain") and MENDING["new"] in clumsy.read(report["patch"])


def test_a_large_result_is_offered_as_a_commit_of_its_own(clumsy, model):
    constants = "".join(f"RATE_{number} = {number}\n" for number in range(50))
    model.script = Scripted(
        Refactoring={"edits": [MENDING, *edit("def subtotal", f"{constants}def subtotal")["edits"]], "bugs": []}
    )
    clumsy.write({"shop.py": CLUMSY + "# mine\n"})
    assert "commit your edits" in improve(clumsy, "shop.py")["next_steps"][-1]
    clumsy.write({"shop.py": CLUMSY})
    report = improve(clumsy, "shop.py")
    for step in report["next_steps"][-2:]:
        clumsy.shell(step)
    assert not clumsy.git("status", "--porcelain") and "clumsy" not in clumsy.git("show", "HEAD:shop.py")


def test_the_docs_rubric_improves_markdown(shop, model):
    shop.commit({**settings(rubric="docs"), "guide.md": "# Guide\n\nclumsy words come first.\n"})
    model.script = Scripted(Refactoring=edit("clumsy words come first.", "Run it.", "guide.md"))
    report = improve(shop, "guide.md")
    assert report["exit"] == 0 and report["files"][0]["before"]["main_point"] == 8
    assert shop.read("guide.md") == "# Guide\n\nRun it.\n"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "say what to improve"),
        (["shop.py::nothing"], "nothing there is called nothing"),
        ([".boyscout.toml"], "not code"),
        (["many"], "one file or `path::name` at a time"),
    ],
)
def test_a_bad_scope_is_refused_with_advice(shop, args, message):
    shop.commit({f"many/part{number}.py": CLEAN for number in range(21)})
    done = shop.boyscout("improve", *args)
    assert done.returncode == 2 and message in done.stderr
