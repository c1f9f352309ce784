"""`croptwin map` and `croptwin classify`: the worker's functions, without a server."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from croptwin.assessment.held_out import load_held_out
from croptwin.cli import arguments
from croptwin.cli.terminal import show_report
from croptwin.errors import InputError
from croptwin.labels.boundaries import Fields, register_fields
from croptwin.labels.options import FieldOptions, LabelOptions
from croptwin.labels.register import register_labels
from croptwin.mapping.classify import classify
from croptwin.mapping.model import load_model
from croptwin.mapping.options import ClassifyOptions, TrainOptions
from croptwin.mapping.run import Run
from croptwin.mapping.train import train
from croptwin.options import share_options
from croptwin.progress import progress_bar
from croptwin.scenes.options import SceneOptions
from croptwin.scenes.register import register_scene


@click.command("map")
@arguments.scene_files
@arguments.label_files
@arguments.label_column
@arguments.field_files
@arguments.settings
@arguments.out
def map_scene(
    scene_files: Sequence[str],
    label_files: Sequence[str],
    label_column: str | None,
    field_files: Sequence[str],
    settings: dict[str, str],
    out: Path,
) -> None:
    """Train on labelled fields and map the scene. Several SCENE files are stacked in the order given."""
    given = settings | ({"label_column": label_column} if label_column else {})
    kinds = SceneOptions, LabelOptions, FieldOptions, TrainOptions, ClassifyOptions
    scene_options, label_options, field_options, train_options, classify_options = share_options(given, *kinds)
    with local_run(out, [*scene_files, *label_files, *field_files]) as (run, scratch):
        scene = register_scene(scene_files, scratch / "scene", scene_options)
        labels = register_labels(label_files, scratch / "labels", label_options)
        fields = _fields(field_files, scratch, field_options)
        trained = train([(scene, labels)], train_options, run.during(0, 0.3))
        model, held_out = load_model(trained["model"]), load_held_out(trained["held_out"])
        classify(scene, model, classify_options, run.during(0.3, 1), fields, held_out)
    _show_map(out)


@click.command("classify")
@arguments.scene_files
@click.option("--model", "model_file", metavar="FILE", required=True, type=Path, help="A model.croptwin file.")
@arguments.field_files
@arguments.settings
@arguments.out
def classify_scene(
    scene_files: Sequence[str], model_file: Path, field_files: Sequence[str], settings: dict[str, str], out: Path
) -> None:
    """Map the scene with a trained model. Several SCENE files are stacked in the order given."""
    scene_options, field_options, options = share_options(settings, SceneOptions, FieldOptions, ClassifyOptions)
    model, beside = load_model(model_file), model_file.with_name("held_out.npz")
    held_out = load_held_out(beside) if beside.is_file() else []
    held_out = [each for each in held_out if each.probabilities.shape[1] == len(model.legend.classes)]
    with local_run(out, [*scene_files, *field_files]) as (run, scratch):
        scene = register_scene(scene_files, scratch / "scene", scene_options)
        classify(scene, model, options, run, _fields(field_files, scratch, field_options), held_out)
    _show_map(out)


@contextmanager
def local_run(out: Path, inputs: Sequence[str]) -> Iterator[tuple[Run, Path]]:
    """A run and a scratch folder. Results reach `out` only if all went well, and never replace an input."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix=".croptwin-", dir=out)
    except OSError as error:
        raise InputError(f"Cannot write in {out}: {error.strerror}.") from error
    with folder:
        results = Path(folder.name, "results")
        results.mkdir()
        with progress_bar() as progress:
            yield Run(results, progress), Path(folder.name)
        given = {Path(name).resolve() for name in inputs}
        if clashes := [path.name for path in results.iterdir() if (out / path.name).resolve() in given]:
            raise InputError(f"The result {clashes[0]} would replace the input of that name. Choose another --out.")
        for path in results.iterdir():
            path.replace(out / path.name)


def _fields(files: Sequence[str], scratch: Path, options: FieldOptions) -> Fields | None:
    return register_fields(files, scratch / "fields", options) if files else None


def _show_map(out: Path) -> None:
    show_report(json.loads((out / "report.json").read_text(encoding="utf-8")))
    click.echo(f"Map: {out / 'classes.tif'}\nReport: {out / 'report.html'}")
