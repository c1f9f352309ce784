import csv
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from croptwin.cli.main import COMMANDS, croptwin
from tests.mapping.plots import read

QUICK = ("--set", "tuning=none", "--set", "basis_size=96")


def run(*arguments):
    return CliRunner().invoke(croptwin, list(map(str, arguments)))


def test_map_then_classify_with_the_saved_model(small_farm, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    mapped = run(
        "map", small_farm.scene, "--labels", small_farm.labels, "--fields", small_farm.fields, *QUICK, "--out", first
    )
    assert mapped.exit_code == 0, mapped.output
    assert "on held-out fields" in mapped.stdout
    truth = read(small_farm.truth)
    assert np.mean((read(first / "classes.tif") == truth)[truth > 0]) > 0.85
    assert len(list(csv.DictReader((first / "fields.csv").read_text("utf-8-sig").splitlines()))) == 36
    assert not [path for path in first.iterdir() if path.name.startswith(".")]

    again = run(
        "classify",
        small_farm.scene,
        "--model",
        first / "model.croptwin",
        "--fields",
        small_farm.fields,
        "--out",
        second,
    )
    assert again.exit_code == 0, again.output
    for name in ("classes.tif", "confidence.tif", "fields.csv", "report.json"):
        assert (second / name).read_bytes() == (first / name).read_bytes()


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (["--set", "kernel=round"], "kernel"),
        (["--set", "kernel"], "KEY=VALUE"),
        (["--set", "kernal=rbf"], "Unknown option kernal"),
        (["--label-column", "variety"], "variety"),
        (["--fields", "absent.gpkg"], "absent.gpkg"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_keeps_earlier_results(small_farm, tmp_path, extra, cause):
    (tmp_path / "classes.tif").write_text("earlier")
    result = run("map", small_farm.scene, "--labels", small_farm.labels, *extra, "--out", tmp_path)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_result_never_replaces_an_input(small_farm, tmp_path):
    fields = tmp_path / "fields.geojson"
    fields.write_bytes(small_farm.fields.read_bytes())
    result = run("map", small_farm.scene, "--labels", small_farm.labels, "--fields", fields, *QUICK, "--out", tmp_path)
    assert result.exit_code == 2
    assert "fields.geojson would replace" in result.stderr
    assert fields.read_bytes() == small_farm.fields.read_bytes()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_listed_command_exists(command):
    assert run(command, "--help").exit_code == 0


def test_help_loads_no_numerical_library():
    script = "import sys; from croptwin.cli.main import croptwin; croptwin(['--help'], standalone_mode=False); "
    subprocess.run(
        [sys.executable, "-c", script + "assert 'numpy' not in sys.modules"], check=True, capture_output=True
    )
