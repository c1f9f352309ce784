"""Coordinate systems as files name them, and moving coordinates between them."""

import re

import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.errors import CRSError

from croptwin.errors import InvalidOption


def wgs84() -> CRS:
    return CRS.from_epsg(4326)


def parse_crs(text: str) -> CRS | None:
    """None unless `text` is a known code or WKT. GDAL's general parser would also open paths and URLs."""
    text = text.strip()
    try:
        with rasterio.Env():
            if "[" in text:
                return CRS.from_wkt(text)
            if re.search(r"(?i)(CRS:?84h?|^WGS ?84)$", text):
                return wgs84()
            if code := re.fullmatch(r"(?i)(?:.*\b(EPSG|ESRI)\b.*?[:/# ])?(\d{4,6})", text[:200]):
                return CRS.from_authority((code[1] or "EPSG").upper(), code[2])
    except (CRSError, ValueError):
        pass
    return None


def crs_option(text: str, option: str) -> CRS:
    crs = parse_crs(text)
    if crs is None or not on_earth(crs):
        raise InvalidOption(f"{option}: {text[:60]!r} is not a known CRS. Give a code such as EPSG:32631, or WKT.")
    return crs


def on_earth(crs: CRS | None) -> bool:
    return crs is not None and (crs.is_geographic or crs.is_projected)


def reproject(vertices: np.ndarray, source: CRS, target: CRS) -> np.ndarray:
    """(n, 2) as x, y. A vertex that has no place in `target` is infinite."""
    if source == target:
        return vertices
    import pyproj

    try:
        transformer = pyproj.Transformer.from_crs(source.to_wkt(), target.to_wkt(), always_xy=True)
    except pyproj.exceptions.ProjError:
        return np.full_like(vertices, np.inf)
    return np.column_stack(transformer.transform(vertices[:, 0], vertices[:, 1]))
