import numpy as np
import pytest

from rigs import toy
from vestigia import Gallery
from vestigia.casework.history import History
from vestigia.samples.sample import Picture, Sample
from vestigia.synthetic.marks import PPI, draw_reference


@pytest.fixture
def gallery(tmp_path):
    opened = Gallery(tmp_path / "g", "toy")
    opened.enroll([toy.sample(n) for n in range(4)])
    return opened


@pytest.fixture
def searched(gallery, tmp_path):
    """Records a search for subject number `subject`, and gives its ID."""

    def search(subject=1, case="", take=1, name="mark.png", within=gallery):
        (result,) = within.search(toy.save(tmp_path / "probes" / name, subject, take))
        return History(within).add_searches([result], case=case)[0].search

    return search


@pytest.fixture
def soles(tmp_path):
    """A shoe gallery, and a search of its first sole's own print: 2% too small, with a margin."""
    opened = Gallery(tmp_path / "soles", "shoeprint")
    drawn = [draw_reference(seed) for seed in range(2)]
    opened.enroll(
        [Sample((Picture(p, PPI),), f"{n}.png", f"sole-{n}") for n, p in enumerate(drawn)]
    )
    probe = np.pad(drawn[0], 40, "edge")
    opened.search(probe, ppi=1.02 * PPI, upright=True, mirror=False, case="27/1")
    return opened, opened.history()[-1].search
