"""What format 1 stored must open whole in every release. Never regenerate the fixtures."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boyscout.git import Repo
from boyscout.records.findings import record
from boyscout.records.journal import Journal
from boyscout.values import Finding
from tests.samples import LEAKY, SLOPPY

FIXTURES = Path(__file__).parents[1] / "fixtures"
JOURNAL = (FIXTURES / "journal-1.jsonl").read_bytes()
FINDINGS = (FIXTURES / "findings-1.md").read_bytes()


@pytest.fixture
def veteran(shop):
    shop.write({".git/boyscout/journal.jsonl": JOURNAL, ".boyscout/findings.md": FINDINGS})
    return shop


def test_every_entry_of_the_journal_is_told(veteran):
    entries = [json.loads(line) for line in JOURNAL.splitlines()]
    assert sorted(veteran.journal(), key=entries.index) == entries
    log = veteran.boyscout("log").stdout
    assert all(entry["reason"] in log for entry in entries) and "5 runs" in log and "(50%)" in log
    assert veteran.boyscout("check", "--all-files", "--format", "html").returncode == 0


def test_a_stored_override_still_holds(veteran):
    veteran.stage({"shop.py": SLOPPY})
    assert veteran.check()["verdict"] == "pass"


def test_a_ticked_finding_does_not_come_back(veteran):
    veteran.stage({"shop.py": LEAKY})
    assert [finding["new"] for finding in veteran.check()["findings"]] == [False]
    assert (veteran.root / ".boyscout/findings.md").read_bytes() == FINDINGS


def test_a_later_format_asks_for_an_upgrade(veteran):
    veteran.write({".git/boyscout/journal.jsonl": JOURNAL.replace(b'"format": 1', b'"format": 2')})
    assert "upgrade boyscout" in veteran.boyscout("log").stderr


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, len(JOURNAL)))
def test_a_journal_torn_anywhere_keeps_its_whole_lines_and_takes_more(tmp_path_factory, cut):
    journal = Journal(tmp_path_factory.mktemp("torn") / "journal.jsonl")
    journal.file.write_bytes(JOURNAL[:cut])
    journal.append({"run": "last", "who": "", "kind": "check", "verdict": "pass", "reason": ""})
    *earlier, last = journal.entries()
    assert len(earlier) == JOURNAL[: cut + 1].count(b"\n") and last["run"] == "last"


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.text(), st.text(), st.text())
def test_whatever_a_finding_says_it_is_one_entry_and_added_once(tmp_path_factory, path, problem, quote):
    root = tmp_path_factory.mktemp("any")
    repo, finding = Repo(root, root / ".git", root / ".git"), Finding(path, 1, f"{problem}\n- [ ] another", quote)
    file, new = record(repo, [finding, finding])
    assert new == [finding] and record(repo, [finding])[1] == []
    assert file.read_bytes().count(b"\n- [") == 1
