"""Labels that are polygons or points."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from croptwin.errors import UnusableLabels
from croptwin.labels.columns import class_column, feature_ids, read_classes
from croptwin.labels.labels import Labels, Regions
from croptwin.labels.limits import MAX_RUNS, check_limit
from croptwin.labels.options import LabelOptions
from croptwin.labels.placement import bounds_of, place
from croptwin.labels.repair import Notes, usable_geometries
from croptwin.labels.runs import Runs, join_runs, settle_overlaps, strips
from croptwin.labels.shapes import Shapes
from croptwin.labels.table import Table
from croptwin.labels.wording import counted, listed
from croptwin.scenes.grid import Grid, crs_text


def store_features(table: Table, folder: Path, options: LabelOptions) -> dict[str, Any]:
    """Write the usable features to `folder`, and return the labels' record."""
    column = class_column(table, options.label_column)
    legend, classes, merges = read_classes(table, column)
    ids, _ = feature_ids(table)
    notes = Notes()
    geometries = usable_geometries(table, notes, points=True)
    notes.add("skipped", "no class", np.flatnonzero((classes < 0) & geometries.astype(bool)))
    geometries[classes < 0] = None
    shapes = Shapes.of(geometries)
    if not len(shapes.part_features):
        raise UnusableLabels(" ".join([f"{table.source} has no polygon or point with a class.", *notes.warnings(ids)]))
    parts = np.bincount(shapes.part_features, minlength=len(table))
    notes.add("repaired", "several parts, each counted as a field", np.flatnonzero(parts > 1))
    shapes.save(folder / "shapes.npz")
    np.save(folder / "classes.npy", classes)
    (folder / "ids.json").write_text(json.dumps(ids))
    counts = np.bincount(classes[parts > 0], minlength=len(legend.classes)).tolist()
    return {
        "kind": "points" if shapes.is_point.all() else "polygons",
        "source": table.source,
        "column": column,
        "classes": [{**entry, "count": count} for entry, count in zip(legend.to_json(), counts, strict=True)],
        "crs": None if table.crs is None else crs_text(table.crs),
        "crs_stated": table.crs_stated,
        "bounds": bounds_of(shapes),
        "skipped": notes.to_json("skipped", ids),
        "repaired": notes.to_json("repaired", ids),
        "warnings": [*table.warnings, *merges, *notes.warnings(ids)],
    }


def load_ids(labels: Labels) -> list[Any]:
    return json.loads((labels.folder / "ids.json").read_bytes())


def feature_regions(labels: Labels, grid: Grid) -> Regions:
    """A polygon has the pixels whose centres it holds; a point, or a plot that holds none, the pixel that it lies in."""
    everything = Shapes.load(labels.folder / "shapes.npz")
    shapes, warnings = place(everything, labels.frame, grid)
    features, is_point = shapes.part_features, shapes.is_point
    classes = np.load(labels.folder / "classes.npy")[features]
    ids = load_ids(labels)

    def warn(which: np.ndarray, text: str) -> None:
        if len(which):
            warnings.append(text.format(counted(len(which), "label"), listed([ids[index] for index in which])))

    held = join_runs([polygon_runs(shapes, grid, labels.source), middle_pixels(shapes, is_point, grid)])
    lows, highs = shapes.part_bounds()
    within = ((lows >= 0) & (highs <= (grid.width, grid.height))).all(axis=1)
    plots = middle_pixels(shapes, within & ~np.isin(features, features[held.owners]), grid)
    runs, disputed = settle_overlaps(held, classes)
    if len(plots.owners):
        plots, disputed_plots = settle_overlaps(plots.take(~covers(runs, plots) & ~covers(disputed, plots)), classes)
        plots = plots._replace(interior=np.zeros(len(plots.owners), bool))
        runs, disputed = join_runs([runs, plots]), join_runs([disputed, disputed_plots])

    warn(np.setdiff1d(everything.part_features, features), "Left out {} outside the scene: {}.")
    warn(
        np.unique(features[plots.owners]), "Used the pixel at the middle of {} too small to hold a pixel's centre: {}."
    )
    warn(np.setdiff1d(features, features[runs.owners]), "Left out {} with no pixel of their own: {}.")
    if len(disputed.owners):
        pixels = counted(int(disputed.lengths.sum()), "pixel")
        warn(np.unique(features[disputed.owners]), f"Left out {pixels} where labels overlap and disagree, in {{1}}.")
    parts, owners = np.unique(runs.owners, return_inverse=True)
    return Regions(runs._replace(owners=owners), classes[parts], features[parts], warnings)


def polygon_runs(shapes: Shapes, grid: Grid, source: str) -> Runs:
    polygons = ~shapes.is_point
    if not polygons.any():
        return join_runs([])
    outlines = shapes.take(polygons).outlines(np.flatnonzero(polygons), len(polygons))
    pieces, total = [], 0
    for strip in strips(grid.width, grid.height):
        pieces.append(outlines.runs(strip))
        check_limit(source, total := total + len(pieces[-1].rows), MAX_RUNS, "runs of pixels")
    return join_runs(pieces)


def middle_pixels(shapes: Shapes, parts: np.ndarray, grid: Grid) -> Runs:
    lows, highs = shapes.part_bounds()
    cols, rows = np.floor((lows + highs)[parts] / 2).clip(0, (grid.width - 1, grid.height - 1)).astype(np.int64).T
    return Runs(np.flatnonzero(parts), rows, cols, cols + 1, np.ones(len(rows), bool))


def covers(runs: Runs, pixels: Runs) -> np.ndarray:
    return runs.find(pixels.rows, pixels.starts) >= 0
