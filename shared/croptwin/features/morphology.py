"""Morphological profiles: openings and closings by discs."""

import functools
import math
from collections.abc import Sequence

import cv2
import numpy as np


def profile_names(radii_px: Sequence[int]) -> list[str]:
    return ["", *(f" {kind} {radius}" for radius in radii_px for kind in ("opening", "closing"))]


def profile_reach_px(radii_px: Sequence[int]) -> int:
    return 2 * max(radii_px)


def morphological_profile(plane: np.ndarray, radii_px: Sequence[int], missing: np.ndarray | None) -> list[np.ndarray]:
    """The float32 plane itself, then its opening and closing at each radius.

    Missing pixels, like those beyond the edge, take no part, and are 0 in the result.
    """

    def blank(values: np.ndarray, fill: float) -> np.ndarray:
        return values if missing is None else np.where(missing, np.float32(fill), values)

    planes = [blank(plane, 0)]
    high, low = blank(plane, np.inf), blank(plane, -np.inf)
    for disc in map(_disc, radii_px):
        planes.append(blank(cv2.dilate(blank(cv2.erode(high, disc), -np.inf), disc), 0))
        planes.append(blank(cv2.erode(blank(cv2.dilate(low, disc), np.inf), disc), 0))
    return planes


@functools.cache
def _disc(radius: int) -> np.ndarray:
    offsets = range(-radius, radius + 1)
    return np.array([[math.hypot(row, col) <= radius for col in offsets] for row in offsets], np.uint8)
