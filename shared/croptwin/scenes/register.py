"""From the files that a user has to a scene."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from croptwin.errors import InputError
from croptwin.scenes.bands import listed
from croptwin.scenes.files import find_planes
from croptwin.scenes.grid import Grid
from croptwin.scenes.handles import Handles
from croptwin.scenes.options import SceneOptions
from croptwin.scenes.planes import Intake, Plane, check_size
from croptwin.scenes.scene import Layer, Mask, Scene, Source
from croptwin.scenes.stacking import Stack, stack_planes
from croptwin.scenes.survey import survey
from croptwin.sources.access import LOCAL_USER, Access

DEFAULTS = SceneOptions()


def register_scene(
    sources: Sequence[str | Path | Mapping], folder: Path, options: SceneOptions = DEFAULTS, access: Access = LOCAL_USER
) -> Scene:
    """`sources` are paths, URLs and STAC Items. `folder` gets scene.json and whatever had to be unpacked or fetched."""
    if not sources:
        raise InputError("A scene needs at least one file.")
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 (as Access.checked_path spells it)
    with closing(Handles(access, folder)) as handles:
        intake = Intake(folder, options, access, handles)
        planes = find_planes(sources, intake)
        scene = build_scene(*stack_planes(planes, intake), intake)
        check_size("The scene", len(scene.bands), scene.grid.height, scene.grid.width)
        scene = survey(scene, intake).warn(*intake.warnings)
    scene.save(folder)
    return scene


def build_scene(grid: Grid, stack: Stack, intake: Intake) -> Scene:
    sources: list[Source] = []
    places: dict[int, int] = {}

    def place(plane: Plane) -> int:
        if id(plane.source) not in places:
            places[id(plane.source)] = len(sources)
            sources.append(plane.source)
        return places[id(plane.source)]

    def layer(plane: Plane, tile: int) -> Layer:
        source = place(plane)
        masks = tuple(Mask(place(mask), mask.index, mask.rule) for mask in plane.masks if mask.rule)
        return Layer(source, plane.index, plane.nodata, plane.scale, plane.offset, masks, tile=tile)

    bands = [replace(next(iter(planes.values())).band, number=at + 1) for at, planes in enumerate(stack)]
    chosen = list(range(len(bands)))
    bad = [at for at in chosen if all(plane.bad for plane in stack[at].values())]
    if len(bad) == len(chosen):
        raise InputError("Every band is on the file's bad-band list.")
    if bad:
        intake.warn(f"Dropped as on the bad-band list: {listed([bands[at] for at in bad])}.")
    kept = [at for at in chosen if at not in bad]
    layers = tuple(tuple(layer(plane, tile) for tile, plane in stack[at].items() if not plane.bad) for at in kept)
    return Scene(
        grid,
        tuple(bands[at] for at in kept),
        layers,
        tuple(sources),
        band_count=len(bands),
        dropped=tuple(bands[at] for at in bad),
        dropped_layers=((),) * len(bad),
        folder=intake.folder,
    )
