"""How long operations say how far they are."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the fraction done, 0 to 1, and the name of the current step."""


def silent(fraction: float, step: str) -> None:
    """Progress that nobody watches."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Progress of a step that takes up `start` to `end` of the whole."""
    return lambda fraction, step: progress(start + fraction * (end - start), step)
