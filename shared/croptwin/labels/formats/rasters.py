"""Rasters of class codes, with the names and colours that they carry."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from croptwin.labels.legend import Colour
from croptwin.scenes.grid import Grid
from croptwin.sources.gdal import open_raster


@dataclass(frozen=True)
class ClassRaster:
    source: str
    grid: Grid
    read: Callable[[Window], np.ndarray]
    nodata: float | None = None
    names: dict[int, str] = field(default_factory=dict)
    colours: dict[int, Colour] = field(default_factory=dict)


@contextmanager
def open_class_raster(path: Path, layer: str | None) -> Iterator[ClassRaster]:
    with open_raster(path) as dataset:
        tags = dataset.tags(1).items()
        names = {int(code[1]): name for tag, name in tags if (code := re.fullmatch(r"CLASS_(\d+)", tag))}
        yield ClassRaster(
            path.name, Grid.of(dataset), lambda window: dataset.read(1, window=window), dataset.nodata, names
        )
