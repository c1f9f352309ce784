"""Areas and accuracies corrected for a map's errors, from a probability sample.

The stratified estimators of Olofsson et al. (2014), doi:10.1016/j.rse.2014.02.015, with the map's classes as strata.
They also hold for a simple random or systematic sample.
"""

from typing import NamedTuple

import numpy as np

Z_95 = 1.96
LEAST_PER_STRATUM = 2  # one point has no variance


class Estimate(NamedTuple):
    value: np.ndarray
    margin: np.ndarray
    """Half the width of the 95% interval."""


class Adjusted(NamedTuple):
    """All but the overall accuracy are by class, and NaN where a ratio has nothing below the line."""

    shares: Estimate
    overall_accuracy: Estimate
    users_accuracy: Estimate
    producers_accuracy: Estimate


def adjust(matrix: np.ndarray, mapped: np.ndarray) -> Adjusted:
    """`matrix` counts points, with rows for the reference. `mapped` is each class's area on the map, in any unit.

    Every class with a mapped area needs `LEAST_PER_STRATUM` points in its column.
    """
    weights, points = mapped / mapped.sum(), matrix.sum(axis=0)
    within = matrix / np.maximum(points, 1)
    spread = within * (1 - within) / np.maximum(points - 1, 1)
    cells, variances = within * weights, spread * weights**2
    shares, hits, hit_variances = cells.sum(axis=1), cells.diagonal(), variances.diagonal()
    with np.errstate(invalid="ignore", divide="ignore"):
        producers = hits / shares
        missed_variances = variances.sum(axis=1) - hit_variances
        producer_variances = ((1 - producers) ** 2 * hit_variances + producers**2 * missed_variances) / shares**2
    return Adjusted(
        shares=_estimate(shares, variances.sum(axis=1)),
        overall_accuracy=_estimate(hits.sum(), hit_variances.sum()),
        users_accuracy=_estimate(np.where(points > 0, within.diagonal(), np.nan), spread.diagonal()),
        producers_accuracy=_estimate(producers, producer_variances),
    )


def allocate(pixels: np.ndarray, total: int, least: int) -> np.ndarray:
    """Points for each class: in proportion to its `pixels`, but `least` for a rare one, so that it too is measured."""
    points = np.minimum(pixels, least)
    while (left := min(total, pixels.sum()) - points.sum()) > 0:
        # The classes furthest below their share come first.
        owed = np.where(points < pixels, np.maximum(pixels / pixels.sum() * total - points, 1e-9), 0)
        more = np.floor(owed / owed.sum() * left).astype(np.int64)
        more[np.argmax(owed)] += not more.any()
        points = np.minimum(points + more, pixels)
    return points


def _estimate(value: np.ndarray, variance: np.ndarray) -> Estimate:
    return Estimate(value, Z_95 * np.sqrt(np.maximum(variance, 0)))
