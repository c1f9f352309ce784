"""Arguments and options that several local commands take."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from croptwin.errors import InvalidOption
from croptwin.options import schema_of


def _settings(context: click.Context, parameter: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    if bare := [pair for pair in pairs if "=" not in pair]:
        raise InvalidOption(f"--set takes KEY=VALUE, not {bare[0]!r}.")
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs)}


def with_label_column(given: dict[str, str], column: str | None) -> dict[str, str]:
    return given | ({"label_column": column} if column else {})


def settings(*kinds: type) -> Callable[[Any], Any]:
    """`--set`, for the options of these kinds."""
    names = dict.fromkeys(name for kind in kinds for name in schema_of(kind)().fields)
    described = f"An option; may be repeated. The keys are {', '.join(names)}."
    return click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, callback=_settings, help=described)


scene_files = click.argument("scene_files", metavar="SCENE...", nargs=-1, required=True)
label_files = click.option(
    "--labels", "label_files", metavar="FILE", multiple=True, required=True, help="Labelled fields, points or a raster."
)
label_column = click.option("--label-column", metavar="NAME", help="The column that holds the class.")
field_files = click.option(
    "--fields", "field_files", metavar="FILE", multiple=True, help="Field boundaries, each of which gets an answer."
)
out = click.option(
    "--out", metavar="DIR", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where results go."
)
