"""Features as every vector format is read: a geometry and a row of attributes each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from rasterio.crs import CRS

from croptwin.errors import InvalidOption
from croptwin.labels.legend import name_key
from croptwin.labels.wording import quoted


@dataclass
class Table:
    source: str
    """How messages name it: the file, and the layer if there are several."""
    geometries: np.ndarray
    """shapely geometries, with None where there is none."""
    columns: dict[str, list[Any]]
    """Plain JSON values."""
    crs: CRS | None
    crs_stated: bool = True
    """False where `crs` is only the format's convention."""
    own_ids: list[Any] | None = None
    """Ids that the format keeps apart from the columns."""
    unreadable: dict[int, str] = field(default_factory=dict)
    """Why the geometry at an index could not be read."""
    warnings: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.geometries)

    def column_named(self, name: str, option: str) -> str:
        """The column that `name` means, whatever its case and spacing, and though a shapefile has cut it short."""
        for alike in (
            lambda column: column == name,
            lambda column: column_key(column) == column_key(name),
            lambda column: len(column) == 10 and name_key(column) == name_key(name)[:10],
        ):
            if len(found := list(filter(alike, self.columns))) == 1:
                return found[0]
        present = f"Its columns are {quoted(list(self.columns), 60)}." if self.columns else "It has no columns."
        raise InvalidOption(f"{option}: {self.source} has no column {name!r}. {present}")


def column_key(name: str) -> str:
    return re.sub(r"[\s_.:-]+", "", name_key(name))


def objects(values: Sequence[Any]) -> np.ndarray:
    return np.fromiter(values, object, len(values))
