import os

import pytest
from hypothesis import HealthCheck, settings

from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings

pytest_plugins = ["tests.broker"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A developer's own settings must not reach the commands under test.
for name in [name for name in os.environ if name.startswith("KAKITE_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline(PipelineSettings())
