import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.service_fixtures", "tests.integration_fixtures"]

settings.register_profile(
    "quick", max_examples=25, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def samples():
    """Public scenes and labels, which keep their owners' licences and so live outside the repository."""
    folder = os.environ.get("CROPTWIN_SAMPLES")
    if not folder:
        pytest.skip("CROPTWIN_SAMPLES does not name a folder of sample data")
    return Path(folder)
