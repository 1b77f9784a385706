"""Galleries in shared folders and on network drives."""

import os
import sqlite3
import stat
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from rigs import crashes, toy
from vestigia import Gallery, VestigiaError
from vestigia.gallery.storage import access

GROUP, ANA, BEN, OUTSIDER = 61000, 61001, 61002, 61003


def work(gallery, first=0):
    gallery.enroll([toy.sample(n) for n in range(first, first + 3)])
    (result,) = gallery.search(toy.pixels(first + 1, take=1), record=True)
    assert result.candidates[0].subject == f"s{first + 1}"
    assert gallery.remove(f"s{first}").erased
    assert gallery.check()


def become(user, group=GROUP):
    os.setgroups([group])
    os.setgid(user)
    os.setuid(user)
    os.umask(0o077)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can change user")
@pytest.mark.parametrize("made_beforehand", [False, True])
def test_colleagues_and_nobody_else_can_use_a_gallery_in_a_shared_folder(
    public_folder, tmp_path, made_beforehand
):
    work(Gallery(tmp_path / "g", "toy"))  # What is imported late is imported now.
    os.chown(public_folder, 0, GROUP)
    public_folder.chmod(0o2775)
    folder = public_folder / "unit" / "soles"
    if made_beforehand:
        (folder := public_folder / "soles").mkdir(0o755)
        os.chown(folder, ANA, GROUP)

    def status(command, *user):
        return crashes.run_in_child(folder, command, lambda: become(*user))[0]

    def is_shut_out(_gallery):
        assert not os.access(folder, os.R_OK)

    assert status(work, ANA) == crashes.FINISHED
    assert status(lambda gallery: work(gallery, 10), BEN) == crashes.FINISHED
    assert status(lambda gallery: gallery.rebuild(), ANA) == crashes.FINISHED
    assert status(is_shut_out, OUTSIDER, OUTSIDER) == crashes.FINISHED
    assert [path for path in folder.rglob("*") if path.stat().st_mode & stat.S_IRWXO] == []


def test_on_windows_no_folder_gets_an_access_list_of_its_own(tmp_path, monkeypatch):
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(access, "INHERITS", True)
    monkeypatch.setattr(os, "mkdir", lambda path, mode: (modes.append(mode), mkdir(path, mode)))
    work(Gallery(tmp_path / "g", "toy"))
    assert set(modes) == {0o777}


@pytest.fixture
def share(tmp_path):
    """A path that starts with two slashes."""
    if os.name == "posix":
        yield Path(f"/{tmp_path}")
    elif folder := os.environ.get("VESTIGIA_TEST_SHARE"):
        with tempfile.TemporaryDirectory(dir=folder) as own:
            yield Path(own)
    else:
        pytest.skip("needs a network folder: set VESTIGIA_TEST_SHARE")


def test_a_gallery_works_on_a_share(share):
    work(Gallery(share / "Fälle #1 at 100%", "toy"))


@pytest.mark.skipif(os.name != "nt", reason="drive letters")
def test_a_drive_that_is_not_there_is_named():
    with pytest.raises(VestigiaError, match=r"cannot write to B:"):
        Gallery("B:/unit/soles", "toy").create()


def test_a_writer_takes_the_catalogue_out_of_write_ahead_mode(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.create()

    def journal_mode(change=""):
        with closing(sqlite3.connect(gallery.path / "catalogue.sqlite")) as connection:
            return connection.execute(f"PRAGMA journal_mode {change}").fetchone()[0]

    assert journal_mode("= WAL") == "wal"
    gallery.enroll(toy.sample(1))
    assert journal_mode() == "delete"
