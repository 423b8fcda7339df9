import pytest
from pydantic import field_validator

from boyscout.llm.requests import ModelFailure
from tests.endpoint import Raw, completion, in_turn, prompt
from tests.llm.samples import Count, error, question

CODE = "def add(left, right):\n    return left + right\n" * 200


def format_of(request):
    return request.get("response_format", {}).get("type")


def counted(tokens):
    return Raw(200, completion('{"n": 1}', usage={"prompt_tokens": tokens, "completion_tokens": 5}))


@pytest.mark.parametrize(
    ("parameter", "refusal"),
    [
        (
            "reasoning_effort",
            error(400, "Unsupported value: 'reasoning_effort' does not support 'low' with this model."),
        ),
        ("reasoning_effort", Raw(400, [{"error": {"message": 'Unknown name "reasoning_effort": Cannot find field.'}}])),
        ("max_completion_tokens", Raw(422, {"detail": [{"loc": ["body", "max_completion_tokens"]}]})),
        ("max_completion_tokens", error(400, "max_tokens is too large: 16000.")),
        (
            "max_completion_tokens",
            error(400, "you requested 16010 tokens (10 in the messages, 16000 in the completion)"),
        ),
    ],
)
def test_drops_only_the_refused_parameter_and_remembers(serve, model, parameter, refusal):
    server = serve(lambda request: refusal if parameter in request else {"n": 1})
    assert [model().ask(question(text)).n for text in "ab"] == [1, 1]
    first, second, third = map(set, server.requests)
    assert second == third == first - {parameter}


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
