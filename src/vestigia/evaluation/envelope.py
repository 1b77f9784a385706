"""What a calibration's probes were like, so that nothing is decided about a probe unlike them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.method import Circumstances, Trait
from vestigia.numerics.covariance import unit_length

# A range reaches this many standard deviations either way, and more if the subjects are few.
REACH_SD, FEW_SUBJECTS = 3.3, 3
# A mean map of fewer subjects says little about other people, and too much about those.
FEWEST_FOR_A_MAP = 5
MAP_SLACK = 0.08
STORED_DECIMALS = 4


def _pattern(picture: np.ndarray) -> np.ndarray:
    return unit_length((picture - picture.mean()).ravel().astype(np.float64))


def _likeness(pattern: np.ndarray, mean: np.ndarray) -> float:
    """Their correlation, on Fisher's scale, where it is spread evenly."""
    return float(np.arctanh(np.clip(pattern @ unit_length(mean), -0.999, 0.999)))


@dataclass(frozen=True)
class Envelope:
    ranges: Mapping[str, Sequence[float]]  # The lowest and highest of each trait
    means: Mapping[str, Sequence[float]]  # The mean of each map. Its range has no upper end.

    def unusual(self, probe: Circumstances) -> list[str]:
        """The names of the traits and maps in which a probe is unlike the calibration's."""
        names = [
            name
            for name, (value, _) in probe.traits.items()
            if name in self.ranges and not self.ranges[name][0] <= value <= self.ranges[name][1]
        ]
        return names + [
            name
            for name, picture in probe.maps.items()
            if name in self.means
            and _likeness(_pattern(picture), np.array(self.means[name])) < self.ranges[name][0]
        ]


def fit_envelope(probes: Sequence[tuple[str, Circumstances]]) -> Envelope:
    """From each probe's subject and circumstances."""
    traits: dict[str, list[tuple[str, Trait]]] = defaultdict(list)
    patterns: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for subject, probe in probes:
        for name, trait in probe.traits.items():
            traits[name].append((subject, trait))
        for name, picture in probe.maps.items():
            patterns[name][subject].append(_pattern(picture))
    means = {}
    for name, by_subject in patterns.items():
        if len(by_subject) >= FEWEST_FOR_A_MAP:
            own = {subject: np.mean(each, axis=0) for subject, each in by_subject.items()}
            total = np.sum(list(own.values()), axis=0)
            means[name] = unit_length(total).round(STORED_DECIMALS).tolist()
            # Each against the other subjects' mean, as a newcomer will be.
            traits[name] = [
                (subject, Trait(_likeness(pattern, total - own[subject]), MAP_SLACK))
                for subject, each in by_subject.items()
                for pattern in each
            ]
    return Envelope({name: _range(seen) for name, seen in traits.items()}, means)


def _range(seen: Sequence[tuple[str, Trait]]) -> list[float]:
    values, slacks = np.array([trait for _, trait in seen], float).T
    few = 1 + FEW_SUBJECTS / len({subject for subject, _ in seen})
    reach, slack = REACH_SD * few * values.std(), slacks.max() * few
    low, high = values.mean() - reach, values.mean() + reach
    return [float(min(low, values.min() - slack)), float(max(high, values.max() + slack))]
