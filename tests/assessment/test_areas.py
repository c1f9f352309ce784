import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from croptwin.assessment.areas import adjust, allocate


def test_the_worked_example_of_olofsson_et_al_2014():
    """Deforestation, forest gain, stable forest and stable non-forest, on 900,000 ha. The paper's rows are the map."""
    matrix = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]).T
    adjusted = adjust(matrix, np.array([200_000, 150_000, 3_200_000, 6_450_000]))
    assert np.rint(adjusted.shares.value * 900_000).tolist() == [21_158, 11_686, 285_770, 581_386]
    assert np.rint(adjusted.shares.margin * 900_000).tolist() == [6_158, 3_756, 15_510, 16_282]
    assert np.round(adjusted.overall_accuracy, 2).tolist() == [0.95, 0.02]
    assert np.round(adjusted.users_accuracy, 2).tolist() == [[0.88, 0.73, 0.93, 0.96], [0.07, 0.10, 0.04, 0.02]]
    assert adjusted.producers_accuracy.value.round(2).tolist() == [0.75, 0.85, 0.93, 0.96]


def test_estimates_are_unbiased_and_margins_match_the_spread_of_repeated_samples():
    truth_within = np.array([[0.8, 0.1, 0.15], [0.15, 0.7, 0.15], [0.05, 0.2, 0.7]])
    mapped, random = np.array([0.6, 0.3, 0.1]), np.random.default_rng(0)
    samples = [adjust(random.multinomial([150, 80, 60], truth_within.T).T, mapped) for _ in range(2000)]
    cells = truth_within * mapped
    truths = [cells.sum(axis=1), cells.trace(), truth_within.diagonal(), cells.diagonal() / cells.sum(axis=1)]
    for estimates, truth in zip(zip(*samples, strict=True), truths, strict=True):
        values, margins = np.moveaxis(np.array(estimates), 1, 0)
        assert values.mean(axis=0) == pytest.approx(truth, abs=0.01)
        assert margins.mean(axis=0) == pytest.approx(1.96 * values.std(axis=0), rel=0.07)


@given(st.lists(st.integers(0, 10**6) | st.integers(0, 40), min_size=1, max_size=9), st.integers(1, 2000))
def test_every_class_gets_its_least_and_the_total_is_met(pixels, total):
    pixels = np.array(pixels)
    points, floor = allocate(pixels, total, 30), np.minimum(pixels, 30)
    assert ((floor <= points) & (points <= pixels)).all()
    assert points.sum() == max(floor.sum(), min(total, pixels.sum()))


def test_points_beyond_the_least_go_by_area():
    assert allocate(np.array([6000, 3000, 1000]), 1000, 30).tolist() == [600, 300, 100]
    assert allocate(np.array([9900, 100]), 300, 30).tolist() == [270, 30]
