import numpy as np
import pytest

from rigs import toy
from vestigia import Gallery, VestigiaError
from vestigia.method import Scores
from vestigia.samples.inputs import collect

SUBJECTS = 20


def probes(takes=(1, 2, 3), noise=25):
    return [toy.sample(n, take, noise) for n in range(SUBJECTS) for take in takes]


@pytest.fixture
def gallery(tmp_path):
    made = Gallery(tmp_path / "g", "toy")
    made.enroll([toy.sample(n) for n in range(SUBJECTS)])
    return made


def test_verify_reproduces_the_calibrated_rates(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy", "plain")
    gallery.enroll([toy.sample(n) for n in range(SUBJECTS)])
    hard = probes(noise=110)
    made = gallery.calibrate(hard, fmr=0.02).calibration.main
    matches = np.array([[v.match for v in gallery.verify(f"s{n}", hard)] for n in range(SUBJECTS)])
    own = np.repeat(np.eye(SUBJECTS, dtype=bool), 3, axis=1)
    assert 0.018 < matches[~own].mean() <= 0.02
    assert 1 - matches[own].mean() == pytest.approx(made.fnmr)
    assert 0 < made.fnmr < made.cllr < 1


def test_the_worked_example_through_verify(tmp_path, monkeypatch):
    """Each score is given three times, to pass the rule of three."""
    wanted = [0.4, 0.6, 0.7, 0.8] * 3 + [0.1, 0.2, 0.3, 0.5] * 3
    samples = [toy.sample(int(n >= 12), take=n + 1) for n in range(24)]
    scores = {s.picture.pixels.tobytes(): w for s, w in zip(samples, wanted, strict=True)}
    monkeypatch.setattr(toy.Plain, "prepare", lambda _, s, o: scores[s.picture.pixels.tobytes()])
    monkeypatch.setattr(toy.Plain, "score", lambda _, probe, r: Scores(np.float32([probe])))
    gallery = Gallery(tmp_path / "g", "toy", "plain")
    gallery.enroll(toy.sample(0))
    assert gallery.evaluate(samples).eer == 0.25
    assert gallery.calibrate(samples, fmr=0.25).cllr is None
    matches = [result.match for result in gallery.verify("s0", samples)]
    assert (sum(matches[:12]), sum(matches[12:])) == (9, 3)


def test_a_refusal_is_false_in_an_if(gallery):
    gallery.calibrate(probes())
    assert gallery.verify("s1", toy.sample(1, 9))
    for refused in (toy.sample(2, 9), np.zeros((9, 9)), [], [toy.sample(1, 9), toy.sample(2, 9)]):
        assert not gallery.verify("s1", refused)


def test_too_few_impostor_scores_are_refused_with_the_number_needed(gallery):
    with pytest.raises(VestigiaError, match=r"needs 3,000 .* are 380; give about 158 .* 0\.0079"):
        gallery.calibrate(probes([1]), fmr=0.001)
    with pytest.raises(VestigiaError, match=r"are 380;.*repeat"):
        gallery.calibrate(probes([1]) * 10, fmr=0.001)
    with pytest.raises(VestigiaError, match="not calibrated"):
        gallery.verify("s1", toy.sample(1, 9))
    assert gallery.calibrate(probes([1]), fmr=0.0079).calibration.main.impostor_scores == 380


def test_new_subjects_change_no_decision(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(4)])  # Few enough that growth would refit
    gallery.calibrate(probes(), fmr=0.05)
    before = gallery.verify("s1", probes([7]))
    gallery.enroll([toy.sample(n) for n in range(4, 40)])
    gallery.remove("s30")  # The model was not fitted on it
    assert Gallery(gallery.path).verify("s1", probes([7])) == before


def test_more_samples_of_a_subject_do_not_raise_its_false_matches(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy", "plain")
    gallery.enroll([toy.sample(n) for n in range(SUBJECTS)])
    threshold = gallery.calibrate(probes(range(1, 9)), fmr=0.03).threshold
    gallery.enroll([toy.sample(n, take, noise=150) for n in range(5) for take in range(20, 25)])
    strangers = [toy.sample(n) for n in range(100, 300)]
    results = [result for n in range(5) for result in gallery.verify(f"s{n}", strangers)]
    assert np.mean([result.score >= threshold for result in results]) > 0.08
    assert np.mean([result.match for result in results]) < 0.04
    assert gallery.verify("s9", strangers[0])[0].threshold == threshold


def test_a_threshold_holds_for_strangers_though_the_model_knows_every_probe(tmp_path, monkeypatch):
    def fit(self, features, subjects):
        return {"known": np.array([each["vector"] for each in features])}

    def score(self, probe, references):
        scores = references.stack("vector") @ probe["vector"]
        is_known = (self.model["known"] @ probe["vector"]).max() > 0.6
        return Scores(scores - 0.1 * is_known)

    changes = {"fit_limit": 100, "fit": fit, "score": score}
    for name, value in changes.items():
        monkeypatch.setattr(toy.Plain, name, value)
    gallery = Gallery(tmp_path / "g", "toy", "plain")
    gallery.enroll([toy.sample(n) for n in range(SUBJECTS)])
    gallery.calibrate(probes(), fmr=0.05)
    assert 0.025 < gallery.evaluate([toy.sample(n) for n in range(100, 200)]).point.fmr < 0.1


def test_a_subject_that_outgrows_the_calibration_is_refused_until_the_next(gallery):
    gallery.calibrate(probes([1]))
    gallery.enroll([toy.sample(3, take) for take in (20, 21)])
    with pytest.raises(VestigiaError, match="calibrate again"):
        gallery.verify("s3", toy.sample(3, 9))
    (result,) = gallery.search(toy.sample(3, 9))
    assert result.candidates[0].passes is None
    threshold = gallery.calibrate(probes([1])).threshold
    assert gallery.verify("s3", toy.sample(3, 9))[0].threshold == threshold


def test_a_calibration_ends_with_its_model(gallery):
    gallery.calibrate(probes())
    gallery.remove(*(f"s{n}" for n in range(SUBJECTS)))
    gallery.enroll([toy.sample(n, take=5) for n in range(3)])
    with pytest.raises(VestigiaError, match=r"another model.*vestigia calibrate"):
        gallery.verify("s1", toy.sample(1, 9))
    assert gallery.search(toy.sample(1, 9))[0].candidates[0].passes is None


def test_a_model_that_changes_while_calibrating_gets_no_threshold(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(4)])

    def refit(stage, done, total):
        if done == total:
            Gallery(gallery.path).enroll([toy.sample(n) for n in range(4, 9)])

    with pytest.raises(VestigiaError, match="changed meanwhile"):
        gallery.calibrate(probes(), fmr=0.05, progress=refit)


def test_a_threshold_belongs_to_its_search_options(gallery, monkeypatch):
    used, prepare = set(), toy.Plain.prepare

    def watched(method, sample, options):
        used.add((method.upright, options.exhaustive))
        return prepare(method, sample, options)

    monkeypatch.setattr(toy.Plain, "prepare", watched)
    gallery.calibrate(probes(), upright=True)
    gallery.verify("s1", toy.sample(1, 9))
    assert used == {(True, True)}
    (same,), (other,) = (gallery.search(toy.sample(1, 9), upright=u) for u in (True, False))
    assert (same.candidates[0].passes, other.candidates[0].passes) == (True, None)
    assert "upright=true" in other.notes[0]
    assert gallery.evaluate(probes([9]), upright=True).threshold_source == "calibration"
    assert gallery.evaluate(probes([9])).threshold_source == "eer"


def test_a_threshold_holds_for_real_hands_enrolled_afterwards(data, tmp_path):
    references = collect(data / "veins/enroll.csv")
    later = {source.subject: source for source in collect(data / "veins/later-session.csv")}
    hands = sorted(later)
    first, second = hands[: len(hands) // 2], hands[len(hands) // 2 :]
    gallery = Gallery(tmp_path / "g", "vein")
    gallery.enroll([source for source in references if source.subject in first])
    gallery.calibrate([later[hand] for hand in first], fmr=0.01)
    gallery.enroll(references)
    gallery.remove(*first)
    assert (
        0.005
        <= gallery.evaluate([later[hand] for hand in second], exhaustive=True).point.fmr
        <= 0.02
    )
