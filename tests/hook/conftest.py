import pytest


@pytest.fixture
def hooked(shop):
    shop.install_hook()
    return shop


@pytest.fixture(params=["pre-commit", "prek"])
def runner(request, shop):
    """Installs the hook in `shop` under each runner in turn."""
    shop.install_hook(request.param)
    return request.param
