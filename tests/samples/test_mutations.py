"""A few mutations of each sort; benchmarks/gallery/fuzz.py tries many."""

import pytest

from rigs.mutations import Targets


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("name", Targets.NAMES)
def test_a_mutated_file_is_used_or_refused_in_words(tmp_path, name):
    targets = Targets(tmp_path)
    assert {targets.attempt(name, seed) for seed in range(40)} == {True, False}
