from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from rasterio.windows import Window

from croptwin.errors import LimitExceeded
from croptwin.fields.tally import FieldTally


def scatter(plots, seed):
    """Noise with gaps, under overlapping fields of which some cross the scene's edge."""
    random = np.random.default_rng(seed)
    plots.probabilities[:] = random.dirichlet([1, 1, 1], (64, 64)).transpose(2, 0, 1)
    plots.novelty[:] = random.integers(0, 101, (64, 64))
    plots.hide(random.random((64, 64)) < 0.1)
    shapes = [shapely.MultiPoint(random.uniform(0, 64, 2) + random.normal(0, 8, (7, 2))).convex_hull for _ in range(20)]
    for shape in shapes:
        plots.field(shape)
    return shapes


@pytest.mark.parametrize("seed", range(3))
def test_evidence_is_that_of_the_pixels_wholly_inside(plots, seed):
    shapes = scatter(plots, seed)
    tally = plots.tally()
    evidence, counts = tally.evidence(), tally.counts()
    rows, cols = np.mgrid[:64, :64]
    cores = shapely.box(cols + 0.05, rows + 0.05, cols + 0.95, rows + 0.95)
    for index, shape in enumerate(shapes):
        inside = shapely.contains_xy(shape, cols + 0.5, rows + 0.5) & plots.valid
        interior = shapely.contains(shape, cores) & plots.valid
        used = interior if interior.sum() >= max(4, 0.2 * inside.sum()) else inside
        assert (counts.valid[index], counts.valid_interior[index]) == (inside.sum(), interior.sum())
        if used.any():
            probabilities = plots.probabilities[:, used]
            assert evidence.probabilities[index] == pytest.approx(probabilities.mean(axis=1), abs=0.0025)
            assert evidence.shares[index] == pytest.approx(
                np.bincount(probabilities.argmax(axis=0), None, 3) / used.sum()
            )
            assert evidence.novel_share[index] == pytest.approx((plots.novelty[used] >= 50).mean())


@pytest.mark.parametrize("side", [1, 7, 32])
def test_the_result_does_not_depend_on_windows_threads_or_parts(plots, side):
    scatter(plots, side)
    whole = plots.tally()
    windows = [
        Window(col, row, 16, min(side, 64 - row)) for row in reversed(range(0, 64, side)) for col in range(0, 64, 16)
    ]
    merged, *parts = (FieldTally(whole.fields, plots.grid, 3) for _ in range(3))

    def add(index):
        where = (..., *windows[index].toslices())
        parts[index % 2].add(windows[index], plots.probabilities[where], plots.valid[where], plots.novelty[where])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(len(windows))))
    for part in parts:
        part.save(plots.folder / "tally")
        merged.merge(plots.folder / "tally")
    np.testing.assert_equal([*merged.evidence(), *merged.counts()], [*whole.evidence(), *whole.counts()])


def test_a_tied_pixel_counts_once(plots):
    plots.paint(np.s_[:], (0, 0.5, 0.5))
    plots.field((0, 0, 8, 8))
    assert plots.tally().evidence().shares.tolist() == [[0, 1, 0]]


def test_too_large_a_table_is_refused_at_once(plots, monkeypatch):
    monkeypatch.setattr("croptwin.fields.tally.MAX_FIELDS_TIMES_CLASSES", 30)
    scatter(plots, 0)
    with pytest.raises(LimitExceeded, match="limit is 10 fields"):
        plots.tally()
