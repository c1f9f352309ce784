"""The quadratic program behind each plane of the twin SVM, solved by an augmented Lagrangian with Newton steps.

Coordinate descent stalls here, because a kernel's columns are nearly dependent. A Newton step involves only the
rows that are close to the margin, so it stays cheap, and about fifty of them reach the optimum.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import brentq

RELATIVE_GAP = 1e-7  # between the primal and dual objectives, which bounds the distance from the optimum
MAX_STEPS = 300
MAX_CONDITION = 1e13


def hinge_minimum(rows: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The v that minimises |v|^2 / 2 + sum(penalties * max(0, 1 + rows @ v)), from (n, m) and (n,)."""
    plane, multipliers, slack = np.zeros(rows.shape[1]), np.zeros(len(rows)), np.ones(len(rows))
    spread = np.einsum("nm,nm->", rows, rows)
    stiffness = min(penalties.mean(), len(rows) / spread)
    for _ in range(MAX_STEPS):
        pulls = multipliers + stiffness * slack
        forces = np.clip(pulls, 0, penalties)
        dual_plane = -(forces @ rows)
        primal = plane @ plane / 2 + penalties @ np.maximum(slack, 0)
        gap = primal - (forces.sum() - dual_plane @ dual_plane / 2)
        if gap <= RELATIVE_GAP * primal:
            break
        gradient = plane - dual_plane
        if gradient @ gradient <= gap / 5:  # what is left of the gap is mostly the multipliers' doing
            multipliers, stiffness = forces, min(3 * stiffness, MAX_CONDITION / spread)
            continue
        step = _newton_step(rows[(pulls > 0) & (pulls < penalties)], stiffness, gradient)
        change = rows @ step
        line = (plane, step, pulls, stiffness, change, penalties)
        if _slope(0, *line) >= 0:  # rounding has the last word
            break
        length = 1.0 if _slope(1, *line) <= 0 else brentq(_slope, 0, 1, args=line, disp=False)
        plane, slack = plane + length * step, slack + length * change
    return plane


def _newton_step(active: np.ndarray, stiffness: float, gradient: np.ndarray) -> np.ndarray:
    """-(I + stiffness * active' active)^-1 gradient, through the smaller of the two Gram matrices."""
    count, size = active.shape
    if count >= size:
        return -cho_solve(cho_factor(stiffness * (active.T @ active) + np.eye(size)), gradient)
    return cho_solve(cho_factor(active @ active.T + np.eye(count) / stiffness), active @ gradient) @ active - gradient


def _slope(
    length: float,
    plane: np.ndarray,
    step: np.ndarray,
    pulls: np.ndarray,
    stiffness: float,
    change: np.ndarray,
    penalties: np.ndarray,
) -> float:
    """The augmented Lagrangian's derivative at `length` along `step`."""
    return (plane + length * step) @ step + np.clip(pulls + length * stiffness * change, 0, penalties) @ change
