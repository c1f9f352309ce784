import pytest

from tests.mapping.plots import Desk


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
