"""Whatever is sent, the answer is a clear one and the API stays up."""

import json
import os
import random

import numpy as np
import pytest
from scipy.io import savemat

from tests.deployments import expect, problem
from tests.faults.oversized import EXPLOSIVE_OPTIONS, QUICK
from tests.labels import base
from tests.scenes import imagery

CORRUPTIONS = int(os.environ.get("CROPTWIN_TEST_CORRUPTIONS", "2"))
CUBE = imagery.cube()
NETCDF = (
    {"ndvi": (("time", "y", "x"), CUBE.astype("int16"))},
    {"time": (range(4), "days since 2022-05-01"), "y": (range(320, 0, -10), "m"), "x": (range(0, 400, 10), "m")},
)


def write_stac_item(path):
    asset = {"href": imagery.write(path.with_suffix(".tif"), CUBE[0]).name, "type": "image/tiff", "roles": ["data"]}
    asset["raster:bands"] = [{"nodata": 0, "scale": 0.0001, "offset": -0.1}]
    item = {"type": "Feature", "stac_version": "1.0.0", "id": "a", "properties": {"datetime": "2023-08-15T10:00:00Z"}}
    path.write_text(json.dumps({**item, "assets": {"red": asset}}))


SCENES = {
    "json": write_stac_item,
    "tif": lambda path: imagery.write(path, CUBE, imagery.NAMES, compress="deflate"),
    "jp2": lambda path: imagery.write_jp2(path, CUBE),
    "img": lambda path: imagery.write(path, CUBE, driver="HFA"),
    "bsq": lambda path: imagery.write_envi(path, CUBE),
    "hdr": lambda path: imagery.write_envi(path.with_suffix(".bsq"), CUBE),
    "nc": lambda path: imagery.write_netcdf(path, *NETCDF),
    "4.nc": lambda path: imagery.write_netcdf_4(path, *NETCDF),
    "mat": lambda path: savemat(path, {"cube": CUBE.transpose(1, 2, 0)}),
    "7.mat": lambda path: imagery.write_mat_7_3(path, {"cube": CUBE.transpose(1, 2, 0)}, compression="gzip"),
    "npy": lambda path: np.save(path, CUBE),
    "zip": lambda path: imagery.zipped(path, {"a.tif": imagery.write(path.parent / "inner" / "a.tif", CUBE)}),
}


def corruptions(content, seed):
    """Cut short, and then in turn: bytes changed near the start, bytes changed anywhere, a stretch blanked."""
    chance = random.Random(seed)
    for number in range(CORRUPTIONS):
        damaged, at = bytearray(content), chance.randrange(len(content))
        if number % 4 == 0:
            del damaged[at:]
        elif number % 4 == 3:
            damaged[at : at + 200] = chance.choice([b"\0", b"\xff"]) * len(damaged[at : at + 200])
        else:
            for _ in range(8):
                damaged[chance.randrange(min(len(content), 400) if number % 4 == 1 else len(content))] ^= 1 << at % 8
        yield bytes(damaged)


def try_corruptions(api, collection, path, use):
    """Damage that cannot be seen on registration must at worst fail the job that `use` submits, as bad input."""
    files = [file for file in path.parent.glob(f"{path.name.partition('.')[0]}.*") if file.suffix != ".xml"]
    api.upload(collection, *files)
    for content in corruptions(path.read_bytes(), path.name):
        path.write_bytes(content)
        reply = api.send_files(collection, *files)
        if reply.status_code == 201 and (reply := use(reply.json()["id"])).status_code == 201:
            api.wait(job := reply.json()["jobID"])
            reply = api.get(f"/jobs/{job}/results")
        assert reply.status_code in (200, 400, 413, 422), reply.text
        assert reply.is_success or "/drafts/" not in reply.json()["detail"]
    assert expect(api.get("/health")) == {"status": "ok"}


@pytest.mark.parametrize("suffix", SCENES)
def test_a_corrupt_scene(api, tmp_path, suffix):
    SCENES[suffix](path := tmp_path / f"scene.{suffix}")
    try_corruptions(api, "scenes", path, lambda scene: api.execute("extract-features", scene=scene, features="bands"))


@pytest.mark.parametrize("suffix", [*base.WRITERS, "tif"])
def test_corrupt_labels(mapped, tmp_path, suffix):
    written = base.write_raster(tmp_path / "labels.tif") if suffix == "tif" else base.write(tmp_path, suffix)
    for other in tmp_path.iterdir() if suffix == "zip" else ():
        other.rename(other if other == written else other.with_stem("packed"))
    try_corruptions(mapped.api, "labels", written, lambda id: mapped.api.execute("evaluate", map=mapped.map, labels=id))


def test_a_corrupt_model(mapped, tmp_path):
    (path := tmp_path / "model.croptwin").write_bytes(mapped.api.download(mapped.trained["model"]))
    try_corruptions(mapped.api, "models", path, lambda id: mapped.api.execute("classify", scene=mapped.scene, model=id))


@pytest.mark.parametrize("limit", QUICK)
def test_a_file_past_a_limit_is_refused_by_that_limit(api, tmp_path, limit):
    """Rather than by the caps on the memory and time of an inspection, which have other words."""
    collection, write, figure = QUICK[limit]
    assert figure in problem(api.send_files(collection, write(tmp_path)), 413, "limit-exceeded")


def test_a_request_past_a_limit_is_refused(api):
    padding = b" " * (16 * 2**20 + 1)
    for content in (padding, iter([padding])):
        assert "16 MB" in problem(api.post("/labels", content=content), 413, "limit-exceeded")
    reply = api.post("/scenes", files={"file": ("a.tif", b"")}, data={"bands": ["1"] * 5000})
    assert "5,000 parts" in problem(reply, 413, "limit-exceeded")


@pytest.mark.parametrize("options", EXPLOSIVE_OPTIONS, ids=lambda options: next(iter(options)))
def test_an_option_that_would_explode_the_work_is_refused(mapped, options):
    reply = mapped.api.execute("train", scene=mapped.scene, labels=mapped.labels, **options)
    assert next(iter(options)) in problem(reply, 400, "invalid-option")
