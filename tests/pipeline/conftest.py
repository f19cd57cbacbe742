import pytest

from .helpers import FACTORIES


@pytest.fixture(params=FACTORIES)
def factory(request):
    return request.param
