"""The confusion matrix and the figures that follow from it. Rows are reference, columns are predicted."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def confusion_matrix(
    reference: np.ndarray, predicted: np.ndarray, class_count: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """(class_count, class_count) from class indices: counts, or sums of `weights`."""
    cells = np.asarray(reference, np.int64) * class_count + np.asarray(predicted, np.int64)
    return np.bincount(cells.ravel(), weights, class_count**2).reshape(class_count, class_count)


def accuracy_report(matrix: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    """Plain JSON values. A ratio with nothing below the line is None."""
    counts = np.asarray(matrix, np.float64)
    total, hits = counts.sum(), counts.diagonal()
    actual, mapped = counts.sum(axis=1), counts.sum(axis=0)
    per_class = [_class_figures(*values, total) for values in zip(names, hits, actual, mapped, strict=True)]
    recalls = [figures["recall"] for figures in per_class if figures["recall"] is not None]
    chance = actual @ mapped
    return {
        "overall_accuracy": _ratio(hits.sum(), total),
        "average_accuracy": _ratio(sum(recalls), len(recalls)),
        "kappa": _ratio(total * hits.sum() - chance, total * total - chance),
        "confusion_matrix": {
            "rows": "reference",
            "columns": "predicted",
            "classes": list(names),
            "counts": np.rint(counts).astype(np.int64).tolist(),
        },
        "per_class": per_class,
    }


def _class_figures(name: str, hits: float, actual: float, mapped: float, total: float) -> dict[str, Any]:
    recall = _ratio(hits, actual)
    specificity = _ratio(total - actual - (mapped - hits), total - actual)
    return {
        "name": name,
        "support": round(actual),
        "precision": _ratio(hits, mapped),
        "recall": recall,
        "f1": _ratio(2 * hits, actual + mapped),
        "specificity": specificity,
        "youden_j": None if recall is None or specificity is None else recall + specificity - 1,
    }


def _ratio(above: float, below: float) -> float | None:
    return float(above / below) if below > 0 else None
