"""A validation from start to end: evaluate, repeat, break down, and compare with the last."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Protocol

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.evaluation import Evaluation
from vestigia.gallery.results import Progress
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import SearchOptions
from vestigia.samples.inputs import Inputs, collect
from vestigia.validation import comparing
from vestigia.validation.conditions import conditions
from vestigia.validation.groups import Columns, Grouper
from vestigia.validation.record import Baseline, Validation

ALL_PROBES = "All probes"


class Evaluable(Protocol):
    def snapshot(self) -> Snapshot: ...

    def evaluate(self, inputs: Inputs, *, progress: Progress, **options: Any) -> Evaluation: ...


def validate(
    open_afresh: Callable[[], Evaluable],
    inputs: Inputs,
    ppi: float | None,
    options: SearchOptions,
    by: Sequence[str],
    earlier: Baseline | None,
    progress: Progress,
) -> Validation:
    if isinstance(inputs, Iterator):  # It is read twice
        inputs = list(inputs)
    snapshot = (gallery := open_afresh()).snapshot()
    columns = Columns(collect(inputs, ppi=ppi), snapshot.searcher.entries)
    asked = list(map(columns.named, by))  # A misspelt one is refused before the searches
    run = gallery.evaluate(inputs, ppi=ppi, progress=progress, **options.chosen)

    def repeating(_stage: str, done: int, total: int) -> None:
        progress("Repeating", done, total)

    repeat = (again := open_afresh()).evaluate(
        run.sources[::-1], progress=repeating, **options.chosen
    )
    if again.snapshot().state.settings["revision"] != snapshot.state.settings["revision"]:
        raise VestigiaError(f"{snapshot.folder} was changed during the run; validate it again")
    results = comparing.probe_results(run)
    made = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    now = Baseline(made, conditions(snapshot, options, ppi, results), results)
    grouper, names = Grouper(run, options.wanted), [*columns.worth_showing(run.sources), *asked]
    return Validation(
        **vars(now),
        top=options.wanted,
        overall=grouper.group(ALL_PROBES, np.ones(len(results), bool)),
        by_column={name: grouper.groups(columns.values(name, run.sources)) for name in names},
        repeatability=comparing.repeatability(run, repeat),
        changes=comparing.changes(earlier, now, options.wanted) if earlier else None,
        evaluation=run,
    )
