"""The interface that every method implements, and what a kind declares."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from vestigia.options import Options, checked, declared_by
from vestigia.samples.sample import Sample
from vestigia.samples.source import SampleSource
from vestigia.tabular import Row, Tabular
from vestigia.templates import Arrays, Block, References

# How far a search can be trusted: advice on where to look first, and no part of a conclusion.
Lead = Literal["strong", "weak", "none"]

# A model has an array of this name if it was fitted on simulated samples, for use with no gallery.
SIMULATED = "simulated"
# What a score rests on where there is only one way to compare; and how a basis speaks of a picture
# whose view was not given. See `Circumstances`.
ONLY_BASIS, NO_VIEW = "", "an image with no named view"


@dataclass(frozen=True)
class SearchOptions:
    # Those of the method's own options that this search sets, such as `upright`.
    chosen: Options = field(default_factory=dict)
    # No shortlist: each score then depends on its own pair and the model, and on nothing else.
    exhaustive: bool = False
    # A method with a shortlist compares at least this many of the best references closely.
    wanted: int = 1
    # A threshold will be made or applied, so each probe's `Circumstances` are needed.
    deciding: bool = False

    def __hash__(self) -> int:
        return hash((frozenset(self.chosen.items()), self.exhaustive, self.wanted, self.deciding))


@dataclass(frozen=True)
class Pose:
    """Mirror the probe left to right if `mirrored`, then turn it anticlockwise by `angle_deg`."""

    mirrored: bool
    angle_deg: float
    matrix: tuple[tuple[float, ...], ...]  # 2 × 3: probe pixel (x, y, 1) to reference pixel

    @classmethod
    def from_matrix(cls, matrix: np.ndarray) -> "Pose":
        (a, b, _), (c, d, _) = rows = matrix[:2].tolist()
        angle_deg = round(math.degrees(math.atan2(b, d)), 1) + 0.0
        return cls(a * d < b * c, angle_deg, tuple(map(tuple, rows)))

    def inverse(self) -> "Pose":
        """From the reference to the probe."""
        return self.from_matrix(np.linalg.inv(np.vstack([self.matrix, (0, 0, 1)])))


@dataclass(frozen=True)
class Findings:
    """What scoring showed about the probe's own picture."""

    notes: tuple[str, ...] = ()
    scale: tuple[float, str] | None = None  # The ppi that overruled the picture's, and its source
    steps: Mapping[str, Any] = field(default_factory=dict)  # Of a recipe that reads it as scored


@dataclass(frozen=True, eq=False)
class Scores:
    """One probe against every reference. Higher is closer, and every value is finite."""

    values: np.ndarray
    matrices: np.ndarray | None = None  # (references, 2, 3) as in `Pose`; NaN where there is none
    parts: Arrays = field(default_factory=dict)  # Named figures behind each value; NaN if unused
    notes: tuple[str, ...] = ()  # What a user must know to read the result
    # Whether each reference was compared closely; None if all were. The value of one that was not
    # is no score: it only keeps that reference's place in the order, below the others.
    close: np.ndarray | None = None
    # If each picture of the probe was matched by itself, its own scores. `matrices` is the first's.
    each: tuple["Scores", ...] = ()
    detail: float = math.inf  # How much the probe shows, in the method's own unit, for its `lead`
    findings: tuple[Findings, ...] = ()  # If there are any, one for each picture

    def is_close(self, row: int) -> bool:
        return self.close is None or bool(self.close[row])


@dataclass(frozen=True, eq=False)
class Region:
    """Where one trace lies in a picture that may show several."""

    outline: np.ndarray  # Its corners (x, y)
    parts: tuple["Region", ...] = ()  # If it may itself be two


class Trait(NamedTuple):
    """A figure that describes a probe, such as its contrast, and never says whose it is."""

    value: float
    slack: float  # Probes that differ by this little are alike, however even a calibration's were


@dataclass(frozen=True, eq=False)
class Circumstances:
    """What a threshold depends on, apart from the score. Names are shown to users.

    A calibration keeps the range of each trait, and of each map's correlation with its mean, and
    decides nothing about a probe outside them.
    """

    traits: Mapping[str, Trait] = field(default_factory=dict)
    maps: Arrays = field(default_factory=dict)  # Coarse pictures, each always of one shape
    # For each reference, what its score rests on, such as a set of views. Each basis has its own
    # threshold. None if every score has the same one; an item is None where there is no score.
    bases: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Inspection(Tabular):
    stages: Arrays  # Name to 8-bit grey or RGB picture, in order
    facts: Mapping[str, Any] = field(default_factory=dict)  # Plain JSON values

    def records(self) -> list[Row]:
        return [self.facts]


class Method(ABC):
    """One way to match a kind: sample → features → template → scores.

    An instance is its model and options and nothing else, and is called from several threads at
    once. Each `Option` among its attributes can be set by users.
    It raises `InputError` for a sample that it cannot use.
    """

    # Raise it whenever stored templates or models would change meaning.
    version: ClassVar[int] = 1
    # The most samples that the model is fitted on; 0 if there is nothing to learn.
    fit_limit: ClassVar[int] = 0
    # Below that limit, a gallery refits once it has grown by this factor.
    refit_growth: ClassVar[float] = 1.25
    # False only if no sample's own data can be had from the model. Otherwise, removing a sample
    # that it was fitted on fits it again.
    model_holds_samples: ClassVar[bool] = True
    # The score of a pair in which the method finds nothing in common, if it has such a score.
    no_evidence_score: ClassVar[float | None] = None
    # Whether each picture of `evidence` covers just what the reference's does, at any resolution.
    evidence_on_reference: ClassVar[bool] = False
    # Whether a probe may come with only some of its named views. `calibrate` then tries each set.
    fuses_views: ClassVar[bool] = False

    def __init__(self, model: Arrays | None = None) -> None:
        self.model: Arrays = model or {}

    @classmethod
    def made(cls, model: Arrays | None, options: Options) -> Self:
        """An instance whose options are set before its `__init__` runs."""
        method = cls.__new__(cls)
        vars(method).update(checked(cls, options))
        cls.__init__(method, model)
        return method

    @property
    def options(self) -> dict[str, Any]:
        """The value of each of its options."""
        return {name: getattr(self, name) for name in declared_by(type(self))}

    def for_search(self, options: SearchOptions) -> Self:
        """With the options that one search sets."""
        if not options.chosen:
            return self
        method = copy.copy(self)
        vars(method).update(checked(type(self), options.chosen, for_search=True))
        return method

    def search_options(self, options: SearchOptions) -> dict[str, Any]:
        """The value in one search of each option that a search can set."""
        declared, values = declared_by(type(self)), self.for_search(options).options
        return {name: value for name, value in values.items() if declared[name].per_search}

    @classmethod
    def networks(cls) -> tuple[str, ...]:
        """The digest of each network that it runs. Called often, so it must not read them.

        They are part of a model's identity: a gallery made with others asks to be rebuilt.
        """
        return ()

    @abstractmethod
    def describe(self, sample: Sample) -> Arrays:
        """The features of a sample: the part of extraction that needs no model."""

    def remarks(self, sample: Sample, extracted: Arrays) -> tuple[str, ...]:
        """What someone who enrols a sample must know, given its features or its template."""
        return ()

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        """A new model. It must work for a single sample, and be the same for the same input."""
        return {}

    def encode(self, features: Arrays) -> Arrays:
        """The template for some features, under this model."""
        return features

    def extract(self, sample: Sample) -> Arrays:
        return self.encode(self.describe(sample))

    def index(self, templates: Sequence[Arrays]) -> Arrays:
        """Arrays to store beside a block of templates, found again as `Block.index`."""
        return {}

    def index_of_rows(self, block: Block, rows: np.ndarray) -> Arrays:
        """`index` of just these rising rows, for a filtered search. Override it to be quicker."""
        return self.index([block[row] for row in rows.tolist()])

    def prepare(self, sample: Sample, options: SearchOptions) -> Any:
        """What `score` needs of a probe."""
        return self.extract(sample)

    @abstractmethod
    def score(self, probe: Any, references: References) -> Scores:
        """A prepared probe against every reference."""

    @abstractmethod
    def inspect(self, sample: Sample) -> Inspection:
        """Each stage of extraction as a picture."""

    def lead(self, scores: Scores, best: Sequence[float]) -> Lead | None:
        """From the scores of the two best patterns, or of the only one. None if it cannot say."""
        return None

    def circumstances(self, sample: Sample, references: References) -> Circumstances:
        """Of a probe that has been scored. Only a calibrated gallery asks."""
        return Circumstances()

    def same_pattern(self, scores: Scores) -> np.ndarray:
        """From a search for a reference itself: which of the others show the same pattern.

        If a method overrides this, enrolling says when a sample's pattern is there already.
        """
        return np.zeros(len(scores.values), bool)

    def resemblances(self, templates: Sequence[Arrays], references: References) -> np.ndarray:
        """(templates, references): a rough likeness, far cheaper than extracting a sample.

        A large enrolment searches only for those of its samples that most resemble another.
        """
        return np.zeros((len(templates), len(references)), np.float32)

    def refine(self, probe: Sample, reference: Sample, pose: Pose) -> Pose:
        """A search's pose made more exact from the pictures themselves, for showing the pair."""
        return pose

    def measure(self, probe: Sample, reference: Sample, pose: Pose | None) -> Mapping[str, float]:
        """Figures that `compare` adds: those too slow for a search, or that need the originals."""
        return {}

    def interpret(self, figures: Mapping[str, float]) -> Sequence[str]:
        """What `measure` gave, in sentences for an examiner."""
        return ()

    def evidence(self, probe: Sample, reference: Sample, pose: Pose | None) -> Arrays:
        """Captioned pictures of one pair, shown beside the overlay that a pose gives."""
        return {}

    def pack(self, templates: Sequence[Arrays]) -> Block:
        return Block.pack(templates, self.index(templates))


@dataclass(frozen=True)
class DrawnSet:
    """Simulated samples, each with its subject."""

    references: Sequence[Sample]
    probes: Sequence[Sample]


@dataclass(frozen=True)
class Kind:
    """Code is named as `module:attribute`, so that only what is used gets imported."""

    name: str
    methods: Mapping[str, str]  # The default first
    draw: str = ""  # A function from a seed to a `DrawnSet`
    # A resolution tag is believed only if it puts an image's longer side in this range.
    plausible_mm: tuple[float, float] = (0, math.inf)
    # Printed with every result.
    caution: str = ""
    # Then the command keeps a probe's picture only for a search that belongs to a case.
    shows_a_person: bool = False
    # A `Develop`, if the kind does more to a decoded picture than apply its recipe.
    develop: str | None = None
    # A function from a picture to a `Region` for each trace, if one picture can show several.
    separate: str | None = None
    # As `draw`, for the samples that a model is fitted on with no gallery, if they differ.
    draw_for_model: str = ""

    def load(self, source: SampleSource) -> Sample:
        """The sample as this kind's methods see it."""
        return source.load(self.plausible_mm, resolve_name(self.develop) if self.develop else None)
