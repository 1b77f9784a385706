import numpy as np
import pytest

import vestigia
from rigs import toy
from vestigia import Gallery, VestigiaError, registry
from vestigia.method import Scores
from vestigia.options import Option
from vestigia.vein.ridge import Ridge

SAMPLES = [toy.sample(n) for n in range(4)]


class Tuned(toy.Centred):
    gain = Option(1.0, "Scales each template", above=0)
    offset = Option(0, "Added to each score", per_search=True)
    rule = Option("cosine", "How vectors are compared", words=("cosine", "dot"))

    def encode(self, features):
        return {"vector": self.gain * super().encode(features)["vector"]}

    def score(self, probe, references):
        return Scores(super().score(probe, references).values + self.offset)


@pytest.fixture(autouse=True)
def no_classes_left_behind(monkeypatch):
    monkeypatch.setattr(registry, "_given", {})


def best(gallery, **options):
    return gallery.search(SAMPLES[1], **options)[0].candidates[0].score


@pytest.fixture
def gallery(tmp_path):
    made = Gallery(tmp_path / "g", "toy", Tuned, options={"gain": "2", "offset": 10})
    made.enroll(SAMPLES)
    return made


def test_options_are_kept_typed_and_a_search_may_set_its_own(gallery):
    again = Gallery(gallery.path)
    assert again.facts().options == {"gain": 2.0, "offset": 10}
    assert best(again) == pytest.approx(14) and best(again, offset=0) == pytest.approx(4)
    conditions = again.search(SAMPLES[1], upright=True, mirror=False)[0].conditions
    assert conditions.upright and conditions.options == {"gain": 2, "offset": 10, "rule": "cosine"}
    with pytest.raises(VestigiaError, match="one search cannot set it"):
        best(again, gain=1)
    with pytest.raises(VestigiaError, match=r"no option 'uprite'; it has gain \(a number above 0"):
        best(again, uprite=True)


@pytest.mark.parametrize(
    "options", [{"gain": 0}, {"gain": "nan"}, {"gain": True}, {"offset": 1.5}, {"rule": "x"}]
)
def test_a_wrong_value_is_refused_before_any_folder_is_made(tmp_path, options):
    with pytest.raises(VestigiaError, match=f"the option {next(iter(options))} is "):
        Gallery(tmp_path / "g", "toy", Tuned, options=options).enroll(SAMPLES)
    assert not (tmp_path / "g").exists()


def test_only_a_rebuild_changes_an_option_and_the_threshold_then_lapses(gallery, cli):
    gallery.calibrate([toy.sample(n % 4, 1 + n) for n in range(12)], fmr=0.2)
    with pytest.raises(VestigiaError, match=r"has gain=2\.0; 'vestigia rebuild .* gain=3\.0'"):
        Gallery(gallery.path, options={"gain": 3}).enroll(toy.sample(9))
    assert "calibrate again" in cli("rebuild", gallery.path, "--option", "gain=3").err
    assert best(Gallery(gallery.path)) == pytest.approx(19)
    assert "NAME=VALUE" in cli("rebuild", gallery.path, "--option", "gain").err
    gallery.rebuild("plain")
    assert gallery.facts().options == {}


def test_an_export_carries_the_options(tmp_path):
    Gallery(tmp_path / "a", "toy", options={"upright": True}).enroll(SAMPLES)
    Gallery(tmp_path / "a").export(tmp_path / "a.zip")
    Gallery(tmp_path / "b").enroll(tmp_path / "a.zip")
    assert Gallery(tmp_path / "b").search(SAMPLES[0])[0].conditions.upright


def test_another_process_must_be_handed_the_class(gallery):
    registry._given.clear()
    with pytest.raises(VestigiaError, match=r"Gallery\(method=\)"):
        best(Gallery(gallery.path))
    assert best(Gallery(gallery.path, method=Tuned)) == pytest.approx(14)


def test_a_class_takes_the_kind_of_the_method_that_it_extends():
    class Mine(Ridge):
        pass

    assert (registry.choose(None, Mine).kind.name, registry.choose(None, Ridge).name) == (
        "vein",
        "ridge",
    )


def test_compare_takes_a_class_and_its_options():
    pixels = toy.pixels(0)
    found = vestigia.compare(
        pixels, np.array(pixels), kind="toy", method=Tuned, options={"gain": 3}
    )
    assert found.score == pytest.approx(9)
