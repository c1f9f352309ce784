"""A bounded sample of a scene, in patches, from which features are fitted and the pixels to be mapped are known."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rasterio.windows import Window

from croptwin.scenes.pixels import Pixels
from croptwin.scenes.reader import SceneReader

PATCH_PX = 48
SURVEY_PIXELS = (20_000, 48_000)
SURVEY_VALUES = 4_000_000
STRIP_PATCHES = 4


class Survey(NamedTuple):
    """`places` is (n, 2): the row and column of each valid pixel in the `patches`."""

    patches: list[Pixels]
    places: np.ndarray


def survey_scene(reader: SceneReader) -> Survey:
    patches, places = [], [np.zeros((0, 2), np.intp)]
    wanted, whole = np.clip(SURVEY_VALUES // len(reader.scene.bands), *SURVEY_PIXELS), reader.scene.grid.whole
    small = whole.width * whole.height <= 1.5 * wanted
    for window in [whole] if small else _patch_windows(whole, np.random.default_rng(0)):
        patches.append(reader.read(window))
        places.append(np.argwhere(patches[-1].valid) + np.array([window.row_off, window.col_off]))
        if not len(places[-1]) and len(patches) > 1:
            del patches[-1], places[-1]
        if sum(map(len, places)) >= wanted:
            break
    return Survey(patches, np.concatenate(places))


def _patch_windows(whole: Window, random: np.random.Generator) -> Iterator[Window]:
    """Every patch of the scene, well spread from the first on, so that even a mostly empty scene gives a sample.

    A few come from each strip at a time, because a striped file decodes whole rows.
    """
    tops, lefts = (_spread_out(length, random) for length in (whole.height, whole.width))
    for first in range(0, len(lefts), STRIP_PATCHES):
        for turn, top in enumerate(tops):
            for at in range(first, min(first + STRIP_PATCHES, len(lefts))):
                left = lefts[(at + turn * STRIP_PATCHES) % len(lefts)]
                yield Window(left, top, min(PATCH_PX, whole.width - left), min(PATCH_PX, whole.height - top))


def _spread_out(length: int, random: np.random.Generator) -> list[int]:
    """Patch offsets in an order of which any beginning covers the length evenly."""
    count = -(-length // PATCH_PX)
    ranks = np.argsort(np.argsort((random.random() + np.arange(count) * 0.618034) % 1))
    return (ranks * PATCH_PX).tolist()
