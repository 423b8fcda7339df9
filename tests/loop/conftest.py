import pytest

from tests.loop.shop import Shop


@pytest.fixture
def shop(project):
    return Shop(project)
