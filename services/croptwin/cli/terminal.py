"""What commands show on a terminal."""

from collections.abc import Mapping
from typing import Any

import click

HELD_OUT = {"fields": "held-out fields", "blocks": "held-out blocks", "random": "random pixels, which is optimistic"}


def show_warnings(report: Mapping[str, Any]) -> None:
    for warning in report["warnings"]:
        click.echo(f"Warning: {warning}", err=True)


def show_report(report: Mapping[str, Any]) -> None:
    show_warnings(report)
    if validation := report["validation"]:
        low, high = validation["interval"]
        where = "" if validation.get("measured_on_this_scene", True) else " of the training scene"
        click.echo(
            f"Accuracy {validation['overall_accuracy']:.1%} (95% interval {low:.1%} to {high:.1%}) "
            f"on {HELD_OUT[validation['method']]}{where}."
        )
