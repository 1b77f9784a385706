"""One run beside another: a repeat of it, or an earlier validation."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from vestigia.errors import InputError
from vestigia.evaluation import Evaluation
from vestigia.gallery.identity import identify
from vestigia.samples.source import SampleSource
from vestigia.validation.record import Baseline, Changes, Moved, ProbeResult, Repeatability

ABSENT = "not recorded"


def probe_results(run: Evaluation) -> list[ProbeResult]:
    table = run.table
    scores = np.where(table.mated, table.own_scores, table.best_scores)
    return [
        ProbeResult(
            source.id,
            table.probe_subjects[n],
            _content(source),
            bool(table.mated[n]),
            int(table.ranks[n]) if np.isfinite(table.ranks[n]) else None,
            float(scores[n]) if np.isfinite(scores[n]) else None,
        )
        for n, source in enumerate(run.sources)
    ]


def _content(source: SampleSource) -> str:
    try:
        return identify(source).content
    except InputError:
        return ""


def repeatability(first: Evaluation, backwards: Evaluation) -> Repeatability:
    """Of two runs on the same probes and subjects, the second in reverse order."""
    ours, theirs = (run.table.scores.reshape(len(run.sources), -1) for run in (first, backwards))
    differences = np.abs(ours - theirs[::-1])
    pairs = zip(probe_results(first), probe_results(backwards)[::-1], strict=True)
    other = [one.name for one, again in pairs if one.outcome != again.outcome]
    return Repeatability(len(ours), other, float(np.nan_to_num(differences).max()))


def changes(earlier: Baseline, now: Baseline, top: int) -> Changes:
    then, ours = _by_key(earlier.probes), _by_key(now.probes)
    both = [(then[key], probe) for key, probe in ours.items() if key in then]
    ranked = [pair for pair in both if pair[0].enrolled and pair[1].enrolled]

    def found_by(rank: int) -> tuple[float, float] | None:
        if not ranked:
            return None
        before, after = np.mean(
            [[_place(each) <= rank for each in pair] for pair in ranked], axis=0
        )
        return float(before), float(after)

    moved = [
        Moved(new.name, new.subject, old.outcome, new.outcome, _standing(new) > _standing(old))
        for old, new in both
        if old.outcome != new.outcome
    ]
    values = {
        name: (earlier.conditions.get(name, ABSENT), now.conditions.get(name, ABSENT))
        for name in {**now.conditions, **earlier.conditions}
    }
    return Changes(
        since=earlier.made,
        conditions={name: pair for name, pair in values.items() if pair[0] != pair[1]},
        in_both=len(both),
        added=[probe.name for key, probe in ours.items() if key not in then],
        dropped=[probe.name for key, probe in then.items() if key not in ours],
        rank_1=found_by(1),
        in_top=found_by(top),
        moved=sorted(moved, key=lambda each: not each.is_worse),
        largest_difference=max(_differences(both), default=0.0),
    )


def _by_key(probes: Sequence[ProbeResult]) -> dict[object, ProbeResult]:
    """A probe that was given twice is numbered."""
    seen, keyed = Counter[object](), dict[object, ProbeResult]()
    for probe in probes:
        seen[probe.key] += 1
        keyed[probe.key, seen[probe.key]] = probe
    return keyed


def _place(probe: ProbeResult) -> float:
    return probe.rank or math.inf


def _standing(probe: ProbeResult) -> tuple[bool, float]:
    """Lower is better."""
    return probe.score is None, _place(probe)


def _differences(pairs: Iterable[tuple[ProbeResult, ProbeResult]]) -> Iterable[float]:
    for old, new in pairs:
        if old.score is not None and new.score is not None and old.enrolled == new.enrolled:
            yield abs(new.score - old.score)
