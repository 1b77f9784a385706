import numpy as np

from vestigia import Gallery
from vestigia.fusion import tuning
from vestigia.fusion.solver import DEFAULT_C, Settings
from vestigia.synthetic.faces import face


def test_cross_validation_leaves_a_c_that_fails_unless_nothing_can_tell():
    random, subjects = np.random.default_rng(0), np.arange(80) % 20
    own = random.normal(size=(20, 4))[subjects]
    views = [own @ random.normal(size=(4, 30)) + random.normal(size=(80, 30)) for _ in range(2)]
    poor = Settings(cauchy=True, c=1e4, n_components=4)
    assert tuning.cross_validated_c(views, subjects, poor) in tuning.CANDIDATES
    assert tuning.cross_validated_c(views, range(80), poor) == poor.c


def test_a_gallery_cross_validates_c_unless_it_is_given(tmp_path, monkeypatch):
    monkeypatch.setattr("vestigia.fusion.published.cross_validated_c", lambda *_: 7 * DEFAULT_C)
    samples = [face(0, n, take, ("visible",)) for n in range(8) for take in range(5)]
    for options, c in (({}, 7 * DEFAULT_C), ({"c": "0.5"}, 0.5)):
        gallery = Gallery(tmp_path / str(c), "fusion", "caucca", options=options)
        gallery.enroll(samples)
        assert gallery.searcher().method.model["single.c"] == c
