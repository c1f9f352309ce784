"""A scene of square fields with known crops, and short ways to train on it and map it."""

import json
import tempfile
from pathlib import Path

import numpy as np
import rasterio

from croptwin.assessment.held_out import load_held_out
from croptwin.labels.register import register_labels
from croptwin.mapping.classify import classify
from croptwin.mapping.model import load_model
from croptwin.mapping.options import ClassifyOptions, TrainOptions
from croptwin.mapping.run import Run
from croptwin.mapping.train import train
from croptwin.options import load_options
from croptwin.scenes.options import SceneOptions
from croptwin.scenes.register import register_scene
from tests.scenes.imagery import NAMES, write

QUICK = {"tuning": "none", "validation": "none", "basis_size": 64}


def plots(seed=0, side=6, field_px=12, crops=3, bands=4, field_spread=20, noise=60):
    """float32 (bands, rows, cols), each pixel's crop from 1, and labels inside every second field."""
    random = np.random.default_rng(seed)
    field_crops = (np.add.outer(np.arange(side), np.arange(side) // 2)) % crops
    means = random.uniform(800, 2400, (bands, crops))[:, field_crops] + random.normal(
        0, field_spread, (bands, side, side)
    )
    values = means.repeat(field_px, 1).repeat(field_px, 2)
    truth = (field_crops + 1).repeat(field_px, 0).repeat(field_px, 1).astype(np.uint16)
    inner = np.pad(np.ones((field_px - 4,) * 2, int), 2)
    labelled = np.kron(np.add.outer(np.arange(side), np.arange(side)) % 2, inner)
    return (
        (values + random.normal(0, noise, values.shape)).astype(np.float32),
        truth,
        (truth * labelled).astype(np.uint16),
    )


def read(path):
    with rasterio.open(path) as raster:
        return raster.read().squeeze()


def report_of(outputs):
    return json.loads(outputs["report"].read_text())


class Desk:
    def __init__(self, folder):
        self.folder = folder

    def fresh(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def scene(self, values, names=None, options=None, **profile):
        names = names or (NAMES if len(values) == len(NAMES) else ())
        file = write(self.fresh() / "scene.tif", values, names, **profile)
        return register_scene([file], self.fresh(), load_options(SceneOptions, options or {}))

    def labels(self, codes):
        return register_labels([write(self.fresh() / "labels.tif", codes)], self.fresh())

    def train(self, scene, codes, threads=1, **options):
        return train(
            [(scene, self.labels(codes))], load_options(TrainOptions, options), Run(self.fresh(), threads=threads)
        )

    def classify(self, scene, trained, threads=1, **options):
        model, held_out = load_model(trained["model"]), load_held_out(trained["held_out"])
        return classify(scene, model, ClassifyOptions(**options), Run(self.fresh(), threads=threads), None, held_out)

    def map(self, values, codes, **options):
        scene = self.scene(values)
        return self.classify(scene, self.train(scene, codes, **options))
