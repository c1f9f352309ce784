"""How sure a held-out result is. Pixels of one field err together, so it is groups of samples that are resampled."""

import math

import numpy as np

REPLICATES = 200
MOST_GROUPS = 1000
Z_95 = 1.96


def winning_shares(losses: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """How often each row of (candidates, n) has the least total, when the groups are reweighted at random."""
    numbers = np.unique(groups, return_inverse=True)[1] % MOST_GROUPS
    totals = np.array([np.bincount(numbers, row) for row in losses])
    replicates = totals @ np.random.default_rng(0).exponential(size=(totals.shape[1], REPLICATES))
    return np.bincount(replicates.argmin(axis=0), minlength=len(losses)) / REPLICATES


def effective_count(weights: np.ndarray, groups: np.ndarray) -> float:
    """How many groups of equal size these unequal ones are worth (Kish)."""
    sizes = np.bincount(groups, weights)
    return float(sizes.sum() ** 2 / np.square(sizes).sum())


def accuracy_interval(correct: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> list[float] | None:
    """A 95% Wilson interval, on as many independent trials as the spread between the groups is worth.

    Where that spread says little, as when every sample is right, each group counts as one trial.
    """
    if not len(correct):
        return None
    numbers = np.unique(groups, return_inverse=True)[1]
    sizes, hits = np.bincount(numbers, weights), np.bincount(numbers, weights * correct)
    share, count = min(float(hits.sum() / sizes.sum()), 1.0), len(sizes)
    fewest = effective_count(weights, numbers)
    variance = np.square(hits - share * sizes).sum() / sizes.sum() ** 2 * count / max(count - 1, 1)
    trials = min(share * (1 - share) / variance, len(correct), 4 * fewest) if variance > 1e-12 else fewest
    pull = Z_95**2 / max(trials, 1)
    half_width = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return [
        max(0.0, (share + pull / 2 - half_width) / (1 + pull)),
        min(1.0, (share + pull / 2 + half_width) / (1 + pull)),
    ]
