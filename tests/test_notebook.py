"""What a researcher does with arrays, and with the results."""

import numpy as np
import pytest

import vestigia
from rigs import toy

LABELS = ["<b>x</b>", *range(1, 12)]


def stack(take):
    return np.array([toy.pixels(n, take) for n in range(len(LABELS))])


@pytest.fixture
def gallery(tmp_path):
    made = vestigia.Gallery(tmp_path / "g", "toy")
    assert list(made.enroll(stack(0), subject=LABELS).to_frame().subject) == list(map(str, LABELS))
    return made


def test_a_stack_of_images_takes_a_label_each(gallery):
    assert gallery.evaluate(stack(1), subject=np.array(LABELS)).found_by(1) == 1
    for labels, message in ((LABELS[1:], "12 inputs, but 11"), ([np.nan] * 12, "missing")):
        with pytest.raises(vestigia.VestigiaError, match=message):
            gallery.enroll(stack(1), subject=labels)


def test_results_become_data_frames(gallery):
    frame = gallery.search([*stack(1), np.zeros((9, 9))], top=2).to_frame()
    assert list(frame[frame["rank"] == 1].subject) == list(map(str, LABELS))
    assert frame.error.notna().sum() == 1
    run = gallery.evaluate(stack(1), subject=LABELS)
    assert (run.to_frame()["rank"] == 1).all()
    assert run.table.to_frame().score.tolist() == run.table.scores.tolist()


def test_results_draw_themselves_and_text_stays_text(gallery):
    gallery.calibrate(stack(1), subject=LABELS, fmr=0.05)
    probe = toy.pixels(0, 2)
    for result, pictures in (
        (gallery.search(probe, top=3), 4),
        (gallery.verify(LABELS[0], probe), 0),
        (gallery.compare(probe, toy.pixels(1)), 2),
        (gallery.evaluate(stack(2), subject=LABELS), 1),
        (vestigia.inspect(probe, kind="toy"), 1),
    ):
        html = result._repr_html_()
        assert (html.count("<img"), "<table>" in html, "<b>" in html) == (pictures, True, False)
    assert "&lt;b&gt;x" in gallery.search(probe)[0]._repr_html_()
