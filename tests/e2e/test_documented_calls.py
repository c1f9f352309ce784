import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import rasterio


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="the example needs curl and jq")
def test_the_curl_calls_of_the_api_page_give_a_map(service, api, small_farm, tmp_path):
    script = re.search("```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.DOTALL)[1]
    for path in (small_farm.scene, small_farm.labels):
        shutil.copy(path, tmp_path)
    environment = {**os.environ, "API": service.url, "KEY": api.key}
    subprocess.run(["sh", "-eu", "-c", script], cwd=tmp_path, env=environment, check=True, timeout=120)
    with rasterio.open(tmp_path / "classes.tif") as raster:
        assert raster.shape == (128, 128)
