"""Each state of a repository gives the verdict of the plain case."""

import os

import pytest

from tests.hook.commits import passed, stopped, suggested
from tests.project import LOCAL_HOOK, Project
from tests.samples import CLEAN, GOOD, LEAKY, NESTED, NESTED_TESTS, RESTORABLE, SLOPPY

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links, or names that Windows refuses")


def plain_verdicts(project, path="shop.py", save=lambda text: text):
    project.stage({path: save(SLOPPY)})
    stopped(project, saying=":10  [minor changeability]")
    project.stage({path: save(GOOD)})
    passed(project, saying="1 file judged")


def test_the_first_commit(project):
    project.stage({".pre-commit-config.yaml": LOCAL_HOOK, "shop.py": CLEAN})
    project.run("pre-commit", "install")
    passed(project, saying="first commit; 1 file judged")


def test_an_amend_is_judged_against_the_commit_that_it_replaces(hooked):
    hooked.commit({"shop.py": SLOPPY})
    hooked.stage({"shop.py": SLOPPY + "\n\nRATE = 2\n"})
    passed(hooked, "--amend")
    hooked.stage({"shop.py": SLOPPY + NESTED.removeprefix(CLEAN)})
    stopped(hooked, "--amend")


def test_renames_and_deletions_pass(hooked):
    hooked.commit({"shop.py": SLOPPY, "gone.py": NESTED})
    hooked.stage({"shop.py": None, "gone.py": None, "store/front.py": SLOPPY})
    passed(hooked)


@pytest.fixture
def conflicted(shop, runner):
    """The incoming branch brings debt, in the conflicting file and in another."""
    shop.git("checkout", "-q", "-b", "incoming")
    shop.commit({"shop.py": SLOPPY.replace('"price"', '"cost"'), "test_shop.py": NESTED})
    shop.git("checkout", "-q", "main")
    shop.commit({"shop.py": CLEAN.replace('"price"', '"amount"')})
    assert shop.run("git", "merge", "incoming").returncode == 1
    return shop


def test_a_merge_does_not_answer_for_the_incoming_branch(conflicted):
    conflicted.stage({"shop.py": SLOPPY})
    passed(conflicted, saying="the staged merge")


def test_a_merge_answers_for_its_own_debt_and_is_never_refactored(conflicted):
    resolved = SLOPPY + NESTED.removeprefix(CLEAN).replace("ships_today", "ships_soon").replace("order", "parcel")
    conflicted.stage({"shop.py": resolved.replace('parcel["early"]', "parcel.weight() < 2")})
    before = conflicted.state()
    output = stopped(conflicted)
    assert "ships_soon" in output and "redeem" not in output and conflicted.state() == before


def test_an_unresolved_conflict_is_named(conflicted):
    done = conflicted.boyscout("check")
    assert done.returncode == 2 and "unresolved merge conflict" in done.stderr


def test_a_linked_worktree_is_restored_and_shares_the_clones_records(shop, runner):
    shop.git("worktree", "add", "-q", "../linked")
    linked = Project(shop.root.parent / "linked")
    linked.stage({**RESTORABLE, "leak.py": LEAKY.removeprefix(CLEAN)})
    output = stopped(linked, saying="was restored")
    linked.git("checkout", "shop.py")
    linked.shell(suggested(output, " apply "))
    passed(linked)
    assert shop.read("shop.py") == CLEAN and shop.git("config", "core.bare") == "false"
    assert "leak.py" in shop.read(".boyscout/findings.md") and not (linked.root / ".boyscout/findings.md").exists()


def test_submodules(hooked):
    library = Project.create(hooked.root.parent / "library")
    library.commit({"lib.py": SLOPPY, "shop.py": CLEAN})
    hooked.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "lib")
    passed(hooked)
    inner = Project(hooked.root / "lib")
    inner.install_hook()
    plain_verdicts(inner)
    hooked.git("add", "lib")
    assert hooked.check()["exit"] == hooked.check("--all-files")["exit"] == 0
    hooked.stage(RESTORABLE)
    stopped(hooked, saying="was restored")


@posix_only
def test_symbolic_links_are_never_followed(hooked):
    (hooked.root.parent / "outside.py").write_text(SLOPPY)
    for name, target in (("link.py", "../outside.py"), ("broken.py", "nowhere.py")):
        (hooked.root / name).symlink_to(target)
    hooked.git("add", "link.py", "broken.py")
    assert hooked.check()["files"] == []
    assert len(hooked.check("--all-files")["files"]) == 2
    plain_verdicts(hooked)


@pytest.mark.parametrize("options", [["--depth", "1"], ["--sparse"], ["--filter=blob:none"]], ids=str)
def test_partial_clones(hooked, options):
    hooked.commit({"far/away.py": SLOPPY})
    hooked.git("config", "uploadpack.allowFilter", "true")
    hooked.git("clone", "-q", *options, hooked.root.as_uri(), "../clone")
    clone = Project(hooked.root.parent / "clone")
    clone.run("pre-commit", "install")
    assert clone.run("pre-commit", "run", "--all-files").returncode == clone.check("--all-files")["exit"] == 0
    clone.stage(RESTORABLE)
    stopped(clone, saying="was restored")


def test_an_intent_to_add_is_not_staged(hooked):
    hooked.write({"later.py": SLOPPY})
    hooked.git("add", "-N", "later.py")
    plain_verdicts(hooked)


@pytest.mark.parametrize(
    "path",
    [
        "my shop.py",
        "caf\u00e9/\u5e97.py",
        "-shop.py",
        "[id].py",
        "a b/c.py",
        "it's.py",
        *(pytest.param(name, marks=posix_only) for name in ('say "hi".py', "*.py", "new\nline.py", ":(top).py")),
    ],
)
def test_odd_names(hooked, path):
    hooked.commit({path: CLEAN})
    plain_verdicts(hooked, path)


@pytest.mark.parametrize("name", ["my shop", "-shop", "[id]", "caf\u00e9"])
def test_the_commands_printed_for_an_odd_name_work(hooked, name):
    loading = f'shop = __import__("importlib").import_module({name!r})'
    hooked.stage({f"{name}.py": NESTED, "test_shop.py": NESTED_TESTS.replace("import shop", loading), "shop.py": None})
    output = stopped(hooked, saying="was restored")
    hooked.git("checkout", "--", ".")
    hooked.shell(suggested(output, " apply "))
    hooked.git("checkout", "--", ".")
    hooked.shell(suggested(output, " add "))
    passed(hooked)


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: text.replace(":\n", ":  # coding: latin-1, \xe9\n", 1).encode("latin-1"),
    "form feed": lambda text: text.replace("items)\n", "items)\f\n"),
    "no last newline": str.rstrip,
    "tabs": lambda text: text.replace("    ", "\t"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(hooked, save):
    hooked.commit({"shop.py": save(CLEAN)})
    plain_verdicts(hooked, save=save)


def test_autocrlf_keeps_the_working_files_line_endings(hooked):
    hooked.git("config", "core.autocrlf", "true")
    hooked.stage({path: SAVED["CRLF"](text) for path, text in RESTORABLE.items()})
    output = stopped(hooked, saying="was restored")
    repaired = hooked.read("shop.py")
    assert " and " in repaired and repaired.count("\n") == repaired.count("\r\n")
    hooked.git("checkout", "shop.py")
    hooked.shell(suggested(output, " apply "))
    hooked.git("checkout", "shop.py")
    assert hooked.read("shop.py") == repaired
    passed(hooked, "-a")


@pytest.mark.parametrize(
    ("content", "cause"),
    [("def (:\n", "does not parse"), ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "LFS")],
)
def test_what_cannot_be_judged_is_named(hooked, content, cause):
    hooked.stage({"shop.py": content})
    passed(hooked, saying=cause)


def test_a_users_diff_settings_change_nothing(hooked):
    hooked.commit({".gitattributes": "*.py diff=shout\n"})
    options = {"color.ui": "always", "diff.noprefix": "true", "diff.external": "false", "diff.renames": "false"}
    for name, value in {**options, "diff.shout.textconv": "false", "core.quotePath": "true"}.items():
        hooked.git("config", name, value)
    hooked.stage(RESTORABLE)
    stopped(hooked, saying="was restored")


def test_a_merge_does_not_answer_for_what_each_parent_did_to_one_function(hooked):
    plain = "def redeem(coupon, ledger):\n    log(coupon)\n    a()\n    b()\n    c()\n    ledger.charge(coupon)\n"
    swallowing = "    try:\n        ledger.charge(coupon)\n    except Exception:\n        pass\n"
    hooked.commit({"shop.py": plain})
    hooked.git("checkout", "-q", "-b", "incoming")
    hooked.commit({"shop.py": plain.replace("    log(coupon)\n", "    global last\n    last = coupon\n")})
    hooked.git("checkout", "-q", "main")
    hooked.commit({"shop.py": plain.replace("    ledger.charge(coupon)\n", swallowing)})
    hooked.git("merge", "--no-commit", "incoming")
    assert hooked.check()["verdict"] == "pass"


def test_a_cherry_pick_is_not_refactored_and_can_be_aborted(hooked):
    hooked.git("checkout", "-q", "-b", "other")
    picked = hooked.commit({**RESTORABLE, "notes.txt": "theirs"})
    hooked.git("checkout", "-q", "main")
    hooked.commit({"notes.txt": "ours"})
    hooked.run("git", "cherry-pick", picked)
    hooked.stage({"notes.txt": "both"})
    stopped(hooked)
    hooked.git("cherry-pick", "--abort")
    assert hooked.read("shop.py") == CLEAN
