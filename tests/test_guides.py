"""The examples of the integration guide and the README, run as a reader would run them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def examples(page, language, holding=""):
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    chosen = [block for block in blocks if holding in block]
    assert chosen, f"{page} has no such example"
    return "\n".join(chosen)


@pytest.fixture
def run(calling_service, small_farm, tmp_path):
    """Runs a script where `croptwin demo` and `croptwin serve` would have left their files."""
    shutil.copytree(small_farm.scene.parent, tmp_path / "croptwin-demo" / "farm")
    key = calling_service.caller().key
    (tmp_path / "croptwin-data").mkdir()
    (tmp_path / "croptwin-data" / "api-key").write_text(f"{key}\n")

    def run(script, *interpreter):
        script = re.sub(r"(127\.0\.0\.1|localhost):8000", f"127.0.0.1:{calling_service.port}", script)
        environment = os.environ | {"CROPTWIN_API_KEY": key}
        done = subprocess.run(
            [*interpreter, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def run_shell(run):
    if not (shutil.which("curl") and shutil.which("jq")) and os.environ.get("CROPTWIN_TEST_REQUIRE_SERVERS") != "1":
        pytest.skip("curl or jq is not installed")
    return lambda script: run(script, "bash", "-e", "-o", "pipefail")


def test_the_guides_python_examples_work(run, tmp_path):
    """Among them, OWSLib lists, describes and executes a process, and standardwebhooks verifies a delivery."""
    printed = run(examples("docs/integration.md", "python"), sys.executable)
    assert len(re.findall(r"^F\d{4} ", printed, re.MULTILINE)) == 36
    assert printed.endswith("/files/classes.tif\n")
    assert (tmp_path / "result" / "fields.csv").exists() and (tmp_path / "to-check" / "points.geojson").exists()


def test_the_guides_curl_calls_work(run_shell):
    assert re.fullmatch(r'("\w{32}"\n){2}', run_shell(examples("docs/integration.md", "sh")))


def test_the_readmes_curl_calls_work(run_shell, tmp_path):
    run_shell(examples("README.md", "sh", holding="curl"))
    assert (tmp_path / "classes.tif").read_bytes().startswith(b"II*")


def test_the_librarys_example_works(run):
    assert run(examples("docs/options.md", "python"), sys.executable) == "work/map/classes.tif\n"
