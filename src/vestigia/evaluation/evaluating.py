"""A gallery's error rates on labelled probes, with its own calibration's decisions."""

from dataclasses import replace

import numpy as np

from vestigia.errors import first_few
from vestigia.evaluation.calibration import Calibration, SearchRule
from vestigia.evaluation.summary import Evaluation, Limits, evaluate_scores
from vestigia.evaluation.trials import Probes, Trials, run_trials
from vestigia.gallery.results import Progress
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import SearchOptions


def evaluate(
    snapshot: Snapshot, probes: Probes, options: SearchOptions, progress: Progress
) -> Evaluation:
    searcher, calibration = snapshot.searcher, Calibration.of(snapshot)
    applies = calibration and calibration.covers(searcher.method.search_options(options))
    options = replace(options, deciding=bool(applies))
    trials = run_trials(searcher, snapshot.source, probes, options, progress)
    trials.not_enrolled = sorted(set(snapshot.state.not_enrolled) - set(searcher.subjects))
    if trials.not_close:
        trials.notices.append(
            f"{trials.not_close:,} pairs were not compared closely, and their values only keep "
            "an order, below the real scores; 'evaluate --exhaustive' uses no shortlist"
        )
    limits = None
    if calibration and applies:
        limits = _limits(trials, calibration.for_search(searcher.sample_counts))
    elif calibration:
        trials.notices.append(calibration.other_options_note)
    return summarised(trials, snapshot.state.choice.name, limits)


def summarised(trials: Trials, name: str, limits: Limits | None = None) -> Evaluation:
    run = evaluate_scores(trials.table(), name, limits)
    return replace(
        run,
        notices=[*trials.notices, *run.notices],
        sources=[trial.source for trial in trials.counted],
        closest=[trial.closest for trial in trials.counted],
        failures=trials.failures,
        unlabelled=trials.unlabelled,
        already_enrolled=trials.already_enrolled,
    )


def _limits(trials: Trials, search: SearchRule) -> Limits:
    """The thresholds that `verify` and `search` would hold each pair to."""
    made, subjects, refused = search.calibration, trials.subjects, []
    growths = [made.growth(subject, search.samples[subject]) for subject in subjects]
    limits = np.full((2, len(trials.counted), len(subjects) + len(trials.not_enrolled)), np.nan)
    by_basis = {
        basis: np.array(
            [
                [made.threshold_for(basis, growth) for growth in growths],
                [search.threshold_for(basis, subject) for subject in subjects],
            ],
            float,
        )
        for basis in made.by_basis
    }
    for row, trial in enumerate(trials.counted):
        if not made.objection(trial.circumstances):
            for basis, thresholds in by_basis.items():
                columns = np.flatnonzero(trial.bases == basis)
                limits[:, row, columns] = thresholds[:, columns]
        if trial.pixels and np.isnan(limits[0, row]).all():
            refused.append(trial.source.id)
    if refused:
        trials.notices.append(
            f"{len(refused):,} probes are unlike those that the gallery was calibrated on, so they "
            f"are ranked but nothing is decided about them: {first_few(refused, 3)}"
        )
    return Limits(made.threshold, search.threshold, *limits.reshape(2, -1))
