"""Whether a scene's values are in the units that a model was trained on, judged by each band's range."""

from collections.abc import Sequence

import numpy as np

MAX_RATIO = 8  # seasons and landscapes differ by less; units by 10 or more
SENTINEL_2_SHIFT = 0.1  # in reflectance; 1000 in its stored numbers

Conversion = tuple[np.ndarray, np.ndarray]
"""A factor and an addend for each band."""


def converted(ranges: np.ndarray, conversion: Conversion) -> np.ndarray:
    return ranges * conversion[0][:, None] + conversion[1][:, None]


def explained_conversions(scaling: np.ndarray, trained_scaling: np.ndarray) -> list[Conversion]:
    """What the metadata of one side says about the other. Each scaling is (bands, 2): scale and offset."""
    (scale, offset), (trained_scale, trained_offset) = scaling.T, trained_scaling.T
    stated, trained_stated = (scale != 1) | (offset != 0), (trained_scale != 1) | (trained_offset != 0)
    only_here, only_trained = stated & ~trained_stated, trained_stated & ~stated
    zero = np.zeros(len(scale))
    candidates = [
        (only_here, 1 / scale, zero),
        (only_here, 1 / scale, -offset / scale),
        (only_here & (scale < 1e-3), zero + 1e4, zero),  # reflectance is usually stored as ten-thousandths
        (only_trained, trained_scale, trained_offset),
        (only_trained, trained_scale, zero),
    ]
    return [(np.where(own, factor, 1), np.where(own, addend, 0)) for own, factor, addend in candidates if own.any()]


def misfit(ranges: np.ndarray, trained: np.ndarray) -> float:
    """The usual distance between the percentiles (bands, 3), in widths of the training range."""
    return float(np.median(np.abs(ranges - trained) / widths(trained)[:, None]))


def widths(ranges: np.ndarray) -> np.ndarray:
    return np.maximum(ranges[:, 2] - ranges[:, 0], np.abs(ranges).max(axis=1) * 0.05 + 1e-30)


def complaint(ranges: np.ndarray, trained: np.ndarray, groups: Sequence[Sequence[int]], spectral: bool) -> str | None:
    """Why the values cannot be in the training units. `groups` are bands that were processed together."""
    sizes, trained_sizes = (np.abs(side).max(axis=1) + 1e-30 for side in (ranges, trained))
    for group in (range(len(ranges)), *groups):
        ratio = np.median(sizes[list(group)] / trained_sizes[list(group)])
        limit = MAX_RATIO if len(group) == len(ranges) else MAX_RATIO**2  # one date may be under snow or cloud
        if not 1 / limit < ratio < limit:
            return f"are about {ratio:.2g} times those at training: {spans(ranges[list(group)], trained[list(group)])}"
    step = SENTINEL_2_SHIFT * (1e4 if np.median(trained_sizes) > 100 else 1)
    darkest = np.argmin(trained[:, 1])
    for shift in (step, -step) if spectral else ():
        fits_better = misfit(ranges - shift, trained) < misfit(ranges, trained) / 2
        if fits_better and 0.6 < (ranges[darkest, 0] - trained[darkest, 0]) / shift < 1.4:
            return f"are shifted by about {shift:g}, as between Sentinel-2 baselines: {spans(ranges, trained)}"
    gaps = np.maximum(ranges[:, 0] - trained[:, 2], trained[:, 0] - ranges[:, 2]) / widths(trained)
    return f"lie outside the training range: {spans(ranges, trained)}" if np.median(gaps) > 1 else None


def spans(ranges: np.ndarray, trained: np.ndarray) -> str:
    here, there = (f"{side[:, 0].min():.5g} to {side[:, 2].max():.5g}" for side in (ranges, trained))
    return f"{here} against {there}"
