"""What commands show on a terminal."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

from croptwin.progress import Progress, silent

HELD_OUT = {"fields": "held-out fields", "blocks": "held-out blocks", "random": "random pixels, which is optimistic"}


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True) as bars:
        task = bars.add_task("Starting", total=1)
        yield lambda fraction, step: bars.update(task, completed=fraction, description=step)


def show_report(report: Mapping[str, Any]) -> None:
    for warning in [*report["warnings"], *(report.get("fields") or {}).get("warnings", ())]:
        click.echo(f"Warning: {warning}", err=True)
    if validation := report["validation"]:
        low, high = validation["interval"]
        where = "" if validation.get("measured_on_this_scene", True) else " of the training scene"
        click.echo(
            f"Accuracy {validation['overall_accuracy']:.1%} (95% interval {low:.1%} to {high:.1%}) "
            f"on {HELD_OUT[validation['method']]}{where}."
        )
