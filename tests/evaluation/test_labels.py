import pytest

from rigs import toy
from vestigia import Gallery, VestigiaError
from vestigia.evaluation.labels import check_labels


@pytest.mark.parametrize(
    ("label", "subject", "cause"),
    [
        ("63", "00063", "leading zeros"),
        ("63.0", "63", "leading zeros"),
        ("00063", "63", "leading zeros"),
        ("smith", "Smith", "capitals"),
        ("left", "A/left", "whole path"),
        ("day 2/Smith", "Smith", "whole path"),
    ],
)
def test_a_label_that_plainly_means_an_enrolled_subject_is_refused(label, subject, cause):
    with pytest.raises(VestigiaError, match=f"'{label}'.*'{subject}' is.*{cause}"):
        check_labels({label, "other"}, [subject, "other"])


def test_strangers_pass_even_beside_a_near_namesake_that_is_probed_too():
    check_labels({"007", "7", "630", "B/left"}, ["007", "63", "A/left"])


def test_nothing_is_measured_or_stored_from_labels_that_lost_their_zeros(tmp_path, cli):
    gallery, rows = Gallery(tmp_path / "gallery", "toy"), ["path,subject"]
    for number in range(8):
        gallery.enroll(toy.pixels(number), subject=f"{number:05}")
        rows.append(f"{toy.save(tmp_path / f'p{number}.png', number, take=1).name},{number}")
    (tmp_path / "probes.csv").write_text("\n".join(rows))
    for command in (["evaluate"], ["calibrate", "--fmr", 0.2]):
        run = cli(*command, gallery.path, tmp_path / "probes.csv")
        assert (run.status, "leading zeros" in run.err) == (2, True)
    assert "calibrate" not in [event.action for event in gallery.history()]
