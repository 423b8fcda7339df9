import json

from tests.endpoint import prompt
from tests.samples import GOOD, NESTED, NESTED_TESTS, SLOPPY
from tests.scripted import CLUMSY


def test_an_overruled_block_passes_reformatted_and_at_the_push(shop):
    base = shop.git("rev-parse", "HEAD")
    shop.stage({"shop.py": SLOPPY})
    assert shop.check()["verdict"] == "drop"
    assert shop.boyscout("override", "--why", "the till must never stop").returncode == 0
    shop.stage({"shop.py": SLOPPY.replace("charge(coupon)", "charge( coupon )"), "other.py": "RATE = 2\n"})
    report = shop.check()
    assert report["exit"] == 0 and "the till must never stop" in report["notices"][0]
    shop.git("commit", "-qm", "change")
    assert shop.check("--from-ref", base)["verdict"] == "pass"


def test_an_override_does_not_cover_other_code(shop):
    shop.stage({"shop.py": SLOPPY})
    shop.check()
    shop.boyscout("override", "--why", "fine here")
    shop.stage({"shop.py": SLOPPY.replace("redeem", "refund").replace("charge", "credit")})
    assert shop.check()["verdict"] == "drop"


def test_an_overruled_pass_blocks_until_someone_agrees(shop):
    shop.stage({"shop.py": GOOD})
    shop.check()
    shop.boyscout("override", "--why", "nobody needs this helper")
    report = shop.check()
    assert report["exit"] == 1
    shop.shell(report["next_steps"][-1])
    assert shop.check()["exit"] == 0


def test_opinions_need_a_verdict_and_an_override_a_reason(shop):
    assert "no verdict yet" in shop.boyscout("agree").stderr
    shop.stage({"shop.py": SLOPPY})
    shop.check()
    assert "--why" in shop.boyscout("override").stderr
    assert "no verdict of a run feed" in shop.boyscout("agree", "--run", "feed").stderr


def test_the_log_tells_each_run_and_the_rate_of_agreement(shop):
    assert "no runs yet" in shop.boyscout("log").stdout
    shop.stage({"shop.py": NESTED, "test_shop.py": NESTED_TESTS})
    shop.check()
    restored = shop.journal()[-1]["run"]
    shop.stage({"shop.py": SLOPPY})
    shop.check()
    shop.boyscout("override", "--why", 'it is a script, password = "hunter2hunter2"')
    shop.boyscout("agree", "--run", restored)
    log = shop.boyscout("log").stdout
    first, second, totals = log.split("\n\n")
    assert "check: restored" in first and "round 1:" in first and "test agreed" in first
    assert "swallows an error" in second and "overruled it: it is a script" in second
    assert "2 runs" in totals and "1 of the 2 verdicts that they rated (50%)" in totals
    assert "hunter2" not in shop.read(".git/boyscout/journal.jsonl")


def test_an_exported_override_teaches_the_judge_without_telling_which_side_is_newer(shop, model):
    shop.stage({"shop.py": CLUMSY})
    shop.check("--no-refactor")
    assert shop.boyscout("override", "--why", "a named step is fine", "--export").returncode == 0
    shop.boyscout("override", "--export")
    (example,) = map(json.loads, shop.read(".boyscout-examples.jsonl").splitlines())
    assert example.keys() == {"a", "b", "better", "why"} and example["better"] == "tie"
    assert ["clumsy" in example[side] for side in "ab"].count(True) == 1
    shop.stage({"shop.py": CLUMSY.replace("double", "twice")})
    shop.check("--no-refactor")
    assert any("a named step is fine" in prompt(request) for request in model.requests)


def test_replay_names_past_drops_and_changes_nothing(shop):
    first = shop.git("rev-parse", "HEAD")
    bad = shop.commit({"shop.py": SLOPPY})
    shop.commit({"shop.py": GOOD})
    shop.commit({"notes.txt": "words"})
    files = sorted(shop.root.rglob("*"))
    done = shop.boyscout("replay")
    assert done.returncode == 0 and f"{bad[:10]} drop" in done.stdout and "stopped 1 of 2 commits" in done.stdout
    assert sorted(shop.root.rglob("*")) == files
    listed = json.loads(shop.boyscout("replay", f"{first}..HEAD~1", "--format", "json").stdout)
    assert [each["verdict"] for each in listed] == ["pass", "drop"]


def test_replay_names_a_bad_range(shop):
    done = shop.boyscout("replay", "nowhere..HEAD")
    assert done.returncode == 2 and "nowhere" in done.stderr


def test_replay_shows_the_faulted_function_with_its_secrets_masked(shop):
    shop.commit({"shop.py": SLOPPY.replace("(coupon)\n", '(coupon, api_key="Xk9fQ2mZ7pLw")\n')})
    report = shop.boyscout("replay").stdout
    assert "5 + def redeem(coupon, ledger):" in report and "+         pass" in report
    assert "Xk9f" not in report and "def subtotal" not in report


def test_the_log_of_a_long_journal_has_its_last_runs_and_all_its_totals(shop):
    common = {"format": 1, "when": "2026-01-01T00:00:00Z", "who": "", "verdict": "pass", "reason": ""}
    entries = [{**common, "run": f"run{number}", "kind": "check"} for number in range(1000)]
    entries += [{**common, "run": "late", "kind": "agree", "about": about} for about in ("run0", "run998")]
    shop.write({".git/boyscout/journal.jsonl": "\n".join(map(json.dumps, entries))})
    first, second, totals = shop.boyscout("log", "-n", "2").stdout.split("\n\n")
    assert first.startswith("run998") and "agreed" in first and second.startswith("run999")
    assert "1,000 runs" in totals and "2 of the 2" in totals
