"""Verifying a claim with a gallery's calibration."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from vestigia.errors import VestigiaError
from vestigia.evaluation.calibration import OUTGROWN, Calibration
from vestigia.gallery.results import Progress
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import SearchOptions
from vestigia.samples.source import SampleSource
from vestigia.tabular import Row, Tabular


@dataclass(frozen=True)
class Verification(Tabular):
    """One probe against a claimed subject.

    A probe that failed, or that the calibration does not cover, has an `error` and is no match.
    """

    probe: str
    subject: str
    score: float | None
    threshold: float
    match: bool
    fmr: float
    likelihood_ratio: float | None = None
    notes: tuple[str, ...] = ()
    error: str | None = None

    def __bool__(self) -> bool:
        return self.match

    def records(self) -> list[Row]:
        return [asdict(self) | {"notes": " ".join(self.notes)}]

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


class Verifications(list[Verification], Tabular):
    """One for each probe. True only if all match, so that `if gallery.verify(...)` is safe."""

    def records(self) -> list[Row]:
        return [row for each in self for row in each.records()]

    @property
    def match(self) -> bool:
        return len(self) > 0 and all(self)

    def __bool__(self) -> bool:
        return self.match


def verify(
    snapshot: Snapshot, subject: str, sources: Sequence[SampleSource], progress: Progress
) -> Iterator[Verification]:
    calibration = Calibration.of(snapshot)
    if calibration is None:
        stale = snapshot.state.calibration
        problem = "was calibrated for another model" if stale else "is not calibrated"
        raise VestigiaError(
            f"{snapshot.folder} {problem}, so a score decides nothing; run 'vestigia calibrate "
            f"{snapshot.folder} PROBES --fmr RATE' with labelled probes that are not enrolled"
        )
    searcher = snapshot.of_subject(subject).searcher
    growth, fmr = calibration.growth(subject, len(searcher.entries)), calibration.fmr
    if (usual := calibration.main.counted(growth)) is None:
        raise VestigiaError(f"subject {subject!r} {OUTGROWN}")
    options = SearchOptions(calibration.options, exhaustive=True, deciding=True)
    for scored in searcher.score_all(sources, options, progress):
        probe, scores, (basis,) = scored.source.id, scored.scores, searcher.bases_by_subject(scored)
        threshold = calibration.threshold_for(basis, growth)
        objection = calibration.objection(scored.circumstances)
        if basis not in calibration.by_basis:
            objection = calibration.uncalibrated(basis)
        if scores is None or objection or threshold is None:
            error = scored.error or f"no decision: {objection or f'the subject {OUTGROWN}'}"
            yield Verification(probe, subject, None, usual, False, fmr, error=error)
            continue
        score, notes = float(scores.values.max()), calibration.notes(scored.circumstances)
        ratio, match = calibration.likelihood_ratio(basis, growth, score), score >= threshold
        yield Verification(
            probe, subject, score, threshold, match, fmr, ratio, scores.notes + notes
        )
