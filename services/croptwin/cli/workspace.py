"""The folders that local commands read earlier results from, and write theirs to."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from croptwin.assessment.held_out import HeldOut, held_out_digest, load_held_out
from croptwin.errors import InputError
from croptwin.mapping.run import Run
from croptwin.progress import progress_bar

HELD_OUT_FILE = "held_out.npz"


@contextmanager
def local_run(out: Path, inputs: Sequence[str | Path]) -> Iterator[tuple[Run, Path]]:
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


def read_report(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def held_out_in(folder: Path, report: Mapping[str, Any]) -> list[HeldOut]:
    """What the training in `report` left in the folder. A file left by another training does not count."""
    held_out = load_held_out(folder / HELD_OUT_FILE) if (folder / HELD_OUT_FILE).is_file() else []
    return held_out if held_out_digest(held_out) == report["training"].get("digest") else []
