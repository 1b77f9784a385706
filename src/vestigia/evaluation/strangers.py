"""Impostor scores as a stranger would get them.

A model learns to hold apart the subjects that it is fitted on, so their probes make poor impostors.
A real impostor is someone the model never saw, and can pass many times as often.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from vestigia.evaluation.likelihood import FOLDS
from vestigia.evaluation.trials import Trials
from vestigia.gallery.results import Entry, Progress, no_progress
from vestigia.gallery.search.entries import Entries
from vestigia.gallery.search.searcher import Searcher
from vestigia.method import SearchOptions
from vestigia.numerics.threads import parallel_map, single_threaded_blas
from vestigia.samples.source import SampleSource
from vestigia.templates import Arrays, References

STAGE = "Scoring as strangers"


def as_strangers(
    trials: Trials,
    searcher: Searcher,
    fitted: Sequence[Entry],
    original: Callable[[Entry], SampleSource],
    options: SearchOptions,
    progress: Progress,
) -> Trials:
    """Scores between two `fitted` subjects, made again by a model fitted without the probe's."""
    method, seen = type(searcher.method), sorted({entry.subject for entry in fitted})
    fold_of: dict[str | None, int] = {subject: n % FOLDS for n, subject in enumerate(seen)}
    waiting = [t for t in trials.counted if t.pixels and t.source.subject in fold_of]
    if not method.fit_limit or len(seen) < 2 or not waiting:
        return trials
    blank = method.made(None, searcher.method.options)
    entries = [entry for entry in searcher.entries if entry.subject in fold_of]

    def describe(entry: Entry) -> Arrays:
        return blank.describe(searcher.kind.load(original(entry)))

    progress(STAGE, 0, len(waiting))
    features = dict(zip((e.id for e in entries), parallel_map(describe, entries), strict=True))
    options = replace(options, deciding=False)
    columns, redone = np.flatnonzero([s in fold_of for s in searcher.subjects]), {}
    for fold in sorted({fold_of[trial.source.subject] for trial in waiting}):
        kept = [entry for entry in fitted if fold_of[entry.subject] != fold]
        with single_threaded_blas():
            arrays = blank.fit([features[e.id] for e in kept], [e.subject for e in kept])
        model = method.made(arrays, blank.options)
        block = model.pack(list(parallel_map(model.encode, features.values())))
        unaware = Searcher(searcher.kind, model, Entries(entries), References([block]))
        held_out = [trial for trial in waiting if fold_of[trial.source.subject] == fold]
        results = unaware.score_all([trial.source for trial in held_out], options, no_progress)
        for trial, scored in zip(held_out, results, strict=True):
            scores = trial.scores.copy()
            if scored.scores is not None:
                others = [subject != trial.source.subject for subject in seen]
                scores[columns[others]] = unaware.by_subject(scored.scores.values)[others]
            redone[trial] = replace(trial, scores=scores)
            progress(STAGE, len(redone), len(waiting))
    return replace(trials, counted=[redone.get(trial, trial) for trial in trials.counted])
