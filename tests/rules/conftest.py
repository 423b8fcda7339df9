import pytest

from tests.judges.builtin.conftest import empty_repo, verdict_of
from tests.rules.examples import faults

__all__ = ["empty_repo", "verdict_of"]


@pytest.fixture
def found(verdict_of):
    """What one check reports in a whole file."""

    def found(check, suffix, code):
        verdict = verdict_of({}, {f"job.{suffix}": code + "\n"}, whole=True)
        assert not verdict.skipped
        return faults(verdict, check)

    return found


@pytest.fixture
def tells_apart(found):
    def tells_apart(check, suffix, bad, good):
        assert not found(check, suffix, good)
        assert found(check, suffix, bad)
        for fault in found(check, suffix, bad):
            assert fault.quote.split("\n")[0] in bad.split("\n")[fault.line - 1]

    return tells_apart
