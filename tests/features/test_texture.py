import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import graycomatrix, graycoprops

from croptwin.features.texture import TEXTURE_NAMES, grey_levels, texture_planes

DIRECTIONS = np.arange(4) * np.pi / 4


def patchy(rows, cols, seed=0, holes=0.0):
    random = np.random.default_rng(seed)
    plane = (np.sin(np.arange(cols) / 3) + random.normal(0, 0.4, (rows, cols))).astype(np.float32)
    plane[random.random(plane.shape) < holes] = np.nan
    return plane


def window_at(plane, row, col, side):
    return np.pad(plane, side // 2, mode="reflect")[row : row + side, col : col + side].astype(np.float64)


def by_scikit_image(window, low, high, levels):
    """Missing pixels take an extra level, whose row and column are then cut from the matrix."""
    grey = np.clip(np.floor((window - low) / (high - low) * levels), 0, levels - 1)
    grey = np.where(np.isnan(window), levels, grey).astype(np.uint16)
    matrix = graycomatrix(grey, [1], DIRECTIONS, levels + 1, symmetric=True)[:-1, :-1].sum(axis=3, keepdims=True)
    return [graycoprops(matrix, name).item() for name in ("ASM", "contrast", "homogeneity", "entropy")]


def by_formulas(window):
    side = len(window)
    row_frequency = sum((window[i, j] - window[i, j - 1]) ** 2 for i in range(side) for j in range(1, side)) / side**2
    col_frequency = sum((window[i, j] - window[i - 1, j]) ** 2 for i in range(1, side) for j in range(side)) / side**2
    gradient = sum(
        (window[i + 1, j] - window[i, j]) ** 2 + (window[i, j + 1] - window[i, j]) ** 2
        for i in range(side - 1)
        for j in range(side - 1)
    )
    return [np.sqrt(row_frequency + col_frequency), window.var(), gradient]


@pytest.mark.parametrize(("levels", "side"), [(2, 3), (8, 5), (16, 7), (64, 15), (256, 31)])
def test_measures_agree_with_scikit_image_and_the_formulas(levels, side):
    plane = patchy(70, 40)
    planes = texture_planes(plane, -1.5, 1.5, levels, side)
    assert planes.shape == (len(TEXTURE_NAMES), 70, 40)
    assert planes.dtype == np.float32
    for row, col in [(0, 0), (69, 39), (0, 20), (63, 1), (64, 38), *np.random.default_rng(1).integers(0, 40, (10, 2))]:
        window = window_at(plane, row, col, side)
        expected = by_scikit_image(window, -1.5, 1.5, levels) + by_formulas(window)
        np.testing.assert_allclose(planes[:, row, col], expected, rtol=1e-6)


def test_missing_pixels_stay_missing_and_their_pairs_are_left_out():
    plane = patchy(16, 16, holes=0.3)
    planes = texture_planes(plane, -1.5, 1.5, 16, 7)
    assert (np.isnan(planes) == np.isnan(plane)).all()
    for row, col in np.argwhere(~np.isnan(plane))[::5]:
        window = window_at(plane, row, col, 7)
        np.testing.assert_allclose(planes[:4, row, col], by_scikit_image(window, -1.5, 1.5, 16), rtol=1e-6)
        assert planes[5, row, col] == pytest.approx(np.nanvar(window), rel=1e-6)


def test_a_hole_leaves_no_halo_in_the_gradient_measures():
    slope = np.add.outer(np.arange(20), 2 * np.arange(20)).astype(np.float32)
    holed = slope.copy()
    holed[8:12, 8:12] = np.inf
    known = np.isfinite(holed)
    whole, beside_hole = (texture_planes(plane, 0, 60, 16, 5)[[4, 6]] for plane in (slope, holed))
    np.testing.assert_allclose(beside_hole[:, known], whole[:, known], rtol=1e-6)


def test_flat_ground_and_a_lone_pixel_have_no_texture():
    lone = np.full((9, 9), np.nan, np.float32)
    lone[4, 4] = 3
    assert texture_planes(lone, 0, 5, 8, 3)[:, 4, 4].tolist() == [1, 0, 1, 0, 0, 0, 0]
    assert texture_planes(np.full((1, 1), 3, np.float32), 3, 3, 8, 7)[:, 0, 0].tolist() == [1, 0, 1, 0, 0, 0, 0]


def test_variance_survives_a_large_offset():
    plane = patchy(12, 12) + np.float32(10_000)
    assert texture_planes(plane, 0, 1, 8, 5)[5, 6, 6] == pytest.approx(window_at(plane, 6, 6, 5).var(), rel=1e-5)


def test_values_beyond_the_training_range_take_the_nearest_level():
    assert grey_levels(np.array([-9, 0, 0.24, 0.25, 1, 9, np.nan]), 0, 1, 4).tolist() == [0, 0, 0, 1, 3, 3, -1]


@given(st.integers(0, 70), st.integers(0, 30), st.integers(1, 70), st.integers(1, 30), st.sampled_from([3, 7, 11]))
def test_any_cut_with_a_margin_gives_the_same_bits(top, left, rows, cols, side):
    plane, margin = patchy(150, 70, holes=0.05), side // 2
    cut = np.s_[top : top + rows + 2 * margin, left : left + cols + 2 * margin]
    inner = np.s_[:, margin:-margin, margin:-margin]
    whole = texture_planes(plane, -1.5, 1.5, 16, side)[:, *cut]
    np.testing.assert_array_equal(texture_planes(plane[cut], -1.5, 1.5, 16, side)[inner], whole[inner])


def test_a_window_without_a_centre_is_refused():
    with pytest.raises(ValueError, match="odd"):
        texture_planes(patchy(8, 8), 0, 1, 8, 4)


def test_naming_the_measures_does_not_import_numba():
    script = "import sys, croptwin.features.texture; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
