import numpy as np
import pytest

from rigs import toy
from vestigia import check_method
from vestigia.contract import ContractError
from vestigia.method import Scores


class Distance(toy.Plain):
    def score(self, probe, references):
        return Scores(-super().score(probe, references).values)


class Normalised(toy.Plain):
    def score(self, probe, references):
        values = super().score(probe, references).values
        return Scores(values - values.mean())


class Random(toy.Plain):
    def describe(self, sample):
        return {"vector": super().describe(sample)["vector"] + np.random.default_rng().random()}


class Scribbling(toy.Plain):
    def describe(self, sample):
        sample.picture.pixels[0, 0] += 1
        return super().describe(sample)


class Wordy(toy.Plain):
    def encode(self, features):
        return features | {"name": "text"}


class Undeclared(toy.Centred):
    fit_limit = 0


class Fractional(toy.Plain):
    def inspect(self, sample):
        (inspection := super().inspect(sample)).stages["Original"] = np.zeros((4, 4))
        return inspection


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        (Distance, "higher must be closer"),
        (Normalised, "depends on the other references"),
        (Random, "other features for the same sample"),
        (Scribbling, "changes the sample's pixels"),
        (Wordy, "'name' is not a NumPy array"),
        (Undeclared, "`fit_limit` is 0"),
        (Fractional, "not an 8-bit"),
    ],
)
def test_a_broken_promise_is_named(method, fault):
    with pytest.raises(ContractError, match=fault):
        check_method(method, "toy")


@pytest.mark.parametrize(
    ("kind", "method"),
    [("toy", "centred"), ("vein", "ridge"), ("fusion", "fisher"), ("fusion", "caucca")],
)
def test_our_own_methods_keep_it(kind, method):
    check_method(method, kind)
