import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, minimize
from sklearn.datasets import make_blobs, make_circles

from croptwin.classifiers import twsvm
from croptwin.classifiers.kernels import KERNELS, Kernel
from croptwin.classifiers.lstsvm import JITTER, regulariser_of
from croptwin.classifiers.twsvm import fit_twsvm


def plane_by_general_solver(own, rest, regulariser):
    """The primal program as it is written, over the plane and one slack for each of the rest."""
    width, closeness = own.shape[1], own.T @ own + regulariser
    result = minimize(
        lambda x: x[:width] @ closeness @ x[:width] / 2 + x[width:].sum(),
        np.append(np.zeros(width), np.ones(len(rest))),
        jac=lambda x: np.append(closeness @ x[:width], np.ones(len(rest))),
        bounds=[(None, None)] * width + [(0, None)] * len(rest),
        constraints=LinearConstraint(np.hstack([-rest, np.eye(len(rest))]), lb=1),
        method="SLSQP",
        options={"ftol": 1e-11, "maxiter": 2000},
    )
    return result.x[:width]


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("name", KERNELS)
def test_planes_agree_with_a_general_quadratic_solver(name, class_count):
    samples, classes = make_blobs(48, 3, centers=class_count, cluster_std=6, random_state=1)
    samples, kernel = samples / samples.std(axis=0), Kernel(name, gamma=0.3)
    machine = fit_twsvm(samples, classes, class_count, kernel, 5, 12, 0)
    rows = np.column_stack([kernel.matrix(samples, machine.basis), np.ones(len(samples))])
    regulariser = regulariser_of(kernel, machine.basis) / 5 + JITTER * np.eye(rows.shape[1])
    for index in range(class_count):
        expected = plane_by_general_solver(rows[classes == index], rows[classes != index], regulariser)
        plane = np.append(machine.weights[:, index], machine.bias[index])
        np.testing.assert_allclose(rows @ plane, rows @ expected, rtol=2e-3, atol=2e-3)


def test_a_kernel_separates_rings():
    samples, classes = make_circles(600, noise=0.08, factor=0.4, random_state=0)
    machine = fit_twsvm(samples[:200], classes[:200], 2, Kernel("rbf", 2), 10, 50, 0)
    assert len(machine.basis) == 50
    assert np.mean(machine.predict(samples[200:]) == classes[200:]) > 0.98


def test_a_weighted_subset_stands_for_a_large_training_set(monkeypatch):
    classes = np.repeat([0, 1, 2], [9000, 1000, 5])
    samples = np.random.default_rng(0).normal(np.array([0, 2, 12])[classes])[:, None]
    arguments = samples, classes, 3, Kernel("rbf", 0.1), 10, 10, 0
    exact = fit_twsvm(*arguments)
    monkeypatch.setattr(twsvm, "MAX_KERNEL_VALUES", 10_000)
    thinned = fit_twsvm(*arguments)
    assert not np.array_equal(thinned.weights, exact.weights)
    assert np.mean(thinned.predict(samples) == exact.predict(samples)) > 0.98
    assert (thinned.predict(samples[classes == 2]) == 2).all()


@given(st.integers(0, 99), st.sampled_from(KERNELS), st.sampled_from([1e-3, 1, 100]), st.sampled_from([1e-3, 10, 1e6]))
def test_repeated_and_contradictory_samples_give_finite_planes_and_no_absent_class(seed, name, scale, penalty):
    random = np.random.default_rng(seed)
    samples = scale * random.normal(size=(8, 3))[random.integers(0, 8, 60)]
    classes = random.choice([1, 3, 4][: 1 + seed % 3], 60)
    machine = fit_twsvm(samples, classes, 6, Kernel(name, 0.5), penalty, 20, seed)
    assert np.isfinite(machine.scores(samples)).all()
    assert set(machine.predict(samples)) <= set(classes)
