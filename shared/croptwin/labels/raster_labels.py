"""Labels that are a raster of class codes."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from affine import Affine
from rasterio.enums import Resampling
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from croptwin.errors import LimitExceeded, UnusableLabels
from croptwin.labels.formats.rasters import ClassRaster
from croptwin.labels.labels import Labels, Regions
from croptwin.labels.legend import make_legend, name_key, tidy_name
from croptwin.labels.limits import MAX_CLASSES, MAX_NAME_LENGTH, MAX_RASTER_PIXELS, MAX_RUNS, check_limit
from croptwin.labels.options import LabelOptions
from croptwin.labels.placement import apart, on_grid, place
from croptwin.labels.runs import Runs, connected_regions, encode, join_runs, strips
from croptwin.labels.shapes import Shapes
from croptwin.labels.wording import counted, quoted
from croptwin.scenes.grid import Grid

NO_CLASS = {"unclassified", "unlabelled", "unlabeled", "background", "nodata", "no data", "undefined", ""}
FILL_VALUES = (-9999, -32768, -(2**31))


def store_raster(raster: ClassRaster, folder: Path, options: LabelOptions) -> dict[str, Any]:
    """Write a copy whose pixels are 1 + the order in which their codes first appear, and return the labels' record."""
    grid = raster.grid
    check_limit(raster.source, grid.width * grid.height, MAX_RASTER_PIXELS, "pixels")
    assumed = assumed_unlabelled(raster) if options.label_nodata is None else []
    unlabelled = {raster.nodata if options.label_nodata is None else options.label_nodata, *assumed}
    slots: dict[float, int] = {}
    counts: Counter[float] = Counter()
    layout = {"width": grid.width, "height": grid.height, "count": 1, "dtype": "uint16", "tiled": True}
    with rasterio.open(
        folder / "labels.tif", "w", "GTiff", compress="zstd", zstd_level=1, sparse_ok=True, bigtiff="if_safer", **layout
    ) as copy:
        for strip in strips(grid.width, grid.height):
            runs = encode(raster.read(strip))
            codes, which = np.unique(runs.owners, return_inverse=True)
            counts.update(dict(zip(codes.tolist(), np.bincount(which, runs.lengths).tolist(), strict=True)))
            for code in codes[is_code(codes)].tolist():
                if code not in unlabelled:
                    check_code(code, len(slots), raster.source)
                    slots.setdefault(code, len(slots) + 1)
            values = np.array([slots.get(code, 0) for code in codes.tolist()], np.uint16)
            if values.any():
                copy.write(np.repeat(values[which], runs.lengths).reshape(strip.height, -1), 1, window=strip)
    if not slots:
        raise UnusableLabels(
            f"{raster.source} has no labelled pixel. If 0 is a class, set label_nodata to another value."
        )

    names = {code: tidy_name(raster.names.get(int(code), ""))[:MAX_NAME_LENGTH] or str(int(code)) for code in slots}
    groups: dict[str, list[float]] = {}
    for code in sorted(slots):
        groups.setdefault(name_key(names[code]), []).append(code)
    firsts = [int(group[0]) for group in groups.values()]
    legend = make_legend([names[code] for code in firsts], firsts, [raster.colours.get(code) for code in firsts])
    indices = {code: index for index, group in enumerate(groups.values()) for code in group}
    warnings = [
        f"{raster.source} does not tag {code} as nodata; its {counted(int(counts[code]), 'pixel')} are read as "
        "unlabelled. To make it a class, set label_nodata to another value."
        for code in assumed
        if counts[code] and code != raster.nodata
    ]
    warnings += [
        f"Merged the codes {quoted([int(code) for code in group])}, which are all named {names[group[0]]!r}."
        for group in groups.values()
        if len(group) > 1
    ]
    totals = [int(sum(counts[code] for code in group)) for group in groups.values()]
    return {
        "kind": "raster",
        "source": raster.source,
        "column": None,
        "classes": [{**entry, "count": count} for entry, count in zip(legend.to_json(), totals, strict=True)],
        "crs": grid.to_json()["crs"],
        "crs_stated": True,
        "bounds": grid.bounds,
        "skipped": [],
        "repaired": [],
        "warnings": warnings,
        "grid": grid.to_json(),
        "slot_classes": [-1, *(indices[code] for code in slots)],
    }


def assumed_unlabelled(raster: ClassRaster) -> list[int]:
    """0 is unlabelled unless the file says otherwise, by a nodata value of its own or by a name for it."""
    named = name_key(raster.names[0]) not in NO_CLASS if 0 in raster.names else None
    zero_is_class = raster.nodata is not None if named is None else named
    return [*([] if zero_is_class else [0]), *FILL_VALUES]


def is_code(values: np.ndarray) -> np.ndarray:
    """NaN and the ends of the floating-point range are fill, tagged or not."""
    return np.abs(values.astype(np.float64)) < 1e18


def check_code(code: float, known: int, source: str) -> None:
    if code != int(code):
        raise UnusableLabels(
            f"{source} holds the value {code:g}, but class codes are whole numbers. "
            "It is imagery, or was resampled by a method other than nearest neighbour."
        )
    if known > MAX_CLASSES:
        raise LimitExceeded(f"{source} has more than the {MAX_CLASSES:,} classes that are allowed. Is it imagery?")


def raster_regions(labels: Labels, grid: Grid) -> Regions:
    """A region is the pixels of one class that touch."""
    own, warnings = grid_beside(labels, grid)
    slot_classes = np.array(labels.record["slot_classes"])
    pieces, total = [], 0
    for runs in slot_runs(labels.folder / "labels.tif", own, grid):
        pieces.append(runs.take(runs.owners > 0))
        check_limit(labels.source, total := total + len(pieces[-1].rows), MAX_RUNS, "runs of pixels")
    runs = join_runs(pieces)
    runs = runs._replace(owners=slot_classes[runs.owners])
    regions = connected_regions(runs)
    classes = np.zeros(regions.max(initial=-1) + 1, np.int64)
    classes[regions] = runs.owners
    return Regions(runs._replace(owners=regions), classes, None, warnings)


def grid_beside(labels: Labels, grid: Grid) -> tuple[Grid, list[str]]:
    """Where the label raster lies, given the scene."""
    own = Grid.from_json(labels.record["grid"])
    if own.crs is None or grid.crs is None:
        if not (own.transform.is_identity or grid.transform.is_identity):
            own = Grid(own.width, own.height, own.transform, grid.crs)  # a world file, which has no CRS
        elif (own.width, own.height) == (grid.width, grid.height):
            unplaced = labels.source if own.crs is None else "The scene"
            return grid, [] if own.crs == grid.crs else [f"{unplaced} has no CRS, so labels are matched by position."]
        else:
            turned = " Its rows and columns look swapped." * ((own.height, own.width) == (grid.width, grid.height))
            raise UnusableLabels(
                f"{labels.source} has {own.height} rows and {own.width} columns, the scene {grid.height} and "
                f"{grid.width}. Unless both have a CRS, they must be the same size.{turned}"
            )
    if not (own.crs == grid.crs and aligned_offset(own, grid) == (0, 0)):
        steps = np.linspace(0, 1, 33)
        x, y = own.transform @ tuple(np.reshape(np.meshgrid(steps * own.width, steps * own.height), (2, -1)))
        cover = Shapes(np.column_stack([x, y]), np.array([len(x)]), np.zeros(1, int), np.zeros(1, int))
        if grid.crs is not None and own.crs == grid.crs:
            place(cover, labels.frame, grid)
        elif grid.crs is None and not len(on_grid(cover, None, grid).vertices):
            raise apart(labels.frame, own.bounds, grid, "Neither has a CRS.")
    resampled = f"{labels.source} is on another grid. Each pixel of the scene takes the class at its centre."
    return own, [] if aligned_offset(own, grid) else [resampled]


def aligned_offset(own: Grid, grid: Grid) -> tuple[int, int] | None:
    """The column and row of `own` at which `grid` starts, if their pixels coincide."""
    relative = ~own.transform @ grid.transform
    offset = round(relative.c), round(relative.f)
    corners = np.array([[0, grid.width, 0], [0, 0, grid.height]])
    drift = np.abs(np.array(relative @ tuple(corners)) - corners - np.array(offset)[:, None]).max()
    return offset if own.crs == grid.crs and drift < 0.01 else None


def slot_runs(path: Path, own: Grid, grid: Grid) -> Iterator[Runs]:
    with ExitStack() as stack:
        copy = stack.enter_context(rasterio.open(path, driver="GTiff"))
        if offset := aligned_offset(own, grid):
            for strip in strips(grid.width, grid.height):
                left, top = max(offset[0], 0), max(offset[1] + strip.row_off, 0)
                right = min(offset[0] + grid.width, own.width)
                bottom = min(offset[1] + strip.row_off + strip.height, own.height)
                if left < right and top < bottom:
                    runs = encode(copy.read(1, window=Window(left, top, right - left, bottom - top)), top - offset[1])
                    yield runs._replace(starts=runs.starts + left - offset[0], ends=runs.ends + left - offset[0])
            return
        warped = stack.enter_context(warp(copy, own, grid, Resampling.nearest))
        for strip in strips(grid.width, grid.height):
            yield encode(warped.read(1, window=strip), strip.row_off)


def warp(copy: Any, own: Grid, grid: Grid, resampling: Resampling) -> WarpedVRT:
    any_plane = "EPSG:3857"
    source: dict[str, Affine | Any] = {"src_crs": own.crs or any_plane, "src_transform": own.transform}
    target = {"crs": grid.crs or any_plane, "transform": grid.transform, "width": grid.width, "height": grid.height}
    return WarpedVRT(copy, resampling=resampling, tolerance=0.01, **source, **target)
