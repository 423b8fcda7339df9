"""What format 1 stored must open whole in every release. Never regenerate the fixtures."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boyscout.records.findings import FindingsFile, Stamp
from boyscout.records.journal import Journal
from boyscout.values import Finding
from tests.samples import CLEAN, LEAKY, SLOPPY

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


def test_an_entry_with_only_the_common_fields_opens(veteran):
    entry = {"run": "bare", "who": "", "kind": "check", "verdict": "pass", "reason": ""}
    Journal(veteran.root / ".git/boyscout/journal.jsonl").append(entry)
    assert "6 runs" in veteran.boyscout("log").stdout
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
def test_whatever_a_finding_says_it_is_one_entry_that_closes_and_reopens(tmp_path_factory, path, problem, quote):
    location = tmp_path_factory.mktemp("any") / ".boyscout/findings.md"
    finding, now = Finding(path, 1, f"{problem}\n- [ ] another", quote, unit=problem), Stamp("2026-01-02", "abc123")
    file = FindingsFile(location)
    file.add(finding, finding.id, now, "main").close(now, "main")
    file.save()
    (entry,) = FindingsFile(location).entries
    assert (entry.id, entry.finding.path, entry.finding.unit) == (finding.id, path, problem)
    assert (entry.found, entry.closed, location.read_bytes().count(b"\n- [")) == (now, now, 1)


def test_an_entry_of_format_1_closes_and_reopens_with_its_notes(veteran):
    veteran.commit({"shop.py": LEAKY})
    assert [(each["state"], each["line"], each["check"]) for each in listed(veteran)] == [
        ("dismissed", 6, "logged-secret")
    ]
    veteran.commit({"shop.py": CLEAN})
    assert [each["state"] for each in listed(veteran)] == ["closed"]
    veteran.stage({"shop.py": LEAKY})
    assert [finding["new"] for finding in veteran.check()["findings"]] == [True]
    migrated = veteran.read(".boyscout/findings.md")
    entry_and_note = FINDINGS.decode().partition("- [x]")[2].splitlines()
    assert all(line in migrated for line in entry_and_note) and "format 2" in migrated and "- [x]" not in migrated


def test_findings_of_a_later_format_are_left_alone(veteran):
    later = FINDINGS.replace(b"format 1", b"format 3")
    veteran.write({".boyscout/findings.md": later})
    assert "upgrade boyscout" in veteran.boyscout("findings").stderr
    assert (veteran.root / ".boyscout/findings.md").read_bytes() == later


def listed(project):
    return json.loads(project.boyscout("findings", "--all", "--format", "json").stdout)


def with_entry_of_format_1(project, finding):
    entry = f"- [ ] `{finding.id}` `{finding.path}:{finding.line}` {finding.problem}\n  `{finding.quote}`\n"
    text = FINDINGS.decode().partition("- [x]")[0] + entry
    project.write({".boyscout/findings.md": text.replace("\n", "\r\n")})


def test_an_entry_of_format_1_stays_open_although_todays_check_would_not_raise_it(project):
    project.commit({"a.py": "def known(price):\n    return price == price\n"})
    problem = "Both sides of this operator are the same."
    with_entry_of_format_1(project, Finding("a.py", 2, problem, "return price == price", "known"))
    assert [each["state"] for each in listed(project)] == ["open"]


def test_an_entry_of_format_1_closes_when_its_bug_is_fixed_on_another_line(project):
    code = "def fee(order):\n    if order.rush:\n        return order.base\n    else:\n        return order.base\n"
    project.commit({"a.py": code})
    project.commit({"a.py": code.replace("order.base", "order.extra", 1)})
    problem = "Both branches of this condition do the same."
    with_entry_of_format_1(project, Finding("a.py", 2, problem, "if order.rush:", "fee"))
    assert [each["state"] for each in listed(project)] == ["closed"]
