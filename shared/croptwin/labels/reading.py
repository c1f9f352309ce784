"""From a caller's hrefs to one table of features."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from croptwin.labels.formats.geojson import inline_geojson, read_geojson
from croptwin.labels.formats.ogr import read_ogr
from croptwin.labels.table import Table

Source = str | Path | Mapping[str, Any]


def read_table(sources: Sequence[Path | Mapping[str, Any]], layer: str | None) -> Table:
    if isinstance(source := sources[0], Mapping):
        return inline_geojson(source)
    return read_geojson(source) if source.suffix.endswith("json") else read_ogr(source, layer)
