"""How long operations say how far they are."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[float, str], None]
"""Takes the fraction done, 0 to 1, and the name of the current step."""


def silent(fraction: float, step: str) -> None:
    """Progress that nobody watches."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Progress of a step that takes up `start` to `end` of the whole."""
    return lambda fraction, step: progress(start + fraction * (end - start), step)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True) as bars:
        task = bars.add_task("Starting", total=1)
        yield lambda fraction, step: bars.update(task, completed=fraction, description=escape(step))
