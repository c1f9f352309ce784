"""CSV and its kin, with commas, semicolons, tabs or bars."""

import csv
import io
import itertools
from contextlib import suppress
from pathlib import Path

from croptwin.errors import UnreadableFile
from croptwin.labels.formats.sheets import HEADER_ROWS, find_header, is_filled, no_header, sheet_table
from croptwin.labels.formats.text import read_text
from croptwin.labels.limits import MAX_COLUMNS, MAX_FEATURES, MAX_VECTOR_BYTES, check_limit
from croptwin.labels.table import Layer, Reading, Table

SEPARATORS = ",;\t|"
CODE_FENCE = "```"


def delimited_layers(path: Path, reading: Reading) -> list[Layer]:
    return [Layer(None, lambda: read_delimited(path, reading))]


def read_delimited(path: Path, reading: Reading) -> Table:
    csv.field_size_limit(MAX_VECTOR_BYTES - 1)  # a boundary in WKT is often longer than the default
    text = read_text(path, reading)
    if text.startswith(CODE_FENCE):
        text = text.rstrip().removesuffix(CODE_FENCE)
    start = "\n".join(text.split("\n", HEADER_ROWS)[:HEADER_ROWS])
    tops = {separator: top_rows(start, separator, path.name) for separator in SEPARATORS}
    headers = {separator: found for separator in tops if (found := find_header(tops[separator], reading, path.name))}
    if not headers:
        raise no_header(path.name, [row for rows in tops.values() for row in rows[:10]], reading)
    separator = max(headers, key=lambda separator: headers[separator].width)
    header = headers[separator]

    rows: list[list[str]] = []
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows.extend(itertools.islice(reader, MAX_FEATURES + HEADER_ROWS + 1))
    except csv.Error as error:
        raise UnreadableFile(
            f"Row {len(rows) + 1} of {path.name} has a quotation mark that is misplaced or never closed."
        ) from error
    width = len(rows[header.row])
    for number, row in enumerate(rows[header.row :], header.row + 1):
        if len(row) > width and any(map(is_filled, row[width:])):
            raise UnreadableFile(
                f"Row {number} of {path.name} has {len(row)} cells, but the header has {width}. "
                f"Put quotation marks round a value that holds {separator!r}."
            )
    return sheet_table(path.name, rows, header, reading)


def top_rows(start: str, separator: str, source: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True))
    # Under the wrong separator a row of WKT falls into many cells, but no header does.
    check_limit(source, len(rows[0]) if rows else 0, MAX_COLUMNS * 100, "columns")
    return [row[: MAX_COLUMNS + 1] for row in rows]
