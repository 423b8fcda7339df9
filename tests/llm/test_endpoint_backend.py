import socket
import time
from email.utils import formatdate

import pytest

from boyscout.llm.endpoint_backend import EndpointBackend
from boyscout.llm.requests import OPENAI, ModelFailure
from boyscout.llm.transport import Transport
from tests.endpoint import Raw, in_turn
from tests.llm.samples import Count, error, question, questions


def failure(model):
    with pytest.raises(ModelFailure) as raised:
        model.ask(question())
    return str(raised.value)


def test_backs_off_ever_longer_and_pays_for_one_call(serve, model, pauses, budget):
    serve(in_turn(error(429, "slow down"), error(500, "oops"), error(503, "busy"), {"n": 1}))
    assert model().ask(question()) == Count(n=1)
    assert pauses == pytest.approx([0.5, 1, 2], rel=0.25)
    assert budget.usage.calls == 1


@pytest.mark.parametrize(("header", "pause"), [("7", 7), ("-1", 0), ("nan", 0), ("soon", 0.5), (formatdate(0), 0)])
def test_honours_retry_after(serve, model, pauses, header, pause):
    serve(in_turn(error(429, "slow down", **{"Retry-After": header}), {"n": 1}))
    model().ask(question())
    assert pauses == pytest.approx([pause], rel=0.25)


@pytest.mark.parametrize("header", ["3600", formatdate(time.time() + 86400, usegmt=True)], ids=["seconds", "date"])
def test_does_not_start_a_wait_that_would_pass_the_deadline(serve, model, pauses, header):
    serve(in_turn(error(429, "slow down", **{"Retry-After": header})))
    assert "answered 429 (it asks to wait" in failure(model())
    assert pauses == []


def test_an_error_inside_a_200_is_retried_by_its_own_status(serve, model):
    serve(in_turn(Raw(200, {"error": {"code": 429, "message": "rate limited upstream"}}), {"n": 1}))
    assert model().ask(question()) == Count(n=1)


def test_a_response_that_breaks_off_is_retried(serve, model):
    serve(in_turn(Raw(200, "{", {"Content-Length": 100}), {"n": 1}))
    assert model().ask(question()) == Count(n=1)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Raw(200, {"error": {"code": 402, "message": "No credit"}}), "402 (check the account's credit): No credit"),
        (Raw(200, {"error": "Unexpected endpoint"}), "200: Unexpected endpoint"),
        (Raw(200, "<!DOCTYPE html><p>Sign in", {"Content-Type": "text/html"}), "200: a web page, not an API's reply"),
        (Raw(200, {"choices": []}), '200: {"choices": []}'),
        (Raw(200, {"choices": [None]}), '200: {"choices": [null]}'),
        (Raw(200, ""), "200: an empty body"),
        (Raw(200, b"\xff\x00"), "200: \ufffd"),
        (Raw(400, [{"error": {"message": "two\nlines\x1b[2J"}}]), "400: two lines[2J"),
        (error(404, "no model"), "404 (check the model's name and OPENAI_BASE_URL): no model"),
        (error(424, "not yet"), "424: not yet"),
        (Raw(429, {"error": {"code": "insufficient_quota", "message": "Pay"}}), "429: Pay"),
        (
            error(400, "exceeds the available context size"),
            "400 (lower `request_size`, or give the model a longer context): exceeds the available context size",
        ),
    ],
)
def test_an_error_that_waiting_cannot_mend_is_one_call_and_one_line(serve, model, response, cause):
    server = serve(in_turn(response))
    assert failure(model()) == f"{server.url} answered {cause}"
    assert len(server.requests) == 1


def test_an_error_never_shows_the_key(serve, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "my-own-key-1234")
    serve(in_turn(error(401, "Incorrect key my-own-key-1234 " + "blah " * 500)))
    cause = failure(model())
    assert "401 (check OPENAI_API_KEY): Incorrect key [REDACTED] blah" in cause
    assert len(cause) == 403


@pytest.mark.parametrize("refusal", [error(401, "no"), error(400, "API key not valid. Please pass a valid API key.")])
def test_stops_sending_once_the_key_is_refused(serve, model, refusal):
    server = serve(in_turn(refusal))
    outcomes = model().ask_all(questions(50), "counting")
    assert {type(outcome) for outcome in outcomes} == {ModelFailure}
    assert len(server.requests) <= EndpointBackend.concurrent_calls


def test_stops_sending_after_two_requests_in_a_row_outlast_their_retries(serve, model):
    server = serve(in_turn(error(503, "down")))
    same = model()
    assert {failure(same) for _ in range(5)} == {f"{server.url} answered 503: down"}
    assert len(server.requests) == 8


def test_an_endpoint_that_nothing_listens_on(model, monkeypatch, pauses):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}/v1"
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:hunter2@{address}")
        same = model()
        (cause,) = {failure(same) for _ in range(3)}
    assert cause.startswith(f"cannot reach http://me:[REDACTED]@{address} (check OPENAI_BASE_URL): ")
    assert len(pauses) == 1


@pytest.mark.parametrize(
    ("url", "key", "cause"),
    [
        (OPENAI, "", "OPENAI_API_KEY is not set"),
        ("localhost/v1", "", "must start with http://"),
        ("http://localhost:port/v1", "", "cannot use http://localhost:port/v1"),
        ("http://localhost/v1", "\u201cquoted\u201d", "characters that no key has"),
    ],
)
def test_a_bad_set_up_fails_before_any_call(monkeypatch, url, key, cause):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(ModelFailure, match=cause):
        Transport(url)


def test_honours_a_delay_that_is_given_in_the_body(serve, model, pauses):
    serve(in_turn(Raw(429, [{"error": {"details": [{"retryDelay": "7.5s"}]}}]), {"n": 1}))
    model().ask(question())
    assert pauses == [7.5]
