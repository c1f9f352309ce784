"""The twin SVM, one class against the rest: the LSTSVM with a hinge in place of the rest's squared error.

For class k, H = [K(A, C), 1] over its own samples A, and G = [K(B, C), 1] over the rest B. Its plane solves

    minimise (|H u|^2 + u'R u / penalty) / 2 + sum(slack)   subject to   -G u + slack >= 1,  slack >= 0

With two classes, these are the classic pair of quadratic programs.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from croptwin.classifiers.hinge import hinge_minimum
from croptwin.classifiers.kernels import Kernel
from croptwin.classifiers.lstsvm import JITTER, LstsvmSettings, choose_basis, regulariser_of
from croptwin.classifiers.machine import ABSENT_OUTPUT, KernelMachine
from croptwin.classifiers.subsets import even_subset

MAX_KERNEL_VALUES = 2**23  # bounds memory
MAX_WORK = 2**26  # kernel values times classes, which bounds time


def fit_twsvm(
    samples: np.ndarray,
    classes: np.ndarray,
    class_count: int,
    kernel: Kernel,
    penalty: float,
    basis_size: int,
    seed: int,
) -> KernelMachine:
    """Train on (n, features) and their class indices, with the basis that the LSTSVM would take.

    Where the kernel matrix would be too large, a weighted subset of the samples stands for them all.
    """
    settings = LstsvmSettings(kernel, penalty, basis_size=basis_size)
    everyone = np.ones(len(samples), bool)
    basis = choose_basis(samples, classes, class_count, everyone, settings, np.random.default_rng(seed))
    room = min(MAX_KERNEL_VALUES, MAX_WORK // class_count) // len(basis)
    chosen, stands_for = even_subset(classes, max(room, len(basis), 10 * class_count), seed)
    rows = np.column_stack([kernel.matrix(samples[chosen].astype(np.float64), basis), np.ones(len(chosen))])
    regulariser = regulariser_of(kernel, basis) / penalty + JITTER * np.eye(len(basis) + 1)
    planes = np.zeros((len(basis) + 1, class_count))
    planes[-1] = ABSENT_OUTPUT
    for index in np.unique(classes):
        own = classes[chosen] == index
        closeness = (rows[own].T * stands_for[own]) @ rows[own] + regulariser
        planes[:, index] = _twin_plane(closeness, rows[~own], stands_for[~own])
    return KernelMachine(kernel, basis, planes[:-1], planes[-1], "nearest-plane", class_count)


def _twin_plane(closeness: np.ndarray, rest: np.ndarray, slack_costs: np.ndarray) -> np.ndarray:
    """With closeness = L L' and v = L'u, the quadratic term u' closeness u is |v|^2."""
    if len(rest) == 0:
        return np.zeros(len(closeness))
    rounding = 1e-14 * np.trace(closeness)  # JITTER is lost beside very large kernel values
    root = cholesky(closeness + rounding * np.eye(len(closeness)), lower=True)
    whitened = solve_triangular(root, rest.T, lower=True).T
    return solve_triangular(root, hinge_minimum(whitened, slack_costs), lower=True, trans="T")
