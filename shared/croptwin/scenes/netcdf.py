"""NetCDF files: each variable on the main grid gives a band for each of its dates or wavelengths."""

import datetime
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.crs import CRS

from croptwin.errors import UnreadableFile
from croptwin.scenes.datasets import dataset_planes, dataset_source, finite, with_wavelengths
from croptwin.scenes.planes import Intake, Plane, check_band_count
from croptwin.scenes.scene import local_stamp
from croptwin.sources.gdal import damaged, open_raster

TIME_UNITS = re.compile(r"\s*([a-z]+?)s? since (\d{1,4})-(\d\d?)-(\d\d?)(?:[ T]+(\d\d?)(?::(\d\d?))?)?", re.IGNORECASE)
SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1, "millisecond": 1e-3, "microsecond": 1e-6}
SECONDS |= {"nanosecond": 1e-9}
CALENDARS = ("standard", "gregorian", "proleptic_gregorian")
COORDINATES = re.compile(r"(lat(itude)?|lon(gitude)?|.*_bnds|.*_bounds)", re.IGNORECASE)


def netcdf_planes(path: Path, intake: Intake) -> list[Plane]:
    with open_raster(path) as dataset:
        listed = dataset.tags(ns="SUBDATASETS")
        variables = [text.rpartition('":')[2] for key, text in listed.items() if key.endswith("_NAME")]
        variables = variables or ([dataset.tags(1).get("NETCDF_VARNAME", "")] if dataset.count else [])
    check_band_count(path.name, len(variables))
    by_name = {variable.rpartition("/")[2]: variable for variable in variables} | {name: name for name in variables}
    wanted = [by_name[name] for name in intake.options.variables if name in by_name]
    if not variables or (intake.options.variables and not wanted):
        raise UnreadableFile(f"{path.name} has no such gridded variable. It has: {', '.join(variables) or 'none'}.")
    imagery = wanted or [name for name in variables if not COORDINATES.fullmatch(name.rpartition("/")[2])] or variables
    found = {variable: variable_planes(path, variable, intake) for variable in imagery}
    check_complete(path, [planes for planes in found.values() if planes])
    if not wanted:
        main = max((planes[0].source.grid for planes in found.values()), key=lambda grid: grid.width * grid.height)
        if others := [
            name
            for name, own in found.items()
            if own[0].source.grid != main and not (main.crs and own[0].source.grid.crs)
        ]:
            intake.warn(f"Left out of {path.name}, as they are not on its grid: {', '.join(others)}.")
            found = {name: planes for name, planes in found.items() if name not in others}
    return [plane for planes in found.values() for plane in planes]


def check_complete(path: Path, variables: list[list[Plane]]) -> None:
    """The classic format is not compressed, and its library reads zeros past the end of a file."""
    sources = [(len(planes), planes[0].source) for planes in variables]
    size = sum(count * own.grid.width * own.grid.height * np.dtype(own.dtype).itemsize for count, own in sources)
    with path.open("rb") as file:
        if file.read(3) == b"CDF" and path.stat().st_size < size:
            raise damaged(path.name)


def variable_planes(path: Path, variable: str, intake: Intake) -> list[Plane]:
    with open_raster(path, variable) as dataset:
        source = dataset_source(dataset, str(path), path.name, local_stamp(path, intake.folder), variable)
        tags = {key.rpartition("/")[2]: text for key, text in dataset.tags().items()}
        in_degrees = any(key.endswith("#units") and text.startswith("degrees_e") for key, text in tags.items())
        if source.grid.crs is None and in_degrees and not source.grid.transform.is_identity:
            source = replace(source, grid=replace(source.grid, crs=CRS.from_epsg(4326)))
        planes = dataset_planes(dataset, source, str(path), intake)
        own_tags = [dataset.tags(index) for index in dataset.indexes]
    if "_Unsigned" in own_tags[0] and not {"_FillValue", "missing_value"} & set(own_tags[0]):
        planes = [replace(plane, nodata=None) for plane in planes]  # the signed type's default fill is a real value
    bands = [plane.band for plane in planes]
    name = variable.rpartition("/")[2]
    is_cube = False
    for key in (key for key in own_tags[0] if key.startswith("NETCDF_DIM_")):
        dimension, values = key.removeprefix("NETCDF_DIM_"), [own.get(key) for own in own_tags]
        unit = tags.get(f"{dimension}#units", "")
        if TIME_UNITS.match(unit):
            dates = [date_of(value, dimension, tags) for value in values]
            bands = [replace(band, date=date) for band, date in zip(bands, dates, strict=True)]
            if None in dates:
                intake.warn(f"The dates of {path.name} could not be read. Give them with `dates`.")
        elif len(set(values)) > 1:
            is_cube = True
            if re.match("wave|wvl|wl$|lambda", dimension, re.IGNORECASE) or unit in ("nm", "um"):
                bands = with_wavelengths(bands, values, unit, intake)
    if not is_cube and not re.fullmatch(r"Band\d+|__xarray_dataarray_variable__", name):
        bands = [replace(band, name=name) for band in bands]
    return [replace(plane, band=band) for plane, band in zip(planes, bands, strict=True)]


def date_of(value: Any, dimension: str, tags: Mapping[str, str]) -> datetime.date | None:
    units, amount = TIME_UNITS.match(tags[f"{dimension}#units"]), finite(value)
    if not units or amount is None or tags.get(f"{dimension}#calendar", "standard").lower() not in CALENDARS:
        return None
    year, month, day, hour, minute = (int(part or 0) for part in units.groups()[1:])
    try:
        elapsed = datetime.timedelta(seconds=math.floor(amount * SECONDS[units[1].lower()] + 0.5))
        return (datetime.datetime(year, month, day, hour, minute) + elapsed).date()
    except (KeyError, ValueError, OverflowError):
        return None
