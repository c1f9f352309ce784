"""How to read a file of labels or of field boundaries."""

from dataclasses import dataclass

from marshmallow import fields, validate

from croptwin.options import Whole, option


def _text(longest: int = 255) -> fields.String:
    return fields.String(validate=validate.Length(1, longest))


@dataclass(frozen=True)
class LabelOptions:
    label_column: str | None = option(None, _text(), "The column of class names. By default the only plausible one.")
    label_layer: str | None = option(
        None, _text(), "The file, layer, sheet, array or band that holds the labels. By default the only fitting one."
    )
    label_crs: str | None = option(
        None, _text(10_000), "The labels' CRS, as EPSG:32631 or WKT, where the file states none or a wrong one."
    )
    label_nodata: int | None = option(
        None, Whole(-(2**53), 2**53), "The value of unlabelled pixels in a label raster. Any other makes 0 a class."
    )


@dataclass(frozen=True)
class FieldOptions:
    field_id_column: str | None = option(
        None,
        _text(),
        "The column of your own field ids. By default one such as `id`, or else the position in the file.",
    )
    declared_column: str | None = option(None, _text(), "The column of declared crops, to check against the imagery.")
    field_layer: str | None = option(
        None, _text(), "The file, layer or sheet that holds the fields. By default the only fitting one."
    )
    field_crs: str | None = option(
        None, _text(10_000), "The fields' CRS, as EPSG:32631 or WKT, where the file states none or a wrong one."
    )
