import errno
import os

import pytest

from genbound.errors import InputError
from genbound.files import write_file


def test_a_full_disk_spares_the_old_file_and_leaves_no_stump(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    (old := tmp_path / "old").write_text("earlier")
    for path in (old, tmp_path / "new"):
        with pytest.raises(InputError, match="cannot be written: No space"):
            write_file(path, b"later", overwrite=True)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "earlier")


@pytest.mark.skipif(os.name != "posix", reason="it needs links and modes")
def test_overwriting_must_be_asked_for_and_keeps_links_and_modes(tmp_path):
    (target := tmp_path / "target").write_text("earlier")
    target.chmod(0o640)
    (link := tmp_path / "link").symlink_to(target)
    with pytest.raises(InputError, match="exists"):
        write_file(link, b"later", overwrite=False)
    assert target.read_text() == "earlier"
    write_file(link, b"later", overwrite=True)
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "later", 0o640)
