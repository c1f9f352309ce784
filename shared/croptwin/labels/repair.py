"""Making a table's geometries usable, with a record of every feature that was changed or given up."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely import GeometryType as Kind

from croptwin.labels.limits import MAX_VERTICES, check_limit
from croptwin.labels.table import Table
from croptwin.labels.wording import counted, listed

POLYGONS = (Kind.POLYGON, Kind.MULTIPOLYGON)
POINTS = (Kind.POINT, Kind.MULTIPOINT)
LARGEST_COORDINATE = 1e12


class Notes:
    """The features that were skipped or repaired, by reason."""

    def __init__(self) -> None:
        self.found: dict[tuple[str, str], list[int]] = defaultdict(list)

    def add(self, action: str, reason: str, features: Any) -> None:
        if len(features):
            self.found[action, reason] += np.asarray(features).tolist()

    def warnings(self, ids: Sequence[Any]) -> list[str]:
        return [
            f"{action.capitalize()} {counted(len(features), 'feature')} ({reason}): "
            f"{listed([ids[index] for index in features])}."
            for (action, reason), features in self.found.items()
        ]

    def to_json(self, action: str, ids: Sequence[Any]) -> list[dict[str, Any]]:
        return [
            {"reason": reason, "count": len(features), "features": [ids[index] for index in features]}
            for (done, reason), features in self.found.items()
            if done == action
        ]


def usable_geometries(table: Table, notes: Notes, *, points: bool) -> np.ndarray:
    """Valid, flat polygons, and points if those are wanted. None stands for a geometry that is neither."""
    geometries = table.geometries.copy()
    sizes = shapely.get_num_coordinates(geometries)
    check_limit(table.source, int(sizes.sum()), MAX_VERTICES, "vertices")
    for index, reason in table.unreadable.items():
        notes.add("skipped", reason, [index])
    notes.add("skipped", "no geometry", np.setdiff1d(np.flatnonzero(sizes == 0), list(table.unreadable)))
    geometries[sizes == 0] = None

    raised = np.flatnonzero(shapely.has_z(geometries) | shapely.has_m(geometries))
    geometries[raised] = shapely.force_2d(geometries[raised])
    notes.add("repaired", "heights dropped", raised)

    sound = np.abs(shapely.get_coordinates(geometries)) < LARGEST_COORDINATE
    broken = np.unique(np.searchsorted(np.cumsum(sizes), np.flatnonzero(~sound.ravel()) // 2, side="right"))
    geometries[broken] = None
    notes.add("skipped", "coordinates that are not numbers", broken)

    kinds = shapely.get_type_id(geometries)
    invalid = np.isin(kinds, POLYGONS) & ~shapely.is_valid(geometries)
    other = ~np.isin(kinds, (Kind.MISSING, *POLYGONS, *POINTS))
    for index in np.flatnonzero(invalid | other):
        geometries[index] = mended(geometries[index], points=points and bool(other[index]))
    lost = shapely.is_missing(geometries)
    notes.add("repaired", "invalid rings", np.flatnonzero(invalid & ~lost))
    notes.add("repaired", "a closed line or a collection, read as its area", np.flatnonzero(other & ~lost))
    notes.add("skipped", "no area", np.flatnonzero((invalid | other) & lost))
    if not points:
        dots = np.flatnonzero(np.isin(kinds, POINTS))
        geometries[dots] = None
        notes.add("skipped", "a point, not a boundary", dots)
    return geometries


def mended(geometry: shapely.Geometry, *, points: bool) -> shapely.Geometry | None:
    """The area that `geometry` encloses or, failing that, its points. A boundary walked with a GPS is a closed line."""
    parts = shapely.get_parts(geometry)
    while (shapely.get_type_id(parts) >= Kind.MULTIPOINT).any():
        parts = shapely.get_parts(parts)
    parts = parts[~shapely.is_empty(parts)]
    kinds = shapely.get_type_id(parts)
    loops = parts[shapely.is_closed(parts) & (shapely.get_num_points(parts) > 3)]
    areas = [*parts[kinds == Kind.POLYGON], *(shapely.Polygon(shapely.get_coordinates(loop)) for loop in loops)]
    try:
        area = shapely.make_valid(shapely.MultiPolygon(areas), method="structure", keep_collapsed=False)
    except shapely.errors.GEOSException:
        return None
    if not area.is_empty:
        return area.geoms[0] if area.geom_type == "MultiPolygon" and len(area.geoms) == 1 else area
    return shapely.multipoints(parts[kinds == Kind.POINT]) if points and (kinds == Kind.POINT).any() else None
