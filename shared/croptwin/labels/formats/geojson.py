"""GeoJSON, as a document, as one feature a line, or already parsed."""

import itertools
import json
import re
import struct
from array import array
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import shapely

from croptwin.errors import LimitExceeded, UnreadableFile
from croptwin.labels.crs import parse_crs, wgs84
from croptwin.labels.limits import MAX_CELLS, MAX_COLUMNS, MAX_FEATURES, MAX_JSON_DEPTH, check_limit
from croptwin.labels.table import Table, objects

WKB_TYPES = {
    "Point": 1, "LineString": 2, "Polygon": 3,
    "MultiPoint": 4, "MultiLineString": 5, "MultiPolygon": 6, "GeometryCollection": 7,
}  # fmt: skip
GAP = re.compile(r"[\s\x1e]*")


class Feature(NamedTuple):
    wkb: bytes | None
    properties: Any
    id: Any
    crs: Any


def read_geojson(path: Path) -> Table:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UnreadableFile(f"{path.name} is not UTF-8 text, as GeoJSON must be. Save it as UTF-8.") from error
    return parse_geojson(text, path.name)


def inline_geojson(document: Mapping[str, Any]) -> Table:
    try:
        return parse_geojson(json.dumps(document), "The inline GeoJSON")
    except RecursionError as error:
        raise too_deep("The inline GeoJSON") from error


def parse_geojson(text: str, source: str) -> Table:
    try:
        documents = list(decode(text))
    except RecursionError as error:
        raise too_deep(source) from error
    except ValueError as error:
        raise UnreadableFile(f"{source} is not valid JSON, or is incomplete: {error}.") from error
    features = [feature for document in documents for feature in features_of(document, source)]
    check_limit(source, len(features), MAX_FEATURES, "features")
    rows = [feature.properties if isinstance(feature.properties, dict) else {} for feature in features]
    names = dict.fromkeys(itertools.chain.from_iterable(rows))
    check_limit(source, len(names), MAX_COLUMNS, "columns")
    check_limit(source, len(names) * len(rows), MAX_CELLS, "cells")
    columns = {name: [row.get(name) for row in rows] for name in names}
    first = documents[0] if documents else None
    crs = first.crs if isinstance(first, Feature) else first.get("crs") if isinstance(first, dict) else None
    geometries = shapely.from_wkb(objects([feature.wkb for feature in features]), on_invalid="fix")
    stated = parse_crs(crs["properties"]["name"]) if crs else None
    return Table(source, geometries, columns, stated or wgs84(), bool(stated), [feature.id for feature in features])


def decode(text: str) -> Iterator[Any]:
    """Each feature is packed as soon as it is parsed: as Python lists, its coordinates take ten times the memory."""
    decoder = json.JSONDecoder(object_hook=pack)
    at = 0
    while (at := GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        document, at = decoder.raw_decode(text, at)
        yield document


def pack(member: dict[str, Any]) -> Any:
    if "geometry" not in member or "properties" not in member:
        return member
    try:
        wkb = None if member["geometry"] is None else to_wkb(member["geometry"])
    except (KeyError, TypeError, ValueError, IndexError, OverflowError):
        wkb = b""
    return Feature(wkb, member["properties"], member.get("id"), member.get("crs"))


def to_wkb(geometry: Mapping[str, Any]) -> bytes:
    kind = WKB_TYPES[geometry["type"]]
    if kind == 7:
        return struct.pack("<BII", 1, 7, len(geometry["geometries"])) + b"".join(map(to_wkb, geometry["geometries"]))
    return coordinates_wkb(kind, geometry["coordinates"])


def coordinates_wkb(kind: int, coordinates: list[Any]) -> bytes:
    if kind == 1:
        return struct.pack("<BIdd", 1, 1, *map(float, coordinates[:2]))
    if kind == 2:
        return struct.pack("<BI", 1, 2) + line_wkb(coordinates)
    members = map(line_wkb, coordinates) if kind == 3 else (coordinates_wkb(kind - 3, each) for each in coordinates)
    return struct.pack("<BII", 1, kind, len(coordinates)) + b"".join(members)


def line_wkb(positions: list[Any]) -> bytes:
    numbers = [float(number) for position in positions for number in position[:2]]
    return struct.pack("<I", len(positions)) + array("d", numbers).tobytes()


def features_of(document: Any, source: str) -> list[Feature]:
    if isinstance(document, dict) and "features" in document:
        return document["features"]
    return [document]


def too_deep(source: str) -> LimitExceeded:
    return LimitExceeded(f"{source} is nested deeper than the {MAX_JSON_DEPTH} levels that are allowed.")
