"""Erasing from a gallery that another program has open. Only Windows makes that hard."""

import mmap
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from rigs import toy
from vestigia import Gallery, VestigiaError
from vestigia.gallery.storage import erasing

READER = """import sys
from rigs import toy
from vestigia import Gallery, registry
registry.KINDS["toy"] = "rigs.toy:KIND"
gallery = Gallery(sys.argv[1])
for _ in sys.stdin:
    print(gallery.search(toy.pixels(1))[0].candidates[0].subject, flush=True)"""


@pytest.fixture
def gallery(tmp_path):
    made = Gallery(tmp_path / "g", "toy", "plain")
    made.enroll([toy.sample(n) for n in range(4)])
    return made


def holds_template(gallery, subject):
    template = toy.Plain({}).describe(toy.sample(subject))["vector"].tobytes()
    return any(template in path.read_bytes() for path in gallery.path.glob("arrays/*"))


def test_another_vestigia_lets_go_so_that_a_removal_can_erase(gallery):
    command = [sys.executable, "-c", READER, gallery.path]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as reader:

        def first_candidate():
            print(file=reader.stdin, flush=True)
            return reader.stdout.readline().strip()

        assert first_candidate() == "s1" and holds_template(gallery, 1)
        assert gallery.remove("s1").erased
        assert not holds_template(gallery, 1)
        assert first_candidate() in ("s0", "s2", "s3")
        gallery.delete()
        assert not gallery.path.exists()


def test_a_closed_gallery_holds_no_file_and_opens_again_when_used(gallery, tmp_path):
    (result,) = gallery.search(toy.pixels(1))
    mapped = gallery.store._mapped
    assert mapped
    gallery.close()
    assert not mapped
    gallery.path.rename(tmp_path / "moved").rename(gallery.path)
    assert gallery.search(toy.pixels(1))[0].candidates[0].score == result.candidates[0].score


def test_a_gallery_of_marks_lets_go_of_its_collection(unit):
    soles, marks = unit
    marks.link()
    marks.search(next(marks.path.glob("originals/*")))
    assert soles.remove(soles.list()[0].subject).erased
    assert marks.link() and Gallery(marks.path).remove(marks.list()[0].subject).erased


@pytest.fixture
def stubborn_reader(gallery, monkeypatch):
    """Keeps the templates mapped until it is closed. Elsewhere than Windows, that is simulated."""
    monkeypatch.setattr(erasing, "PATIENCE_S", 0.2)
    held, unlink = set(gallery.path.glob("arrays/*")), Path.unlink

    def refusing(path, missing_ok=False):
        if path in held:
            raise PermissionError(13, "The file is in use")
        unlink(path, missing_ok)

    with ExitStack() as reader:
        for path in held:
            with path.open("rb") as file:
                reader.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        if os.name != "nt":
            monkeypatch.setattr(Path, "unlink", refusing)
        reader.callback(held.clear)
        yield reader


def test_a_removal_that_cannot_erase_says_so_and_is_finished_later(gallery, stubborn_reader, cli):
    run = cli("remove", gallery.path, "s1", "--json")
    assert (run.status, run.lines[0]["erased"]) == (3, False)
    assert "still on disk" in run.err and "still be on disk" in cli("check", gallery.path).err
    assert holds_template(gallery, 1) and len(list(gallery.path.glob("originals/*"))) == 3
    assert cli("remove", gallery.path, "--finish").status == 3
    stubborn_reader.close()
    assert cli("remove", gallery.path).status == 2
    assert cli("remove", gallery.path, "--finish").status == 0
    assert not holds_template(gallery, 1) and not gallery.check().notices


def test_a_deletion_that_cannot_erase_says_so_and_can_be_repeated(gallery, stubborn_reader):
    with pytest.raises(VestigiaError, match="only partly deleted"):
        gallery.delete()
    stubborn_reader.close()
    gallery.delete()
    assert not gallery.path.exists()
