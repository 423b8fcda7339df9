"""Against a real llama.cpp server: set LLAMA_SERVER to the program, and LLAMA_MODEL to any small GGUF chat model."""

import os
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from boyscout.llm.requests import ModelFailure
from tests.llm.samples import question
from tests.samples import SLOPPY

SERVER, MODEL = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_MODEL")
CODE = "def add(left, right):\n    return left + right\n"

pytestmark = pytest.mark.skipif(not (SERVER and MODEL), reason="LLAMA_SERVER and LLAMA_MODEL are not set")


class Remark(BaseModel):
    severity: Literal["major", "minor", "nit"]
    problem: str = Field(max_length=20)


class Review(BaseModel):
    readable: bool
    remarks: list[Remark] = Field(min_length=1, max_length=1)


def wait_until_healthy(process, url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(1200):
        assert process.poll() is None, "llama-server exited"
        with suppress(OSError), direct.open(f"{url}/health", timeout=5):
            return
        time.sleep(0.1)
    pytest.fail("llama-server did not start")


@pytest.fixture(scope="module")
def server():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [SERVER, "-m", MODEL, "--host", "127.0.0.1", "--port", str(port), "-c", "2048"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until_healthy(process, f"http://127.0.0.1:{port}")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def use_server(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server)


def test_the_schema_alone_shapes_the_reply_and_usage_is_the_server_s(model, budget):
    review = model("gpt-4o").ask(question(f"Review this code:\n{CODE}", Review))
    assert len(review.remarks) == 1
    calls, sent, received, usd = budget.usage
    assert (calls, usd) == (1, None)
    assert 20 < sent < 80
    assert 10 < received < 100


def test_prompts_that_share_a_start_are_not_taken_for_cut(model, budget):
    requests = [question(f"Review this code:\n{CODE * 10}Part {part}.", Review) for part in range(3)]
    outcomes = [model().ask(requests[0]), *model().ask_all(requests[1:], "reviewing")]
    assert [type(outcome) for outcome in outcomes] == [Review] * 3
    assert budget.usage.input_tokens > 3 * 130


def test_a_prompt_past_the_context_names_the_setting(model, budget):
    with pytest.raises(ModelFailure, match=r"answered 400 \(lower `request_size`.*context size"):
        model().ask(question(CODE * 400, Review))
    assert budget.usage.calls == 0


def test_whatever_it_answers_the_hook_cites_real_lines_or_says_that_it_could_not_judge(shop):
    shop.stage({"shop.py": SLOPPY})
    report = shop.check("--no-refactor", "--deadline", "45", BOYSCOUT_MODEL="tiny", CI="true")
    assert report["usage"]["calls"] > 0
    assert (report["verdict"] == "unjudged") == ("could not judge" in "".join(report["notices"]))
    assert all("".join(issue["quote"].split()) in "".join(SLOPPY.split()) for issue in report["issues"])
