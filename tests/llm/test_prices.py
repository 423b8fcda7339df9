import socket
import sys

import pytest

from boyscout.llm.budget import price
from boyscout.llm.requests import OPENAI

MODEL = "gpt-4o-2024-08-06"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("prices come from the shipped list"))


def test_a_hosted_model_has_its_list_price_which_is_cached(cache, monkeypatch):
    listed = price(OPENAI, MODEL, cache)
    assert listed.of_call(2000, 500).usd == pytest.approx(0.01)
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    assert price(OPENAI, MODEL, cache) == listed


@pytest.mark.parametrize(
    ("url", "model"), [("http://localhost:8000/v1", MODEL), ("https://llm.example/v1", MODEL), (OPENAI, "unheard-of")]
)
def test_other_endpoints_and_models_have_no_price(cache, url, model):
    assert [price(url, model, cache).of_call(2000, 500).usd for _ in range(2)] == [None, None]


def test_input_that_the_provider_had_cached_costs_less(cache):
    assert price(OPENAI, MODEL, cache).of_call(2000, 500, cached_tokens=1000).usd == pytest.approx(0.00875)
