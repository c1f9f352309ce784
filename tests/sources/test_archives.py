import struct
import tarfile

import pytest

from croptwin.errors import LimitExceeded, UnreadableFile
from croptwin.sources import archives
from croptwin.sources.archives import unpack
from tests.scenes.imagery import zipped


def test_members_come_in_natural_order(tmp_path):
    names = ["B1.tif", "B2.tif", "B08.tif", "B8A.tif", "B9.tif", "B10.tif"]
    files = unpack(zipped(tmp_path / "a.zip", dict.fromkeys(sorted(names), b"x")), tmp_path / "out")
    assert [path.name for path in files] == names


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped"])
def test_a_member_cannot_leave_the_folder(tmp_path, name):
    with pytest.raises(UnreadableFile, match="leads out"):
        unpack(zipped(tmp_path / "a.zip", {name: b"x"}), tmp_path / "out")
    assert not (tmp_path / "escaped").exists()


def test_absolute_names_and_links_stay_inside(tmp_path):
    (tmp_path / "plain").write_text("x")
    (tmp_path / "link").symlink_to(tmp_path / "plain")
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        tar.add(tmp_path / "link", "link")
        tar.add(tmp_path / "plain", "plain")
    assert unpack(tmp_path / "a.tar", tmp_path / "out") == [tmp_path / "out/plain"]
    (path,) = unpack(zipped(tmp_path / "a.zip", {str(tmp_path / "escaped"): b"x"}), tmp_path / "out")
    assert path.is_relative_to(tmp_path / "out")


def test_an_archive_that_expands_too_far_is_refused_before_anything_is_written(tmp_path):
    content = bytearray(zipped(tmp_path / "a.zip", {"a.tif": bytes(100)}).read_bytes())
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 3 * 2**30)
    (tmp_path / "a.zip").write_bytes(content)
    with pytest.raises(LimitExceeded, match=r"a.zip expands"):
        unpack(tmp_path / "a.zip", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_member_that_is_larger_than_it_says_is_not_written_out(tmp_path):
    content = bytearray(zipped(tmp_path / "a.zip", {"a.tif": bytes(10**7)}).read_bytes())
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 100)
    (tmp_path / "a.zip").write_bytes(content)
    with pytest.raises(UnreadableFile, match="damaged"):
        unpack(tmp_path / "a.zip", tmp_path / "out")
    assert (tmp_path / "out/a.tif").stat().st_size <= 100


def test_too_many_members(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 2)
    with pytest.raises(LimitExceeded, match="more than 2 files"):
        unpack(zipped(tmp_path / "a.zip", dict.fromkeys("abc", b"x")), tmp_path / "out")
