import itertools

import pytest

from croptwin.options import load_options
from croptwin.scenes.options import SceneOptions
from croptwin.scenes.register import register_scene
from croptwin.scenes.scene import load_scene
from croptwin.sources.access import LOCAL_USER
from tests.sources.web import loopback_only, web  # noqa: F401


@pytest.fixture
def register(tmp_path):
    """Registers in a new folder, and gives the scene as a later job would load it."""
    numbers = itertools.count()

    def run(*sources, access=LOCAL_USER, **options):
        folder = tmp_path / f"registered-{next(numbers)}"
        scene = register_scene(sources, folder, load_options(SceneOptions, options), access)
        assert load_scene(folder) == scene
        return load_scene(folder)

    return run
