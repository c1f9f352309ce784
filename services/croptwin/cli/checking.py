"""`croptwin evaluate` and `croptwin sample-points`: checking a finished map, without a server."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from croptwin.cli import arguments
from croptwin.cli.terminal import show_warnings
from croptwin.cli.workspace import held_out_in, local_run, read_report
from croptwin.errors import UnreadableFile
from croptwin.labels.legend import Legend
from croptwin.labels.options import LabelOptions
from croptwin.labels.register import register_labels
from croptwin.mapping.check_points import SampleOptions, sample_points
from croptwin.mapping.evaluate import EvaluateOptions, evaluate
from croptwin.options import load_options, share_options

map_folder = click.argument("folder", metavar="MAP_DIR", type=Path)


@click.command("evaluate")
@map_folder
@arguments.label_files
@arguments.label_column
@arguments.settings(LabelOptions, EvaluateOptions)
@arguments.out
def evaluate_map(
    folder: Path, label_files: Sequence[str], label_column: str | None, settings: dict[str, str], out: Path
) -> None:
    """Score the map in MAP_DIR against independent labels."""
    given = arguments.with_label_column(settings, label_column)
    label_options, options = share_options(given, LabelOptions, EvaluateOptions)
    report, legend = _map_report(folder)
    with local_run(out, [*label_files, folder / "report.json"]) as (run, scratch):
        labels = register_labels(label_files, scratch / "labels", label_options)
        evaluate(folder / "classes.tif", legend, labels, options, run, held_out_in(folder, report))
    scored = read_report(out)
    show_warnings(scored)
    click.echo(f"Accuracy {scored['validation']['overall_accuracy']:.1%} on {scored['pixels']['compared']:,} pixels.")
    click.echo(f"Report: {out / 'report.json'}")


@click.command("sample-points")
@map_folder
@arguments.settings(SampleOptions)
@arguments.out
def draw_points(folder: Path, settings: dict[str, str], out: Path) -> None:
    """Draw a stratified sample of points at which to check the map in MAP_DIR."""
    options, (_, legend) = load_options(SampleOptions, settings), _map_report(folder)
    with local_run(out, [folder / "report.json"]) as (run, _):
        name = sample_points(folder / "classes.tif", legend, options, run)["points"].name
    click.echo(f"Points: {out / name}")


def _map_report(folder: Path) -> tuple[dict[str, Any], Legend]:
    try:
        report = read_report(folder)
        if (folder / "classes.tif").is_file() and "training" in report:
            return report, Legend.from_json(report["classes"])
    except (OSError, ValueError, LookupError, TypeError):
        pass
    raise UnreadableFile(f"{folder} is not the folder of a map: it needs that map's classes.tif and report.json.")
