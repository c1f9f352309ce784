"""GeoPackage, shapefile and FlatGeobuf, through GDAL."""

from pathlib import Path

import shapely

from croptwin.labels.crs import parse_crs
from croptwin.labels.table import Table


def read_ogr(path: Path, layer: str | None) -> Table:
    import pyogrio

    meta, _, wkb, values = pyogrio.raw.read(path, layer=layer or 0, datetime_as_string=True)
    columns = {
        name: [None if cell != cell else cell for cell in column.tolist()]
        for name, column in zip(meta["fields"], values, strict=True)
    }
    return Table(path.name, shapely.from_wkb(wkb, on_invalid="fix"), columns, parse_crs(meta["crs"] or ""))
