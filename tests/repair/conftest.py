import pytest

from tests.repair.shop import Shop


@pytest.fixture
def shop(project):
    return Shop(project)
