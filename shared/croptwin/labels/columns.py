"""What a table's columns mean: which one holds the classes, which the ids, and the classes that it spells."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from croptwin.errors import AmbiguousInput, LimitExceeded, UnusableLabels
from croptwin.labels.legend import Legend, code_of, make_legend, name_key, tidy_name
from croptwin.labels.limits import MAX_CLASSES, MAX_NAME_LENGTH
from croptwin.labels.table import Table, column_key
from croptwin.labels.wording import listed, quoted

# What spreadsheets, R, pandas and GIS programs write for an empty cell. "None" can be a class.
NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "<null>", "<na>", "\\n", "-", "--", "\u2013", "\u2014", "?"}
NO_VALUE |= {"#ref!", "#value!", "#name?", "#div/0!", "#num!", "#null!"}
CLASS_COLUMN = re.compile(
    r"(crop|class|label|landcover|landuse|lulc|species|culture|category)(type|name|label|code|id)?"
)
ID_COLUMNS = ("id", "fieldid", "parcelid", "plotid", "pointid", "sampleid", "uid", "uuid", "gisid", "fid", "objectid")
DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?([T ].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?")
FRACTION = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")


def text_of(value: Any) -> str | None:
    """A cell as the name of a class, or None if it is empty. 3, 3.0 and "3.0" are the same name."""
    if value is None:
        return None
    text = tidy_name(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    return None if text.casefold() in NO_VALUE else re.sub(r"^(-?(?:0|[1-9]\d*))\.0{1,2}$", r"\1", text)


def texts_of(values: Sequence[Any]) -> list[str | None]:
    """`text_of` each cell, worked out once for each distinct one."""
    cells = [value if type(value) in (str, int) or value is None else text_of(value) for value in values]
    texts = {cell: text_of(cell) for cell in set(cells)}
    return [texts[cell] for cell in cells]


def read_classes(table: Table, column: str) -> tuple[Legend, np.ndarray, list[str]]:
    """The legend, each feature's index in it (-1 for none), and warnings."""
    texts = texts_of(table.columns[column])
    spellings: dict[str, list[str]] = defaultdict(list)
    for text, _ in Counter(filter(None, texts)).most_common():
        spellings[name_key(text)].append(text)
    if not spellings:
        raise UnusableLabels(f"The column {column!r} of {table.source} is empty. Name another with label_column.")
    if len(spellings) > MAX_CLASSES:
        raise LimitExceeded(
            f"The column {column!r} of {table.source} has {len(spellings):,} classes; the limit is {MAX_CLASSES:,}. "
            "If it holds ids or measurements, name the column of classes with label_column."
        )
    groups = sorted(spellings.values(), key=lambda group: class_order(group[0]))
    names = [group[0] for group in groups]
    if len(longest := max(names, key=len)) > MAX_NAME_LENGTH:
        raise LimitExceeded(f"{table.source}: the class {longest[:40]!r}... is over {MAX_NAME_LENGTH} characters long.")
    indices = {text: index for index, group in enumerate(groups) for text in group}
    classes = np.array([-1 if text is None else indices[text] for text in texts], np.int64)

    typed: dict[int, dict[str, None]] = defaultdict(dict)
    for value, index in zip(table.columns[column], classes.tolist(), strict=True):
        if index >= 0 and isinstance(value, str):
            typed[index][value] = None
    merges = [f"{quoted(list(typed[index]))} as {names[index]!r}" for index in sorted(typed) if len(typed[index]) > 1]
    warnings = [f"Merged the spellings {merge}." for merge in merges]
    return make_legend(names, [code_of(name) for name in names]), classes, warnings


def class_order(name: str) -> tuple[bool, int, str]:
    code = code_of(name)
    return code is None, code or 0, name_key(name)


def class_column(table: Table, named: str | None) -> str:
    """The column that the caller named, or else the only plausible one."""
    if named is not None:
        return table.column_named(named, "label_column")
    texts = {column: texts_of(values) for column, values in table.columns.items()}
    distinct = {column: list(dict.fromkeys(filter(None, values))) for column, values in texts.items()}
    possible = [column for column, values in distinct.items() if values and not is_measurement(values)]
    by_name = [column for column in possible if CLASS_COLUMN.fullmatch(column_key(column))]
    others = [column for column in possible if column_key(column) not in ID_COLUMNS]
    varied = [column for column in others if 1 < len(distinct[column]) <= MAX_CLASSES]
    repeating = [column for column in varied if len(distinct[column]) < len(table) - texts[column].count(None)]
    worded = [column for column in varied if any(code_of(value) is None for value in distinct[column])]
    # Words that never repeat may be the names of fields, or of classes that have one feature each.
    plausible = by_name or [column for column in varied if column in repeating + worded[: len(table) <= 20]]
    plausible = plausible or (others if len(others) == 1 else [])
    # A code beside its name is one choice, not two.
    in_words = [column for column in plausible if column in worded]
    if len(in_words) == 1 and all(same_classes(texts[in_words[0]], texts[column]) for column in plausible):
        plausible = in_words
    if len(plausible) == 1:
        return plausible[0]
    if not table.columns:
        raise UnusableLabels(f"{table.source} has no attributes, so it does not say what each feature is.")
    ranked = sorted(table.columns, key=lambda column: column not in plausible)
    shown = [f"{column} ({listed([value[:16] for value in distinct[column]], 2) or 'empty'})" for column in ranked[:60]]
    raise AmbiguousInput(
        f"{table.source}: say which column holds the classes, with label_column. Its columns are {listed(shown, 60)}."
    )


def is_measurement(values: Sequence[str]) -> bool:
    return all(DATE.fullmatch(value) for value in values[:50]) or any(map(FRACTION.fullmatch, values[:50]))


def same_classes(first: Sequence[str | None], second: Sequence[str | None]) -> bool:
    pairs = {(name_key(one), name_key(other)) for one, other in set(zip(first, second, strict=True)) if one and other}
    return len(pairs) == len({one for one, _ in pairs}) == len({other for _, other in pairs})


def feature_ids(table: Table) -> tuple[list[Any], str | None]:
    """The caller's ids and their column, if the table plainly has some; else positions, from 1."""
    keyed = {column_key(column): column for column in reversed(table.columns)}
    for column in (keyed[key] for key in ID_COLUMNS if key in keyed):
        if are_ids(table.columns[column]):
            return table.columns[column], column
    if table.own_ids is not None and are_ids(table.own_ids):
        return table.own_ids, None
    return list(range(1, len(table) + 1)), None


def are_ids(values: Sequence[Any]) -> bool:
    return set(map(type, values)) <= {str, int, float} and len(set(values) - {""}) == len(values)
