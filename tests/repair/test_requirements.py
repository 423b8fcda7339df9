"""A task's stated requirements are read whole, however the Markdown is laid out."""

import pytest

from boyscout.repair import requirements


@pytest.mark.parametrize(
    "task",
    [
        "## Acceptance criteria\n\n- one\n\n### Security\n\n- two\n\n## Later\n\n- no",
        "## Acceptance criteria\n\n- one\n\nAnd also:\n\n- two",
        "## Acceptance criteria\n- one\n\n**Security**\n1. two\n### Out of scope\n- no",
        "## Acceptance criteria\n### Notes\n- no\n### Speed\n- one\n\n---\n\n> - [x] two",
        "Acceptance criteria\n---\n- one\n\n```sh\n# a comment\n- no\n```\n\n- two",
        "```\n# Acceptance criteria\n- no\n```\n# Requirements\n- one\n# Done when\n- two",
        "# Requirements\n- no\n# A\n## Acceptance criteria\n- one\n# B\n## Acceptance criteria\n- two",
        "- no\nAcceptance criteria:\n\u2022 one\n\nAnd also:\n\u2022 two\nOut of scope:\n\u2022 no",
        "**Acceptance criteria:**\n- one\n- two\n\n**Background**\n- no",
        "Acceptance criteria:\n    - one\n    - two",
        "# Acceptance criteria\n<!--\n- no\n-->\n- one\n-\n\n| what |\n|---|\n| two |",
    ],
)
def test_every_criterion_of_the_section_is_read(task):
    assert requirements.frozen(None, task).requirements == ("one", "two")


def test_wrapped_lines_and_sub_items_belong_to_their_item():
    task = "# Done when\n- It takes\n  `a_b`:\n  - one\n  - two\n- It ends"
    assert requirements.frozen(None, task).requirements == ("It takes `a_b`: - one - two", "It ends")
