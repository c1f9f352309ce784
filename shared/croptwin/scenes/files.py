"""The planes in the files that a user names."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from croptwin.scenes.datasets import dataset_planes, dataset_source
from croptwin.scenes.handles import local_stamp
from croptwin.scenes.planes import Intake, Plane
from croptwin.sources.gather import gather
from croptwin.sources.gdal import open_raster


def find_planes(sources: Sequence[str | Path | Mapping], intake: Intake) -> list[Plane]:
    planes = []
    for path in gather([str(source) for source in sources], intake.folder, intake.access):
        with open_raster(path) as dataset:
            source = dataset_source(dataset, str(path), path.name, local_stamp(path, intake.folder))
            planes += dataset_planes(dataset, source, str(path), intake)
    return planes
