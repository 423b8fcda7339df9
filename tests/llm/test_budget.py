from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boyscout.llm.budget import Budget, Exhausted
from boyscout.values import Usage


def test_a_call_counts_at_its_estimate_until_it_is_settled():
    budget, estimate = Budget(1, 0, 600), Usage(1, 100, 50, 0.6)
    budget.reserve(estimate)
    with pytest.raises(Exhausted, match=r"budget of \$1 ran out.*\$1\.200; raise `budget_usd`"):
        budget.reserve(estimate)
    budget.settle(estimate, Usage(1, 90, 10, 0.25))
    assert budget.usage == Usage(1, 90, 10, 0.25)
    budget.reserve(estimate)
    assert budget.usage == Usage(2, 190, 60, 0.85)


def test_what_a_worker_spent_counts_against_the_limit():
    budget = Budget(0, 1000, 600)
    budget.add(Usage(3, 800, 100, None))
    budget.reserve(Usage(1, 60, 40, None))
    with pytest.raises(Exhausted, match=r"budget of 1,000 tokens ran out.*raise `budget_tokens`"):
        budget.reserve(Usage(1, 1, 0, None))
    assert budget.usage == Usage(4, 860, 140, None)


def test_nothing_starts_after_the_deadline():
    budget = Budget(1, 1000, 0)
    assert budget.remaining() == 0
    with pytest.raises(Exhausted, match="the deadline of 0 s ran out; raise `deadline`"):
        budget.reserve(Usage(1, 1, 1, 0))


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(0, 500), st.lists(st.tuples(st.integers(0, 200), st.booleans())))
def test_admits_exactly_the_calls_that_fit(limit, calls):
    budget, expected = Budget(0, limit, 600), 0
    for size, finishes in calls:
        call = Usage(1, size, 0, None)
        with suppress(Exhausted):
            budget.reserve(call)
            if finishes:
                budget.settle(call, call)
        expected += size if expected + size <= limit else 0
        assert budget.usage.input_tokens == expected
