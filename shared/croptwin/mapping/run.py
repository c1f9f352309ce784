"""The surroundings of one operation."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from croptwin.progress import Progress, portion, silent
from croptwin.sources.access import LOCAL_USER, Access


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Run:
    """Where results go, who hears of progress, what references may reach, and how many cores to use."""

    out: Path
    progress: Progress = silent
    access: Access = LOCAL_USER
    threads: int = field(default_factory=usable_cores)

    def during(self, start: float, end: float) -> "Run":
        """The run of a step that takes up `start` to `end` of this one's progress."""
        return replace(self, progress=portion(self.progress, start, end))
