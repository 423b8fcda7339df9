import json
import os
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest

from boyscout.reports import render
from boyscout.values import Result, Source
from tests.reports.samples import FULL, ODD_TEXT, OLD, PASS, saying


def run(result):
    return json.loads(render("sarif", result))["runs"][0]


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="SARIF_SCHEMA must name OASIS's sarif-schema-2.1.0.json")
@pytest.mark.parametrize("result", [PASS, FULL, Result("unjudged"), saying(ODD_TEXT, path=ODD_TEXT)])
def test_it_follows_the_schema(result):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())
    jsonschema.validate(json.loads(render("sarif", result)), schema, format_checker=jsonschema.FormatChecker())


def test_only_the_checklist_is_an_error():
    assert [(result["ruleId"], result["level"]) for result in run(FULL)["results"]] == [
        ("simplicity", "error"),
        ("allow-comment", "warning"),
        ("suspected-bug", "warning"),
        ("not-judged", "warning"),
        ("readability", "note"),
    ]


def test_paths_are_uris_and_messages_hold_no_links_or_placeholders():
    result = run(saying("{0} [a](1)", path="a b/c:\udcff#.py"))["results"][0]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b/c%3A%FF%23.py"
    assert result["message"]["text"].startswith(r"{{0}} \[a\](1)")


def test_unjudged_is_a_failed_invocation():
    assert run(Result("unjudged"))["invocations"][0]["executionSuccessful"] is False


def test_github_finds_what_it_needs():
    found = run(FULL)
    rules = {rule["id"]: rule for rule in found["tool"]["driver"]["rules"]}
    for result in found["results"]:
        assert all(rules[result["ruleId"]][key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    hashes = {result["partialFingerprints"]["primaryLocationLineHash"] for result in found["results"]}
    assert len(hashes) == len(found["results"])


def test_the_rule_is_the_criterion_and_the_message_names_the_check():
    (result,) = run(replace(PASS, issues=(replace(OLD, check="complexity"),)))["results"]
    assert (result["ruleId"], result["properties"]["check"]) == ("readability", "complexity")
    assert result["message"]["text"].endswith(" (complexity)")


def line_hashes(text, *issues):
    found = run(replace(PASS, issues=issues, sources={OLD.path: Source(OLD.path, text.encode())}))
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in found["results"]]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_line_hashes_are_those_that_githubs_upload_action_computes(ending):
    hashes = line_hashes(" a\nb\n  \t\tc\n d".replace("\n", ending), replace(OLD, line=1), replace(OLD, line=4))
    assert hashes == ["271789c17abda88f:1", "a23a3dc5e078b07b:1"]


def test_issues_on_one_line_or_on_lines_alike_stay_apart():
    issues = [
        replace(OLD, line=1, check="complexity"),
        replace(OLD, line=1, check="deep-nesting"),
        replace(OLD, line=2),
    ]
    assert len(set(line_hashes("total = total + 1\n" * 20, *issues))) == 3
