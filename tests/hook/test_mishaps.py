"""Kills, races, full disks and damaged records: nothing recorded is lost, and the next run works."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hook.commits import passed
from tests.hook.kills import Victim
from tests.project import Project
from tests.samples import CLEAN, GOOD, LEAKY, NESTED, NESTED_TESTS, SLOPPY

JOURNAL = ".git/boyscout/journal.jsonl"
FINDINGS = ".boyscout/findings.md"


def test_a_kill_at_any_moment_leaves_everything_whole(shop):
    victim, moments = Victim(shop), random.Random(0)
    for _ in range(int(os.environ.get("KILLS", "8"))):
        victim.kill_after(moments.uniform(0, 1.1 * victim.seconds))
        assert victim.recovers()


def test_commits_at_once_in_several_worktrees(hooked):
    worktrees = [Project(hooked.root.parent / f"tree{number}") for number in range(4)]
    for number, worktree in enumerate(worktrees):
        hooked.git("worktree", "add", "-q", str(worktree.root))
        worktree.stage({f"leak{number}.py": LEAKY.removeprefix(CLEAN)})
    with ThreadPoolExecutor() as pool:
        list(pool.map(passed, worktrees))
    assert len(hooked.journal()) == hooked.read(FINDINGS).count("- [ ]") == len(worktrees)


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
@pytest.mark.parametrize("room", [0, 300, 2000])
def test_a_disk_that_fills_up(shop, room):
    shop.stage({"shop.py": LEAKY})
    shop.check()
    journal, findings = shop.journal(), shop.read(FINDINGS)
    shop.stage(
        {"shop.py": NESTED + LEAKY.removeprefix(CLEAN).replace("sign_in", "log_in"), "test_shop.py": NESTED_TESTS}
    )
    before = shop.state()
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    command = [
        sys.executable,
        "-B",
        "-c",
        f"{limit}; import runpy; runpy.run_module('boyscout', run_name='__main__')",
        "check",
    ]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "") and "quality dropped" in done.stdout
    assert shop.state() == before or "was restored" in done.stdout
    assert shop.journal()[:1] == journal and shop.read(FINDINGS).count("\n") == findings.count("\n")
    assert shop.check()["verdict"] == "restored"


def test_a_torn_last_journal_line_costs_only_itself(shop):
    shop.stage({"shop.py": GOOD})
    shop.check()
    shop.write({JOURNAL: shop.read(JOURNAL) + '{"format": 1, "wh'})
    shop.check()
    assert [entry["verdict"] for entry in shop.journal()] == ["pass", "pass"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"1", b"7")])
def test_a_corrupt_cache_changes_no_verdict(shop, damage):
    shop.stage({"shop.py": SLOPPY})
    report = shop.check("--no-refactor")
    for entry in (shop.root / ".git/boyscout/cache").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert shop.check("--no-refactor") == report


def test_a_hand_edited_findings_file_keeps_every_byte(shop):
    shop.stage({"shop.py": LEAKY})
    shop.check()
    edited = (shop.read(FINDINGS).replace("[ ]", "[x]") + "Ask Zo\xeb.").replace("\n", "\r\n").encode("latin-1")
    shop.write({FINDINGS: edited})
    shop.stage({"shop.py": "\n\n" + LEAKY, "more.py": LEAKY.removeprefix(CLEAN)})
    assert [finding["path"] for finding in shop.check()["findings"] if finding["new"]] == ["more.py"]
    held = (shop.root / FINDINGS).read_bytes()
    assert held.startswith(edited + b"\r\n") and held.count(b"- [") == 2
