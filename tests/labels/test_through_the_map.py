"""Labels as they are, from the file to the results of `croptwin map`."""

import csv
import html
import json

import numpy as np
import pytest
import rasterio
from click.testing import CliRunner

from croptwin.cli.main import croptwin
from tests.labels import base

# Folder, scene, labels, options, and the number of classes that have pixels on the scene.
SAMPLES = [
    ("indian_pines", "*corrected.mat", "Indian_pines_gt.mat", [], 16),
    ("indian_pines", "*corrected.mat", "../indian_pines_splits/92AV3GT.GIS", [], 16),
    (
        "indian_pines",
        "*corrected.mat",
        "../indian_pines_splits/derived_disjoint_train_test.mat",
        ["label_layer=train"],
        16,
    ),
    ("uzbekistan_crop_fields", "ndvi.tif", "derived_fields.gpkg", [], 3),
    ("slovenia_s2_ndvi", "derived_ndvi.tif", "LULC.gpkg", [], 5),
    ("slovenia_s2_ndvi", "derived_ndvi.tif", "derived_lulc.tif", [], 5),
    ("potsdam_enmap_tiles", "derived_mosaic.tif", "derived_mosaic_labels.tif", [], 6),
    ("potsdam_enmap_tiles", "derived_mosaic.tif", "landcover_potsdam_point.gpkg", ["label_column=level_2"], 5),
    ("berlin_enmap_sim", "*.bsq", "LandCov_BerlinUrbanGradient.shp", ["label_column=Level_2"], 6),
    ("berlin_enmap_sim", "*.bsq", "landcover_berlin_point.gpkg", ["label_column=level_2"], 3),
    ("berlin_enmap_sim", "*.bsq", "landcover_polygon_30m.tif", [], 5),
    ("berlin_enmap_sim", "*.bsq", "../fmt_vector/testvectordata.kml", ["label_column=level_2"], 2),
    ("nc_landsat7", "lsat7*", "landsat96_points.shp", [], 7),
    ("nc_landsat7", "lsat7*", "landsat96_polygons.shp", [], 7),
    ("nc_landsat7", "lsat7*", "landsat96_labelled_pixels.tif", [], 7),
    ("amazon_rstoolbox", "landsat5/*.TIF", "derived_polygons_lsat.gpkg", [], 4),
    ("amazon_rstoolbox", "derived_sen2.tif", "derived_polygons_sen2.gpkg", [], 4),
    ("sinop_modis_jp2", "*.jp2", "samples_sinop_crop.csv", [], 4),
    ("flanders_parcels_s2", "*.tif", "Prc_BEFL_2023_2023-07-24.gpkg", ["label_column=GWSCOD_H"], 5),
]
QUICK = ["features=bands", "tuning=none", "max_samples=500"]


def run_map(out, scenes, labels, options, *more):
    settings = [f"--set={option}" for option in [*QUICK, *options]]
    result = CliRunner().invoke(
        croptwin, list(map(str, ["map", *scenes, "--labels", labels, "--out", out, *settings, *more]))
    )
    assert result.exit_code == 0, result.output
    return json.loads((out / "report.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("folder", "scene", "labels", "options", "classes"), SAMPLES, ids=[each[2] for each in SAMPLES]
)
def test_a_public_label_set_maps_as_it_is(samples, tmp_path, folder, scene, labels, options, classes):
    report = run_map(
        tmp_path, sorted((samples / folder).glob(scene)), samples / folder / labels, [*options, "validation=none"]
    )
    assert len(report["classes"]) == classes
    assert sum(entry["pixels"] > 0 for entry in report["classes"]) > classes / 2


def test_the_swiss_parcels_keep_their_codes_and_names(samples, tmp_path):
    path = samples / "fmt_vector" / "ZH_Polygons_2020_ESCH_EPSG32632.shp"
    named, coded = base.register(tmp_path, path), base.register(tmp_path, path, label_column="NUTZUNGSCO")
    assert sum(entry["count"] for entry in named.describe()["classes"]) == 281
    assert any("Freilandgemüse" in name for name in named.legend.names)
    assert coded.legend.classes[coded.legend.find("513")].name == "0513"


def test_kml_from_a_gps_survey(samples, tmp_path):
    path = samples / "fmt_vector" / "1_MUUFL_Gulfport_GPS_Locations.kml"
    labels = base.register(tmp_path, path, label_column="folder")
    assert sum(entry["count"] for entry in labels.describe()["classes"]) == path.read_text().count("<Placemark")


def test_class_names_are_the_same_text_in_every_output(tmp_path):
    names = ["0513", "Blé d'hiver", "冬小麦"]
    columns = {"id": base.IDS, "crop": [names[base.NAMES.index(crop)] for crop in base.CROPS]}
    values = np.random.default_rng(0).normal(1000 + 300.0 * base.CODES, 20, (4, 32, 32)).astype("uint16")
    scene, labels = base.write_raster(tmp_path / "scene.tif", values), base.write(tmp_path, "zip", columns=columns)
    out = tmp_path / "out"
    report = run_map(out, [scene], labels, [], "--fields", base.write(tmp_path, "kmz", columns={"id": base.IDS}))

    assert (
        [entry["name"] for entry in report["classes"]] == report["validation"]["confusion_matrix"]["classes"] == names
    )
    assert [row["crop"] for row in csv.DictReader((out / "fields.csv").read_text("utf-8-sig").splitlines())] == columns[
        "crop"
    ]
    features = json.loads((out / "fields.geojson").read_bytes())["features"]
    assert [feature["properties"]["crop"] for feature in features] == columns["crop"]
    assert all(name in html.unescape((out / "report.html").read_text("utf-8")) for name in names)
    assert sorted(base.register(tmp_path, out / "classes.tif").legend.names) == names
    with rasterio.open(out / "classes.tif") as classes:
        assert classes.read(1)[5, 5] == 513
