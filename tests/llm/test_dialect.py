from dataclasses import replace

import pytest
from pydantic import field_validator

from boyscout.llm.client import Model
from boyscout.llm.dialect import first_dialect
from boyscout.llm.requests import ModelFailure
from tests.endpoint import Raw, completion, images, in_turn, prompt
from tests.llm.samples import Count, error, question

CODE = "def add(left, right):\n    return left + right\n" * 200


def format_of(request):
    return request.get("response_format", {}).get("type")


def counted(tokens):
    return Raw(200, completion('{"n": 1}', usage={"prompt_tokens": tokens, "completion_tokens": 5}))


def test_asks_for_low_effort_and_leaves_the_temperature_alone(serve, model):
    server = serve(in_turn({"n": 1}))
    model().ask(question())
    (sent,) = server.requests
    assert (sent["reasoning_effort"], sent["max_tokens"], "temperature" in sent) == ("low", 16_000, False)


@pytest.mark.parametrize(
    ("url", "effort", "fields"),
    [
        ("https://api.openai.com/v1", "high", {"reasoning_effort": "high"}),
        ("https://api.openai.com/v1", "default", {}),
        ("https://openrouter.ai/api/v1", "low", {"reasoning": {"effort": "low"}}),
        ("https://api.anthropic.com/v1", "low", {"thinking": {"type": "disabled"}}),
    ],
)
def test_each_service_gets_the_effort_in_its_own_words(url, effort, fields):
    body = first_dialect(url, effort).body("m", question(), 9)
    del body["messages"], body["response_format"]
    assert body == {"model": "m", "max_completion_tokens": 9, **fields}


def test_an_effort_that_the_model_lacks_becomes_the_nearest_that_it_has(serve, budget, cache):
    server = serve(lambda request: {"n": 1} if request["reasoning_effort"] == "low" else error(400, "reasoning_effort"))
    Model("scripted", budget, cache, "none").ask(question())
    assert [request["reasoning_effort"] for request in server.requests] == ["none", "minimal", "low"]


CAPS = {"max_tokens", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("refused", "refusal"),
    [
        ({"reasoning_effort"}, error(400, '"llama3" does not support thinking')),
        ({"reasoning_effort"}, Raw(400, [{"error": {"message": 'Unknown name "reasoning_effort"'}}])),
        ({"max_completion_tokens"}, Raw(422, {"detail": [{"loc": ["body", "max_completion_tokens"]}]})),
        ({"max_tokens"}, error(400, "'max_tokens' is not supported with this reasoning model.")),
        (CAPS, error(400, "max_tokens is too large: 16000.")),
        (CAPS, error(400, "you requested 16010 tokens (10 in the messages, 16000 in the completion)")),
    ],
)
def test_drops_only_what_is_refused_and_remembers(serve, model, refused, refusal):
    server = serve(lambda request: refusal if refused & set(request) else {"n": 1})
    assert [model().ask(question(text)).n for text in "ab"] == [1, 1]
    first, *_, taken, next_run = map(set, server.requests)
    assert taken == next_run == first - refused


def test_lowers_the_cap_to_what_the_account_can_afford(serve, model):
    server = serve(in_turn(error(402, "You requested up to 16000 tokens, but can only afford 4000."), {"n": 1}))
    assert [model().ask(question(text)).n for text in "ab"] == [1, 1]
    assert [request["max_completion_tokens"] for request in server.requests] == [16_000, 4000, 16_000]


def test_pictures_are_sent_in_order_and_tell_requests_apart(serve, model):
    server = serve(in_turn({"n": 1}, {"n": 2}))
    pictures = [(b"a", b"b"), (b"b", b"a"), (b"a", b"b")]
    assert [model().ask(replace(question(), images=each)).n for each in pictures] == [1, 2, 1]
    assert list(map(images, server.requests)) == [[b"a", b"b"], [b"b", b"a"]]


def test_a_model_that_cannot_see_says_so_and_still_reads(serve, model):
    serve(lambda request: error(404, "No endpoints found that support image input") if images(request) else {"n": 1})
    same = model()
    with pytest.raises(ModelFailure, match="scripted takes no images"):
        same.ask(replace(question(), images=(b"a",)))
    assert same.ask(question()).n == 1


@pytest.mark.parametrize(
    ("taken", "tried"),
    [("json_object", ["json_schema", "json_object"]), (None, ["json_schema", "json_object", None])],
)
def test_steps_down_to_the_best_format_that_is_taken(serve, model, taken, tried):
    server = serve(
        lambda request: {"n": 1} if format_of(request) == taken else error(400, "bad 'response_format.type'")
    )
    assert [model().ask(question(text)).n for text in "ab"] == [1, 1]
    assert list(map(format_of, server.requests)) == [*tried, taken]
    assert '"required":["n"]' in prompt(server.requests[-1])


def test_a_step_down_that_did_not_help_is_forgotten(serve, model):
    server = serve(in_turn(*[error(400, "bad schema")] * 3, {"n": 1}))
    with pytest.raises(ModelFailure, match="bad schema"):
        model().ask(question())
    model().ask(question())
    assert list(map(format_of, server.requests)) == ["json_schema", "json_object", None, "json_schema"]


def test_a_schema_that_is_ignored_goes_into_the_prompt_from_then_on(serve, model):
    server = serve(lambda request: {"n": 1} if '"required":["n"]' in prompt(request) else "There is one.")
    assert [model().ask(question(text)).n for text in "ab"] == [1, 1]
    assert [len(request["messages"]) for request in server.requests] == [1, 3, 1]


@pytest.mark.parametrize("raised", [ValueError, KeyError])
def test_a_validator_s_complaint_is_passed_to_the_model(serve, model, raised):
    class Even(Count):
        @field_validator("n")
        @classmethod
        def even(cls, n):
            if n % 2:
                raise raised("must be even")
            return n

    server = serve(in_turn({"n": 1}, {"n": 2}))
    assert model().ask(question(reply=Even)).n == 2
    _, reply, correction = server.requests[1]["messages"]
    assert reply == {"role": "assistant", "content": '{"n": 1}'}
    assert "must be even" in correction["content"]
    assert "schema" not in correction["content"]


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("Looks fine!", "it holds no JSON object"),
        ({"n": "many"}, "n: Input should be a valid integer"),
        (Raw(200, completion(None)), "it holds no JSON object"),
        (Raw(200, completion(None, "length", reasoning='Perhaps {"n": 1}, or')), "it ran out of output tokens"),
        (Raw(200, completion('{"n": 1}', "error")), "the provider broke it off"),
    ],
)
def test_asks_again_only_once(serve, model, budget, reply, problem):
    server = serve(in_turn(reply))
    with pytest.raises(ModelFailure, match=f"scripted gave an unusable reply twice: {problem}"):
        model().ask(question())
    assert len(server.requests) == budget.usage.calls == 2


def test_reasoning_that_used_up_the_allowance_gets_a_larger_one(serve, model):
    server = serve(in_turn(Raw(200, completion("", "length")), {"n": 1}))
    assert model().ask(question()) == Count(n=1)
    assert [request["max_completion_tokens"] for request in server.requests] == [16_000, 48_000]


@pytest.mark.parametrize(
    "body",
    [
        completion(None, reasoning_content='{"n": 1}'),
        completion("", reasoning='So: {"n": 1}'),
        completion('{"n": 1}', reasoning='{"n": 2}'),
        completion([{"type": "thinking", "text": '{"n": 2}'}, {"type": "text", "text": '{"n": 1}'}]),
    ],
)
def test_finds_the_answer_wherever_the_endpoint_put_it(serve, model, body):
    server = serve(in_turn(Raw(200, body)))
    assert model().ask(question()) == Count(n=1)
    assert len(server.requests) == 1


@pytest.mark.parametrize("body", [completion(None, refusal="I cannot"), completion(None, "content_filter")])
def test_a_refusal_is_final(serve, model, body):
    server = serve(in_turn(Raw(200, body)))
    with pytest.raises(ModelFailure, match="declined to answer"):
        model().ask(question())
    assert len(server.requests) == 1


@pytest.mark.parametrize(("tokens", "calls"), [(1000, 1), (2047, 2), (2048, 2)])
def test_a_prompt_that_was_cut_silently_is_a_failure(serve, model, tokens, calls):
    server = serve(in_turn(counted(tokens)))
    with pytest.raises(ModelFailure, match=f"cut the prompt short at {tokens:,} tokens; lower `request_size`"):
        model().ask(question(CODE))
    assert len(server.requests) == calls


def test_a_prompt_that_is_as_long_as_a_context_by_chance_is_answered(serve, model):
    serve(in_turn(counted(2048), counted(2058)))
    assert model().ask(question(CODE)) == Count(n=1)


def test_text_that_takes_few_tokens_is_not_taken_for_cut(serve, model):
    serve(in_turn(counted(700)))
    assert model().ask(question((" " * 60 + "#" * 60 + "\n") * 200)) == Count(n=1)
