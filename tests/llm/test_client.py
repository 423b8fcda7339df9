import subprocess
import sys
import threading

import pytest

from boyscout.llm import progress
from boyscout.llm.budget import Budget, Exhausted
from boyscout.llm.endpoint_backend import EndpointBackend
from boyscout.llm.requests import ModelFailure, endpoint
from boyscout.values import Usage
from tests.endpoint import Raw, completion, in_turn, prompt, reply_name
from tests.llm.samples import Count, error, question, questions

ONE_RUN = """
import pathlib, sys
from pydantic import BaseModel
from boyscout.llm.budget import Budget
from boyscout.llm.client import Model
from boyscout.llm.requests import Request
from boyscout.records.cache import Cache

class Count(BaseModel):
    n: int

model = Model("scripted", Budget(1, 10000, float(sys.argv[2])), Cache(pathlib.Path(sys.argv[1])))
print(*model.ask_all([Request(({"role": "user", "content": "hi"},), Count)], "asking"), "openai" in sys.modules)
"""


def run_in_a_process(cache, seconds=60):
    command = [sys.executable, "-c", ONE_RUN, cache.folder, str(seconds)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def echo(request):
    return {"n": int(prompt(request))}


def test_sends_a_strict_schema_and_counts_what_the_endpoint_reports(serve, model, budget):
    server = serve(in_turn(Raw(200, completion('{"n": 3}', usage={"prompt_tokens": 40, "completion_tokens": 7}))))
    assert model().ask(question()) == Count(n=3)
    (sent,) = server.requests
    assert (sent["model"], sent["messages"]) == ("scripted", [{"role": "user", "content": "How many?"}])
    assert (reply_name(sent), sent["response_format"]["json_schema"]["strict"]) == ("Count", True)
    assert budget.usage == Usage(1, 40, 7, None)


def test_counts_reasoning_that_shows_only_in_the_total(serve, model, budget):
    usage = {"prompt_tokens": 40, "completion_tokens": 7, "total_tokens": 547}
    serve(in_turn(Raw(200, completion('{"n": 3}', usage=usage))))
    model().ask(question())
    assert budget.usage.output_tokens == 507


def test_estimates_usage_that_the_endpoint_does_not_report(serve, model, budget):
    serve(in_turn(Raw(200, completion('{"n": 3}'))))
    model().ask(question("word " * 800))
    assert 1000 <= budget.usage.input_tokens <= 1100
    assert budget.usage.output_tokens == 2


@pytest.mark.parametrize(("value", "url"), [("", "https://api.openai.com/v1"), (" http://h/v1/ ", "http://h/v1")])
def test_endpoint(monkeypatch, value, url):
    monkeypatch.setenv("OPENAI_BASE_URL", value)
    assert endpoint() == url


@pytest.mark.parametrize(("key", "header"), [("", "Bearer none"), ("abc\n", "Bearer abc")])
def test_the_key_is_the_users_and_may_be_empty(serve, model, monkeypatch, key, header):
    server = serve(in_turn({"n": 1}))
    monkeypatch.setenv("OPENAI_API_KEY", key)
    model().ask(question())
    assert server.headers[0]["Authorization"] == header


def test_replies_keep_their_order_and_twins_are_sent_once(serve, model):
    server = serve(echo)
    replies = model().ask_all([question(text) for text in "31213"], "counting")
    assert [reply.n for reply in replies] == [3, 1, 2, 1, 3]
    assert sorted(map(prompt, server.requests)) == ["1", "2", "3"]


def test_calls_overlap_up_to_a_bound(serve, model):
    together = threading.Barrier(EndpointBackend.concurrent_calls, timeout=60)
    seats = threading.Semaphore(EndpointBackend.concurrent_calls)

    def script(request):
        assert seats.acquire(blocking=False)
        together.wait()
        seats.release()
        return echo(request)

    serve(script)
    replies = model().ask_all(questions(3 * EndpointBackend.concurrent_calls), "counting")
    assert [reply.n for reply in replies] == list(range(3 * EndpointBackend.concurrent_calls))


def test_one_failure_leaves_the_other_replies(serve, model):
    serve(lambda request: error(400, "no") if prompt(request) == "1" else echo(request))
    first, second, third = model().ask_all(questions(3), "counting")
    assert (first, type(second), third) == (Count(n=0), ModelFailure, Count(n=2))


def test_a_cached_reply_needs_no_budget_and_no_time(serve, model):
    serve(in_turn({"n": 1}, {"n": 2}))
    model().ask(question())
    assert model(budget=Budget(0, 0, 0)).ask(question()) == Count(n=1)


def test_the_cache_tells_endpoints_models_messages_and_schemas_apart(serve, model):
    class Wider(Count):
        note: str = ""

    serve(in_turn(*({"n": n} for n in range(4))))
    asked = [("a", question()), ("b", question()), ("a", question("Really?")), ("a", question(reply=Wider))]
    assert [model(name).ask(request).n for name, request in asked * 2] == [0, 1, 2, 3] * 2
    serve(in_turn({"n": 9}))
    assert model("a").ask(question()).n == 9


def test_a_failure_is_not_cached(serve, model):
    serve(in_turn("no", "no", {"n": 1}))
    with pytest.raises(ModelFailure):
        model().ask(question())
    assert model().ask(question()) == Count(n=1)


def test_openai_is_imported_only_to_send(serve, cache):
    serve(in_turn({"n": 1}))
    assert [run_in_a_process(cache), run_in_a_process(cache)] == ["n=1 True", "n=1 False"]


def test_the_light_modules_import_nothing_heavy():
    code = "import sys, boyscout.llm.budget, boyscout.llm.requests, boyscout.llm.progress; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"openai", "pydantic", "genai_prices", "jinja2"}.isdisjoint(loaded)


def test_an_estimate_sends_nothing_and_leaves_out_what_is_cached(serve, model):
    server = serve(in_turn({"n": 1}))
    model().ask(question())
    large = question("x" * 4000, output_tokens=700)
    estimate = model().estimate([question(), large, large])
    assert estimate == Usage(1, pytest.approx(1025, abs=10), 700, None)
    assert len(server.requests) == 1


def test_an_estimate_is_in_dollars_where_the_price_is_known(model):
    estimate = model("gpt-4o-2024-08-06").estimate([question("x" * 4000, output_tokens=700)])
    assert estimate.usd == pytest.approx(estimate.input_tokens * 2.5e-6 + 700 * 10e-6)


def test_a_call_past_the_budget_is_not_sent(serve, model):
    server = serve(in_turn({"n": 1}))
    with pytest.raises(Exhausted, match="raise `budget_tokens`"):
        model(budget=Budget(1, 99, 60)).ask(question(output_tokens=100))
    assert server.requests == []


def test_concurrent_calls_cannot_overspend_together(serve, model):
    server = serve(in_turn(Raw(200, completion('{"n": 1}', usage={"prompt_tokens": 50, "completion_tokens": 100}))))
    outcomes = model(budget=Budget(1, 470, 60)).ask_all(questions(8), "counting")
    assert sorted(type(outcome).__name__ for outcome in outcomes) == ["Count"] * 3 + ["Exhausted"] * 5
    assert len(server.requests) == 3


@pytest.mark.parametrize("response", [Raw(200, "{}", delay=3600), Raw(200, " " * 100_000, trickle=0.05)])
def test_the_deadline_ends_a_call_that_never_would(serve, model, response):
    serve(in_turn(response))
    outcomes = model(budget=Budget(1, 500_000, 0.5)).ask_all(
        questions(EndpointBackend.concurrent_calls + 2), "counting"
    )
    assert {str(outcome) for outcome in outcomes} == {"the deadline of 0.5 s ran out; raise `deadline`"}


def test_the_process_exits_while_the_endpoint_still_trickles(serve, cache):
    serve(in_turn(Raw(200, " " * 100_000, trickle=0.05)))
    assert run_in_a_process(cache, seconds=3) == "the deadline of 3 s ran out; raise `deadline` True"


def test_secrets_are_masked_before_sending(serve, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "my-own-key-1234")
    server = serve(in_turn({"n": 1}))
    model().ask(question('connect(password="hunter2")\nprinted my-own-key-1234 in caf\udce9.py'))
    assert prompt(server.requests[0]) == 'connect(password="[REDACTED]")\nprinted [REDACTED] in caf?.py'


def test_progress_counts_the_replies(serve, model, monkeypatch):
    shown = []
    monkeypatch.setattr(progress, "_show", shown.append)
    serve(echo)
    model().ask_all(questions(2), "judging")
    assert shown[-3:] == ["judging 1/2", "judging 2/2", ""]


def test_submitting_does_not_wait_and_a_quick_reply_overtakes_a_slow_one(serve, model):
    release = threading.Event()
    server = serve(lambda request: (prompt(request) == "2" or release.wait(60)) and echo(request))
    same = model()
    slow, twin, quick = (same.submit(question(text)) for text in "112")
    assert same.result(quick).n == 2 and not slow.done()
    release.set()
    assert same.result(slow).n == same.result(twin).n == 1
    assert same.submit(question("1")).done() and len(server.requests) == 2
