import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import pairwise_kernels

from croptwin.classifiers import lstsvm
from croptwin.classifiers.kernels import KERNELS, Kernel
from croptwin.classifiers.lstsvm import JITTER, LstsvmSettings, fit_lstsvm
from croptwin.classifiers.novelty import fit_novelty
from croptwin.classifiers.reduction import survivors


def blobs(seed, sizes=(70, 40, 12), features=5, spread=0.6):
    random = np.random.default_rng(seed)
    classes = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = random.normal(size=(len(sizes), features))
    return (centres[classes] + spread * random.normal(size=(len(classes), features))).astype(np.float32), classes


def literal_kernel(kernel, samples, basis):
    name = {"polynomial": "poly"}.get(kernel.name, kernel.name)
    parameters = {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
    return pairwise_kernels(samples.astype(float), basis.astype(float), name, filter_params=True, **parameters)


def literal_reduction(samples, classes, rate):
    kept = []
    for own in np.unique(classes):
        members = [at for at in range(len(classes)) if classes[at] == own]
        centre = samples[members].astype(float).mean(axis=0)
        kept += sorted(members, key=lambda at: np.linalg.norm(samples[at] - centre))[int(rate * len(members)) :]
    return sorted(kept)


def literal_distances(samples, classes, basis, settings, pixels):
    """One class at a time, straight from the formula."""

    def rows(of):
        return np.column_stack([literal_kernel(settings.kernel, of, basis), np.ones(len(of))])

    weights = np.bincount(classes)[classes] ** -float(settings.balance)
    weights /= weights.mean()
    inner = np.eye(len(basis)) if settings.kernel.name == "sigmoid" else literal_kernel(settings.kernel, basis, basis)
    ridge = np.pad(inner, (0, 1)) / settings.penalty + JITTER * np.eye(len(basis) + 1)
    kept, distances = literal_reduction(samples, classes, settings.reduction_rate), []
    for own in np.unique(classes):
        rest = [at for at in kept if classes[at] != own]
        h, g = rows(samples[classes == own]), rows(samples[rest])
        system = g.T @ np.diag(weights[rest]) @ g + settings.own_weight * h.T @ np.diag(weights[classes == own]) @ h
        distances.append(np.abs(rows(pixels) @ (-np.linalg.inv(system + ridge) @ g.T @ weights[rest])))
    return np.column_stack(distances)


@given(
    seed=st.integers(0, 999),
    kernel=st.sampled_from(KERNELS),
    rate=st.sampled_from([0, 0.2, 0.7]),
    own_weight=st.sampled_from([0.3, 1, 4]),
    balance=st.sampled_from([0, 0.5]),
    basis_size=st.sampled_from([12, 60, 500]),
)
def test_agrees_with_the_formula(seed, kernel, rate, own_weight, balance, basis_size):
    samples, classes = blobs(seed)
    settings = LstsvmSettings(Kernel(kernel, 0.1), 10, own_weight, balance, rate, basis_size)
    machine = fit_lstsvm(samples, classes, 3, settings, seed)
    pixels = samples[:40] + np.float32(0.1)
    expected = literal_distances(samples, classes, machine.basis, settings, pixels)
    np.testing.assert_allclose(1 - machine.scores(pixels), expected, atol=5e-3)


@given(seed=st.integers(0, 999), rate=st.floats(0, 0.99))
def test_reduction_drops_each_class_from_its_centre_outward(seed, rate):
    samples, classes = blobs(seed)
    assert np.flatnonzero(survivors(samples, classes, rate)).tolist() == literal_reduction(samples, classes, rate)


def test_the_basis_shrinks_with_the_rate_and_holds_only_survivors():
    samples, classes = blobs(0, sizes=(200, 150, 50))
    machine = fit_lstsvm(samples, classes, 3, LstsvmSettings(Kernel(), reduction_rate=0.6, basis_size=100))
    assert len(np.unique(machine.basis, axis=0)) == 40
    assert set(map(tuple, machine.basis)) <= set(map(tuple, samples[literal_reduction(samples, classes, 0.6)]))


def test_summing_in_blocks_changes_nothing(monkeypatch):
    samples, classes = blobs(1)
    settings = LstsvmSettings(Kernel("rbf", 0.2), own_weight=2, reduction_rate=0.3, basis_size=30)
    at_once = fit_lstsvm(samples, classes, 3, settings)
    monkeypatch.setattr(lstsvm, "BLOCK_ROWS", 7)
    np.testing.assert_allclose(
        fit_lstsvm(samples, classes, 3, settings).scores(samples), at_once.scores(samples), atol=1e-3
    )


def test_a_class_without_samples_is_never_predicted():
    samples, classes = blobs(2)
    machine = fit_lstsvm(samples, classes + 1, 4, LstsvmSettings(Kernel("rbf", 0.2)))
    assert 0 not in machine.predict(np.random.default_rng(0).normal(0, 3, (2000, 5)))


@pytest.mark.parametrize("groups", [np.arange(122), np.zeros(122, int)], ids=["points", "one group"])
def test_novelty_is_low_among_the_samples_and_high_away_from_them(groups):
    samples, classes = blobs(3)
    novelty = fit_novelty(samples, classes, groups, seed=0)
    assert np.mean(novelty.percent((samples + 0.05).T) < 50) > 0.9
    assert novelty.percent((samples + 6).T).min() > 50
