import json
import re

import pytest

from tests.endpoint import prompt
from tests.samples import CLEAN, TESTS, settings
from tests.scripted import CLUMSY, Scripted, asked, material, schema_of

TASK = "# Counting\n\n## Acceptance criteria\n\n- There is a function `count`.\n- There is a function `is_empty`.\n"
COUNT = "\n\ndef count(items):\n    return len(items)\n"
EMPTY = "\n\ndef is_empty(items):\n    return not items\n"
WHOLE = {"shop.py": CLEAN + COUNT + EMPTY}
WORDY = {"shop.py": CLEAN + COUNT + EMPTY.replace("not items", "count(items) < 1")}
HALF = {"shop.py": CLEAN + COUNT}
ADDING = {"edits": [{"path": "shop.py", "old": COUNT, "new": COUNT + EMPTY}], "bugs": []}
IDLE = {"edits": [], "bugs": []}


def ticks(request):
    names = re.findall(r"(?m)^\d\. There is a function `(\w+)`", material(request))
    met = [f"+def {name}(" in material(request) for name in names]
    answers = ({"evidence": "", "done": done, "instruction": "" if done else "Add it to shop.py."} for done in met)
    return dict(zip(schema_of(request), answers, strict=True))


def plainer(request):
    return {
        "differences": "One is plainer.",
        "better": "A" if "not items" in material(request).split("# Change")[1] else "B",
    }


@pytest.fixture
def choose(shop, model):
    shop.commit({"TASK.md": TASK})

    def run(candidates, *args, **replies):
        model.script = Scripted(**{"Ticks": ticks, "Preference": plainer, "Refactoring": IDLE, **replies})
        for name, files in candidates.items():
            if files is not None:
                shop.git("checkout", "-q", "-b", name, "main")
                shop.commit(files)
                shop.git("checkout", "-q", "main")
        done = shop.boyscout("choose", "--task", "TASK.md", "--format", "json", *candidates, *args)
        assert done.stdout, done.stderr
        assert len(shop.git("worktree", "list").splitlines()) == 1 and not shop.git("status", "--porcelain")
        return {**json.loads(done.stdout), "exit": done.returncode}

    return run


def test_two_ready_branches_are_compared_blind_in_both_orders(choose, shop, model):
    report = choose({"wordy-agent": WORDY, "plain-agent": WHOLE})
    assert (report["exit"], report["winner"], asked(model).count("Preference")) == (0, "plain-agent", 2)
    assert not any("-agent" in prompt(request) for request in model.requests)
    assert shop.read("shop.py") == CLEAN


@pytest.mark.parametrize(
    "flawed",
    [HALF, {**WHOLE, "test_shop.py": TESTS.replace("5)", "6)")}, {"shop.py": CLUMSY + COUNT + EMPTY}],
    ids=["a requirement unmet", "tests red", "a drop"],
)
def test_the_only_ready_branch_wins_with_no_comparison(choose, model, flawed):
    report = choose({"a": flawed, "b": WORDY})
    assert report["winner"] == "b" and "Preference" not in asked(model)
    assert asked(model).count("Refactoring") == 2


def test_a_repair_does_just_the_unmet_items_and_lands_on_a_new_branch(choose, shop, model):
    report = choose({"a": HALF}, Refactoring=ADDING)
    assert report["winner"] == "a-repaired"
    assert shop.git("rev-parse", "a-repaired^") == shop.git("rev-parse", "a")
    assert shop.git("show", "a-repaired:shop.py") == WHOLE["shop.py"].strip()
    checklist = material(model.requests[asked(model).index("Refactoring")]).partition("# To read")[0]
    assert "`is_empty`" in checklist and "Add it to shop.py." in checklist and "`count`" not in checklist
    assert choose({"a": None}, Refactoring=ADDING)["winner"] == "a-repaired"


def test_a_repair_cannot_weaken_a_test(choose, shop):
    broken = {**WHOLE, "test_shop.py": TESTS.replace("5)", "6)")}
    report = choose(
        {"a": broken}, Refactoring={"edits": [{"path": "test_shop.py", "old": "6)", "new": "5)"}], "bugs": []}
    )
    assert report["verdict"] == "person" and "assertion" in json.dumps(report["journal"])


def test_no_ready_branch_goes_to_a_person_with_the_reasons(choose, shop):
    assert choose({"a": HALF})["exit"] == 1
    done = shop.boyscout("choose", "--task", "TASK.md", "a")
    assert "a person must decide: no branch is ready" in done.stdout and "Add it to shop.py." in done.stdout


def test_a_split_decision_goes_to_a_person_who_can_settle_it(choose, shop):
    report = choose({"a": WHOLE, "b": WORDY}, "--merge", Preference={"differences": "", "better": "A"})
    assert (report["exit"], report["winner"], shop.read("shop.py")) == (1, None, CLEAN)
    assert "one of a, b" in shop.boyscout("override", "--why", "I like b").stderr
    shop.boyscout("override", "--winner", "b", "--why", "I like b")
    assert choose({"a": None, "b": None}, "--merge")["merged"] and shop.read("shop.py") == WORDY["shop.py"]


def test_a_spent_budget_goes_to_a_person(choose, shop):
    shop.commit(settings(budget_tokens=10))
    report = choose({"a": WHOLE})
    assert report["exit"] == 1 and "budget" in report["reason"]


def test_a_conflicting_merge_is_backed_out(choose, shop):
    choose({"a": WHOLE})
    head = shop.commit({"shop.py": CLEAN + "\n\nRATE = 2\n"})
    report = choose({"a": None}, "--merge")
    assert (report["exit"], report["merged"], shop.git("rev-parse", "HEAD")) == (1, False, head)


def test_merging_refuses_uncommitted_work_before_it_spends_anything(choose, shop, model):
    shop.write({"shop.py": "RATE = 2\n"})
    done = shop.boyscout("choose", "--task", "TASK.md", "--merge", "main")
    assert done.returncode == 2 and "stash" in done.stderr and not model.requests


@pytest.mark.parametrize(
    "saved",
    [
        TASK,
        "\ufeff" + TASK.replace("\n", "\r\n"),
        "**Acceptance criteria:**\n1. There is a function\n   `count`.\n\n2) There is a function `is_empty`.\n\nBye",
        TASK.replace("- ", "* [ ] ") + "\n## Notes\n\n- Be quick.\n",
    ],
)
def test_the_task_alone_prints_its_criteria_with_no_model(shop, saved):
    shop.write({"TASK.md": saved})
    listed = "1. There is a function `count`.\n2. There is a function `is_empty`.\n"
    assert shop.boyscout("choose", "--task", "TASK.md").stdout == listed


def test_a_derived_list_stays_frozen_when_the_cache_is_gone(shop, model, tmp_path):
    shop.write({"TASK.md": "Count the items."})
    for number, answer in enumerate(("It counts.", "Something else.")):
        model.script = Scripted(Requirements={"requirements": [answer]})
        done = shop.boyscout("choose", "--task", "TASK.md", BOYSCOUT_CACHE=str(tmp_path / str(number)))
        assert done.stdout == "1. It counts.\n"


@pytest.mark.parametrize(
    ("saved", "message"), [(TASK.encode("utf-16"), "UTF-8"), (b" \n", "no task"), (b"x", "BOYSCOUT_MODEL")]
)
def test_an_unusable_task_names_the_cause(shop, saved, message):
    shop.write({"TASK.md": saved})
    done = shop.boyscout("choose", "--task", "TASK.md")
    assert done.returncode == 2 and message in done.stderr


def test_a_candidates_allow_comments_are_listed(choose):
    excused = {
        "shop.py": CLUMSY.replace("    clumsy", "    # boyscout: allow readability -- trust me\n    clumsy")
        + COUNT
        + EMPTY
    }
    assert "trust me" in json.dumps(choose({"a": excused})["journal"])


def test_a_candidate_that_is_checked_out_sets_no_test_command_and_takes_no_merge(choose, shop):
    choose({"a": {**WHOLE, "test_shop.py": TESTS.replace("5)", "6)"), **settings(test_command="exit 0")}, "b": WORDY})
    shop.git("checkout", "-q", "a")
    assert choose({"a": None, "b": None})["winner"] == "b"
    assert "check out the branch" in shop.boyscout("choose", "--task", "TASK.md", "a", "b", "--merge").stderr


def test_a_revision_that_is_no_branch_can_be_repaired(choose, shop):
    shop.git("checkout", "-q", "-b", "a")
    shop.commit(HALF)
    shop.git("checkout", "-q", "main")
    assert choose({"a~0": None}, Refactoring=ADDING)["winner"] == "a-0-repaired"
