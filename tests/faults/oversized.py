"""Inputs just past each limit. A case is a collection, a writer of the file, and the limit as it is worded."""

from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import rasterio
import shapely

from tests.labels import base
from tests.scenes import imagery


def hollow_raster(folder, width, height, bands=1, name="hollow.tif"):
    """It declares its size, and stores no pixels."""
    layout = {"tiled": True, "blockxsize": 1024, "blockysize": 1024, "sparse_ok": True, "bigtiff": "yes"}
    place = {"crs": "EPSG:32633", "transform": imagery.placed(), "interleave": "band"}
    with rasterio.open(folder / name, "w", "GTiff", width, height, bands, dtype="uint16", **layout, **place):
        return folder / name


def zeros_in_a_zip(folder):
    path = folder / "bomb.zip"
    with ZipFile(path, "w", ZIP_DEFLATED) as archive, archive.open("scene.tif", "w", force_zip64=True) as member:
        member.writelines([bytes(2**20)] * 2100)
    return path


def crowded_zip(folder):
    return imagery.zipped(folder / "crowd.zip", {f"{number}.tif": b"" for number in range(20_001)})


def many_classes(folder):
    return base.write(folder, "geojson", base.SQUARES[:1] * 1001, {"crop": [f"crop {n}" for n in range(1001)]})


def deep_json(folder):
    nested = "[" * 100_000 + "]" * 100_000
    feature = '{"type": "Feature", "properties": {"crop": ' + nested + '}, "geometry": null}'
    return base.write_text(folder / "deep.geojson", '{"type": "FeatureCollection", "features": [' + feature + "]}")


def many_vertices(folder):
    angles = np.linspace(0, 2 * np.pi, 100_000, endpoint=False)
    circle = shapely.Polygon(np.column_stack([400_100 + 50 * np.cos(angles), 5_349_900 + 50 * np.sin(angles)]))
    return base.write(folder, "fgb", [circle] * 501, {"crop": ["wheat", "maize", "barley"] * 167})


def many_features(folder):
    count = 2_000_001
    points = shapely.points(400_000 + np.arange(count) % 2000, 5_349_000 + np.arange(count) // 2000)
    return base.write(folder, "fgb", points, {"crop": np.arange(count) % 3})


QUICK = {
    "pixels": ("scenes", lambda folder: hollow_raster(folder, 70_000, 70_000), "4,000,000,000"),
    "side": ("scenes", lambda folder: hollow_raster(folder, 500_001, 8), "500,000"),
    "bands": ("scenes", lambda folder: hollow_raster(folder, 8, 8, 4097), "4,096"),
    "values": ("scenes", lambda folder: hollow_raster(folder, 20_000, 20_000, 251), "100,000,000,000"),
    "archive members": ("scenes", crowded_zip, "20,000"),
    "label pixels": ("labels", lambda folder: hollow_raster(folder, 50_000, 50_000), "2,000,000,000"),
    "classes": ("labels", many_classes, "1,000"),
    "JSON depth": ("labels", deep_json, "32"),
}
SLOW_TO_WRITE = {
    "archive expansion": ("scenes", zeros_in_a_zip, "2 GiB"),
    "vertices": ("labels", many_vertices, "50,000,000"),
    "features": ("fields", many_features, "2,000,000"),
}
EXPLOSIVE_OPTIONS = [
    {"basis_size": 10**6},
    {"max_samples": 10**9},
    {"radii_px": [10_000]},
    {"radii_px": [2] * 1000},
    {"frequencies": [1e-9]},
    {"angles": 10**6},
    {"components": 4096},
    {"texture_window_px": 1001},
    {"grey_levels": 65_536},
]
