import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boyscout.reports.escaping import escaped
from tests.samples import CLEAN, SLOPPY

ACTIVE = re.compile(r"[\x1b\r\x07\x9b]|^\s*::|##\w*\[", re.MULTILINE)
ODD_NAME = "::warning::\x1b[31m##[group]##vso[task.complete].py"
odd_text = st.lists(st.sampled_from([*':#[\\\n\r\x1b\x9b\t a"', "vso", "\u2028"])).map("".join)


@settings(derandomize=True, deadline=None)
@given(odd_text)
def test_escaped_text_is_inert_and_json_keeps_its_meaning(text):
    assert not ACTIVE.search(escaped(text))
    assert json.loads(escaped(json.dumps([text], indent=2))) == [text]


def test_no_command_prints_a_file_name_raw(project):
    project.commit({ODD_NAME: CLEAN})
    project.stage({ODD_NAME: SLOPPY})
    outputs = [project.run("boyscout", "check", "--format", name).stdout for name in ("text", "markdown", "html")]
    assert project.check()["issues"][0]["path"] == ODD_NAME
    project.commit({ODD_NAME: SLOPPY})
    for command in (["replay"], ["log"], ["check", "--all-files"], ["improve", f"./{ODD_NAME}"], ["log", ODD_NAME]):
        outputs.append(project.run("boyscout", *command).stdout)
    for output in outputs:
        assert "warning" in output and not ACTIVE.search(output), output


def test_an_error_does_not_print_the_settings_raw(project):
    project.write({".boyscout.toml": '"x\\u001b[31m\\n::error::k" = 1\n'})
    done = project.boyscout("check")
    assert done.returncode == 2 and "error::k" in done.stderr and not ACTIVE.search(done.stderr)


@pytest.mark.parametrize(("words", "code"), [(["log", "--no-such"], 2), (["log", "--help"], 0), (["no-such"], 2)])
def test_exit_codes_of_usage(project, words, code):
    assert project.boyscout(*words).returncode == code
