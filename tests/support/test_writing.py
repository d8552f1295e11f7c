import errno
import os

import pytest

from signdex.support.writing import atomic_write


def test_the_file_changes_only_at_the_end(tmp_path):
    path = tmp_path / "new" / "a.txt"
    for text in ("old", "new"):
        with atomic_write(path) as draft:
            draft.write_text(text)
            assert not path.exists() or path.read_text() == "old"
        assert path.read_text() == text
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "Disk full")])
def test_a_fault_keeps_the_old_file_and_leaves_no_draft(tmp_path, fault):
    path = tmp_path / "a.txt"
    path.write_text("old")

    def write():
        with atomic_write(path) as draft:
            draft.write_text("ne")
            raise fault

    with pytest.raises(type(fault)) as raised:
        write()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
    assert getattr(raised.value, "filename", str(path)) == str(path)


def test_links_permissions_and_pipes_are_kept(tmp_path):
    real, link, pipe = tmp_path / "real", tmp_path / "link", tmp_path / "pipe"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_write(link) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )
    os.mkfifo(pipe)
    with atomic_write(pipe) as draft:
        assert draft.is_fifo()
