import numpy as np
import pytest

from croptwin.errors import AmbiguousInput, InvalidOption, UnusableLabels
from croptwin.labels.legend import make_legend, merge_legends
from tests.labels import base
from tests.labels.base import CODES, CROPS, IDS, NAMES, burnt, collection, register

NUMBERS = [NAMES.index(crop) + 1 for crop in CROPS]
FARMERS = ["Ada", "Ben", "Cy"] * 3
DATES = ["2024-05-01", "2024-05-02", "2024-05-03"] * 3


def test_spellings_of_one_class_are_merged_and_reported(tmp_path):
    crops = ["Wheat", "wheat ", "WHEAT", "Wheat", "bl\u00e9", "ble\u0301", "sugar\u00a0beet", "sugar  beet\0", "None"]
    labels = register(tmp_path, collection(columns={"crop": crops}))
    counts = {entry["name"]: entry["count"] for entry in labels.describe()["classes"]}
    assert counts == {"bl\u00e9": 2, "None": 1, "sugar beet": 2, "Wheat": 4}
    assert "Merged the spellings 'Wheat', 'wheat ', 'WHEAT' as 'Wheat'." in labels.warnings


def test_slips_of_typing_make_no_new_class(tmp_path):
    crops = ["oil seed"] * 5 + ["oil seed.", "Oil_seed", "\uff4f\uff49\uff4c seed", "\x1b[1moil seed\x1b[0m"]
    assert register(tmp_path, collection(columns={"crop": crops})).legend.names == ["oil seed"]


def test_class_zero_and_large_codes_are_kept_apart_from_nodata(tmp_path):
    legend = register(
        tmp_path, collection(columns={"code": [0, 190, 584, 3301010101, 190.0, "584", "0.0", 255, -7]})
    ).legend
    assert legend.names == ["-7", "0", "190", "255", "584", "3301010101"]
    assert legend.values[1:5].tolist() == [0, 190, 255, 584]
    assert len({*legend.values.tolist(), legend.nodata}) == 7
    assert legend.dtype == "uint16"


def test_three_hundred_classes_have_their_own_values_and_colours(tmp_path):
    squares = [base.square(*divmod(index, 30), size=1) for index in range(300)]
    labels = register(tmp_path, collection(squares, {"crop": [f"crop {index:03}" for index in range(300)]}))
    assert len(set(labels.legend.values) - {labels.legend.nodata}) == 300
    assert len({entry.colour for entry in labels.legend.classes}) == 300
    assert burnt(labels)[:10, :30].ravel().tolist() == list(range(1, 301))


def test_empty_labels_are_skipped_and_counted(tmp_path):
    crops = ["a", "b", None, "", " ", "NA", "#N/A", float("nan"), "-"]
    labels = register(tmp_path, collection(columns={"id": IDS, "crop": crops}))
    assert labels.describe()["skipped"] == [{"reason": "no class in 'crop'", "count": 7, "features": IDS[2:]}]
    assert np.count_nonzero(burnt(labels)) == 2 * 64


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"id": IDS, "sown": DATES, "ha": [0.64] * 9, "Kultur": CROPS, "farm": ["Hill"] * 9}, "Kultur"),
        ({"farmer": FARMERS, "Crop Type": CROPS}, "Crop Type"),
        ({"NUTZUNGSCO": NUMBERS, "NUTZUNG": CROPS}, "NUTZUNG"),
        ({"class_id": NUMBERS, "class_name": CROPS}, "class_name"),
        ({"name": IDS, "value": NUMBERS}, "value"),
        ({"id": NUMBERS}, "id"),
    ],
)
def test_the_only_plausible_column_is_used(tmp_path, columns, expected):
    labels = register(tmp_path, collection(columns=columns))
    assert labels.describe()["column"] == expected
    assert np.array_equal(burnt(labels), CODES)


@pytest.mark.parametrize(
    "columns", [{"farmer": FARMERS, "Kultur": CROPS}, {"crop": CROPS, "label": FARMERS}, {"id": IDS, "sown": DATES}]
)
def test_otherwise_the_columns_are_listed(tmp_path, columns):
    with pytest.raises(AmbiguousInput, match="label_column") as refusal:
        register(tmp_path, collection(columns=columns))
    assert all(f"{name} ({values[0]}" in str(refusal.value) for name, values in columns.items())


def test_no_other_column_stands_in_for_an_empty_or_absent_one(tmp_path):
    with pytest.raises(UnusableLabels, match="no class in 'crop'"):
        register(tmp_path, collection(columns={"farmer": FARMERS, "crop": [None] * 9}))
    with pytest.raises(InvalidOption, match=r"no column 'kind'.*'id', 'crop'"):
        register(tmp_path, collection(), label_column="kind")


def test_legends_merge_by_name_and_never_share_a_value_or_colour():
    merged, moves = merge_legends(
        [make_legend(["wheat", "0513"], [1, 513]), make_legend(["rye", "513", "WHEAT"], [1, 513, 7])]
    )
    assert merged.names == ["wheat", "0513", "rye"]
    assert [move.tolist() for move in moves] == [[0, 1], [2, 1, 0]]
    assert merged.values.tolist() == [1, 513, 2]
    assert len({entry.colour for entry in merged.classes}) == 3
