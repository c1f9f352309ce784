import pytest

from tests.fields.plots import Plots


@pytest.fixture
def plots(tmp_path):
    return Plots(tmp_path)
