"""Error rates on subjects that the model never saw, from one labelled set of samples."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vestigia.errors import InputError, VestigiaError
from vestigia.evaluation.evaluating import summarised
from vestigia.evaluation.metrics import eer_threshold
from vestigia.evaluation.summary import INCOMPLETE, Evaluation, evaluate_scores
from vestigia.evaluation.table import ScoreTable
from vestigia.evaluation.trials import HOW_TO_LABEL, Probes, run_trials
from vestigia.gallery.identity import identify
from vestigia.gallery.results import Failure, Progress, no_progress
from vestigia.gallery.search.entries import Entries
from vestigia.gallery.search.searcher import Searcher
from vestigia.method import SearchOptions
from vestigia.numerics.threads import parallel_map, single_threaded_blas
from vestigia.options import Options
from vestigia.registry import Choice, MethodName, choose
from vestigia.samples.inputs import Inputs, Labels, collect, labelled
from vestigia.samples.source import SampleSource
from vestigia.templates import Arrays, References

# The same subjects always fall into the same folds.
SEED = 0

Described = list[tuple[SampleSource, Arrays]]


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`pooled` holds every fold's scores. Each fold's `point` is at the others' EER threshold."""

    pooled: Evaluation
    folds: Sequence[Evaluation]


def cross_validate(
    inputs: Inputs,
    folds: int = 5,
    *,
    kind: str | None = None,
    method: MethodName | None = None,
    options: Options | None = None,
    subject: Labels | None = None,
    enrolled: int = 1,
    ppi: float | None = None,
    progress: Progress = no_progress,
) -> CrossValidation:
    """Deal the subjects into folds, and try each fold under a model fitted on the others.

    A subject's first `enrolled` samples are its references, and the rest are probes. Nothing is
    stored.
    """
    choice = choose(kind, method, options)
    by_subject = _by_subject(collect(labelled(inputs, subject), ppi=ppi), folds, enrolled)
    names = np.random.default_rng(SEED).permutation(sorted(by_subject)).tolist()
    needed = slice(None if choice.method.fit_limit else enrolled)
    wanted = [source for name in names for source in by_subject[name][needed]]
    described, unusable = _described(choice, wanted, progress)
    references = {id(source) for own in by_subject.values() for source in own[:enrolled]}
    runs = []
    for fold in range(folds):
        tried = set(names[fold::folds])
        own = [each for each in described if each[0].subject in tried and id(each[0]) in references]
        others = [each for each in described if each[0].subject not in tried]
        probes = [source for name in sorted(tried) for source in by_subject[name][enrolled:]]
        runs.append(_run(choice, f"fold {fold + 1}", others, own, probes, tried, progress))
    failures = [Failure(s.id, error) for s, error in unusable if id(s) in references]
    return CrossValidation(_pooled(runs, choice.name, failures), _at_the_others_threshold(runs))


def _by_subject(
    sources: Sequence[SampleSource], folds: int, enrolled: int
) -> dict[str, list[SampleSource]]:
    if folds < 2 or enrolled < 1:
        raise VestigiaError("there must be 2 folds or more, and 1 enrolled sample or more")
    by_subject = defaultdict(list)
    for source in sources:
        if not source.subject:
            raise VestigiaError(f"{source.id}: {source.problem or f'no subject; {HOW_TO_LABEL}'}")
        by_subject[source.subject].append(source)
    if (usable := sum(len(own) > enrolled for own in by_subject.values())) < 2 * folds:
        raise VestigiaError(
            f"{folds} folds need {2 * folds} subjects with more than {enrolled} samples each, "
            f"but there are {usable}"
        )
    return by_subject


def _described(
    choice: Choice, sources: Sequence[SampleSource], progress: Progress
) -> tuple[Described, list[tuple[SampleSource, str]]]:
    """The usable samples with their features, and the others with the reason."""
    blank, usable, unusable = choice.make(), [], []

    def describe(source: SampleSource) -> Arrays | str:
        try:
            return blank.describe(choice.kind.load(source))
        except InputError as error:
            return str(error)

    for source, result in zip(sources, parallel_map(describe, sources), strict=True):
        if isinstance(result, str):
            unusable.append((source, result))
        else:
            usable.append((source, result))
        progress("Reading", len(usable) + len(unusable), len(sources))
    return usable, unusable


def _run(
    choice: Choice,
    name: str,
    training: Described,
    references: Described,
    probes: Sequence[SampleSource],
    subjects: set[str],
    progress: Progress,
) -> Evaluation:
    if not (training and references):
        raise VestigiaError(f"too few samples can be used for {name}; is the kind right?")
    training = training[: max(choice.method.fit_limit, 1)]
    with single_threaded_blas():
        model = choice.make().fit([f for _, f in training], [s.subject or "" for s, _ in training])
    method, entries = choice.make(model), [identify(source) for source, _ in references]
    block = method.pack(list(parallel_map(method.encode, [f for _, f in references])))
    searcher = Searcher(choice.kind, method, Entries(entries), References([block]))
    sources = {entry.key: source for entry, (source, _) in zip(entries, references, strict=True)}
    asked = Probes(probes, [False] * len(probes))
    trials = run_trials(searcher, lambda e: sources[e.key], asked, SearchOptions(), progress)
    trials.not_enrolled = sorted(subjects - set(searcher.subjects))
    return summarised(trials, name)


def _pooled(runs: Sequence[Evaluation], name: str, failures: Sequence[Failure]) -> Evaluation:
    run = evaluate_scores(ScoreTable.joined([each.table for each in runs]), name)
    return replace(
        run,
        notices=[notice for notice in run.notices if notice != INCOMPLETE]
        + ["ranks are among one fold's subjects"],
        sources=[source for each in runs for source in each.sources],
        failures=[*failures, *(failure for each in runs for failure in each.failures)],
        already_enrolled=[probe for each in runs for probe in each.already_enrolled],
    )


def _at_the_others_threshold(runs: Sequence[Evaluation]) -> list[Evaluation]:
    def moved(run: Evaluation) -> Evaluation:
        others = ScoreTable.joined([each.table for each in runs if each is not run])
        moved = run.at_threshold(eer_threshold(others.genuine, others.impostor))
        return replace(moved, threshold_source="other folds")

    return list(map(moved, runs))
