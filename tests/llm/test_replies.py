import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from boyscout.llm.replies import InvalidReply, find_json, validate
from boyscout.llm.transport import Rejection, read_completion

WRAPPERS = [
    "@",
    "```json\n@\n```",
    "Here it is:\n@\nUse {} or {braces} as you like.",
    '<think>Maybe {"draft": 1}?</think>\n@',
    'Maybe {"draft": 1}, or {"broken\n</think>\n\n```\n@\n```',
]
TEXT = st.lists(st.sampled_from(["</think>", "<think>", "```", '{"', "}", "\n"]) | st.text(max_size=5)).map("".join)
KEYS = st.sampled_from(["choices", "message", "content", "error", "code", "usage", "prompt_tokens", "type", "text"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(TEXT, TEXT, min_size=1, max_size=3), st.sampled_from(WRAPPERS))
def test_finds_any_object_in_any_wrapping(answer, wrapper):
    assert json.loads(find_json(wrapper.replace("@", json.dumps(answer)))) == answer


def test_takes_raw_line_breaks_in_strings():
    assert json.loads(find_json('{"quote": "a\n\tb"}')) == {"quote": "a\n\tb"}


@pytest.mark.parametrize("text", ["", "[1]", '{"n": ', '<think>{"n": 1}', '{"n": 1}</think>', '{"n":' * 2000], ids=len)
def test_drafts_and_fragments_are_no_answer(text):
    with pytest.raises(InvalidReply, match="no JSON object"):
        find_json(text)


def test_defaults_do_not_turn_any_object_into_a_clean_bill():
    class Review(BaseModel):
        issues: list[str] = []

    with pytest.raises(InvalidReply, match="none of the schema's fields"):
        validate(Review, '{"problems": ["many"]}')


@settings(derandomize=True, deadline=None, database=None)
@given(JSON | JSON.map(lambda message: {"choices": [{"message": message}]}))
def test_any_body_is_a_completion_or_a_rejection_with_a_reason(body):
    try:
        assert isinstance(read_completion(json.dumps(body)).text, str)
    except Rejection as rejection:
        assert rejection.reason
