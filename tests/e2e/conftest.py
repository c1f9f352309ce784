import threading

import pytest
from werkzeug import Request
from werkzeug.serving import make_server
from werkzeug.utils import send_file


class SlowSource:
    """Serves one file on loopback, and holds its replies while `open` is clear. A job that reads it runs that long."""

    def __init__(self, path):
        self.path, self.open, self.waiting = path, threading.Event(), threading.Event()
        self.server = make_server("127.0.0.1", 0, Request.application(self.reply), threaded=True)
        self.url = f"http://127.0.0.1:{self.server.port}/scene.tif?signature=s3cret"

    def reply(self, request):
        if not self.open.is_set():
            self.waiting.set()
        self.open.wait(60)
        return send_file(self.path, request.environ)

    def stuck_job(self, api):
        """The ids of a scene, and of a job on it that is running and cannot go on."""
        self.open.set()
        scene = api.post("/scenes", json={"href": self.url}).json()["id"]
        self.open.clear()
        job = api.submit("extract-features", scene=scene, features="bands")
        assert self.waiting.wait(60)
        return scene, job


@pytest.fixture
def slow_source(small_farm):
    source = SlowSource(small_farm.scene)
    threading.Thread(target=source.server.serve_forever, args=(0.02,), daemon=True).start()
    yield source
    source.open.set()
    source.server.shutdown()
