import pytest

from tests.priors.world import World


@pytest.fixture(scope="session")
def world():
    return World()
