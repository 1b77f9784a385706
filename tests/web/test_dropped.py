"""Which dropped file each row of a sheet means."""

import pytest

from rigs import toy
from vestigia.web.dropped import Dropped
from vestigia.web.schemas import NewEnrolment

BOTH = "path,subject\nSmith/1.png,Smith\nJones/1.png,Jones"
BARE = "path,subject\n1.png,Smith\n2.png,Jones"


@pytest.fixture
def dropped(tmp_path):
    def drop(images, **texts):
        """What becomes of each source (a dropped name, or a problem), and what is left out."""
        files = {name: toy.save(tmp_path / f"{n}.png", n) for n, name in enumerate(images)}
        for number, (name, text) in enumerate(texts.items()):
            files[name] = tmp_path / f"text-{number}"
            files[name].write_bytes(text.encode("cp1252"))
        new = NewEnrolment(files=[{"name": name} for name in files])
        found = Dropped([(each, files[each.name]) for each in new.files], new).gather()
        names = {file: name for name, file in files.items()}
        outcomes = {s.subject: s.problem or names[s.images[0].file] for s in found.sources}
        return outcomes, [each.file for each in found.left_out]

    return drop


@pytest.mark.parametrize("sheet", ["list.csv", "case/list.csv"])
def test_another_persons_file_never_stands_in(dropped, sheet):
    home = sheet.removesuffix("list.csv")
    outcomes, _ = dropped([f"{home}Smith/1.png"], **{sheet: BOTH})
    assert outcomes["Smith"] == f"{home}Smith/1.png"
    assert "there is no file Jones/1.png" in outcomes["Jones"]


def test_a_loose_file_that_two_rows_could_mean_goes_to_neither(dropped):
    outcomes, _ = dropped(["1.png"], **{"list.csv": BOTH})
    assert all("another row's file" in outcome for outcome in outcomes.values())


def test_leading_folders_may_be_missing_on_either_side(dropped):
    outcomes, left_out = dropped(["in/1.png", "in/2.png", "in/3.png"], **{"list.csv": BARE})
    assert (outcomes, left_out) == ({"Smith": "in/1.png", "Jones": "in/2.png"}, ["in/3.png"])
    absolute = BARE.replace("\n", "\nC:\\scans\\")
    assert dropped(["1.png", "2.png"], **{"list.csv": absolute})[0]["Jones"] == "2.png"


def test_a_bare_name_that_two_folders_hold_is_refused(dropped):
    outcomes, _ = dropped(["A/1.png", "B/1.png", "B/2.png"], **{"list.csv": BARE})
    assert "could be A/1.png or B/1.png" in outcomes["Smith"]
    assert outcomes["Jones"] == "B/2.png"


@pytest.mark.parametrize("note", ["Größe: see the file", "Image\nThese are soles"])
def test_a_note_is_no_manifest(dropped, note):
    texts = {"README.txt": note, "notes.docx": "words", "A/Thumbs.db": "clutter"}
    outcomes, left_out = dropped(["A/left/1.png", "B/left/1"], **texts)
    assert outcomes == {"A/left": "A/left/1.png", "B/left": "B/left/1"}
    assert left_out == ["README.txt", "notes.docx"]
