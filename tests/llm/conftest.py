from contextlib import ExitStack

import pytest

from boyscout.llm import endpoint_backend
from boyscout.llm.budget import Budget
from boyscout.llm.client import Model
from boyscout.records.cache import Cache
from tests.endpoint import Endpoint


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache")


@pytest.fixture
def budget():
    return Budget(usd=1, tokens=500_000, seconds=120)


@pytest.fixture
def serve(monkeypatch):
    """Start a scripted endpoint, and make it the user's."""
    with ExitStack() as stack:

        def start(script):
            endpoint = stack.enter_context(Endpoint(script))
            monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
            return endpoint

        yield start


@pytest.fixture
def model(budget, cache):
    """Make a model as a new run would, on the same cache."""
    return lambda name="scripted", budget=budget: Model(name, budget, cache)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds of each back-off, which takes no time."""
    taken = []
    monkeypatch.setattr(endpoint_backend, "sleep", taken.append)
    return taken
