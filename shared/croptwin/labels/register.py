"""Reading a caller's labels into a folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from croptwin.labels.formats.rasters import open_class_raster
from croptwin.labels.labels import Labels
from croptwin.labels.options import LabelOptions
from croptwin.labels.raster_labels import store_raster
from croptwin.labels.reading import Source, read_table
from croptwin.labels.stored import load_record, save_record
from croptwin.labels.vector_labels import store_features
from croptwin.sources.access import LOCAL_USER, Access
from croptwin.sources.gather import gather
from croptwin.sources.gdal import raster_driver


def register_labels(
    sources: Sequence[Source], folder: Path, options: LabelOptions = LabelOptions(), access: Access = LOCAL_USER
) -> Labels:
    """`sources` are paths, URLs or parsed GeoJSON. Afterwards `folder` holds all that the labels need."""
    folder.mkdir(parents=True, exist_ok=True)
    files = gather([source for source in sources if not isinstance(source, Mapping)], folder, access)
    if files and raster_driver(files[0]):
        with open_class_raster(files[0], options.label_layer) as raster:
            record = store_raster(raster, folder, options)
    else:
        record = store_features(read_table(files or sources, options.label_layer), folder, options)
    save_record(folder / "labels.json", record)
    return Labels(folder, record)


def load_labels(folder: Path) -> Labels:
    return Labels(folder, load_record(folder / "labels.json"))
