"""A calibrated gallery decides only about probes like those that it was calibrated on."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from rigs import intruders
from vestigia import Gallery
from vestigia.evaluation.envelope import fit_envelope
from vestigia.method import Circumstances, Trait
from vestigia.samples.sample import Picture, Sample
from vestigia.synthetic.faces import VIEWS, face

PEOPLE = 12


@pytest.fixture(scope="module")
def faces(tmp_path_factory):
    gallery = Gallery(tmp_path_factory.mktemp("faces"), "fusion")
    gallery.enroll([face(0, n, 0) for n in range(PEOPLE)])
    made = gallery.calibrate([face(0, n, t) for n in range(PEOPLE) for t in (1, 2, 3)], fmr=0.05)
    return gallery, made


def test_each_set_of_views_has_its_own_threshold_which_holds_for_strangers(faces):
    gallery, made = faces
    thresholds = set()
    for views in (VIEWS, VIEWS[:1], VIEWS[1:]):
        (own,) = gallery.verify("person-01", face(0, 0, 9, views))
        assert own.match
        thresholds.add(own.threshold)
        run = gallery.evaluate([face(0, n, 0, views) for n in range(100, 130)])
        assert run.point.fmr < 0.1 and run.searches.undecided == 0
    assert thresholds == {each["threshold"] for each in made.to_json()["bases"].values()}
    assert len(thresholds) == 3


def test_a_plain_file_is_refused_until_its_view_is_named(faces, cli, tmp_path):
    gallery, file = faces[0], tmp_path / "probe.png"
    Image.fromarray(face(0, 0, 9, VIEWS[1:]).picture.pixels).save(file)
    run = cli("verify", gallery.path, "person-01", file)
    assert (run.status, run.out, "--view" in run.err) == (2, "", True)
    assert cli("verify", gallery.path, "person-01", file, "--view", "Thermal").status == 0
    for named, passes in (([], None), (["--view", "thermal"], True)):
        (line,) = cli("search", gallery.path, file, *named, "--json").lines
        assert line["candidates"][0].get("passes") is passes


def test_a_picture_unlike_the_calibrations_is_ranked_but_not_decided_on(faces):
    gallery, random = faces[0], np.random.default_rng(0)
    cloud = Sample((Picture(intruders.noise(random, 5), view=VIEWS[0]),), "cloud", "nobody")
    (verdict,), (result,) = gallery.verify("person-01", cloud), gallery.search(cloud)
    assert (verdict.match, verdict.score, verdict.likelihood_ratio) == (False, None, None)
    assert "unlike" in verdict.error and "unlike" in result.notes[-1]
    assert {each.passes for each in result.candidates} == {None}
    run = gallery.evaluate([replace(cloud, subject="person-01"), face(0, 1, 9)])
    assert (run.searches.undecided, run.point.frr, run.point.fnir) == (1, 0.5, 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_an_envelope_holds_newcomers_and_no_outlier(seed):
    random = np.random.default_rng(seed)
    usual = random.normal(size=(8, 8))

    def probe(value=0, picture=usual):
        traits = {"size": Trait(value + random.normal(), 0.1)}
        return Circumstances(traits, {"shape": picture + random.normal(0, 0.5, (8, 8))})

    envelope = fit_envelope([(str(n % 20), probe()) for n in range(60)])
    assert sum(bool(envelope.unusual(probe())) for _ in range(300)) <= 3
    assert envelope.unusual(probe(value=9)) == ["size"]
    assert envelope.unusual(probe(picture=usual.T)) == ["shape"]


def test_the_same_pictures_calibrate_with_their_view_named_and_without(tmp_path):
    gallery, probes = Gallery(tmp_path, "fusion", "cca"), [face(0, n, 1) for n in range(6)]
    gallery.enroll([face(0, n, 0) for n in range(6)])
    plain = [replace(each, pictures=(Picture(each.pictures[0].pixels),)) for each in probes]
    assert len(gallery.calibrate([*probes, *plain], fmr=0.1).calibration.by_basis) == 4
