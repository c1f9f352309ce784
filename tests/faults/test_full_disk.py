import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.full_disk import on_a_small_disk


def test_wherever_the_disk_fills_a_raster_is_right_or_the_full_disk_is_named(tmp_path):
    if not (prefix := on_a_small_disk(tmp_path, 2)):
        pytest.skip("This system does not let a process have a small disk of its own")
    command = [*prefix, sys.executable, "-m", "tests.faults.full_disk", tmp_path]
    trial = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert trial.stdout.split() == ["full", "right"], trial.stderr[-2000:]
