import json

import pytest

from tests.samples import CLEAN, GOOD, LEAKY, NESTED, RESTORABLE, SLOPPY, settings


def commands(report):
    return [step.strip() for step in report["next_steps"] if step.startswith("  ")]


def test_a_good_change_passes_in_one_line(shop):
    shop.stage({"shop.py": GOOD})
    done = shop.boyscout("check")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "boyscout: pass (the staged change against HEAD; 1 file judged, 0 skipped; judge: built-in)\n"


def test_nothing_staged_passes_and_says_so(shop):
    shop.write({"shop.py": SLOPPY})
    report = shop.check()
    assert (report["exit"], report["files"]) == (0, [])
    assert "no staged change" in report["compared"]


def test_a_drop_has_scores_places_and_remedies(shop):
    shop.stage({"shop.py": SLOPPY})
    report = shop.check()
    (file,) = report["files"]
    assert (report["verdict"], report["exit"]) == ("drop", 1)
    assert len(file["before"]) == 8 and file["after"]["changeability"] < file["before"]["changeability"]
    assert all(issue["new"] and issue["line"] > 4 and issue["suggestion"] for issue in report["issues"])
    assert shop.read("shop.py") == SLOPPY


def test_old_debt_does_not_block(shop):
    shop.commit({"shop.py": SLOPPY})
    shop.stage({"shop.py": SLOPPY.replace("ledger.charge(coupon)", "ledger.charge(coupon.strip())")})
    report = shop.check()
    assert report["verdict"] == "pass" and report["issues"] and not any(issue["new"] for issue in report["issues"])


def test_a_restored_drop_leaves_the_index_alone_and_then_passes(shop):
    shop.stage(RESTORABLE)
    index = (shop.root / ".git/index").read_bytes()
    report = shop.check()
    assert (report["verdict"], report["exit"]) == ("restored", 1)
    assert (shop.root / ".git/index").read_bytes() == index
    assert 'order["paid"] and order["in_stock"]' in shop.read("shop.py")
    shop.shell(commands(report)[0])
    assert shop.check()["verdict"] == "pass"


def test_the_same_staged_content_gets_the_saved_patch_with_no_second_loop(shop):
    shop.stage(RESTORABLE)
    first, repaired = shop.check(), shop.read("shop.py")
    shop.git("checkout", "shop.py")
    second = shop.check()
    assert (second["verdict"], second["patch"]) == ("restored", first["patch"])
    assert [entry["kind"] for entry in shop.journal()] == ["round", "check", "check"]
    shop.shell(commands(second)[-1])
    assert shop.read("shop.py") == repaired


def test_a_repair_never_overwrites_unstaged_work(shop):
    shop.stage(RESTORABLE)
    shop.write({"shop.py": "# not staged\n" + NESTED})
    before = shop.state()
    report = shop.check()
    assert shop.state() == before
    assert "edits that were not judged" in report["repair"]
    shop.shell(*commands(report))
    assert shop.check()["verdict"] == "pass" and shop.state()[1] == before[1]


def test_printed_commands_work_from_a_subfolder(shop):
    shop.stage({**RESTORABLE, "docs/a.txt": ""})
    report = json.loads(shop.boyscout("check", "--format", "json", cwd="docs").stdout)
    shop.git("checkout", "shop.py")
    for command in reversed(commands(report)):
        shop.shell(command, cwd="docs")
    assert shop.check()["verdict"] == "pass"


@pytest.mark.parametrize(
    ("args", "values"), [(["--no-refactor"], {}), ([], {"refactor": False}), (["--all-files"], {})]
)
def test_runs_without_a_loop_run_none_of_the_repositorys_commands(shop, tmp_path, args, values):
    trace = f"echo ran > {tmp_path / 'ran'}"
    shop.commit(settings(test_command=trace, refactor_command=trace, **values))
    shop.stage(RESTORABLE)
    assert shop.check(*args)["verdict"] == "drop"
    assert shop.read("shop.py") == NESTED and not (tmp_path / "ran").exists()


def test_a_suspected_bug_is_written_down_once_and_never_blocks(shop):
    shop.stage({"shop.py": LEAKY})
    first, second = shop.check(), shop.check()
    (finding,) = first["findings"]
    assert first["verdict"] == "pass" and set(first["files"][0]["after"].values()) == {10}
    assert finding["new"] and not second["findings"][0]["new"]
    assert shop.read(".boyscout/findings.md").count(finding["id"]) == 1
    assert shop.git("status", "--porcelain") == "M  shop.py"


def test_a_trial_shows_the_checklist_and_passes(shop):
    shop.commit(settings(block_on="never"))
    shop.stage(RESTORABLE)
    done = shop.boyscout("check")
    assert done.returncode == 0 and "Not blocking" in done.stdout
    assert shop.read("shop.py") == NESTED and "1 let through" in shop.boyscout("log").stdout


def test_minor_issues_pass_where_only_major_ones_block(shop):
    shop.commit(settings(block_on="major"))
    shop.stage({"shop.py": SLOPPY})
    assert shop.check()["verdict"] == "pass"


@pytest.mark.parametrize("ci", ["", "true"])
def test_an_allow_comment_excuses_its_criteria_and_is_listed(shop, ci):
    comment = "    # boyscout: allow testability, changeability -- the till must never stop\n"
    shop.stage({"shop.py": SLOPPY.replace("    global", comment + "    global")})
    report = shop.check(CI=ci)
    assert report["verdict"] == "pass"
    assert [each["reason"] for each in report["allowances"]] == ["the till must never stop"] * 2


def test_an_allow_comment_without_a_reason_has_no_effect(shop):
    shop.stage({"shop.py": SLOPPY.replace("    global", "    # boyscout: allow testability\n    global")})
    report = shop.check()
    assert report["verdict"] == "drop" and "has no effect" in report["notices"][0]


def test_what_is_not_the_teams_code_is_counted_as_skipped(shop):
    shop.commit({**settings(exclude=["old/"]), ".gitattributes": "made/** linguist-generated\n"})
    foreign = ("old/a.py", "vendor/a.py", "a_pb2.py", "made/a.py", "dist/a.js", "notes.txt", "run.lua")
    shop.stage({**dict.fromkeys(foreign, SLOPPY), "b.py": "# Generated by a tool. Do not edit.\n" + SLOPPY})
    report = shop.check()
    assert (report["verdict"], report["files"]) == ("pass", [])
    assert {skip["path"] for skip in report["skipped"]} == {*foreign, "b.py"}


def test_a_change_cannot_excuse_itself_with_a_generators_mark(shop):
    shop.stage({"shop.py": "# Generated by a tool. Do not edit.\n" + SLOPPY})
    assert shop.check()["verdict"] == "drop"


@pytest.mark.parametrize("broken", [CLEAN + "def (:\n", CLEAN + "#" * 3_000_000, CLEAN.encode("utf-16")], ids=len)
@pytest.mark.parametrize(("ci", "verdict", "code"), [("", "pass", 0), ("true", "unjudged", 2)])
def test_a_file_that_can_no_longer_be_read_is_named(shop, broken, ci, verdict, code):
    shop.stage({"shop.py": broken})
    report = shop.check(CI=ci)
    assert (report["verdict"], report["exit"]) == (verdict, code)
    assert [(skip["path"], skip["named"]) for skip in report["skipped"]] == [("shop.py", True)]


def test_a_new_file_that_does_not_parse_has_no_effect_in_ci(shop):
    shop.stage({"template.py": "def {{ name }}(:\n"})
    assert shop.check(CI="true")["exit"] == 0


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["missing.py"], "there is no file missing.py"),
        (["../outside.py"], "outside the repository"),
        (["--from-ref", "nowhere"], "no commit `nowhere`"),
        (["--to-ref", "HEAD"], "--from-ref"),
        (["--shard", "3/2"], "K/N"),
        (["--deadline", "0"], "above 0"),
        (["--format", "pdf"], "invalid choice"),
    ],
)
def test_bad_usage_exits_with_2_and_names_the_cause(shop, args, message):
    done = shop.boyscout("check", *args)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr


def test_outside_a_repository_is_an_error(shop):
    done = shop.boyscout("check", cwd="..", GIT_CEILING_DIRECTORIES=str(shop.root.parents[1]))
    assert done.returncode == 2 and "not a git repository" in done.stderr


@pytest.mark.parametrize("format", ["text", "json", "sarif", "gitlab", "github", "markdown", "html"])
def test_each_format_names_the_drop_and_the_allow_comments(shop, format):
    shop.stage({"shop.py": SLOPPY.replace("    global", "    # boyscout: allow idiom -- a house rule\n    global")})
    done = shop.boyscout("check", "--format", format)
    assert done.returncode == 1 and "swallows an error" in done.stdout and "a house rule" in done.stdout


def test_a_plea_not_to_edit_something_is_no_generators_mark(shop):
    heading = '"""Totals. Do not edit the rates without asking."""\n'
    shop.commit({"shop.py": heading + CLEAN})
    shop.stage({"shop.py": heading + SLOPPY})
    assert shop.check()["verdict"] == "drop"


def test_a_finding_is_not_added_again_when_its_file_is_renamed(shop):
    shop.commit({"shop.py": LEAKY})
    shop.check("--all-files")
    shop.git("mv", "shop.py", "store.py")
    assert [finding["new"] for finding in shop.check("--all-files")["findings"]] == [False]


@pytest.mark.parametrize("format", ["text", "json", "html"])
def test_a_repeated_password_is_quoted_nowhere(shop, format):
    checks = "".join(
        f'\n\ndef is_{n}(password):\n    if password == "Xk9fQ2mZ7":\n        if ready:\n            grant_{n}()\n'
        for n in range(5)
    )
    shop.stage({"shop.py": SLOPPY + checks})
    report = shop.boyscout("check", "--format", format).stdout
    assert "is_0" in report and "if password ==" in report
    assert "Xk9fQ2mZ7" not in report + shop.read(".git/boyscout/journal.jsonl")


def test_a_second_run_imports_nothing_heavy_even_with_settings(shop):
    shop.stage({"shop.py": GOOD})
    shop.check()
    imported = shop.boyscout("check", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "boyscout.gate" in imported and not any(name in imported for name in ("pydantic", "openai", "jinja2"))


@pytest.mark.parametrize("heading", ['"""Totals,\ngenerated from the order table."""', "# Generated by GitHub Copilot"])
def test_what_people_keep_is_judged_whoever_wrote_it(shop, heading):
    shop.stage({"totals.py": f"{heading}\nRATE = 2\n"})
    assert [file["path"] for file in shop.check()["files"]] == ["totals.py"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.jsx", "export function Terms() {\n  return <b>Terms & Conditions</b>;\n}\n"),
        ("a.py", "def total(a):\n    return (a.\nprice)\n"),
    ],
)
def test_valid_code_that_defeats_a_grammar_is_no_syntax_error(shop, path, code):
    shop.commit({path: "\n"})
    shop.stage({path: code})
    report = shop.check(CI="true")
    assert (report["verdict"], len(report["files"])) == ("pass", 1)


def test_names_in_another_encoding_are_named_as_the_cause(shop):
    shop.stage({"a.py": "# coding: latin-1\ngr\xf6\xdfe = 1\n".encode("latin-1")})
    assert "UTF-8" in shop.check()["skipped"][0]["reason"]


def test_a_function_pasted_into_a_new_file_is_a_drop(shop):
    total = """export function orderTotal(order) {
  let total = 0;
  for (const line of order.lines) {
    if (line.quantity <= 0) {
      throw new Error("bad quantity for " + line.sku);
    }
    total += line.price * line.quantity - line.discount;
  }
  return Math.round(total + order.shippingCost());
}
"""
    shop.commit({"orders.js": total})
    shop.stage({"quotes.js": total.replace("order", "quote").replace("total", "amount")})
    assert [issue["check"] for issue in shop.check()["issues"] if issue["blocking"]] == ["copy"]


def test_a_file_with_lone_carriage_returns_is_named_and_not_passed_as_clean(shop):
    shop.stage({"old_mac.py": SLOPPY.replace("\n", "\r")})
    report = shop.boyscout("check").stdout
    assert "0 files judged" in report and "old_mac.py" in report and "carriage return" in report


def test_a_file_that_can_no_longer_be_judged_does_not_hide_the_floor(shop):
    shop.commit({".boyscout.toml": "floor = 9\n", "shop.py": SLOPPY, "rates.py": "RATE = 1\n"})
    shop.write({"rates.py": "RATE = 2\n".encode("utf-16")})
    report = shop.check("--all-files", CI="true")
    notices = " ".join(report["notices"])
    assert report["verdict"] == "unjudged" and "cannot be after it" in notices and "under the floor" in notices
